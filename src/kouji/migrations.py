"""Stored formats of earlier releases, brought up to date as they are read. No file is changed.

Each list holds one function for each version from 1 on, which turns its JSON into the next
version's. The values here are facts about old files, so they follow no other constant.
"""

from collections.abc import Callable
from typing import Any

type Tree = dict[str, Any]
type Migration = Callable[[Tree], Tree]

_AUDIO_1 = {"rate": 16_000, "hop": 256, "mel_bands": 80}
_PHONES_1 = (  # noqa: SIM905
    "_ ^ , $ b p m f d t n l g k h j q x zh ch sh r z c s y w ' a o e ai ei ao ou an en ang eng "
    "ong er i ia ie iao iu ian in iang ing iong u ua uo uai ui uan un uang v ve van vn ii iii"
).split()
_SPECTRAL_1 = {"kind": "spectral", "bins": 128, "floor": 40, "upper_floor": 40, "width": 32}


def _with_audio_and_phones(tree: Tree) -> Tree:
    return tree | {"audio": _AUDIO_1, "phones": _PHONES_1}


def _run_from_1(run: Tree) -> Tree:
    settings = run["settings"]
    settings["model"] = _with_audio_and_phones(settings["model"])
    for phase in settings["phases"].values():
        phase["prior_clips"] = phase.pop("rehearsed_clips", 0)
    return run


def _aasist(*sizes: int) -> Tree:
    graphs = ["spectral_nodes", "temporal_nodes", "branch_spectral_nodes", "branch_temporal_nodes"]
    return {"kind": "aasist", **dict(zip(["width", *graphs], sizes, strict=True))}


def _detector_from_1(detector: Tree) -> Tree:
    networks = {
        "spectral": _SPECTRAL_1,
        "rawgat-st": {"kind": "rawgat-st", "fusion": "mul"},
        "rawgat-st-add": {"kind": "rawgat-st", "fusion": "add"},
        "rawgat-st-cat": {"kind": "rawgat-st", "fusion": "cat"},
        "aasist": _aasist(64, 11, 20, 5, 10),
        "aasist-l": _aasist(24, 9, 14, 6, 9),
    }
    network = networks[detector.pop("architecture")]
    return detector | {"network": network, "hears": "clips of speech"}


def _hardening_plan_from_1(plan: Tree) -> Tree:
    return plan | {"new_network": _SPECTRAL_1}


def tensor_name(stored: str) -> str:
    """Today's name for a tensor of a run's checkpoint."""
    return stored.replace("listener", "phone_recogniser")


PREPARED_DATA: list[Migration] = [_with_audio_and_phones]
RUN: list[Migration] = [_run_from_1]
MODEL: list[Migration] = [_with_audio_and_phones]
DETECTOR: list[Migration] = [_detector_from_1]
HARDENING_PLAN: list[Migration] = [_hardening_plan_from_1]
