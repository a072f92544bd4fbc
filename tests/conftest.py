import json
import os
import shutil
from pathlib import Path

import pytest
import soundfile
from hypothesis import settings

import kouji
from kouji.cli import main
from kouji.files import ENCODING
from kouji.synthesis.timings import Timing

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
def kouji_command(capsys, monkeypatch):
    """Run `kouji ARGUMENTS` in this process and return (status, stdout, stderr)."""

    def run(*arguments):
        monkeypatch.setenv(ENCODING, "")  # --encoding sets it, for the rest of the process.
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def spoken_corpus(tmp_path_factory):
    """A manifest of 40 clips by "low" and "high", and each clip's true timings by name.

    The speech is synthetic and frozen, so that no test's result moves with the bundled voice.
    Kouji 0.1's voices shan and lan said each line in turn, with its number as the seed.
    """
    stored, folder = Path(__file__).with_name("spoken_corpus"), tmp_path_factory.mktemp("corpus")
    speech, rate = soundfile.read(stored / "speech.opus")
    clips = map(json.loads, (stored / "clips.jsonl").read_text("utf-8").splitlines())
    rows, timings = ["path\tspeaker\ttext"], {}
    for number, clip in enumerate(clips):
        soundfile.write(folder / f"{number}.wav", speech[slice(*clip["samples"])], rate)
        rows.append(f"{number}.wav\t{clip['speaker']}\t{clip['text']}")
        timings[str(number)] = [Timing(*timing) for timing in clip["timings"]]
    (folder / "clips.tsv").write_text("\n".join(rows), "utf-8")
    return folder / "clips.tsv", timings


@pytest.fixture(scope="session")
def prepared(spoken_corpus, tmp_path_factory):
    """The folder of `spoken_corpus` prepared. Read only."""
    from kouji.corpus.preparation import prepare

    folder = tmp_path_factory.mktemp("prepared")
    prepare(spoken_corpus[0], folder)
    return folder


@pytest.fixture(scope="session")
def synthesizer():
    return kouji.Synthesizer(threads=1)


NETWORKS = [
    "text_encoder",
    "prior.network",
    "prior.pitch",
    "posterior.network",
    "flow.network",
    "decoder.network",
]


@pytest.fixture(scope="session")
def wav2vec_folder(tmp_path_factory):
    """A very small wav2vec 2.0 with random weights, saved as the hub's models are."""
    import torch
    from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model

    folder = tmp_path_factory.mktemp("wav2vec")
    torch.manual_seed(0)
    config = Wav2Vec2Config(
        hidden_size=32, num_hidden_layers=3, num_attention_heads=2, conv_dim=[16] * 7
    )
    Wav2Vec2Model(config).save_pretrained(folder)
    Wav2Vec2FeatureExtractor(do_normalize=True).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_swift(wav2vec_folder):
    """Changes that make `swift` take three quick steps in each phase."""
    return {
        **{f"model.{network}.width": 32 for network in NETWORKS},
        **{f"model.{network}.blocks": 1 for network in NETWORKS},
        "model.segment_frames": 16,
        "batch_clips": 3,
        "phases.spectral.steps": 3,
        "phases.adversarial.steps": 3,
        "wav2vec.model": str(wav2vec_folder),
    }


@pytest.fixture(scope="session")
def traced_once(tmp_path_factory):
    """Tracing takes seconds, so a model that is exported again gets a copy of its graphs."""
    from kouji.export import folder, tracing

    traced = {}

    def write_graphs(model, target):
        weights = b"".join(weight.numpy().tobytes() for weight in model.state_dict().values())
        if (key := hash((repr(model.config), weights))) not in traced:
            tracing.write_graphs(model, fresh := tmp_path_factory.mktemp("graphs"))
            traced[key] = fresh
        for graph in traced[key].iterdir():
            shutil.copy(graph, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folder, "write_graphs", write_graphs)
        yield


@pytest.fixture(scope="session")
def finished_run(prepared, tiny_swift, traced_once, tmp_path_factory):
    """Read only."""
    from kouji.training.loop import train
    from kouji.training.settings import load_settings

    run = tmp_path_factory.mktemp("run")
    train(prepared, run, load_settings("swift", changes=tiny_swift))
    return run
