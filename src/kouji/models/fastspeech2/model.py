"""FastSpeech 2 (Ren et al., 2021) and its vocoder, which share no weights and train in turn."""

import torch
from torch import Tensor, nn

from kouji.models.config import ModelConfig
from kouji.models.decoders.hifigan import HifiGan, HifiGanConfig
from kouji.models.fastspeech2.aligner import (
    Aligner,
    AlignerConfig,
    binarisation_loss,
    forward_sum_loss,
)
from kouji.models.fastspeech2.postnet import PostNet, PostNetConfig
from kouji.models.fastspeech2.variance import LevelEmbedding, Predictor, PredictorConfig
from kouji.models.interface import (
    EVERYTHING,
    Batch,
    Encoding,
    Focus,
    Mask,
    Mean,
    Reconstruction,
    SpeechModel,
    masked_mean,
)
from kouji.models.layers.alignment import search_durations
from kouji.models.layers.frames import Segments, take, token_of_frame
from kouji.models.layers.text_encoder import TextEncoder
from kouji.models.layers.transformer import Transformer, TransformerConfig
from kouji.models.limits import SegmentFrames
from kouji.models.precision import full_precision
from kouji.models.signal.pitch import pitch_in_hertz, standardise_pitch
from kouji.models.signal.spectrogram import (
    log_mel,
    log_mel_spectrogram,
    magnitude_spectrogram,
    standardise_mel,
)

_LOG_ENERGY_CENTRE, _LOG_ENERGY_SPREAD = 2.5, 1.6  # of prepared clips, whose level is set


class FastSpeech2Config(ModelConfig, frozen=True, tag="fastspeech2", tag_field="kind"):
    segment_frames: SegmentFrames  # of each clip, vocoded in training
    encoder: TransformerConfig
    decoder: TransformerConfig
    predictors: PredictorConfig
    aligner: AlignerConfig
    vocoder: HifiGanConfig
    postnet: PostNetConfig | None = None

    def __post_init__(self) -> None:
        if self.encoder.width != self.decoder.width:
            raise ValueError("the encoder and the decoder must have the same width")
        self.vocoder.check(self.audio)

    def fewest_frames(self, tokens: int) -> int:
        return tokens

    def build(self, speaker_count: int) -> FastSpeech2:
        return FastSpeech2(self, speaker_count)


class FastSpeech2(SpeechModel):
    noise_width = 0
    reading_parts = "encoder", "duration", "pitch", "energy"

    def __init__(self, config: FastSpeech2Config, speaker_count: int) -> None:
        super().__init__()
        self.config, width = config, config.encoder.width
        self.speakers = nn.Embedding(speaker_count, width)
        self.speakers.weight.data *= 0.3
        self.encoder = TextEncoder(config.encoder, config.phones)
        self.aligner = Aligner(config.aligner, config.audio.mel_bands, width)
        self.duration, self.pitch, self.energy = (
            Predictor(config.predictors, width) for _ in range(3)
        )
        self.pitch_levels, self.energy_levels = LevelEmbedding(width), LevelEmbedding(width)
        self.decoder = Transformer(config.decoder)
        self.to_mel = nn.Linear(width, config.audio.mel_bands)
        self.postnet = config.postnet and PostNet(config.postnet, config.audio.mel_bands)
        self.vocoder = HifiGan(config.vocoder, config.audio.mel_bands)

    def forward(self, batch: Batch, focus: Focus = EVERYTHING) -> Reconstruction:
        losses = {} if focus.part == "vocoder" else self._acoustic_losses(batch, focus.guided)
        if focus.part == "acoustic":
            return Reconstruction(losses, None, None)
        segments = Segments.draw(batch.frame_mask, self.config.segment_frames)
        recorded = segments.of(batch.samples.unflatten(1, (-1, self.config.audio.hop))).flatten(1)
        generated = self.vocoder(standardise_mel(log_mel_spectrogram(recorded, self.config.audio)))
        return Reconstruction(losses, generated, recorded)

    def align(self, batch: Batch, mel: Tensor) -> Tensor:
        """The aligner's log scores [batch, frames, tokens], given the standardised mel."""
        embedded = self.encoder.embed(batch.tokens) + self.speakers(batch.speakers).unsqueeze(1)
        return self.aligner(embedded, mel, batch.token_mask, batch.frame_mask)

    def _acoustic_losses(self, batch: Batch, guided: bool) -> dict[str, Mean]:
        token_mask, mask = batch.token_mask, batch.frame_mask
        magnitudes = magnitude_spectrogram(batch.samples, self.config.audio)
        mel, pitch = (
            standardise_mel(log_mel(magnitudes, self.config.audio)),
            standardise_pitch(batch.pitch),
        )
        log_energy = magnitudes.norm(dim=-1, keepdim=True).log()
        energy = (log_energy - _LOG_ENERGY_CENTRE) / _LOG_ENERGY_SPREAD

        soft = self.align(batch, mel)
        durations = batch.durations if guided else search_durations(soft, mask, token_mask)
        states = self.encoder(batch.tokens, token_mask) + self.speakers(batch.speakers).unsqueeze(1)
        frames = take(states, token_of_frame(durations, mask.shape[1]))
        log_durations = durations.clamp(min=1).log().unsqueeze(-1)
        duration_error = self.duration(states, token_mask) - log_durations
        mel_error = (torch.stack(self._mels(frames, pitch, energy, mask)) - mel).abs().sum(0)
        return {
            "spectrogram": masked_mean(mel_error / mel.shape[-1], mask),
            "duration": masked_mean(duration_error.square(), token_mask),
            "pitch": masked_mean((self.pitch(frames, mask) - pitch).square(), mask),
            "energy": masked_mean((self.energy(frames, mask) - energy).square(), mask),
            "forward_sum": forward_sum_loss(soft, token_mask, mask),
            "binarisation": binarisation_loss(soft, durations, mask),
        }

    def _mels(self, frames: Tensor, pitch: Tensor, energy: Tensor, mask: Mask) -> list[Tensor]:
        """The decoder's spectrogram, then the post-net's if there is one."""
        hidden = self.decoder(frames + self.pitch_levels(pitch) + self.energy_levels(energy), mask)
        with full_precision(hidden):
            mel = self.to_mel(hidden)
        return [mel, self.postnet(mel, mask)] if self.postnet else [mel]

    def encode(self, tokens: Tensor, voice: Tensor, duration_noise: Tensor) -> Encoding:
        states = self.encoder(tokens, None) + voice
        durations = self.duration(states, None).exp().round().clamp(min=1)
        return Encoding(states, durations.squeeze(-1).long())

    def decode(
        self,
        states: Tensor,
        durations: Tensor,
        voice: Tensor,
        noise: Tensor,
        noise_scale: Tensor,
        pitch_ratio: Tensor,
    ) -> Tensor:
        frames = take(states, token_of_frame(durations, noise.shape[1]))
        pitch = standardise_pitch(pitch_in_hertz(self.pitch(frames, None)) * pitch_ratio)
        return self.vocoder(self._mels(frames, pitch, self.energy(frames, None), None)[-1])
