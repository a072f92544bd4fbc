from itertools import combinations

import numpy as np
import pytest
import scipy.stats
import torch

from kouji.models.fastspeech2.aligner import Aligner, AlignerConfig, forward_sum_loss, log_prior
from kouji.models.interface import Batch
from kouji.models.layers.alignment import search_durations
from kouji.models.layers.frames import take, token_of_frame
from kouji.models.vits.gaussian import Gaussian
from kouji.models.vits.token_prior import TokenPrior


def mask(lengths, size):
    return (torch.arange(size) < torch.tensor(lengths)[:, None]).float().unsqueeze(-1)


def all_durations(frames, tokens):
    for cuts in combinations(range(1, frames), tokens - 1):
        yield torch.tensor(np.diff([0, *cuts, frames]))


def path_score(scores, durations):
    return scores[torch.arange(durations.sum()), torch.repeat_interleave(durations)].sum()


def batch_of(durations, frames):
    known = {
        "durations": durations,
        "token_mask": (durations > 0).float().unsqueeze(-1),
        "frame_mask": mask(durations.sum(1).tolist(), frames),
    }
    return Batch(**dict.fromkeys(Batch._fields) | known)


def test_the_search_equals_brute_force_in_a_padded_batch():
    torch.manual_seed(0)
    frames, tokens = [9, 7, 4, 6, 9], [4, 5, 4, 1, 2]
    scores = torch.randn(5, 10, 6)
    found = search_durations(scores, mask(frames, 10), mask(tokens, 6))
    for own, durations, *sizes in zip(scores, found, frames, tokens, strict=True):
        best = max(all_durations(*sizes), key=lambda tried: path_score(own, tried))
        assert durations.tolist() == best.tolist() + [0] * (6 - len(best))


def test_more_tokens_than_frames_are_refused():
    with pytest.raises(ValueError, match="4 tokens"):
        search_durations(torch.zeros(1, 3, 4), mask([3], 3), mask([4], 4))


@torch.no_grad()
def test_vits_aligns_by_the_full_gaussian_likelihood():
    torch.manual_seed(0)
    prior, batch = TokenPrior(text_width=6, latent_width=3), batch_of(torch.tensor([[5, 5]]), 10)
    for _ in range(5):
        states, flowed = 2 * torch.randn(1, 5, 6), torch.randn(1, 10, 3)
        mean, log_deviation = Gaussian.from_channels(prior.output(states)[0])
        normal = torch.distributions.Normal(mean, log_deviation.exp())
        scores = normal.log_prob(flowed[0, :, None]).sum(-1)
        best = max(all_durations(10, 5), key=lambda tried: path_score(scores, tried))
        assert prior(states, flowed, batch, None, False).durations[0].tolist() == best.tolist()


def test_the_warm_start_follows_the_prepared_durations_and_spares_each_blank_a_frame():
    prepared = torch.tensor([[6, 4, 9, 5], [7, 1, 8, 0]])
    states, flowed = torch.randn(2, 9, 6), torch.randn(2, 24, 3)
    found = TokenPrior(6, 3)(states, flowed, batch_of(prepared, 24), None, True).durations
    assert found[:, ::2].tolist() == [[1, 1, 1, 1, 1], [1, 1, 1, 1, 0]]
    assert (found.cumsum(1)[:, 1::2] - prepared.cumsum(1)).abs().max() <= 1


@torch.no_grad()
def test_a_changed_duration_is_shared_between_a_token_and_its_blanks():
    prior, states = TokenPrior(6, 3), torch.randn(1, 5, 6)
    drawn = torch.tensor([[1, 3, 2, 4, 1]])
    folded, durations = prior.encoding(None, states, drawn)
    assert durations.tolist() == [[6, 5]]
    found = prior.predict(folded, durations * torch.tensor([2, 3]), 27, None, None).latent
    expected = take(prior.output(states), token_of_frame(torch.tensor([[2, 6, 4, 12, 3]]), 27))
    torch.testing.assert_close(torch.cat(found, -1), expected)


def test_the_aligners_prior_is_scipys_beta_binomial():
    found = log_prior(mask([7, 3], 8), mask([20, 11], 24))
    for own, tokens, frames in zip(found, (7, 3), (20, 11), strict=True):
        frame = np.arange(1, frames + 1)[:, None]
        expected = scipy.stats.betabinom.logpmf(
            range(tokens), tokens - 1, frame, frames + 1 - frame
        )
        np.testing.assert_allclose(own[:frames, :tokens], expected, atol=1e-4)
        assert own[:, tokens:].exp().max() == 0


def test_the_forward_sum_is_the_sum_over_all_monotonic_paths():
    torch.manual_seed(0)
    soft = torch.randn(1, 8, 3).log_softmax(-1)
    paths = torch.stack([path_score(soft[0], durations) for durations in all_durations(8, 3)])
    # Lifted far above the blank, which then takes no part.
    found = forward_sum_loss(soft + 30, mask([3], 3), mask([8], 8)).value
    assert found.item() == pytest.approx(-paths.logsumexp(0).item() / 3, abs=1e-4)


def test_the_aligner_finds_a_planted_alignment_from_a_cold_start():
    torch.manual_seed(0)
    aligner = Aligner(AlignerConfig(width=80, sharpness=0.05), mel_bands=80, token_width=16)
    embeddings, spectra = torch.randn(30, 16), torch.randn(30, 80)
    optimizer = torch.optim.Adam(aligner.parameters(), 2e-3)
    for _ in range(200):
        phones, planted = torch.rand(4, 30).argsort()[:, :12], torch.randint(1, 10, (4, 12))
        batch = batch_of(planted, 108)
        mel = take(spectra[phones], token_of_frame(planted, 108)) + torch.randn(4, 108, 80)
        soft = aligner(embeddings[phones], mel, batch.token_mask, batch.frame_mask)
        optimizer.zero_grad()
        forward_sum_loss(soft, batch.token_mask, batch.frame_mask).value.backward()
        optimizer.step()
    found = search_durations(soft, batch.frame_mask, batch.token_mask)
    assert (found - planted).cumsum(1).abs().float().mean() < 0.5  # frames
