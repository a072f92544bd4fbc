import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import soundfile
import torch

import kouji
from kouji.audio.spec import ANALYSIS
from kouji.errors import FileError, OptionError
from kouji.export.folder import export
from kouji.export.quantising import quantise
from kouji.export.voices import parse_voices, voice_embeddings
from kouji.models.signal.spectrogram import log_mel_spectrogram
from kouji.synthesis.graphs import Graphs
from kouji.synthesis.model_folder import BUNDLED, TRAINABLE
from kouji.training.run_folder import load_trained


@pytest.fixture(scope="module")
def exact(traced_once, tmp_path_factory):
    """The bundled weights, exported in float32."""
    folder = tmp_path_factory.mktemp("exact")
    export(BUNDLED / TRAINABLE, folder)
    return folder


@pytest.mark.parametrize("length", [4, 57])
@torch.no_grad()
def test_onnx_equals_torch(exact, length):
    torch.manual_seed(length)
    model, graphs = load_trained(BUNDLED / TRAINABLE).model, Graphs(exact)
    voice = model.speakers.weight[1].view(1, 1, -1).clone()
    reading = torch.randint(1, 5, (1, length, 3)) * torch.tensor([12, 1, 1]), voice
    reading += (0.5 * torch.randn(1, length, 2),)
    states, durations = model.encode(*reading)
    found_states, found_durations = graphs.encode(*(tensor.numpy() for tensor in reading))
    np.testing.assert_allclose(found_states, states, atol=1e-4)
    np.testing.assert_array_equal(found_durations, durations)

    speaking = states, durations, voice, torch.randn(1, durations.sum(), model.noise_width)
    expected = model.decode(*speaking, torch.tensor(0.5), torch.tensor(1.1)).numpy()
    found = graphs.decode(*(tensor.numpy() for tensor in speaking), 0.5, 1.1)
    assert np.linalg.norm(found - expected) < 0.005 * np.linalg.norm(expected)


def test_the_bundled_eight_bit_graphs_follow_the_bundled_trainable_weights(exact):
    tokens = np.array([[[1, 0, 0], [10, 2, 0], [41, 2, 0], [14, 3, 4], [33, 3, 4], [3, 0, 0]]])
    description = kouji.Synthesizer().description
    voice = np.float32([[description.voices[0].embedding]])
    noise = np.random.default_rng(0).standard_normal((1, 48, description.noise_width), np.float32)
    spectra = []
    for graphs in (Graphs(exact), Graphs(BUNDLED)):
        states, _ = graphs.encode(tokens, voice, np.zeros((1, 6, 2), np.float32))
        samples = graphs.decode(states, np.full((1, 6), 8), voice, noise, 0.3, 1)
        spectra.append(log_mel_spectrogram(torch.from_numpy(samples), ANALYSIS))
    assert (spectra[0] - spectra[1]).abs().mean() < 0.08  # nepers


def test_eight_bits_reach_most_weights_or_the_export_is_refused(exact, tmp_path):
    model = load_trained(BUNDLED / TRAINABLE).model
    quantise(model, shutil.copytree(exact, tmp_path, dirs_exist_ok=True))
    for name in ("encoder.onnx", "decoder.onnx"):
        assert (tmp_path / name).stat().st_size < 0.5 * (exact / name).stat().st_size

    unnamed = onnx.load(exact / "decoder.onnx")
    for node in unnamed.graph.node:
        node.ClearField("name")
    onnx.save(unnamed, tmp_path / "decoder.onnx")
    with pytest.raises(OptionError, match="leave out --int8"):
        quantise(model, tmp_path)


def test_a_graph_does_not_tell_where_it_was_made(exact):
    stored = (exact / "encoder.onnx").read_bytes()
    assert bytes(Path(kouji.__file__).parent) not in stored


def test_a_blend_is_the_weighted_mean_and_no_other_embedding_is_kept(finished_run, tmp_path):
    export(finished_run, tmp_path, parse_voices(["both=high:3,low"]), trainable=True)
    high, low = load_trained(finished_run).model.speakers.weight
    kept = load_trained(tmp_path / TRAINABLE).model.speakers.weight
    torch.testing.assert_close(kept, (0.75 * high + 0.25 * low)[None], atol=1e-3, rtol=0)
    assert kouji.Synthesizer(tmp_path).voices == ["both"]
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*.*"))
    for embedding in (high.detach(), low.detach()):
        assert embedding.numpy().tobytes() not in stored
        assert embedding.half().numpy().tobytes() not in stored


