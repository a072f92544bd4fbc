import csv
import os

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from kouji.audio import read_audio
from kouji.detection import load_detector
from kouji.detection.networks import PUBLISHED_NETWORKS, load_network, network_detector
from kouji.detection.published import PUBLISHED
from kouji.errors import DetectorError
from kouji.models.detectors import INPUT_SAMPLES, freeze
from kouji.models.detectors.encoder import ResidualBlock, sinc_filters
from kouji.models.detectors.frozen import _TILE


@pytest.fixture
def weights(shared):
    return shared / "detectors" / "weights"


def read_rows(path):
    with path.open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


@pytest.mark.parametrize("name", PUBLISHED)
def test_logits_match_the_authors_code(name, weights):
    rows = read_rows(weights.parent / "golden.tsv")
    golden = [row for row in rows if f"{row['model']}.pth" == PUBLISHED[name].file][:2]
    assert len(golden) == 2
    detector = load_detector(name, weights)
    clips = [read_audio(weights.parent / "asvspoof19" / f"{row['clip']}.flac") for row in golden]
    expected = np.array([[row["logit_spoof"], row["logit_bonafide"]] for row in golden], float)

    batch = torch.from_numpy(np.stack([detector.model_input(clip) for clip in clips]))
    np.testing.assert_allclose(freeze(load_network(name, weights))(batch), expected, atol=3e-4)
    assert detector.score(clips[0]) == pytest.approx(expected[0, 1], abs=3e-4)
    assert detector.threshold == PUBLISHED[name].threshold


def test_pinned_files_are_the_authors(weights):
    origins = {(r["file"], r["url"], r["sha256"]) for r in read_rows(weights / "origins.tsv")}
    assert {(known.file, known.url, known.sha256) for known in PUBLISHED.values()} == origins


def test_filters_match_the_authors(shared):
    stored = load_file(shared / "detectors" / "golden_stages.safetensors")["sinc_filters"]
    torch.testing.assert_close(sinc_filters(), stored, atol=3e-7, rtol=0)


@pytest.mark.parametrize("frames", [3, 5, *range(_TILE - 1, _TILE + 4), 2 * _TILE + 4])
@pytest.mark.parametrize(("inputs", "project"), [(1, False), (4, False), (2, True)])
def test_tiles_join_without_a_seam(frames, inputs, project):
    torch.manual_seed(frames)
    plain = torch.nn.Sequential(ResidualBlock(inputs, 4, project=project))
    features = torch.randn(2, inputs, 5, frames)
    plain(3 * features + 1)  # Gives the batch norm statistics that are worth folding.
    torch.testing.assert_close(freeze(plain)(features), plain.eval()(features))


@pytest.mark.parametrize("name", ["rawgat-st-cat", "aasist-l"])
def test_every_weight_can_be_trained(name):
    torch.manual_seed(0)
    network = PUBLISHED_NETWORKS[name].build()
    network(0.1 * torch.randn(1, INPUT_SAMPLES)).square().sum().backward()
    assert [key for key, value in network.named_parameters() if value.grad is None] == []


def test_a_detector_is_a_snapshot_of_its_network():
    torch.manual_seed(0)
    network = PUBLISHED_NETWORKS["aasist-l"].build()
    samples = np.random.default_rng(0).normal(0, 0.1, 8000)
    before = network_detector(network, "mine")
    assert network.training
    network.output.bias.data += 1
    after = network_detector(network, "mine")
    assert after.score(samples) - before.score(samples) == pytest.approx(1, abs=1e-5)
    assert after.fingerprint != before.fingerprint


def test_retrained_weights_do_not_inherit_the_published_threshold(weights, tmp_path):
    state = torch.load(weights / "rawgat_st_mul.pth", map_location="cpu", weights_only=True)
    torch.save({f"module.{key}": value for key, value in state.items()}, tmp_path / "mine.pth")
    assert load_detector("rawgat-st", tmp_path / "mine.pth").threshold is None


def test_another_detectors_weights_are_refused(weights):
    with pytest.raises(DetectorError, match="weights of rawgat-st-add"):
        load_detector("rawgat-st", weights / "rawgat_st_add.pth")


def test_a_checkpoint_cannot_run_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": MakesAFolder()}, tmp_path / "code.pth")
    with pytest.raises(DetectorError, match="plain tensors"):
        load_detector("aasist", tmp_path / "code.pth")
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_of_another_network_is_refused(tmp_path):
    torch.save({"weight": torch.zeros(1)}, tmp_path / "other.pth")
    with pytest.raises(DetectorError, match="do not fit aasist"):
        load_detector("aasist", tmp_path / "other.pth")
