"""The paper's loss: squared error between wav2vec 2.0 features of generated and real speech."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from kouji.audio import ANALYSIS_RATE
from kouji.models.signal.bands import resample
from kouji.pretrained import loading
from kouji.training.settings import Wav2VecSettings


class Wav2VecLoss(nn.Module):
    def __init__(self, settings: Wav2VecSettings, rate: int) -> None:
        """It will be given speech at `rate` Hz."""
        from transformers import Wav2Vec2FeatureExtractor, Wav2Vec2Model

        super().__init__()
        self._settings, self._rate = settings, rate
        advice = "name another, or a folder, with --wav2vec-model, or train with --no-wav2vec"
        with loading(f"the wav2vec 2.0 model {settings.model}", advice):
            self._standardise = Wav2Vec2FeatureExtractor.from_pretrained(
                settings.model
            ).do_normalize
            # Later layers cannot affect this one, so they are never built.
            network = Wav2Vec2Model.from_pretrained(
                settings.model, num_hidden_layers=settings.layer, dtype=torch.float32
            )
        if network.config.do_stable_layer_norm:
            # A pre-norm model's closing norm belongs after its last layer, not after this one.
            network.encoder.layer_norm = nn.Identity()
        # Frozen weights need normalising once, not at every step, where it is most of the cost.
        parametrize.remove_parametrizations(network.encoder.pos_conv_embed.conv, "weight")
        self._network = network.eval().requires_grad_(False)

    def features(self, samples: Tensor) -> Tensor:
        """[batch, samples] to [batch, samples // 320, width]."""
        if self._standardise:
            samples = functional.layer_norm(samples, samples.shape[1:], eps=1e-7)
        return self._network(samples).last_hidden_state.float()

    def forward(self, generated: Tensor, recorded: Tensor) -> Tensor:
        """The error as a share of the features' variance, so one weight suits any model."""
        generated, recorded = (
            resample(speech[-self._settings.clips :], self._rate, ANALYSIS_RATE)[
                :, : self._settings.samples
            ]
            for speech in (generated, recorded)
        )
        with torch.no_grad():
            target = self.features(recorded)
        return functional.mse_loss(self.features(generated), target) / target.var()
