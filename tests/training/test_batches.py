from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from kouji.audio.spec import AudioSpec
from kouji.errors import OptionError
from kouji.training.batches import collate, excerpt, plan_epoch
from kouji.training.mixture import Mixture, parse_folders
from kouji.training.settings import load_settings

OLD_DATA = Path(__file__).parents[1] / "released/version-1/data"


def test_an_epoch_takes_each_folder_as_often_as_its_weight(prepared):
    data = Mixture({prepared: 0.5, OLD_DATA: 3}, AudioSpec.at(24_000))
    assert data.speakers == ["anna", "high", "low"]
    assert all(data.speakers[data[i].speaker] == data.clips[i].speaker for i in (0, -1))
    settings = load_settings("swift")
    plans = (plan_epoch(data, "train", settings, epoch) for epoch in range(100))
    taken = Counter(clip for plan in plans for batch in plan for clip in batch)
    assert taken.keys() == set(data.split("train"))
    for clip, times in taken.items():
        assert times == (300 if data.clips[clip].speaker == "anna" else pytest.approx(50, abs=20))


def test_weights_are_part_of_what_a_run_was_trained_on(prepared):
    assert Mixture(prepared).fingerprint == Mixture({prepared: 1}).fingerprint
    assert Mixture(prepared).fingerprint != Mixture({prepared: 2}).fingerprint
    with pytest.raises(OptionError, match="above 0"):
        Mixture({prepared: 0})


def test_a_colon_in_a_folder_is_not_a_weight(tmp_path):
    (tmp_path / "take:2").mkdir()
    written = ["a:0.5", r"C:\data", str(tmp_path / "take:2")]
    assert parse_folders(written) == {"a": 0.5, written[1]: 1, written[2]: 1}


@pytest.mark.parametrize("window", [16, 64, 1024])
def test_excerpts_fill_one_shape_and_keep_their_tokens_with_their_frames(prepared, window):
    data, random = Mixture(prepared), np.random.default_rng(0)
    for clip in range(10):
        whole = data[clip]._replace(pitch=np.arange(data.clips[clip].frames, dtype=np.float32))
        part = excerpt(whole, window, random)
        frames = part.pitch.astype(int)
        expected = whole.tokens.repeat(whole.durations, 0)[frames]
        np.testing.assert_array_equal(part.tokens.repeat(part.durations, 0), expected)
        assert (part.samples == whole.samples.reshape(len(whole.pitch), -1)[frames].ravel()).all()
        batch = collate([part], torch.device("cpu"), window)
        assert (batch.tokens.shape[1], batch.pitch.shape[1]) == (window // 2, window)
        assert window < 1024 or len(frames) == len(whole.pitch)
