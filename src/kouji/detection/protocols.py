"""The protocol and score files of ASVspoof 2019, 2021 and 5, and of Speech DF Arena."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kouji.detection.metrics import VerificationScores
from kouji.detection.tables import read_table
from kouji.errors import FileError
from kouji.files import PathLike
from kouji.tables import Columns, Row

_IS_GENUINE = {"bonafide": True, "genuine": True, "real": True, "spoof": False, "fake": False}
_VERIFICATION_LABELS = ("target", "nontarget", "spoof")


@dataclass(frozen=True)
class Trial:
    """One labelled utterance."""

    name: str
    genuine: bool
    speaker: str = ""
    attack: str = ""  # The system that made a fake, where that is known.
    text: str = ""  # What is said, where that is known.


class _Place(NamedTuple):
    folder: str  # The innermost alone; "" for a bare name.
    stem: str


def _place(name: str) -> _Place:
    *folders, file = re.split(r"[/\\]", name.removeprefix("./"))
    return _Place(folders[-1] if folders else "", re.sub(r"\.[a-zA-Z]\w{1,3}$", "", file))


class NameIndex:
    """Finds an utterance among names that may add or lack an extension and outer folders."""

    def __init__(self, names: Iterable[str], source: PathLike) -> None:
        self._source = source
        self._names = dict.fromkeys(names)
        self._by_place = defaultdict(list)
        self._by_stem = defaultdict(list)
        for name in self._names:
            place = _place(name)
            self._by_place[place].append(name)
            self._by_stem[place.stem].append(name)

    def find(self, name: str) -> str | None:
        if name in self._names:
            return name
        place = _place(name)
        if place.folder:  # Then real/1.wav must not be taken for fake/1.wav.
            matches = self._by_place.get(place) or self._by_place.get(_Place("", place.stem))
        else:
            matches = self._by_stem.get(place.stem)
        if matches and len(matches) > 1:
            raise FileError(f"{name} could be {matches[0]} or {matches[1]} in {self._source}")
        return matches[0] if matches else None


def _word(cell: str) -> str:
    return re.sub(r"[-_ ]", "", cell.lower())


def _number(cell: str) -> float | None:
    try:
        # Python would read an utterance's name such as 19_198 as a number.
        return None if "_" in cell else float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None


def _is_decimal(cell: str) -> bool:
    return not cell.isdigit() and _number(cell) is not None


def _score(row: Row) -> float:
    score = _number(row.get("score"))
    if score is None or not math.isfinite(score):
        raise FileError(f"{row.place}: the score {row.get('score')!r} is not a finite number")
    return score


def _by_name(rows: list[Row]) -> dict[str, Row]:
    named: dict[str, Row] = {}
    for row in rows:
        if not (name := row.get("name")):
            raise FileError(f"{row.place} names no utterance")
        if named.setdefault(name, row) is not row:
            raise FileError(f"{row.place} repeats {name}; list each utterance once")
    return named


def _protocol_layout(cells: list[str]) -> Columns:
    # The last label, since some editions also write "bonafide" where the attack would be.
    label = max((i for i, cell in enumerate(cells) if _word(cell) in _IS_GENUINE), default=0)
    if label > 2:  # Every ASVspoof edition begins alike, and has the attack before the label.
        return {"speaker": 0, "name": 1, "attack": label - 1, "label": label}
    if label == 2:
        return {"name": 0, "attack": 1, "label": 2}
    return {"name": 0, "label": 1} if label else {}


def _score_layout(cells: list[str]) -> Columns:
    last = max(index for index, cell in enumerate(cells) if cell)
    return {"name": 0, "score": last} if last and _number(cells[last]) is not None else {}


def read_protocol(path: PathLike) -> list[Trial]:
    trials = []
    rows = read_table(path, "label", _protocol_layout).rows
    for name, row in _by_name(rows).items():
        genuine = _IS_GENUINE.get(_word(row.get("label")))
        if genuine is None:
            raise FileError(f"{row.place}: the label {row.get('label')!r} is not bonafide or spoof")
        attack = "" if genuine else row.get("attack").strip("-")
        trials.append(Trial(name, genuine, row.get("speaker").strip("-"), attack, row.get("text")))
    return trials


def read_scores(path: PathLike) -> dict[str, float]:
    """Each utterance's score, by name."""
    rows, _, has_header, _ = read_table(path, "score", _score_layout)
    if not has_header and sum(map(_is_decimal, rows[0].cells)) > 1:
        raise FileError(f"{rows[0].place} holds several numbers; add a header with file and score")
    return {name: _score(row) for name, row in _by_name(rows).items()}


def read_verification_scores(path: PathLike) -> VerificationScores:
    """A speaker verifier's scores: lines that end in target, nontarget or spoof, and a score."""

    def layout(cells: list[str]) -> Columns:
        columns = _score_layout(cells)
        return columns and {"label": columns["score"] - 1, "score": columns["score"]}

    scores: dict[str, list[float]] = {label: [] for label in _VERIFICATION_LABELS}
    for row in read_table(path, "score", layout).rows:
        if (label := _word(row.get("label"))) not in scores:
            raise FileError(f"{row.place}: {row.get('label')!r} is not target, nontarget or spoof")
        scores[label].append(_score(row))
    return VerificationScores(*scores.values())
