"""What tells the classes apart in the files, but is no sign of synthesis, is gone in training."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch

from kouji.audio import active_rms, read_audio
from kouji.corpus.cache import ClipCache
from kouji.detection import Clip, Scores, equal_error
from kouji.hardening import clips_of_source
from kouji.hardening.batches import Pairs, cached
from kouji.hardening.starting import NEW_NETWORK
from kouji.models.detectors import INPUT_SAMPLES
from kouji.models.detectors.periods import HOP


def clips_in(folder):
    genuine = clips_of_source(folder / "real", genuine=True)
    return genuine + clips_of_source(folder / "fake", genuine=False)


def pairs_of(clips, folder, length):
    cache = ClipCache(folder)
    return Pairs([cached(clip, cache) for clip in clips], cache, length)


def quiet_share(samples):
    power = np.square(samples[: len(samples) // 320 * 320]).reshape(-1, 320).mean(1)
    return np.mean(power < power.max() / 300)


def test_planted_level_silence_and_length_do_not_reach_the_network(tmp_path, write_speakers):
    write_speakers(
        tmp_path,
        real=lambda speech: np.pad(speech, 12_000),
        fake=lambda speech: speech[:14_000] / 10,
    )
    genuine, fake = pairs_of(clips_in(tmp_path), tmp_path, INPUT_SAMPLES).draw(40, [0])
    for measure in (active_rms, quiet_share):
        values = Scores(list(map(measure, genuine)), list(map(measure, fake)))
        assert equal_error(values).rate == pytest.approx(0.5, abs=0.1)
        assert values.genuine.max() > 5 * values.genuine.min()


def test_a_fake_is_paired_with_its_twin_and_both_get_the_same_changes(tmp_path, write_speakers):
    write_speakers(tmp_path, real=np.copy, fake=np.copy, clips_each=1)
    for file in (tmp_path / "real").glob("*/*.wav"):
        soundfile.write(
            tmp_path / "fake" / file.parent.name / "0.wav", read_audio(file) / 2, 16_000, "FLOAT"
        )
    clips = [Clip(clip.path, replace(clip.trial, text="同一句")) for clip in clips_in(tmp_path)]
    genuine, fake = pairs_of(clips, tmp_path, 16_000).draw(40, [0])
    # By chance one pair in six would be alike. A few are still drawn that way.
    assert 25 <= np.sum(np.abs(genuine - fake).max(1) < 0.02 * np.abs(genuine).max(1)) < 40
    assert len({round(active_rms(samples), 5) for samples in genuine}) == 40


def test_our_network_hears_neither_level_nor_length_of_silence():
    torch.manual_seed(0)
    network = NEW_NETWORK.build()
    speech = (0.01 + 0.002 * torch.randn(1, 16_384)).cumsum(1).frac() - 0.5  # A buzz at 160 Hz.
    for _ in range(20):  # Settles the batch norms, without which every input scores alike.
        network(speech)

    def logits(samples, silence):
        return network.eval()(torch.nn.functional.pad(samples, (silence, silence))).detach()

    plain = logits(speech, 4096)
    longer = 4096 + 84 * HOP  # By whole frames, so that the speech is cut in the same places.
    torch.testing.assert_close(logits(speech / 300, longer), plain, atol=1e-3, rtol=0)
    assert (logits(torch.randn_like(speech), 4096) - plain).abs().max() > 0.02
    assert network(torch.zeros(1, 1)).isfinite().all()
