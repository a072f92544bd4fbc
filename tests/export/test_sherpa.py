import shutil

import numpy as np
import pytest
import sherpa_onnx

import kouji
from kouji.audio import SPEECH_LEVEL, active_rms
from kouji.cli import main
from kouji.export.sherpa import tokens as sherpa_tokens
from kouji.text import PAUSE_SECONDS, Boundary
from kouji.training.run_folder import load_trained


def load(folder, **noise):
    files = {name: str(folder / f"{name}.txt") for name in ("lexicon", "tokens")}
    vits = sherpa_onnx.OfflineTtsVitsModelConfig(model=str(folder / "model.onnx"), **files, **noise)
    model = sherpa_onnx.OfflineTtsModelConfig(vits=vits, num_threads=1)
    return sherpa_onnx.OfflineTts(sherpa_onnx.OfflineTtsConfig(model))


def speak(runtime, text, **options):
    return np.array(runtime.generate(text, **options).samples, np.float32)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sherpa")
    assert main(["export", "bundled", "-o", str(folder), "--for", "sherpa-onnx"]) == 0
    return folder


@pytest.fixture(scope="module")
def noiseless(exported):
    return load(exported, noise_scale=0, noise_scale_w=0)


@pytest.fixture(scope="module")
def synthesizer():
    return kouji.Synthesizer(threads=1)


@pytest.mark.parametrize(
    ("text", "speed"),
    [("他去银行", 1), ("他去银行", 2), ("我买", 1), ("不卖", 1), ("哪儿", 1), ("他来吗？", 1)],
)
def test_sherpa_says_what_kouji_says(noiseless, synthesizer, text, speed):
    """Only the decoder's hiss is still random, so the waveforms themselves nearly agree."""
    last = len(synthesizer.voices) - 1
    found = speak(noiseless, text, sid=last, speed=speed)
    expected = synthesizer.speak(
        text, synthesizer.voices[last], speed, noise_scale=0, duration_noise=0
    ).samples
    shared = min(len(found), len(expected))
    assert np.corrcoef(found[:shared], expected[:shared])[0, 1] > 0.8
    assert len(found) == len(expected) or text.endswith("？")


def test_its_own_defaults_give_our_level_and_pauses(exported, synthesizer):
    runtime = load(exported)
    assert (runtime.num_speakers, runtime.sample_rate) == (
        len(synthesizer.voices),
        synthesizer.sample_rate,
    )
    assert (exported / "voices.txt").read_text("utf-8").split()[::2] == synthesizer.voices
    samples = speak(runtime, "他来啦。大家看")
    assert active_rms(samples) == pytest.approx(SPEECH_LEVEL, rel=0.2)
    longest_silence = np.diff(np.flatnonzero(np.abs(samples) > 0.01)).max() / runtime.sample_rate
    assert longest_silence == pytest.approx(PAUSE_SECONDS[Boundary.SENTENCE], abs=0.15)
    assert not speak(runtime, "。").any()


def test_numbers_are_spoken(noiseless):
    for written, said in [("有300", "有三百"), ("2024年", "二零二四年")]:
        expected = len(speak(noiseless, said))
        assert len(speak(noiseless, written)) == pytest.approx(expected, rel=0.2)


def test_a_run_is_exported_with_chosen_voices_over_an_earlier_export(
    finished_run, exported, kouji_command, tmp_path, monkeypatch
):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(sherpa_tokens, "_lexicon", lambda: {"好": ["hao3_"]})  # to save time
    speaker = load_trained(finished_run).speakers[-1]
    arguments = "export", finished_run, "-o", tmp_path, "--for", "sherpa-onnx"
    assert kouji_command(*arguments, "--voice", f"mine={speaker}")[0] == 0
    assert (tmp_path / "voices.txt").read_text() == "mine 0\n"
    assert speak(load(tmp_path), "好").any()


@pytest.mark.parametrize("option", [["--trainable"], ["--voice", "a"]])
def test_options_that_could_have_no_effect_are_refused(kouji_command, tmp_path, option):
    status, _, error = kouji_command(
        "export", "bundled", "-o", tmp_path, "--for", "sherpa-onnx", *option
    )
    assert status == 1 and error.count("\n") == 1 and not list(tmp_path.iterdir())


def test_a_lexicon_of_the_user_s_own_or_with_added_words_is_kept(exported, kouji_command, tmp_path):
    shutil.copytree(exported, tmp_path / "edited")
    (tmp_path / "own").mkdir()
    for folder in tmp_path.iterdir():
        with (folder / "lexicon.txt").open("a") as lexicon:
            lexicon.write("mine\n")
        status, _, error = kouji_command("export", "bundled", "-o", folder, "--for", "sherpa-onnx")
        assert status == 1 and "lexicon.txt would be replaced" in error
