"""Random changes of room, channel and level. None of them depends on a clip's class."""

import numpy as np
import scipy.fft
from numpy.random import Generator
from numpy.typing import NDArray

from kouji.audio import ANALYSIS_RATE, Samples, active_rms, set_level
from kouji.audio.conditions import add_noise, apply_gain, change_speed, telephone

FASTEST = 1.15  # And its inverse is the slowest.
_EQUALISER_HZ = np.array([0, 125, 250, 500, 1000, 2000, 3000, 4500, 8000])

Gains = NDArray[np.float32]


def _equaliser(hertz: Gains, rng: Generator) -> Gains:
    """Another microphone: a tilt, and a few broad peaks and dips."""
    tilt = rng.uniform(-6, 6) * np.linspace(-1, 1, len(_EQUALISER_HZ))
    decibels = np.interp(hertz, _EQUALISER_HZ, tilt + rng.normal(0, 3, len(_EQUALISER_HZ)))
    return np.exp(decibels.astype(np.float32) * np.float32(np.log(10) / 20))


def _high_pass(hertz: Gains, rng: Generator) -> NDArray[np.complex64]:
    """Of the second order and causal, as in a microphone, so that it turns the phase too."""
    s = 1j * hertz / rng.uniform(30, 300)
    return s * s / (s * s + 1.4 * s + 1)


def _low_pass(hertz: Gains, rng: Generator) -> Gains:
    return np.clip((rng.uniform(3000, 7800) - hertz) / 200, 0, 1)


def _room(length: int, rng: Generator) -> NDArray[np.complex64]:
    """The direct sound, then noise that dies away by 60 dB in 0.1 to 0.6 s."""
    taps = min(length, round(rng.uniform(0.1, 0.6) * ANALYSIS_RATE))
    response = rng.standard_normal(taps, np.float32) * np.logspace(0, -3, taps, dtype=np.float32)
    response *= 10 ** (-rng.uniform(3, 25) / 20) / np.linalg.norm(response)
    response[0] = 1
    return scipy.fft.rfft(response, length)


def _filtered(samples: Samples, rng: Generator) -> Samples:
    length = scipy.fft.next_fast_len(len(samples), real=True)
    hertz = scipy.fft.rfftfreq(length, 1 / ANALYSIS_RATE).astype(np.float32)
    spectrum = scipy.fft.rfft(samples, length)
    for chance, response in ((0.8, _equaliser), (0.4, _high_pass), (0.2, _low_pass)):
        if rng.random() < chance:
            spectrum *= response(hertz, rng)
    if rng.random() < 0.25:
        spectrum *= _room(length, rng)
    return scipy.fft.irfft(spectrum, length)[: len(samples)]


def _with_coloured_noise(samples: Samples, snr: float, rng: Generator) -> Samples:
    """Noise that falls by up to 6 dB an octave above 50 Hz, as that of rooms and streets does."""
    length = scipy.fft.next_fast_len(len(samples), real=True)
    hertz = scipy.fft.rfftfreq(length, 1 / ANALYSIS_RATE).astype(np.float32)
    white = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    shape = (hertz + 50) ** -rng.uniform(0, 1) * _equaliser(hertz, rng)
    noise = scipy.fft.irfft(white * shape, length)[: len(samples)]
    return samples + noise * np.float32(active_rms(samples) * 10 ** (-snr / 20) / noise.std())


def at_any_level(speech: Samples, length: int, rng: Generator) -> Samples:
    """`length` samples of `speech`, repeated if it is short, and clipped if it is loud."""
    return apply_gain(set_level(np.resize(speech, length)), rng.uniform(-25, 14))


def recorded_elsewhere(speech: Samples, rng: Generator) -> Samples:
    """The same voice through another room and microphone, with noise 15 to 45 dB under it."""
    return _with_coloured_noise(_filtered(speech, rng), rng.uniform(15, 45), rng)


def vary(speech: Samples, length: int, rng: Generator) -> Samples:
    """`length` samples of trimmed `speech`, repeated if it is short, in random surroundings.

    Equal generators make the same changes to any two excerpts of one length.
    """
    if rng.random() < 0.6:
        speech = change_speed(speech, round(FASTEST ** rng.uniform(-1, 1), 2))
    before, after = rng.integers(length // 6, size=2) * (rng.random(2) < 0.2)
    samples = np.resize(np.pad(speech, (before, after)), length)
    if rng.random() < 0.8:
        samples = _filtered(samples, rng)
    if rng.random() < 0.5:
        noisy = add_noise if rng.random() < 0.5 else _with_coloured_noise
        samples = noisy(samples, rng.uniform(10, 45), rng)
    samples = at_any_level(samples, length, rng)
    return telephone(samples) if rng.random() < 0.1 else samples
