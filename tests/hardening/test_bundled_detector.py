"""What is promised of the bundled detector."""

import json

import numpy as np
import pytest

import kouji
from kouji.audio import ANALYSIS_RATE, read_audio, resample
from kouji.audio.conditions import SWEEPS, UNCHANGED
from kouji.corpus.layouts import read_corpus
from kouji.detection import load_detector

TEXT = "河对岸有一片绿色的竹林，弟弟常去那里玩。"


@pytest.fixture(scope="module")
def detector():
    return load_detector("kouji")


def test_it_catches_every_bundled_voice_under_every_condition(detector):
    synthesizer = kouji.Synthesizer()
    conditions = [UNCHANGED, *(condition for sweep in SWEEPS.values() for condition in sweep)]
    for voice in synthesizer.voices:
        speech = synthesizer.speak(TEXT, voice, seed=0)
        samples = resample(speech.samples, speech.sample_rate, ANALYSIS_RATE)
        for condition in conditions:
            score = detector.score(condition.apply(samples))
            assert score < detector.threshold, (voice, condition.name)


def test_it_accepts_lossless_recordings_of_unseen_speakers(detector, shared):
    files = [r.audio for r in read_corpus(shared / "corpus/test.tsv") if r.audio.suffix == ".flac"]
    rejected = [detector.score(read_audio(file)) <= detector.threshold for file in files]
    assert np.mean(rejected) <= 0.05


def test_detect_uses_it_and_claims_no_proof(kouji_command, tmp_path):
    kouji.Synthesizer().speak(TEXT, seed=0).save(tmp_path / "a.wav")
    status, out, err = kouji_command("detect", tmp_path, "--format", "json")
    assert (status, json.loads(out)["detector"]) == (0, "kouji")
    assert "neither a probability nor proof" in err
    assert "other generators" in err
    _, _, err = kouji_command("detect", tmp_path, "--weights", tmp_path)
    assert "name one, such as rawgat-st" in err
