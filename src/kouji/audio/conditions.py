"""Ordinary changes to a recording, which should not change whether it is judged genuine."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kouji.audio.level import active_rms, set_level, speech_span
from kouji.audio.samples import ANALYSIS_RATE, Samples, resample
from kouji.audio.transmission import G723, GSM, mp3, opus, transmit

_TELEPHONE_BAND = (300, 3400)  # Hz
_TELEPHONE_TAPS = 257
_MU = 255  # G.711's companding constant.


def apply_gain(samples: Samples, decibels: float) -> Samples:
    """Scale, and clip at full scale as a saved file would be."""
    return np.clip(samples * np.float32(10 ** (decibels / 20)), -1, 1)


def trim_silence(samples: Samples, *, trailing: bool = True) -> Samples:
    """Cut the silence before the speech and, unless told not to, after it."""
    start, end = speech_span(samples)
    return samples[start : end if trailing else None]


def pad_silence(samples: Samples, seconds: float) -> Samples:
    """Add digital silence to each end."""
    return np.pad(samples, round(seconds * ANALYSIS_RATE))


def change_speed(samples: Samples, factor: float) -> Samples:
    """Play `factor` times as fast. Pitch moves too: time-stretching would add synthetic traces."""
    return resample(samples, ANALYSIS_RATE * factor, ANALYSIS_RATE)


def add_noise(samples: Samples, snr: float, rng: np.random.Generator | None = None) -> Samples:
    """Add white noise `snr` dB below the speech. Without `rng`, a clip always gets the same."""
    rng = rng or np.random.default_rng(zlib.crc32(samples.tobytes()))
    noise = rng.standard_normal(len(samples), dtype=np.float32)
    return samples + noise * np.float32(active_rms(samples) * 10 ** (-snr / 20))


def telephone(samples: Samples) -> Samples:
    """Keep 300 to 3400 Hz and pass it through 8-bit mu-law at 8 kHz, as a landline does."""
    offsets = np.arange(_TELEPHONE_TAPS) - _TELEPHONE_TAPS // 2
    low, high = (2 * edge / ANALYSIS_RATE for edge in _TELEPHONE_BAND)
    taps = high * np.sinc(high * offsets) - low * np.sinc(low * offsets)
    band = np.convolve(np.pad(samples, offsets[-1]), taps * np.hamming(len(taps)), mode="valid")
    line = np.clip(resample(band.astype(np.float32), ANALYSIS_RATE, ANALYSIS_RATE // 2), -1, 1)
    codes = np.round(127 * np.log1p(_MU * np.abs(line)) / np.log1p(_MU))
    decoded = np.sign(line) * np.expm1(codes / 127 * np.log1p(_MU)) / _MU
    return resample(decoded.astype(np.float32), ANALYSIS_RATE // 2, ANALYSIS_RATE)[: len(samples)]


@dataclass(frozen=True)
class Condition:
    """A change with a name that a report can print."""

    name: str
    apply: Callable[[Samples], Samples]


UNCHANGED = Condition("unchanged", lambda samples: samples)
MATCHED_LEVEL = Condition("level matched to -22 dBFS", set_level)

SWEEPS: dict[str, tuple[Condition, ...]] = {
    "gain": (
        *(Condition(f"gain {db:+} dB", partial(apply_gain, decibels=db)) for db in (-20, -10, 10)),
        MATCHED_LEVEL,
    ),
    "silence": (
        Condition("leading silence trimmed", partial(trim_silence, trailing=False)),
        Condition("both ends trimmed", trim_silence),
        Condition("0.5 s of silence at each end", partial(pad_silence, seconds=0.5)),
    ),
    "speed": tuple(Condition(f"speed {x}x", partial(change_speed, factor=x)) for x in (0.9, 1.1)),
    "noise": tuple(Condition(f"noise at {s} dB SNR", partial(add_noise, snr=s)) for s in (30, 15)),
    "telephone": (Condition("telephone band", telephone),),
    "codec": tuple(
        Condition(codec.name, partial(transmit, rate=ANALYSIS_RATE, codec=codec))
        for codec in (GSM, G723, opus(12), mp3(32))
    ),
}
