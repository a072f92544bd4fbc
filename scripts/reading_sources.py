"""The dictionaries and labelled text that the front end's bundled data is made from."""

import gzip
import re
from collections.abc import Iterator, Mapping
from importlib.metadata import distribution
from pathlib import Path

import msgspec

from kouji.files import atomic
from kouji.text.dictionary import DATA
from kouji.text.pinyin import numbered

OWN_LABELS = Path(__file__).with_name("reading_data")
_LABELLED = re.compile(r"(.)((?<![ -~])[a-z]+[1-5])?")

Readings = list[list[str]]  # the alternatives for each character of a word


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


def own_labels(name: str) -> Iterator[tuple[str, dict[int, str]]]:
    """Each item of a model-labelled file: "银行hang2" gives ("银行", {1: "hang2"})."""
    for line in (OWN_LABELS / name).read_text(encoding="utf-8").splitlines():
        for item in [] if line.startswith("#") else line.split():
            pairs = _LABELLED.findall(item)
            labels = {index: label for index, (_, label) in enumerate(pairs) if label}
            yield "".join(character for character, _ in pairs), labels


def write_data(name: str, content: object) -> None:
    """Write a bundled file: bytes as they are, anything else as JSON. Equal content, equal file."""
    data = content if isinstance(content, bytes) else msgspec.json.encode(content)
    with atomic(DATA / name) as scratch:
        scratch.write_bytes(gzip.compress(data, mtime=0))
    print(f"{name}: {(DATA / name).stat().st_size / 1e6:.2f} MB")
