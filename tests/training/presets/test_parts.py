import pytest
import torch
from torch.nn import functional

from kouji.models.critics.published_discriminators import PeriodDiscriminator
from kouji.models.interface import Batch, Focus
from kouji.models.layers.convolution import Conv
from kouji.training.settings import load_settings


def shaken(settings):
    """A model none of whose layers is still zero."""
    torch.manual_seed(0)
    model = settings.model.build(2).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter += 0.05 * torch.randn_like(parameter)
    return model


@pytest.mark.parametrize("inputs", [8, 512])  # The wide ones take another route.
@pytest.mark.parametrize(("dilation", "stride", "groups"), [(3, 1, 1), (1, 3, 1), (1, 4, 4)])
def test_convolutions_equal_torchs(inputs, dilation, stride, groups):
    conv = Conv(inputs, 12, 5, dilation, stride=stride, groups=groups, normalised=True)
    conv.gain.data.uniform_(0.5, 2)
    sequence = torch.randn(2, 17, inputs)
    filters = conv.gain[:, None] * functional.normalize(conv.weight)
    filters = filters.view(12, 5, -1).transpose(1, 2)
    expected = functional.conv1d(
        sequence.mT, filters, conv.bias, stride, 2 * dilation, dilation, groups
    )
    torch.testing.assert_close(conv(sequence), expected.mT, atol=1e-4, rtol=0)


@torch.no_grad()
def test_a_period_discriminator_keeps_offsets_and_clips_apart():
    judge, samples = PeriodDiscriminator(3), torch.randn(2, 90)
    changed = samples.clone()
    changed[1, 1::3] = 0
    moved = (judge(samples)[-1] - judge(changed)[-1]).flatten(1).abs().amax(1) > 1e-7
    assert moved.tolist() == [False, False, False, False, True, False]


@pytest.mark.parametrize("preset", ["paper", "fastspeech2"])
def test_the_published_discriminators_judge_a_segment(preset):
    with torch.device("meta"):
        judges = [config.build() for config in load_settings(preset).discriminators]
        verdicts = [judge(torch.empty(1, 8192))[-1].numel() for judge in judges]
    by_period = [102, 102, 105, 105, 110]  # 8192 / 81, rounded up within each offset
    assert verdicts == {"paper": [32, *by_period], "fastspeech2": [*by_period, 128, 65, 33]}[preset]


def test_the_wavenet_flow_inverts(tiny):
    flow, latent, voice = shaken(tiny("paper")).flow, torch.randn(2, 30, 16), torch.randn(2, 1, 8)
    flowed = flow(latent, None, voice)
    assert (flowed - latent).abs().mean() > 0.05
    torch.testing.assert_close(flow.inverse(flowed, None, voice), latent)


@pytest.mark.parametrize("preset", ["paper", "fastspeech2"])
def test_padding_changes_no_loss(tiny, preset, monkeypatch):
    model = shaken(tiny(preset))
    monkeypatch.setattr(torch, "randn_like", lambda like: torch.full_like(like, 0.5))
    tokens, samples = torch.randint(1, 5, (1, 20, 3)), 0.1 * torch.randn(1, 64 * 256)
    samples[:, 36 * 256 :] = 0
    durations = torch.tensor([[6] * 6 + [0] * 14])

    def losses(token_count, frames):
        batch = Batch(
            tokens=tokens[:, :token_count],
            token_mask=(durations[:, :token_count, None] > 0).float(),
            durations=durations[:, :token_count],
            samples=samples[:, : frames * 256],
            pitch=100.0 + torch.arange(frames).view(1, -1, 1),
            voiced=torch.ones(1, frames, 1),
            frame_mask=(torch.arange(frames) < 36).float().view(1, -1, 1),
            speakers=torch.tensor([1]),
            bandwidth=torch.tensor([8000.0]),
        )
        return {name: mean.value for name, mean in model(batch, Focus()).means.items()}

    # Two frames of silence stay, since the last windows reach into them.
    torch.testing.assert_close(losses(20, 64), losses(6, 38), atol=1e-4, rtol=1e-5)


def test_the_post_net_is_heard(tiny):
    model = shaken(tiny("fastspeech2"))
    speaking = torch.randn(1, 2, 32), torch.tensor([[3, 4]]), None, torch.zeros(1, 7, 0), 0, 1
    before = model.decode(*speaking)
    model.postnet.output.bias += 1
    assert not torch.allclose(model.decode(*speaking), before)
