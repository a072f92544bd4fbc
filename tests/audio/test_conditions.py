import csv

import numpy as np
import pytest

from kouji.audio import conditions, read_audio
from kouji.detection import load_detector

EVERY = {condition.name: condition for sweep in conditions.SWEEPS.values() for condition in sweep}


def tone(hertz):
    return np.float32(0.1 * np.sin(2 * np.pi * hertz * np.arange(16_000) / 16_000))


def decibels(samples, reference):
    return 20 * np.log10(samples.std() / reference.std())


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("length", [1, 100, 16_000])
def test_a_condition_is_repeatable_and_spares_its_input(name, length):
    samples = np.roll(tone(440), -1)[:length]
    samples.flags.writeable = False
    changed = EVERY[name].apply(samples)
    assert changed.dtype == np.float32
    assert len(changed)
    assert np.isfinite(changed).all()
    assert np.array_equal(changed, EVERY[name].apply(samples))


def test_noise_is_set_against_the_speech_and_not_the_pauses():
    samples = conditions.pad_silence(tone(440), seconds=2)
    noise = conditions.add_noise(samples, snr=15) - samples
    assert decibels(noise, tone(440)) == pytest.approx(-15, abs=0.1)


def test_speed_scales_length_and_pitch():
    faster = conditions.change_speed(tone(400), 1.25)
    assert (len(faster), np.abs(np.fft.rfft(faster, 16_000)).argmax()) == (12_800, 500)


def test_a_telephone_keeps_only_its_band():
    loss = {f: -decibels(conditions.telephone(tone(f)), tone(f)) for f in (100, 500, 3000, 5000)}
    assert max(abs(loss[500]), abs(loss[3000])) < 0.2
    assert min(loss[100], loss[5000]) > 35


def test_conditions_move_a_score_as_they_do_with_the_authors_code(shared):
    folder = shared / "detectors"
    with (folder / "sensitivity.tsv").open() as table:
        expected = {
            row["condition"]: float(row["logit_bonafide"])
            for row in csv.DictReader(table, delimiter="\t")
            if (row["clip"], row["model"]) == ("LA_E_4785445", "aasist")
        }
    detector = load_detector("aasist", folder / "weights")
    samples = read_audio(folder / "asvspoof19" / "LA_E_4785445.flac")
    for ours, theirs in {
        "gain -20 dB": "gain-20dB",
        "gain +10 dB": "gain+10dB_clipped",
        "leading silence trimmed": "trim_leading",
        "both ends trimmed": "trim_both",
        "0.5 s of silence at each end": "zeros_0.5s_each_end",
    }.items():
        score = detector.score(EVERY[ours].apply(samples))
        assert score == pytest.approx(expected[theirs], abs=3e-4), ours
