"""Pitch as networks see it: the logarithm, with a mean near zero and a deviation near one."""

from torch import Tensor

_LOG_CENTRE, _LOG_SPREAD = 5.0, 0.3  # about 150 Hz, and five semitones


def standardise_pitch(hertz: Tensor) -> Tensor:
    return (hertz.log() - _LOG_CENTRE) / _LOG_SPREAD


def pitch_in_hertz(standardised: Tensor) -> Tensor:
    return (standardised * _LOG_SPREAD + _LOG_CENTRE).exp()
