"""The published detectors, and how their authors' checkpoints reach this machine."""

import logging
import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from kouji.errors import DetectorError

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """One of the authors' files, pinned by commit and by content."""

    file: str  # Its name in the cache.
    url: str
    sha256: str
    # Where the authors' scores for ASVspoof 2019 LA eval reach their EER. AASIST's are not public.
    threshold: float | None = None


_RAWGAT = (
    "https://raw.githubusercontent.com/eurecom-asp/RawGAT-ST-antispoofing/"
    "e3b049f79b3cd9552e66f6d0ba844cbb9399c479/Pre_trained_models"
)
_AASIST = (
    "https://raw.githubusercontent.com/clovaai/aasist/"
    "a04c9863f63d44471dde8a6abcb3b082b07cd1d1/models/weights"
)

PUBLISHED = {
    "rawgat-st": Checkpoint(
        "rawgat_st_mul.pth",
        f"{_RAWGAT}/RawGAT_ST_mul/Best_epoch.pth",
        "8a91ce8201d42119cbfb9ebca8850e5914f1a85959b3ca962819783738c2a9e2",
        threshold=1.451266,
    ),
    "rawgat-st-add": Checkpoint(
        "rawgat_st_add.pth",
        f"{_RAWGAT}/RawGAT_ST_add/Best_epoch.pth",
        "0b59dd135194db79815cc1f05203f83f59a38d9ad7ce64a20f1c69d4d285fcc9",
        threshold=1.745121,
    ),
    "rawgat-st-cat": Checkpoint(
        "rawgat_st_cat.pth",
        f"{_RAWGAT}/RawGAT_ST_cat/Best_epoch.pth",
        "4ee991100731fab870f6c33509e753029a69cc626d4c98ceb395011d78c31d67",
        threshold=1.085736,
    ),
    "aasist": Checkpoint(
        "aasist.pth",
        f"{_AASIST}/AASIST.pth",
        "51d2d9cf0738172f61e2a384ec50a54a55363240f67c971ed55a92435bc1a1c0",
    ),
    "aasist-l": Checkpoint(
        "aasist_l.pth",
        f"{_AASIST}/AASIST-L.pth",
        "814331d088032bb4c3fa61cc014789eadeed464209dd094ab3a2dd6ffbdce27a",
    ),
}

CAVEAT = (
    "This detector was trained on English studio speech (ASVspoof 2019). It rejects much genuine "
    "speech from other sources, and level and silence move its score."
)


def fetch(checkpoint: Checkpoint) -> Path:
    """The checkpoint's place in the cache, downloaded first if it is absent or damaged."""
    cache = Path(os.environ.get("KOUJI_CACHE") or pooch.os_cache("kouji")) / "detectors"
    advice = "or fetch it yourself and pass its path as the weights"
    if not (cache / checkpoint.file).exists():
        logger.info("downloading %s to %s", checkpoint.file, cache)
    pooch.get_logger().setLevel(logging.WARNING)
    try:
        return Path(pooch.retrieve(checkpoint.url, checkpoint.sha256, checkpoint.file, cache))
    except OSError as error:  # Which includes every error of the HTTP client.
        cause = error.strerror or type(error).__name__
        raise DetectorError(
            f"cannot download {checkpoint.url} to {cache} ({cause}); try again, {advice}"
        ) from error
    except ValueError as error:
        raise DetectorError(
            f"{checkpoint.url} did not match its SHA-256 and was discarded; try again, {advice}"
        ) from error
