import pytest
import torch

from kouji.models.layers.convnext import ConvNeXtConfig
from kouji.models.vits.durations import DurationConfig, DurationFlow, StochasticDurations
from kouji.models.vits.flow import Flow, FlowConfig
from kouji.models.vits.spline import BINS, Spline

DURATIONS = DurationConfig(width=16, layers=2, couplings=3, dropout=0.0)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def shaken(module):
    """Flows start as the identity, which would pass any test."""
    for parameter in module.parameters():
        parameter.data += 0.3 * torch.randn_like(parameter)
    return module.double()


def test_the_spline_inverts_and_knows_its_slope_inside_and_outside_its_bounds():
    spline = Spline(torch.randn(200, 2, BINS).double(), torch.randn(200, BINS - 1).double())
    value = torch.linspace(-7, 7, 200).double().unsqueeze(1).requires_grad_()
    result, log_slope = spline.forward(value)
    torch.testing.assert_close(spline.inverse(result), value)
    torch.testing.assert_close(log_slope.exp(), torch.autograd.grad(result.sum(), value)[0])


def test_the_latent_flow_inverts():
    flow = shaken(Flow(FlowConfig(3, ConvNeXtConfig(16, 1, 5)), 8, 4)).float()
    latent, voice = torch.randn(2, 30, 8), torch.randn(2, 1, 4)
    flowed = flow(latent, None, voice)
    assert (flowed - latent.flip(-1)).abs().mean() > 0.1
    torch.testing.assert_close(flow.inverse(flowed, None, voice), latent, atol=1e-4, rtol=0)


def test_the_duration_flow_inverts_and_its_determinant_is_the_jacobians():
    flow = shaken(DurationFlow(DURATIONS))
    pair, condition = torch.randn(1, 5, 2).double(), torch.randn(1, 5, 16).double()
    mapped, log_determinant = flow(pair, condition, None)
    torch.testing.assert_close(flow.invert_first_channel(mapped, condition), pair[..., :1])
    jacobian = torch.autograd.functional.jacobian(lambda p: flow(p, condition, None)[0], pair)
    torch.testing.assert_close(log_determinant.sum(), jacobian.reshape(10, 10).slogdet().logabsdet)


def test_the_predictor_learns_durations_and_their_spread():
    predictor = StochasticDurations(DurationConfig(16, 1, 2, 0.0), inputs=2, voice_width=1)
    optimizer = torch.optim.Adam(predictor.parameters(), 2e-2)
    long = torch.arange(64).expand(4, -1) % 2
    states, voice = torch.eye(2)[long], torch.zeros(4, 1, 1)
    for _ in range(150):
        durations = torch.where(long == 1, torch.randint(8, 17, long.shape), 3)
        optimizer.zero_grad()
        predictor.loss(states, durations, torch.ones(4, 64, 1), voice).value.backward()
        optimizer.step()
    drawn = predictor.sample(states, voice, torch.randn(4, 64, 2)).float()
    assert drawn[long == 0].median() == 3
    assert drawn[long == 1].median() == pytest.approx(12, abs=2)
    assert drawn[long == 1].std() == pytest.approx(2.6, abs=1.3)
