import json

import numpy as np
import pytest
import speechmos.dnsmos
from huggingface_hub import hf_hub_download

import kouji
from kouji.audio import ANALYSIS_RATE, resample
from kouji.evaluation.measures.distill_mos import DistillMos
from kouji.evaluation.measures.dnsmos import Dnsmos
from kouji.evaluation.measures.recognition import WHISPER, error_rates
from kouji.evaluation.reference import RealSpeech


def test_script_numerals_and_punctuation_are_not_errors():
    assert error_rates(["这本书我读了三遍。"], ["這本書,我讀了3遍"]) == (0, 0)


def test_a_homophone_is_a_character_error_but_not_a_syllable_error():
    assert error_rates(["她买了书", "你好"], ["他卖了书", "你好"]) == (2 / 6, 1 / 6)
    assert error_rates(["你好"], [""]) == (1, 1)


def test_dnsmos_equals_its_authors_code_and_falls_with_noise():
    samples = kouji.Synthesizer().speak("今天天气很好，我们一起去公园散步吧。" * 3, seed=0).samples
    window, dnsmos = kouji.audio.set_level(samples[:144_160]), Dnsmos()
    clean = dnsmos.score(window)
    assert clean == pytest.approx(speechmos.dnsmos.run(window, 16000)["ovrl_mos"], abs=1e-3)
    noise = np.random.default_rng(0).standard_normal(len(window), np.float32)
    assert dnsmos.score(window + 0.03 * noise) < clean - 0.5


def test_distill_mos_loads_quietly_and_falls_with_noise(synthesizer, capsys):
    speech = synthesizer.speak("今天天气很好，我们一起去公园散步吧。", seed=0)
    samples, rater = resample(speech.samples, speech.sample_rate, ANALYSIS_RATE), DistillMos()
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    assert 1 <= rater.score(samples + 0.03 * noise) < rater.score(samples) - 0.5 <= 4.5
    assert not capsys.readouterr().out


def test_a_clip_is_nearest_to_its_own_speaker(spoken_corpus):
    real = RealSpeech(spoken_corpus[0])
    low, high = real.draw(2, ["low", "high"])
    for clip, other in ((low, high), (high, low)):
        assert real.similarity(clip) > real.similarity(clip._replace(speakers=other.speakers)) + 0.1
    assert real.similarity(low._replace(speakers={"stranger": 1})) is None


def test_whisper_understands_the_bundled_voice(spoken_corpus, tmp_path, kouji_command):
    try:
        hf_hub_download(WHISPER, "model.safetensors")
    except OSError as error:
        pytest.skip(f"{WHISPER} cannot be had: {error}")
    (tmp_path / "lines.txt").write_text("今天天气很好。\n\n请问去地铁站应该怎么走？", "gbk")
    voice = kouji.Synthesizer().voices[0]
    options = "--sentences", tmp_path / "lines.txt", "--voice", voice, "-o", tmp_path / "out.json"
    status, table, _ = kouji_command("evaluate", "--real", spoken_corpus[0], "--clips", 1, *options)
    synthetic, real = json.loads((tmp_path / "out.json").read_text("utf-8"))["rows"]
    assert (status, synthetic["name"], real["name"]) == (0, voice, "real speech")
    assert synthetic["character_error"] < 0.12
    assert f"{real['dnsmos']:.2f}" in table
