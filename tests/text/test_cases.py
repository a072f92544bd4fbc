"""The model-labelled cases in cases/."""

import re
from pathlib import Path

import pytest

from kouji.text import read

CASES = Path(__file__).with_name("cases")


def lines(name):
    found = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [line for line in found if line and not line.startswith("#")]


def rows(name):
    return [line.split("\t") for line in lines(name)[1:]]


def words_of(text):
    return "".join(filter(str.isalnum, read(text).text))


@pytest.mark.parametrize("case", lines("normalization.txt"))
def test_text_is_written_out(case):
    text, expected = case.split(" > ")
    assert words_of(text) == expected


@pytest.mark.parametrize("case", " ".join(lines("pronunciation.txt")).split())
def test_characters_are_pronounced(case):
    characters, labels = zip(*re.findall(r"(.)((?<![ -~])[a-z]+[1-5])?", case), strict=True)
    said = {syllable.start: syllable.pinyin for syllable in read("".join(characters)).syllables}
    expected = {index: label for index, label in enumerate(labels) if label}
    assert expected
    assert {index: said[index] for index in expected} == expected


@pytest.mark.parametrize(("kind", "text", "accepted"), rows("tn.tsv"))
def test_reported_normalisation_faults(kind, text, accepted):
    assert words_of(text).upper() in accepted.upper().split("|")


@pytest.mark.parametrize(("kind", "text", "index", "accepted"), rows("g2p.tsv"))
def test_reported_pronunciation_faults(kind, text, index, accepted):
    (said,) = [syllable for syllable in read(text).syllables if syllable.start == int(index)]
    assert said.pinyin in accepted.split("|")
