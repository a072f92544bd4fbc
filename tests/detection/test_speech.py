"""What is judged of a recording, with a stand-in detector that takes loud speech for genuine."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from kouji.audio import read_audio, resample, set_level
from kouji.detection import Detector, load_detector, scan_file
from kouji.detection.scanning import Window, _runs_below
from kouji.detection.speech import speech_in

RATE = 16_000
BY_LEVEL = Detector(
    "level",
    lambda clips: 20 * np.log10(clips.std(axis=1) / 0.03),
    threshold=0,
    hears="speech alone",
    calibrated=True,
)


@pytest.fixture(scope="module")
def speech(spoken_corpus):
    """30 s, which scores about +7 as it is and -7 at a fifth of the level."""
    clips = [set_level(read_audio(spoken_corpus[0].with_name(f"{n}.wav"))) for n in range(12)]
    return np.concatenate(clips)[: 30 * RATE]


def noise(seconds, level=0.05, fall=0):
    """Its amplitude falls by `fall` times 6 dB an octave."""
    white = np.fft.rfft(np.random.default_rng(0).standard_normal(seconds * RATE))
    shaped = np.fft.irfft(white * (50 + np.arange(len(white)) / seconds) ** -fall)
    return np.float32(level * shaped / shaped.std())


def scan(tmp_path, samples, detector=BY_LEVEL):
    soundfile.write(tmp_path / "a.wav", samples, RATE, "FLOAT")
    return scan_file(detector, tmp_path / "a.wav")


def test_too_little_speech_cannot_be_judged(kouji_command, tmp_path, speech):
    sounds = {
        "white": noise(5),
        "room": noise(20, 0.003, fall=1),
        "hum": 0.3 * np.sin(2 * np.pi * 100 * np.arange(3 * RATE) / RATE),
        "one sample": [0.5],
        "a syllable": speech[RATE : RATE + 4000],
    }
    detector = load_detector()
    for name, samples in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
        assert detector.score(samples) == detector.threshold
    status, out, err = kouji_command("detect", tmp_path, "--format", "json")
    assert (status, json.loads(out)["files"], err.count("cannot judge")) == (1, [], len(sounds))


@pytest.mark.parametrize("gain", [1, 1e-3])
def test_speech_is_found_at_any_level(speech, gain):
    found = speech_in(np.float32(gain) * np.concatenate([noise(9, 0.01), speech[: 6 * RATE]]))
    assert 5 * RATE < len(found) < 6.2 * RATE


def test_noise_after_a_fake_does_not_dilute_it(tmp_path, speech):
    samples = np.append(speech[: 3 * RATE] / 5, noise(20, 0.016, fall=1))
    assert BY_LEVEL.score(samples) < 0
    result = scan(tmp_path, samples)
    assert (result.seconds, result.score < 0, result.windows[-1].end < 3.5) == (23, True, True)


def test_a_detector_of_whole_clips_is_spared_those_without_speech(tmp_path, speech):
    whole = replace(BY_LEVEL, hears="clips of speech", input_samples=4 * RATE)
    windows = scan(tmp_path, np.append(noise(8), speech[: 4 * RATE]), whole).windows
    assert [(window.start, window.end) for window in windows] == [(8, 12)]


def test_a_spliced_fake_is_placed_and_decides_the_score(tmp_path, speech):
    assert not scan(tmp_path, speech).suspect
    spliced = speech.copy()
    spliced[12 * RATE : 20 * RATE] /= 5
    result = scan(tmp_path, spliced)
    (stretch,) = result.suspect
    assert (stretch.start, stretch.end) == (pytest.approx(12, abs=2.7), pytest.approx(20, abs=2.7))
    assert result.score == stretch.score < 0 < np.mean([w.score for w in result.windows])


def test_one_doubtful_part_among_many_is_put_down_to_chance(tmp_path, speech):
    scores = sorted(window.score for window in scan(tmp_path, speech).windows)
    strict = replace(BY_LEVEL, threshold=scores[0] + 0.01)
    assert not scan(tmp_path, speech, strict).suspect
    assert scan(tmp_path, speech, replace(strict, calibrated=False)).suspect


def test_the_sides_of_a_call_are_scored_apart(tmp_path, speech):
    genuine, fake = speech[: 6 * RATE], speech[6 * RATE : 12 * RATE] / 5
    result = scan(tmp_path, np.stack([genuine, fake], axis=1))
    assert {window.channel for window in result.windows} == {1, 2}
    assert ([stretch.channel for stretch in result.suspect], result.seconds) == ([2], 6)
    one_sound = scan(tmp_path, np.stack([genuine, genuine], axis=1))
    assert one_sound.windows == scan(tmp_path, genuine).windows


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=12), st.integers(0, 8))
def test_a_run_is_found_exactly_when_some_run_pays_the_toll(scores, toll):
    runs = list(_runs_below([Window(0, 0, score) for score in scores], 0, toll))
    sums = [sum(scores[a:b]) for b in range(len(scores) + 1) for a in range(b)]
    assert all(sum(scores[run]) <= -toll for run in runs)
    assert bool(runs) == (min(sums) <= -toll)


def test_a_batch_scores_as_its_clips_do_alone_and_at_any_rate(speech):
    detector = load_detector()
    clips = [speech[:RATE], speech[RATE : 3 * RATE], speech[:0], speech[3 * RATE : 4 * RATE]]
    alone = [detector.score_heard([clip])[0] for clip in clips]
    assert detector.score_heard(clips) == pytest.approx(alone, abs=1e-4)
    wide = resample(speech[: 3 * RATE], RATE, 24_000)
    assert detector.score(wide, 24_000) == pytest.approx(
        detector.score(speech[: 3 * RATE]), abs=0.2
    )
