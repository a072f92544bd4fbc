import numpy as np
import pytest

import kouji
from kouji.audio import resample
from kouji.evaluation.measures.intonation import final_rise, pitch_spread
from kouji.evaluation.measures.pauses import measure_pauses, quiet_stretches
from kouji.evaluation.speaking import Line, Manner, say
from kouji.synthesis import Speech
from kouji.synthesis.timings import Timing

RATE = 16000
NOISE = np.random.default_rng(0).standard_normal(RATE // 2).astype(np.float32)


def hum(semitones):
    """A wave with an RMS of 1 whose pitch follows one value a sample, counted from 150 Hz."""
    phase = 2 * np.pi * np.cumsum(150 * 2 ** (semitones / 12)) / RATE
    wave = sum(np.sin(n * phase) / n for n in range(1, 6))
    return (wave / wave.std()).astype(np.float32)


def test_pitch_spread_recovers_a_planted_one_despite_a_stretch_in_the_wrong_octave():
    contour = np.sort(np.random.default_rng(0).normal(0, 2, 3 * RATE))
    assert pitch_spread(0.1 * hum(contour)) == pytest.approx(2, abs=0.1)
    contour[-RATE // 5 :] = 11
    assert contour.std() > 3
    assert pitch_spread(0.1 * hum(contour)) == pytest.approx(2, abs=0.1)
    assert pitch_spread(0.1 * hum(np.zeros(RATE))) < 0.05


@pytest.mark.parametrize("samples", [0 * NOISE, NOISE, hum(np.zeros(400))])
def test_a_clip_without_pitch_has_no_spread(samples):
    assert pitch_spread(samples) is None


def test_the_rise_is_that_of_the_last_syllable_alone():
    def speech(first, last):
        timings = [Timing("啊", "a1", 0, 1, 0, 0.75), Timing("啊", "a1", 1, 2, 0.75, 1)]
        return Speech(0.1 * hum(np.repeat([first, first, first, last], RATE // 4)), timings, RATE)

    assert final_rise(speech(-2, 3), speech(1, -1)) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(
    ("filling", "level", "share"),
    [(0.01 * NOISE, -40, 0), (0.01 * hum(np.zeros(RATE // 2)), -40, 1), (0 * NOISE, -100, 0)],
)
def test_a_planted_pause_is_found_and_measured(filling, level, share):
    word, silence = hum(np.zeros(RATE)), np.zeros(RATE, np.float32)
    samples = 0.1 * np.concatenate([silence, word, filling, word, silence[:1600], word, silence])
    (span,) = quiet_stretches(samples)  # Neither the edges nor the short gap is a pause.
    assert span == pytest.approx((2, 2.5), abs=0.02)
    assert measure_pauses(samples, [span]) == [pytest.approx((level, share), abs=0.3)]


def test_only_pauses_that_the_model_renders_are_measured():
    synthesizer, text = kouji.Synthesizer(), "你好，朋友。再见。"
    clip = say(synthesizer, Line(text, ""), 0, Manner())
    speech = synthesizer.speak(text, seed=0)
    assert np.array_equal(clip.samples, resample(speech.samples, speech.sample_rate, RATE))
    assert clip.pauses == [(speech.timings[1].end_seconds, speech.timings[2].start_seconds)]
