"""What tells the classes apart in the files, but is no sign of synthesis, is gone in training."""

import numpy as np
import pytest
import torch

from kouji.audio import active_rms
from kouji.detection import Scores, equal_error
from kouji.hardening import clips_of_source
from kouji.hardening.batches import Cached, Pairs
from kouji.hardening.cache import ClipCache
from kouji.models.detectors import INPUT_SAMPLES, SpectralNet


def pairs_of(folder, length):
    cache = ClipCache(folder / "cache")
    clips = clips_of_source(folder / "real", genuine=True)
    clips += clips_of_source(folder / "fake", genuine=False)
    return Pairs([Cached(clip, cache.add(clip)) for clip in clips], cache, length)


def quiet_share(samples):
    power = np.square(samples[: len(samples) // 320 * 320]).reshape(-1, 320).mean(1)
    return np.mean(power < power.max() / 300)


def test_planted_level_silence_and_length_do_not_reach_the_network(tmp_path, write_speakers):
    def padded(hum):
        return np.pad(hum(seconds=2), 12_000)

    write_speakers(tmp_path, real=padded, fake=lambda hum: 0.1 * hum(seconds=0.5))
    genuine, fake = pairs_of(tmp_path, INPUT_SAMPLES).draw(40, [0])
    for measure in (active_rms, quiet_share):
        values = Scores(list(map(measure, genuine)), list(map(measure, fake)))
        assert equal_error(values).rate == pytest.approx(0.5, abs=0.1)
        assert values.genuine.max() > 5 * values.genuine.min()


def test_both_clips_of_a_pair_get_the_same_changes(tmp_path, write_speakers):
    tone = np.sin(np.arange(8000) / 5)
    write_speakers(tmp_path, real=lambda _: tone / 2, fake=lambda _: tone / 8, clips=1)
    genuine, fake = pairs_of(tmp_path, 16_000).draw(20, [0])
    # Each clip has a codec of its own, so a coded pair may differ.
    assert 10 <= np.sum(np.abs(genuine - fake).max(1) < 0.02 * np.abs(genuine).max(1)) < 20
    assert len({round(active_rms(samples), 5) for samples in genuine}) == 20


def test_our_network_hears_neither_level_nor_length_of_silence():
    torch.manual_seed(0)
    network, speech = SpectralNet(), torch.randn(1, 16_384).cumsum(1).sin()
    for _ in range(20):  # Settles the batch norms, without which every input scores alike.
        network(speech)

    def logits(samples, silence):
        return network.eval()(torch.nn.functional.pad(samples, (silence, silence))).detach()

    plain = logits(speech, 4096)
    torch.testing.assert_close(logits(speech / 300, 20_480), plain, atol=1e-3, rtol=0)
    assert (logits(torch.randn_like(speech), 4096) - plain).abs().max() > 0.02
    assert network(torch.zeros(1, 1)).isfinite().all()
