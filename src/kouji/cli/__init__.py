"""The `kouji` command. Each subcommand's module is imported only when it is run."""

import argparse
import atexit
import errno
import gc
import io
import logging
import os
import sys
import threading
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from kouji.errors import KoujiError
from kouji.files import ENCODING

# name: (where it lives, the extra that it needs, its line in --help)
COMMANDS = {
    "say": ("speaking:say", None, "Speak text into an audio file."),
    "voices": ("speaking:voices", None, "List a model's voices."),
    "read": ("reading:read", None, "Show how a text will be read."),
    "book": ("books:book", None, "Turn a book into an audiobook; the same command resumes."),
    "dub": ("books:dub", None, "Speak subtitles into a track, each line within its cue."),
    "serve": ("serving:serve", "serve", "Serve OpenAI's speech API and a web page."),
    "prepare": ("preparing:prepare", "lab", "Turn recordings into training data."),
    "train": ("training:train", "lab", "Train a model; the same command resumes."),
    "export": ("training:export", "lab", "Turn a run into a model folder."),
    "evaluate": ("evaluating:evaluate", "lab", "Measure a model beside real speech."),
    "detect": ("detecting:detect", "lab", "Score audio with an anti-spoofing detector."),
    "audit": ("detecting:audit", "lab", "Report where a detector fails, and how to mend it."),
    "harden": ("hardening:harden", "lab", "Fine-tune a detector, calibrate it and audit it."),
    "reproduce": ("evaluating:reproduce", "lab", "Run the paper's experiments."),
}

app = App(
    name="kouji",
    help="Fast offline Mandarin text-to-speech, and a bench for anti-spoofing detectors.",
    help_epilogue="Any command takes `--encoding gbk`, or another, for text that is not Unicode.",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for _name, (_target, _, _summary) in COMMANDS.items():
    app.command(f"kouji.cli.{_target}", name=_name, help=_summary)


def _fail(message: object, status: int = 1) -> int:
    print("kouji:", *str(message).split(), file=sys.stderr)
    return status


def _run(arguments: Sequence[str]) -> int:
    common = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    common.add_argument("--encoding")
    options, command = common.parse_known_args(arguments)
    if options.encoding:
        os.environ[ENCODING] = options.encoding
    try:
        status = app(command, exit_on_error=False, print_error=False) or 0
    except ImportError as error:
        if not (extra := COMMANDS[command[0]][1]):
            raise
        return _fail(f"{command[0]} needs the [{extra}] extra ({error.__cause__ or error})")
    sys.stdout.flush()  # A failure at exit would be a traceback.
    return status


def _abandon_output() -> None:
    """Drop what standard output cannot take, or Python would complain again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _report_thread_failure(failure: threading.ExceptHookArgs) -> None:
    # TensorBoard's writer meets a full disk first, and hands the error on to the main thread.
    if getattr(failure.exc_value, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
        threading.__excepthook__(failure)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    if arguments is None and sys.argv[1:2] == ["say"]:
        # The collection at exit would take a tenth of its time. Without it, torch reports leaks.
        atexit.register(gc.freeze)
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if logging.lastResort:
        # This handler looks up standard error for each line, so it prints above a progress bar.
        logging.lastResort.setLevel(logging.INFO)
    threading.excepthook = _report_thread_failure
    logging.getLogger("kouji").setLevel(logging.INFO)
    try:
        return _run(arguments)
    except (CycloptsError, argparse.ArgumentError) as error:
        return _fail(error, status=2)
    except KoujiError as error:
        return _fail(error)
    except KeyboardInterrupt:
        return _fail("stopped", status=130)
    except BrokenPipeError:
        _abandon_output()
        return 141
    except OSError as error:
        # Standard output, a temporary folder or a library's own file: a full disk, most often.
        _abandon_output()
        return _fail(": ".join(map(str, filter(None, [error.filename, error.strerror]))) or error)