def test_a_voice_takes_its_timbre_and_pitch_from_one_speaker_and_its_manner_from_another(
    finished_run,
):
    trained = load_trained(finished_run)
    (high, low), width = trained.model.speakers.weight, trained.model.manner_width
    voices, manners = parse_voices(["mixed=low"]), parse_voices(["mixed=high"])
    (mixed,) = voice_embeddings(trained, voices, manners)
    assert mixed.equal(torch.cat([low[:-width], high[-width:]]))

    tokens, noise = torch.randint(1, 5, (1, 30, 3)), torch.randn(1, 30, 2)
    timed = [trained.model.encode(tokens, v.view(1, 1, -1), noise).durations for v in (mixed, high)]
    assert timed[0].equal(timed[1])
    with pytest.raises(OptionError, match="not a voice"):
        voice_embeddings(trained, voices, parse_voices(["other=high"]))


def test_every_speaker_is_a_voice_by_default(finished_run, tmp_path, kouji_command):
    assert kouji_command("export", finished_run, "-o", tmp_path, "--int8")[0] == 0
    assert kouji.Synthesizer(tmp_path).voices == ["high", "low"]


@pytest.mark.parametrize(
    "voices", [["a=nobody"], ["a=low:0"], ["a=low:x"], ["low", "low"], ["=low"]]
)
def test_bad_voices_are_refused(finished_run, tmp_path, voices):
    with pytest.raises(OptionError):
        export(finished_run, tmp_path, parse_voices(voices))


def test_exporting_again_replaces_the_model_and_nothing_else(finished_run, tmp_path):
    shutil.copytree(BUNDLED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(finished_run, tmp_path / "run")
    (tmp_path / "notes.txt").write_text("mine")
    export(tmp_path / "run", tmp_path)
    assert kouji.Synthesizer(tmp_path).voices == ["high", "low"]
    kept = {"notes.txt", "NOTICE.txt", "run", "model.json", "encoder.onnx", "decoder.onnx"}
    assert {path.name for path in tmp_path.iterdir()} == kept
    assert load_trained(tmp_path / "run").steps == load_trained(finished_run).steps


@pytest.mark.parametrize("name", ["model.json", "encoder.onnx"])
def test_another_program_s_model_is_not_replaced(finished_run, tmp_path, name):
    (tmp_path / name).write_text('{"voices": []}')
    with pytest.raises(FileError, match=f"{name} would be replaced"):
        export(finished_run, tmp_path)


def test_neither_a_run_nor_the_source_is_replaced_by_trainable_weights(finished_run, tmp_path):
    shutil.copytree(finished_run, tmp_path / "a" / TRAINABLE)
    with pytest.raises(FileError, match="not as Kouji wrote it"):
        export(finished_run, tmp_path / "a", trainable=True)
    shutil.copytree(BUNDLED, tmp_path / "b")
    with pytest.raises(FileError, match="is an input"):
        export(tmp_path / "b" / TRAINABLE, tmp_path / "b")


def test_a_model_at_24_khz_prepares_trains_exports_and_speaks(spoken_corpus, tiny_swift, tmp_path):
    from kouji.corpus.preparation import prepare
    from kouji.training.loop import train
    from kouji.training.settings import load_settings

    manifest = spoken_corpus[0]
    rows = [row.split("\t", 1) for row in manifest.read_text("utf-8").splitlines()]
    few = ["\t".join(rows[0]), *(f"{manifest.parent / path}\t{rest}" for path, rest in rows[1:7])]
    (tmp_path / "few.tsv").write_text("\n".join(few), "utf-8")
    prepare(tmp_path / "few.tsv", tmp_path / "data", 24_000)
    audio = {"model.audio": {"rate": 24_000, "hop": 384, "mel_bands": 100}}
    train(tmp_path / "data", tmp_path / "run", load_settings("swift", changes=tiny_swift | audio))
    export(tmp_path / "run", tmp_path / "model")

    speech = kouji.Synthesizer(tmp_path / "model").speak("你好，世界。", seed=0)
    speech.save(tmp_path / "hello.wav")
    saved = soundfile.info(tmp_path / "hello.wav")
    assert (speech.sample_rate, saved.samplerate) == (24_000, 24_000)
    assert saved.duration == pytest.approx(speech.timings[-1].end_seconds, abs=0.1)
