"""`kouji say` and `kouji voices`."""

import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.audio.writing import write_audio
from kouji.errors import OptionError
from kouji.files import decode_text, read_text
from kouji.synthesis import Synthesizer
from kouji.synthesis.model_folder import BUNDLED, read_description


def say(
    text: str | None = None,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    file: Path | None = None,
    voice: str | None = None,
    model: Path | None = None,
    speed: float = 1.0,
    seed: int | None = None,
    noise_scale: float | None = None,
    duration_noise: float | None = None,
) -> None:
    """Speak text into an audio file.

    Parameters
    ----------
    text
        What to say. Without it or --file, standard input is read.
    output
        The file to write.
    file
        A text file to speak.
    voice
        One of `kouji voices`.
    model
        A folder made by `kouji export`, in place of the bundled model.
    speed
        From 0.25 to 4.
    seed
        The same seed gives the same audio.
    noise_scale
        How much the sound varies, from 0 to 2.
    duration_noise
        How much the rhythm varies, from 0 to 2.
    """
    if text is not None and file is not None:
        raise OptionError("give TEXT or --file, not both")
    if text is None:
        text = read_text(file) if file else decode_text(sys.stdin.buffer.read(), "standard input")
    chunks = Synthesizer(model).stream(
        text, voice, speed, seed, noise_scale=noise_scale, duration_noise=duration_noise
    )
    write_audio(output, (chunk.samples for chunk in chunks))


def voices(*, model: Path | None = None) -> None:
    """List a model's voices with their pitch. The default comes first.

    Parameters
    ----------
    model
        A folder made by `kouji export`, in place of the bundled model.
    """
    for voice in read_description(model or BUNDLED).voices:
        print(f"{voice.name}\t{voice.pitch_hz:.0f} Hz")
