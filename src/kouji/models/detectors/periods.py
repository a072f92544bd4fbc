"""Speech cut by its own pitch: each frame holds the same number of glottal periods.

In such a frame the nth harmonic always falls in the same bin, however high the voice is and
however fast it glides. A network then need not learn each fault of a vocoder at every pitch.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from kouji.audio import ANALYSIS_RATE

HOP = 192  # samples
PERIODS, PERIOD_POINTS = 4, 96  # In a frame; and the points at which each period is read.

_SHORTEST, _LONGEST = 32, 268  # samples in a period: 500 to 60 Hz
_WINDOW, _FFT_SIZE, _PITCH_BINS = 640, 1024, 129  # Pitch is sought under 2 kHz.
_GLIDE = 0.08  # The largest change of log period in a hop. More is an error of the tracker.
_OVERSAMPLING, _TAPS = 4, 32  # Straight lines between such points err by under -40 dB.
_MARGIN = 3 * _LONGEST


def _periodicity(waveforms: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame's likeness to itself at each lag [batch, frames, lags], and its amplitude."""
    frames = functional.pad(waveforms, [_WINDOW // 2] * 2).unfold(1, _WINDOW, HOP)
    window = torch.hann_window(_WINDOW, device=waveforms.device)
    spectra = torch.fft.rfft(frames * window, _FFT_SIZE)[..., :_PITCH_BINS]
    hertz = torch.linspace(0, 2000, _PITCH_BINS, device=waveforms.device)
    # Of magnitudes rather than powers, or a strong formant would pass for the pitch.
    magnitudes = (spectra * spectra.conj()).real.sqrt()
    weighted = magnitudes * ((hertz / 90).clamp(max=1) ** 2 * (1 - hertz / 2000))
    correlation = torch.fft.irfft(weighted, _FFT_SIZE)[..., : _LONGEST + 1]
    amplitude = correlation[..., :1] + 1e-12
    return correlation / amplitude, amplitude


def track_periods(waveforms: Tensor) -> tuple[Tensor, Tensor]:
    """The period in samples, and how well it repeats (0 to 1). Both are [batch, frames].

    A frame with no voice in it gets a period too, which means nothing.
    """
    likeness, amplitude = _periodicity(waveforms)
    lags = torch.linspace(0, 1, _LONGEST + 1, device=waveforms.device)
    likeness = likeness / (1 - 0.55 * lags**2)  # The window overlaps itself less at long lags.
    # Loud neighbours vote on the octave.
    votes = functional.max_pool1d(likeness.clamp(min=0) ** 2 * amplitude.sqrt(), 9, 1, 4)
    votes = functional.pad(votes, (0, 0, 3, 3)).unfold(1, 7, 1).sum(3)
    votes = votes / (votes[..., _SHORTEST:].amax(2, keepdim=True) + 1e-12)
    merit = (likeness + 0.3 * votes) * (1 - 0.25 * lags)  # Twice a period repeats too.
    peak = merit[..., _SHORTEST:_LONGEST].argmax(2, keepdim=True) + _SHORTEST
    before, at, after = (likeness.gather(2, peak + step)[..., 0] for step in (-1, 0, 1))
    vertex = (before - after) / (2 * (before - 2 * at + after)).clamp(max=-1e-6)
    periods = peak[..., 0] + vertex.clamp(-1, 1)
    usual = functional.pad(periods, (1, 1), "replicate").unfold(1, 3, 1).median(2).values
    return torch.where((periods / usual).log().abs() < _GLIDE, periods, usual), at


@cache
def _interpolator() -> Tensor:
    """[taps, phases]. It evens out the tilt of speech, and ends where reading would alias."""
    from scipy.signal import firwin2  # Slow to import, and the other detectors do without it.

    hertz = [0, 500, 2000, 4500, 6000, _OVERSAMPLING * ANALYSIS_RATE / 2]
    taps = firwin2(_OVERSAMPLING * _TAPS + 1, hertz, [0.3, 1, 4, 4, 0, 0], fs=2 * hertz[-1])
    return torch.tensor(taps[:-1], dtype=torch.float32).view(_TAPS, _OVERSAMPLING).flip(0)


def frames_of_periods(waveforms: Tensor, periods: Tensor) -> Tensor:
    """[batch, frames, PERIODS * PERIOD_POINTS], in which a gliding pitch is steady."""
    padded = functional.pad(waveforms, (_MARGIN + _TAPS // 2 - 1, _MARGIN + _TAPS // 2))
    dense = (padded.unfold(1, _TAPS, 1) @ _interpolator().to(waveforms.device)).flatten(1)
    logs = functional.pad(periods.log(), (1, 1), "replicate")
    glide = (logs[:, 2:] - logs[:, :-2]) / 2
    glide = (glide * (glide.abs() < _GLIDE) / HOP)[..., None]
    turns = torch.arange(PERIODS * PERIOD_POINTS, device=periods.device) / PERIOD_POINTS
    steady = (turns - PERIODS / 2) * periods[..., None]
    # Apart from the frames' centres, as float32 has too few digits for their sum.
    offsets = _OVERSAMPLING * steady * (1 + glide / 2 * steady)
    centres = torch.arange(periods.shape[1], device=periods.device)[:, None] * HOP + _MARGIN
    whole = offsets.floor()
    places = (whole.long() + _OVERSAMPLING * centres).flatten(1)
    left, right = (dense[:, step:].gather(1, places).view_as(offsets) for step in (0, 1))
    return torch.lerp(left, right, offsets - whole)
