"""The protocol and score files of ASVspoof 2019, 2021 and 5, and of Speech DF Arena."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kouji.detection.metrics import VerificationScores
from kouji.detection.tables import read_table
from kouji.errors import FileError, OptionError
from kouji.files import PathLike
from kouji.tables import Columns, Row

logger = logging.getLogger(__name__)

ALL_SUBSETS = "all"
_RANKED_SUBSET = "eval"  # The one whose figures ASVspoof 2021 reports.
_SUBSETS_2021 = (_RANKED_SUBSET, "progress", "hidden")
_REPLAY_CELLS = 12  # In a row of its key for physical access, which names rooms and no attack.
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


def _layout_2021(cells: list[str]) -> Columns:
    """ASVspoof 2021's keys have the label and the subset on either side of "trim" or "notrim".

    Those of its first release have a dash there, as for all else but the name.
    """
    is_masked = len(cells) > 4 and cells[-2] == "-" and cells[-1].startswith(_SUBSETS_2021)
    marks = (i for i, cell in enumerate(cells) if i > 3 and cell in ("trim", "notrim"))
    trim = len(cells) - 2 if is_masked else next(marks, None)
    if trim is None:
        return {}
    columns = {"speaker": 0, "name": 1, "label": trim - 1, "trim": trim, "subset": trim + 1}
    return columns if len(cells) == _REPLAY_CELLS else columns | {"attack": trim - 2}


def _subset(row: Row) -> str:
    name = row.get("subset").lower()
    if name.startswith("hidden") and "trim" in row.columns:
        is_replay = "attack" not in row.columns
        return f"hidden{1 + (row.get('trim') == 'trim')}" if is_replay else "hidden"
    return name


def _in_subset(rows: list[Row], subset: str | None) -> list[Row]:
    """The rows of `subset`. None means eval where there is one, or else all."""
    names = list(map(_subset, rows))
    known = sorted(set(names) - {""})
    chosen = (subset or (_RANKED_SUBSET if _RANKED_SUBSET in known else ALL_SUBSETS)).lower()
    if chosen == ALL_SUBSETS:
        return rows
    if chosen not in known:
        choices = ", ".join([*known, ALL_SUBSETS])
        raise OptionError(f"{rows[0].file} has no subset {subset!r}; choose from {choices}")
    kept = [row for row, name in zip(rows, names, strict=True) if name == chosen]
    logger.info("%s: the %s subset, %d of %d trials", rows[0].file, chosen, len(kept), len(rows))
    return kept


def _protocol_layout(cells: list[str]) -> Columns:
    if columns := _layout_2021(cells):
        return columns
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


def read_protocol(path: PathLike, subset: str | None = None) -> list[Trial]:
    """The trials of `subset`, or of "all". By default those of eval, if there is such a subset."""
    trials = []
    rows = _in_subset(read_table(path, "label", _protocol_layout).rows, subset)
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


def _labelled_by_key(
    rows: list[Row], path: PathLike, key: PathLike | None, subset: str | None
) -> Iterator[tuple[Row, Row]]:
    """Each row of ASVspoof 2021's key for the verifier, with the row that holds its score."""
    key = key or Path(path).absolute().parent.parent / "trial_metadata.txt"
    if not Path(key).exists():
        raise FileError(
            f"{rows[0].place} has no target, nontarget or spoof before its score, and there is no "
            f"key at {key}; give one with --asv-protocol"
        )
    # A masked key names no speaker, so only their order tells an utterance's trials apart.
    scored = defaultdict(list)
    for row in reversed(rows):
        scored[tuple(row.cells[:2])].append(row)
    trials = read_table(key, "label", _layout_2021).rows
    paired = {id(trial): left.pop() for trial in trials if (left := scored[tuple(trial.cells[:2])])}
    for trial in _in_subset(trials, subset):
        if id(trial) not in paired:
            raise FileError(f"{trial.place} has no score in {path}")
        yield trial, paired[id(trial)]


def read_verification_scores(
    path: PathLike, key: PathLike | None = None, subset: str | None = None
) -> VerificationScores:
    """A speaker verifier's scores: lines that end in target, nontarget or spoof, and a score.

    ASVspoof 2021's are lines of speaker, utterance and score, which `key` labels. By default that
    is where the official archive has it. `subset` is as for `read_protocol`.
    """

    def layout(cells: list[str]) -> Columns:
        columns = _score_layout(cells)
        return columns and {"label": columns["score"] - 1, "score": columns["score"]}

    rows = read_table(path, "score", layout).rows
    labelled = not key and any(_word(row.get("label")) in _VERIFICATION_LABELS for row in rows)
    pairs = zip(rows, rows, strict=True) if labelled else _labelled_by_key(rows, path, key, subset)
    scores: dict[str, list[float]] = {label: [] for label in _VERIFICATION_LABELS}
    for trial, row in pairs:
        if (label := _word(trial.get("label"))) not in scores:
            raise FileError(
                f"{trial.place}: {trial.get('label')!r} is not target, nontarget or spoof"
            )
        scores[label].append(_score(row))
    return VerificationScores(*scores.values())
