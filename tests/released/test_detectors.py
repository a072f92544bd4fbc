"""The first release's detectors still open whole. The fixture is the one that it bundled."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from kouji.detection import load_detector
from kouji.detection.networks import PUBLISHED_NETWORKS
from kouji.detection.stored import DESCRIPTION, WEIGHTS, read_stored
from kouji.training.run_folder import save_tensors

STORED = Path(__file__).with_name("version-1")


def test_a_detector_scores_as_it_did():
    detector = load_detector(STORED / "detector")
    assert detector.score(np.load(STORED / "spoken.npy")) == pytest.approx(-6.88809, abs=1e-4)
    assert detector.threshold == pytest.approx(-0.39892, abs=1e-5)
    assert "classic vocoders" in detector.caveat


@pytest.mark.parametrize("name", PUBLISHED_NETWORKS)
def test_a_published_network_gets_the_settings_that_its_name_stood_for(name, tmp_path):
    description = Path(shutil.copy(STORED / "detector" / DESCRIPTION, tmp_path))
    description.write_text(description.read_text().replace('"spectral"', f'"{name}"'))
    save_tensors(tmp_path / WEIGHTS, PUBLISHED_NETWORKS[name].build().state_dict())
    assert read_stored(tmp_path).description.network == PUBLISHED_NETWORKS[name]
