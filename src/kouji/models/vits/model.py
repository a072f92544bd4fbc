"""VITS (Kim et al., 2021): a conditional variational autoencoder from text to waveform."""

import torch
from torch import Tensor, nn

from kouji.models.config import ModelConfig
from kouji.models.decoders.hifigan import HifiGanConfig
from kouji.models.decoders.interface import Decoder
from kouji.models.decoders.source_filter import SourceFilterConfig
from kouji.models.interface import (
    EVERYTHING,
    Batch,
    Encoding,
    Focus,
    Labelled,
    Reconstruction,
    SpeechModel,
    masked_mean,
)
from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.models.layers.frames import Segments, tokens_by_frame
from kouji.models.layers.text_encoder import TextEncoder
from kouji.models.layers.transformer import TransformerConfig
from kouji.models.limits import Amount, Count, Even, SegmentFrames, Whole
from kouji.models.signal.background import background_like
from kouji.models.signal.bands import low_pass
from kouji.models.signal.spectrogram import log_mel_spectrogram
from kouji.models.vits.durations import DurationConfig, StochasticDurations
from kouji.models.vits.flow import Flow, FlowConfig
from kouji.models.vits.gaussian import divergence
from kouji.models.vits.posterior import LinearPosteriorConfig, MelPosteriorConfig
from kouji.models.vits.prior import FramePriorConfig, Voice
from kouji.models.vits.token_prior import TokenPriorConfig
from kouji.text.phones import MANDARIN_PHONES


class VitsConfig(ModelConfig, frozen=True, tag="vits", tag_field="kind"):
    """Each part's configuration names its kind and builds it."""

    latent_width: Even
    voice_width: Count
    segment_frames: SegmentFrames  # of each clip, decoded in training
    text_encoder: ConvNeXtConfig | TransformerConfig
    durations: DurationConfig
    prior: FramePriorConfig | TokenPriorConfig
    posterior: MelPosteriorConfig | LinearPosteriorConfig
    flow: FlowConfig
    decoder: SourceFilterConfig | HifiGanConfig
    voice_deviation: Amount = 0.3  # of the speakers' embeddings at the start
    whole_clip_mel: bool = False  # whether a segment's target mel is cut from its clip's
    manner_width: Whole = 0  # of `voice_width`; 0: all of a voice drives every part

    def __post_init__(self) -> None:
        if isinstance(self.decoder, SourceFilterConfig) and isinstance(
            self.prior, TokenPriorConfig
        ):
            raise ValueError("a source-filter decoder needs the pitch of a frame prior")
        if self.manner_width >= self.voice_width:
            raise ValueError("manner_width must be less than voice_width")
        if isinstance(self.decoder, HifiGanConfig):
            self.decoder.check(self.audio)

    def fewest_frames(self, tokens: int) -> int:
        """That a clip of so many tokens must have to be learnt from."""
        return self.prior.fewest_frames(tokens)

    def build(self, speaker_count: int) -> Vits:
        return Vits(self, speaker_count)


