import os
from pathlib import Path

import pytest
import soundfile
from hypothesis import settings

import kouji
from kouji.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and reference files that are not part of the repository."""
    folder = Path(os.environ.get("KOUJI_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set KOUJI_SHARED")
    return folder


@pytest.fixture
def kouji_command(capsys):
    """Run `kouji ARGUMENTS` in this process and return (status, stdout, stderr)."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def spoken_corpus(tmp_path_factory):
    """A manifest of 40 clips by "low" and "high", and each clip's true timings by name."""
    folder = tmp_path_factory.mktemp("corpus")
    synthesizer = kouji.Synthesizer()
    by_pitch = sorted(synthesizer.description.voices, key=lambda voice: voice.pitch_hz)
    sentences = (Path(__file__).parents[1] / "benchmarks/sentences.txt").read_text("utf-8").split()
    rows, timings = ["path\tspeaker\ttext"], {}
    for number, text in enumerate(sentences):
        speaker, voice = [("low", by_pitch[0]), ("high", by_pitch[-1])][number % 2]
        speech = synthesizer.speak(text, voice.name, seed=number)
        soundfile.write(folder / f"{number}.wav", speech.samples, speech.sample_rate)
        rows.append(f"{number}.wav\t{speaker}\t{text}")
        timings[str(number)] = speech.timings
    (folder / "clips.tsv").write_text("\n".join(rows), "utf-8")
    return folder / "clips.tsv", timings


@pytest.fixture(scope="session")
def prepared(spoken_corpus, tmp_path_factory):
    """The folder of `spoken_corpus` prepared. Read only."""
    from kouji.corpus.preparation import prepare

    folder = tmp_path_factory.mktemp("prepared")
    prepare(spoken_corpus[0], folder)
    return folder
