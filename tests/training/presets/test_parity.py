"""Our VITS against the one in transformers, at published size, with the same weights and noise."""

import re

import pytest
import torch
import transformers
from torch.nn.utils import parametrize

from kouji.audio.spec import ANALYSIS
from kouji.models.layers.convolution import Conv, Upsample
from kouji.models.signal.spectrogram import magnitude_spectrogram
from kouji.training.settings import load_settings

# Our names to theirs, applied in order.
RENAMES = [
    (r"^speakers", "embed_speaker"),
    (r"^prior.output", "text_encoder.project"),
    (r"^text_encoder.network", "text_encoder.encoder"),
    (r"attention\.(q|k|v|out)[a-z]+$", r"attention.\1_proj"),
    (r"attention_norm", "layer_norm"),
    (r"(encoder.layers.\d).norm", r"\1.final_layer_norm"),
    (r"expand$", "feed_forward.conv_1"),
    (r"contract$", "feed_forward.conv_2"),
    (r"^durations.voice", "duration_predictor.cond"),
    (r"^durations.text_encoder", "duration_predictor"),
    (r"^durations.duration_encoder.", "duration_predictor.post_"),
    (r"^durations.flow.couplings.(\d)", lambda m: f"duration_predictor.flows.{int(m[1]) + 1}"),
    (r"stack.layers.(\d).0", r"conv_dds.convs_dilated.\1"),
    (r"stack.layers.(\d).1", r"conv_dds.norms_1.\1"),
    (r"stack.layers.(\d).3", r"conv_dds.convs_pointwise.\1"),
    (r"stack.layers.(\d).4", r"conv_dds.norms_2.\1"),
    (r"^decoder.network.voice", "decoder.cond"),
    (r"^decoder.network.stages.(\d).upsample", r"decoder.upsampler.\1"),
    (
        r"^decoder.network.stages.(\d).blocks.(\d).branches.(\d).(\d)",
        lambda m: f"decoder.resblocks.{3 * int(m[1]) + int(m[2])}.convs{int(m[4]) + 1}.{m[3]}",
    ),
    (r"^decoder.network", "decoder"),
    (r"^posterior.network", "posterior_encoder"),
    (r"^flow.shifts", "flow.flows"),
    (r"voice$", "wavenet.cond_layer"),
    (r"gates", "wavenet.in_layers"),
    (r"mixes", "wavenet.res_skip_layers"),
    (r"input$", "conv_pre"),
    (r"^((flow|decoder).*)output$", r"\1conv_post"),
    (r"output$", "conv_proj"),
]
# Their flow over training durations is never run, and our three embeddings are their one.
UNPAIRED = ("durations.posterior_flow", "text_encoder.phones", "text_encoder.tones")
UNPAIRED += ("text_encoder.boundaries",)


def in_torch_layout(module, like):
    if isinstance(module, Conv | Upsample):
        return module.matrix().view(len(like), like.shape[2], -1).transpose(1, 2)
    return module.weight.view_as(like)


def copy_weights(ours, theirs):
    for module in list(theirs.modules()):
        if parametrize.is_parametrized(module):
            parametrize.remove_parametrizations(module, "weight")
    for name, module in ours.named_modules():
        if not hasattr(module, "weight") or name.startswith(UNPAIRED):
            continue
        for pattern, replacement in RENAMES:
            name = re.sub(pattern, replacement, name)
        twin = theirs.get_submodule(name)
        twin.weight.copy_(in_torch_layout(module, twin.weight))
        if getattr(twin, "bias", None) is not None:
            twin.bias.copy_(module.bias)
    layers = ours.text_encoder.network.layers, theirs.text_encoder.encoder.layers
    for layer, twin in zip(*layers, strict=True):
        twin.attention.emb_rel_k.copy_(layer.attention.offset_keys)
        twin.attention.emb_rel_v.copy_(layer.attention.offset_values)
    affine = theirs.duration_predictor.flows[0]
    affine.translate.copy_(ours.durations.flow.shift[:, None])
    affine.log_scale.copy_(ours.durations.flow.log_scale[:, None])


@pytest.fixture(scope="module")
@torch.no_grad()
def models():
    torch.manual_seed(0)
    ours = load_settings("paper").model.build(3).eval()
    # Layers that start at zero or one would hide their own faults.
    for parameter in ours.parameters():
        parameter += torch.randn_like(parameter) * (0.003 if parameter.ndim > 1 else 0.1)
    for coupling in ours.durations.flow.couplings:
        coupling.output.weight.normal_(std=0.1)
    for shift in ours.flow.shifts:
        shift.output.weight.normal_(std=0.05)
    ours.decoder.network.output.weight *= 10
    config = transformers.VitsConfig(vocab_size=64, num_speakers=3, speaker_embedding_size=256)
    theirs = transformers.VitsModel(config).eval()
    copy_weights(ours, theirs)
    return ours, theirs


@pytest.mark.parametrize("length", [1, 7])  # within the attention window, and beyond it
@torch.no_grad()
def test_the_waveform_is_that_of_transformers(models, length, monkeypatch):
    ours, theirs = models
    torch.manual_seed(length)
    tokens, voice = torch.randint(1, 5, (1, length, 3)), ours.speakers.weight[2].view(1, 1, -1)
    duration_noise = torch.randn(1, length, ours.duration_noise_width)
    states, durations = ours.encode(tokens, voice, 0.8 * duration_noise)
    noise = torch.randn(1, durations.sum(), ours.noise_width)
    found = ours.decode(states, durations, voice, noise, torch.tensor(0.667), torch.tensor(1.0))

    # Their id 0 is the blank, and id n is our nth token.
    vocabulary = torch.cat([torch.zeros(1, 3).long(), tokens[0]])
    theirs.text_encoder.embed_tokens.weight[: length + 1] = (
        ours.text_encoder.embed(vocabulary) / 192**0.5
    )
    ids = torch.zeros(1, 2 * length + 1).long()
    ids[0, 1::2] = torch.arange(1, length + 1)
    spread = ours.prior.script_noise(duration_noise)
    monkeypatch.setattr(torch, "randn", lambda *_: spread.transpose(1, 2))
    monkeypatch.setattr(torch, "randn_like", lambda _: noise.transpose(1, 2))
    expected = theirs(ids, speaker_id=2).waveform
    assert expected.std() > 0.02
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


@torch.no_grad()
def test_the_posterior_is_that_of_transformers(models):
    ours, theirs = models
    torch.manual_seed(0)
    samples, voice = 0.1 * torch.randn(2, 20 * 256), ours.speakers.weight[:2].unsqueeze(1)
    mask = (torch.arange(20) < torch.tensor([[20], [13]])).float().unsqueeze(-1)
    inputs = (
        tensor.transpose(1, 2) for tensor in (magnitude_spectrogram(samples, ANALYSIS), mask, voice)
    )
    _, *expected = theirs.posterior_encoder(*inputs)
    for found, wanted in zip(ours.posterior(samples, mask, voice), expected, strict=True):
        torch.testing.assert_close(found * mask, wanted.transpose(1, 2), atol=1e-4, rtol=0)