class Vits(SpeechModel):
    reading_parts = "text_encoder", "prior", "durations"

    def __init__(self, config: VitsConfig, speaker_count: int) -> None:
        super().__init__()
        self.config = config
        text, latent = config.text_encoder.width, config.latent_width
        self.manner_width, timbre = config.manner_width, config.voice_width - config.manner_width
        manner = config.manner_width or timbre
        self.speakers = nn.Embedding(speaker_count, config.voice_width)
        self.speakers.weight.data *= config.voice_deviation
        self.text_encoder = TextEncoder(config.text_encoder, config.phones)
        self.durations = StochasticDurations(config.durations, text, manner)
        self.prior = config.prior.build(text, latent, timbre, manner)
        self.posterior = config.posterior.build(latent, timbre, config.audio)
        self.flow = Flow(config.flow, latent, timbre)
        self.decoder: Decoder = config.decoder.build(latent, timbre, config.audio)
        self.noise_width = latent + self.decoder.noise_width
        self.duration_noise_width = 2 * self.prior.states_per_token
        self.is_replayable = isinstance(config.prior, FramePriorConfig)

    def _parts(self, embedding: Tensor) -> Voice:
        if not self.manner_width:
            return Voice(embedding, embedding)
        return Voice(embedding[..., : -self.manner_width], embedding[..., -self.manner_width :])

    def _swap_timbres(self, voice: Voice, batch: Batch, share: float) -> Voice:
        """Give some clips with English a random speaker's timbre, but for their mean pitch.

        Where only some speakers say any English, a prior would otherwise learn it as a trait of
        theirs, and give the others Mandarin sounds in its place.
        """
        strangers = torch.randint_like(batch.speakers, self.speakers.num_embeddings)
        other = self._parts(self.speakers(strangers).detach().unsqueeze(1)).timbre
        other = torch.cat([voice.timbre[..., :1], other[..., 1:]], dim=-1)
        english = (batch.tokens[..., :1] >= len(MANDARIN_PHONES)).any(1, keepdim=True)
        swapped = english & (torch.rand_like(other[..., :1]) < share)
        return voice._replace(timbre=other.where(swapped, voice.timbre))

    def forward(self, batch: Batch, focus: Focus = EVERYTHING) -> Reconstruction:
        voice, mask = self._parts(self.speakers(batch.speakers).unsqueeze(1)), batch.frame_mask
        posterior = self.posterior(batch.samples, mask, voice.timbre)
        latent = posterior.sample(torch.randn_like(posterior.mean))
        flowed = self.flow(latent, mask, voice.timbre)

        state_mask = self.prior.script_mask(batch.token_mask)
        states = self.text_encoder(self.prior.script(batch.tokens), state_mask)
        told = self._swap_timbres(voice, batch, focus.timbre_swaps) if focus.timbre_swaps else voice
        prior, durations, losses = self.prior(states, flowed, batch, told, focus.guided)
        losses["kl"] = masked_mean(divergence(posterior, prior, flowed), mask)
        # As published, durations must not reshape an embedding that other parts rely on.
        manner = voice.manner if self.manner_width else voice.manner.detach()
        losses["duration"] = self.durations.loss(states, durations, state_mask, manner)

        from_prior = min(focus.prior_clips, len(latent) // 2)
        if from_prior:
            expected = self.flow.inverse(
                *(part[:from_prior] for part in (prior.mean, mask, voice.timbre))
            )
            latent = torch.cat([expected, latent[from_prior:]])

        audio, segments = self.config.audio, Segments.draw(mask, self.config.segment_frames)
        recorded, inside = (
            segments.of(batch.samples.unflatten(1, (-1, audio.hop))),
            segments.of(mask),
        )
        generated, decoder_losses = self.decoder.reconstruct(
            segments.of(latent),
            segments.of(batch.pitch),
            segments.of(batch.voiced),
            inside,
            voice.timbre,
        )
        losses |= decoder_losses
        if focus.background:
            generated = generated + background_like(batch.samples, mask, generated.shape[1])
        # A narrow recording says nothing of the band above it, which the wide ones teach.
        generated = low_pass(generated, batch.bandwidth, audio.rate).view_as(recorded) * inside
        recorded = low_pass(recorded.flatten(1), batch.bandwidth, audio.rate).view_as(recorded)
        spoken = Labelled(generated.flatten(1), segments.of(tokens_by_frame(batch)), inside)

        # Text alone cannot match a recording in detail, and trying to would blur it.
        edge = self.decoder.edge_frames
        judged = slice(from_prior, None), slice(edge, recorded.shape[1] - edge)
        mel = None
        if self.config.whole_clip_mel:
            mel = segments.of(log_mel_spectrogram(batch.samples, audio))[judged]
        return Reconstruction(
            losses,
            generated[judged].flatten(1),
            recorded[judged].flatten(1),
            mel,
            spoken,
            generated[:from_prior, judged[1]].flatten(1),
        )

    def encode(self, tokens: Tensor, voice: Tensor, duration_noise: Tensor) -> Encoding:
        states = self.text_encoder(self.prior.script(tokens), None)
        noise = self.prior.script_noise(duration_noise)
        return self.prior.encoding(
            tokens, states, self.durations.sample(states, self._parts(voice).manner, noise)
        )

    def decode(
        self,
        states: Tensor,
        durations: Tensor,
        voice: Tensor,
        noise: Tensor,
        noise_scale: Tensor,
        pitch_ratio: Tensor,
    ) -> Tensor:
        width, parts = self.config.latent_width, self._parts(voice)
        latent_noise, source_noise = noise[..., :width], noise[..., width:]
        expected = self.prior.predict(states, durations, noise.shape[1], parts, pitch_ratio)
        latent = self.flow.inverse(
            expected.latent.sample(latent_noise * noise_scale), None, parts.timbre
        )
        return self.decoder(latent, expected.pitch, source_noise, None, parts.timbre)
