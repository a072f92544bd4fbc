import copy

import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode

from kouji.training import muon
from kouji.training.optimizers import Optimizer
from kouji.training.process_group import ProcessGroup
from kouji.training.settings import load_settings


@pytest.mark.parametrize("shape", [(24, 8), (8, 24)])
def test_muon_steps_as_torchs_does(shape):
    torch.manual_seed(0)
    start = torch.randn(2, *shape)
    ours, theirs = ([nn.Parameter(weight.clone()) for weight in start] for _ in range(2))
    optimizers = (
        muon.Muon(ours, 0.01, 0.1),
        torch.optim.Muon(theirs, 0.01, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for gradients in torch.randn(4, 2, *shape):
        for optimizer, weights in zip(optimizers, (ours, theirs), strict=True):
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad = gradient.clone()
            optimizer.step()
    moved, expected = (torch.stack(weights) - start for weights in (ours, theirs))
    assert (moved - expected).norm() < 0.03 * expected.norm()  # Theirs rounds to bfloat16.


def test_muon_keeps_clear_of_bfloat16_where_that_is_slow(monkeypatch):
    made = set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), options=None):
            result = operation(*arguments, **(options or {}))
            made.add(getattr(result, "dtype", None))
            return result

    monkeypatch.setattr(muon, "has_fast_bfloat16", lambda _: False)
    with Watch():
        muon.orthogonalise(torch.randn(1, 8, 8))
    assert made == {torch.float32}


def test_a_step_that_is_not_finite_changes_nothing():
    network, settings = nn.Linear(4, 4), load_settings("swift").optimizer
    group = ProcessGroup(torch.device("cpu"))
    optimizer = Optimizer(network, settings, 0.1, group, matrices=[network.weight])
    assert optimizer.descend(network(torch.ones(4)).sum(), 1.0)
    before = copy.deepcopy((network.state_dict(), optimizer.state_dict()))
    assert not optimizer.descend(network(torch.ones(4)).sum() * torch.nan, 1.0)
    torch.testing.assert_close(
        (network.state_dict(), optimizer.state_dict()), before, atol=0, rtol=0
    )
