"""Three classic vocoders, each of which makes a fake from a prepared recording."""

import numpy as np
import parselmouth
import scipy.linalg
import scipy.signal
import torch
from numpy.random import Generator
from parselmouth.praat import call

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.audio.spec import ANALYSIS
from kouji.audio.spectrum import mel_filters
from kouji.corpus.prepared import Example
from kouji.models.decoders.source_filter import pulse_train


def griffin_lim(example: Example, rng: Generator) -> Samples:
    """Keep the magnitudes, or only their mel bands, and search for phases that fit them."""
    size = int(rng.choice([512, 1024]))
    framing = {"n_fft": size, "hop_length": size // 4, "window": torch.hann_window(size)}
    target = torch.stft(torch.from_numpy(example.samples), **framing, return_complex=True).abs()
    if rng.random() < 0.6:
        to_mel = torch.from_numpy(mel_filters(size, 80)).T
        target = (torch.linalg.pinv(to_mel) @ (to_mel @ target)).clamp(min=0)
    phases = torch.from_numpy(rng.uniform(0, 2 * np.pi, target.shape)).float()
    spectrum = previous = torch.polar(target, phases)
    for _ in range(rng.integers(10, 40)):
        rebuilt = torch.stft(torch.istft(spectrum, **framing), **framing, return_complex=True)
        # Momentum, as in the fast form of the algorithm.
        spectrum, previous = target * torch.sgn(rebuilt + 0.9 * (rebuilt - previous)), rebuilt
    return torch.istft(spectrum, **framing).numpy()


def lpc(example: Example, rng: Generator) -> Samples:
    """Drive an all-pole filter with noise, and with pulses in the low band of voiced frames."""
    order, window, step = int(rng.integers(16, 33)), 2 * ANALYSIS.hop, ANALYSIS.hop // 2
    pulses = pulse_train(torch.from_numpy(example.pitch)[None], ANALYSIS)[0].numpy()
    noise = rng.standard_normal(len(pulses))
    low_pass = scipy.signal.butter(2, rng.uniform(1500, 7000), fs=ANALYSIS_RATE, output="sos")
    mixed = noise + scipy.signal.sosfiltfilt(low_pass, pulses - noise)
    source = np.pad(np.where(example.voiced.repeat(ANALYSIS.hop), mixed, noise), window)
    recorded = np.pad(scipy.signal.lfilter([1, -0.95], 1, example.samples), window)
    taper, output = scipy.signal.get_window("hann", window), np.zeros(len(source))
    for start in range(0, len(source) - window, step):
        frame = slice(start, start + window)
        lags = np.fft.irfft(np.abs(np.fft.rfft(recorded[frame] * taper, 2 * window)) ** 2)
        lags[0] = lags[0] * 1.00001 + 1e-12  # Keeps the filter stable, even in silence.
        predictor = scipy.linalg.solve_toeplitz(lags[:order], lags[1 : order + 1])
        gain = np.sqrt(lags[0] - predictor @ lags[1 : order + 1])
        output[frame] += taper * scipy.signal.lfilter([gain], [1, *-predictor], source[frame])
    return scipy.signal.lfilter([1], [1, -0.95], output[window:-window]).astype(np.float32)


def psola(example: Example, rng: Generator) -> Samples:
    """Cut out the pitch periods and lay them down at another pitch, by Praat's overlap-add."""
    sound = parselmouth.Sound(example.samples.astype(np.float64), ANALYSIS_RATE)
    manipulation = call(sound, "To Manipulation", 0.01, 60, 500)
    contour = call(manipulation, "Extract pitch tier")
    semitones = rng.choice([-1, 1]) * rng.uniform(2, 5)
    call(contour, "Multiply frequencies", sound.xmin, sound.xmax, 2 ** (semitones / 12))
    call([contour, manipulation], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)
