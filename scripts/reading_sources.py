"""The dictionaries and labelled text that the front end's bundled data is made from."""

import gzip
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from kouji.files import atomic
from kouji.text.dictionary import DATA, load_dictionary
from kouji.text.pinyin import numbered
from kouji.text.surroundings import Matrix

OWN_LABELS = Path(__file__).with_name("reading_data")
LEARNT_FROM, SCORED = ("cpp/train", "cpp/dev", "g2pl/train"), ("cpp/test", "g2pl/dev")
_LABELLED = re.compile(r"(.)((?<![ -~])·?[a-z]+[1-5])?")

Readings = list[list[str]]  # the alternatives for each character of a word


class Sentence(NamedTuple):
    origin: str
    text: str
    labels: dict[int, str]  # pinyin by position


def package_text(package: str, path: str) -> str:
    """A data file of an installed package, without running any of the package's code."""
    return Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")


def phrase_readings(phrases: Mapping[str, Readings]) -> dict[str, Readings]:
    """One of pypinyin's tables, with tone numbers."""
    return {
        word: [[numbered(pinyin) for pinyin in choices] for choices in readings]
        for word, readings in phrases.items()
        if len(readings) == len(word)
    }


def _parsed(item: str) -> tuple[str, dict[int, str]]:
    """ "银行hang2" as ("银行", {1: "hang2"})."""
    pairs = _LABELLED.findall(item)
    labels = {index: label for index, (_, label) in enumerate(pairs) if label}
    return "".join(character for character, _ in pairs), labels


def _lines(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def own_labels(name: str) -> Iterator[tuple[str, dict[int, str]]]:
    """Each item of a model-labelled file, and its pinyin by position."""
    return (_parsed(item) for line in _lines(OWN_LABELS / name) for item in line)


def _phrases_under(head: str, item: str) -> Iterator[Sentence]:
    """An item of a line that opens with `head`; a frame gives one phrase for each character."""
    characters, pinyin = _parsed(head)
    readings = {character: pinyin[index] for index, character in enumerate(characters)}
    text, labels = _parsed(item)
    if "_" in text:
        for character, reading in readings.items():
            gaps = {gap.start(): reading for gap in re.finditer("_", text)}
            yield Sentence("frame", text.replace("_", character), gaps | labels)
    elif found := {index: readings[c] for index, c in enumerate(text) if c in readings}:
        yield Sentence("own", text, found | labels)
    else:
        raise ValueError(f"{item} has no {characters}")


def own_sentences() -> Iterator[Sentence]:
    """The model-written phrases. everyday/README.md gives their format."""
    for text, labels in own_labels("sentences.txt"):
        yield Sentence("own", text, labels)
    for path in sorted(OWN_LABELS.glob("everyday/*.txt")):
        for head, *items in _lines(path):
            for item in items:
                yield from _phrases_under(head, item)


def public_sentences(folder: Path, origins: Iterable[str] = LEARNT_FROM) -> Iterator[Sentence]:
    """Those of CPP and g2pL that may be learnt from, less any that a scored part has too."""

    def lines(name: str) -> list[str]:
        return (folder / name).read_text(encoding="utf-8").splitlines()

    scored = {marked.replace("▁", "") for name in SCORED for marked in lines(f"{name}.sent")}
    for origin in origins:
        for marked, label in zip(lines(f"{origin}.sent"), lines(f"{origin}.lb"), strict=True):
            if (text := marked.replace("▁", "")) not in scored:
                yield Sentence(origin, text, {marked.index("▁"): numbered(label)})


def hsk_sentences(folder: Path, characters: frozenset[str]) -> Iterator[Sentence]:
    """hsk-sentences-audio's sentences, with the labels of some characters.

    Take them from its repository. Its 1.0.0 package often mislabels 得, 地 and 长.
    """
    usual = load_dictionary().usual
    for row in msgspec.json.decode((folder / "hsk/sentences.json").read_bytes()):
        text, syllables = row["chinese"], row["pinyin_numbered"].split()
        places = [index for index, character in enumerate(text) if character in usual]
        if len(places) == len(syllables):  # An erhua shares its syllable.
            pairs = zip(places, syllables, strict=True)
            yield Sentence("hsk", text, {i: pinyin for i, pinyin in pairs if text[i] in characters})


def quantised(values: np.ndarray) -> Matrix:
    step = float(np.abs(values).max()) / 127 or 1.0
    return Matrix(len(values), step, np.round(values / step).astype(np.int8).tobytes())


def write_data(name: str, content: object) -> None:
    """Write a bundled file: bytes as they are, else MessagePack. Equal content, equal file."""
    data = content if isinstance(content, bytes) else msgspec.msgpack.encode(content)
    with atomic(DATA / name) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)
    print(f"{name}: {(DATA / name).stat().st_size / 1e6:.2f} MB")
