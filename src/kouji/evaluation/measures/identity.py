"""Speaker similarity, by the cosine between embeddings from a small encoder of Kouji's own.

Learnt filters respond to patches of the log mel spectrogram. The mean and spread of each over a
clip are projected onto the directions that part speakers best, whatever their room and microphone.
`scripts/train_speaker_encoder.py` fits both, and measures them on other speakers.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from kouji.audio import Samples, set_level, speech_span
from kouji.audio.spectrum import mel_filters

Floats = NDArray[np.float32]
Embedding = Floats  # [96], of unit length

WEIGHTS = Path(__file__).with_name("speaker_encoder.safetensors")
_FFT_SIZE, _HOP, _BANDS = 400, 160, 80
_PATCH, _STRIDE = 3, 2  # frames
_DECADES = 8  # of power under the loudest band, below which all is silence
_WINDOW = np.hanning(_FFT_SIZE + 1)[:-1].astype(np.float32)
_MEL = mel_filters(_FFT_SIZE, _BANDS)


class Affine(NamedTuple):
    matrix: Floats  # [inputs, outputs]
    offset: Floats  # [outputs]

    def __call__(self, values: Floats) -> Floats:
        return values @ self.matrix + self.offset


class SpeakerEncoder:
    def __init__(self, path: Path = WEIGHTS) -> None:
        stored = safetensors.numpy.load_file(path)
        self._filters, self._projection = (
            Affine(*(stored[f"{name}.{part}"].astype(np.float32) for part in Affine._fields))
            for name in ("filters", "projection")
        )

    def embed(self, samples: Samples) -> Embedding:
        """Of speech at 16 kHz. Its level and the silence at its ends make no difference."""
        return unit(self._projection(statistics(patches(samples), self._filters)))


def patches(samples: Samples) -> Floats:
    """[patches, bands * frames of each] of the levelled and trimmed clip, in decades of power."""
    speech = set_level(samples)[slice(*speech_span(samples))]
    speech = np.pad(speech, (0, max(0, _FFT_SIZE + _PATCH * _HOP - len(speech))))
    frames = sliding_window_view(speech, _FFT_SIZE)[::_HOP] * _WINDOW
    mel = np.log10(np.square(np.abs(np.fft.rfft(frames))) @ _MEL + 1e-10, dtype=np.float32)
    found = sliding_window_view(mel.clip(min=mel.max() - _DECADES), _PATCH, axis=0)[::_STRIDE]
    return found.reshape(len(found), -1)


def statistics(patches: Floats, filters: Affine) -> Floats:
    """[2 * filters]. Responses are sparse, and the root evens out their variance."""
    responses = filters(patches).clip(min=0)
    return np.sqrt(np.concatenate([responses.mean(axis=0), responses.std(axis=0)]))


def unit(vector: Floats) -> Embedding:
    return vector / np.linalg.norm(vector)
