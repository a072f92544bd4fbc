"""Which clips a detector has heard, so that hardening it again tests on none of them.

split.tsv    each clip's part in this round, or why it was left out
earlier.tsv  the same for the rounds that led to the detector that this one started from
"""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kouji.detection import Clip
from kouji.files import read_text, spreadsheet_safe, write_table

SPLIT, EARLIER = "split.tsv", "earlier.tsv"


class Fate(NamedTuple):
    """A row of either table."""

    file: str = ""
    label: str = ""
    speaker: str = ""
    attack: str = ""
    part: str = ""
    reason: str = ""
    text: str = ""
    audio: str = ""  # A hash of the file.


def fate_of(clip: Clip, part: str, reason: str = "", audio: str = "") -> Fate:
    """As it is read back from a table."""
    trial = clip.trial
    label = "bonafide" if trial.genuine else "spoof"
    cells = trial.name, label, trial.speaker, trial.attack, part, reason, trial.text, audio
    return Fate(*(str(spreadsheet_safe(cell)) for cell in cells))


def write_fates(path: Path, fates: Iterable[Fate]) -> None:
    write_table(path, Fate._fields, fates)


def read_history(folder: Path) -> list[Fate]:
    """The clips of every round that made the detector in `folder`, each once."""
    tables = [path for path in (folder / EARLIER, folder / SPLIT) if path.exists()]
    rows = (r for t in tables for r in csv.DictReader(io.StringIO(read_text(t)), delimiter="\t"))
    # Format version 1 had no text or audio.
    return list(dict.fromkeys(Fate(*(row.get(key) or "" for key in Fate._fields)) for row in rows))
