"""Speaker similarity, by the cosine between Resemblyzer's voice embeddings."""

from importlib import metadata

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from kouji.audio import Samples, set_level, speech_span
from kouji.audio.spectrum import mel_filters

Embedding = NDArray[np.float32]  # [256], of unit length

_FFT_SIZE, _HOP, _BANDS, _WIDTH = 400, 160, 40, 256
_WINDOW, _STRIDE = 160, 77  # frames


class SpeakerEncoder(nn.Module):
    """Resemblyzer's network on its own weights. Its code no longer imports, so it is not used."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(_BANDS, _WIDTH, num_layers=3, batch_first=True)
        self.linear = nn.Linear(_WIDTH, _WIDTH)
        path = metadata.distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt")
        stored = torch.load(str(path), map_location="cpu", weights_only=True)["model_state"]
        self.load_state_dict({name: stored[name] for name in self.state_dict()})
        self._filters = torch.from_numpy(mel_filters(_FFT_SIZE, _BANDS))

    @torch.no_grad()
    def embed(self, samples: Samples) -> Embedding:
        """The mean embedding of 1.6-second windows of the levelled, trimmed clip."""
        speech = torch.from_numpy(set_level(samples)[slice(*speech_span(samples))])
        window = torch.hann_window(_FFT_SIZE)
        spectrum = torch.stft(
            speech, _FFT_SIZE, _HOP, window=window, pad_mode="constant", return_complex=True
        )
        mel = spectrum.abs().square().T @ self._filters
        _, (hidden, _) = self.lstm(mel.unfold(0, min(_WINDOW, len(mel)), _STRIDE).transpose(1, 2))
        return unit(nn.functional.normalize(self.linear(hidden[-1]).relu()).mean(0).numpy())


def unit(vector: NDArray[np.float32]) -> Embedding:
    return vector / np.linalg.norm(vector)
