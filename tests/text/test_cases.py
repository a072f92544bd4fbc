"""The model-labelled cases in cases/."""

import re
from pathlib import Path

import pytest

from kouji.text import read

CASES = Path(__file__).with_name("cases")


def rows(name):
    (section,) = sections(name)
    return [line.split("\t") for line in section[1:]]


def words_of(text):
    return "".join(filter(str.isalnum, read(text).text))


def sections(name):
    """The lines under each heading. A test for each line would take longer than reading it."""
    parts = (CASES / name).read_text(encoding="utf-8").split("\n\n")
    found = ([line for line in part.splitlines() if not line.startswith("#")] for part in parts)
    return [section for section in found if section]


@pytest.mark.parametrize("section", sections("normalization.txt"))
def test_text_is_written_out(section):
    expected = dict(case.split(" > ") for case in section)
    assert {text: words_of(text) for text in expected} == expected


def as_said(case):
    """The case with Kouji's pinyin in place of each label."""
    characters, labels = zip(*re.findall(r"(.)((?<![ -~])[a-z]+[1-5])?", case), strict=True)
    assert any(labels)
    said = {syllable.start: syllable.pinyin for syllable in read("".join(characters)).syllables}
    return "".join(c + (labels[index] and said[index]) for index, c in enumerate(characters))


@pytest.mark.parametrize("section", sections("pronunciation.txt"))
def test_characters_are_pronounced(section):
    cases = " ".join(section).split()
    assert [said for case in cases if (said := as_said(case)) != case] == []


@pytest.mark.parametrize(("kind", "text", "accepted"), rows("tn.tsv"))
def test_reported_normalisation_faults(kind, text, accepted):
    assert words_of(text).upper() in accepted.upper().split("|")


def test_sentences_of_each_genre_are_written_out():
    def misread(text, accepted):
        return words_of(text.replace("\\n", "\n")).upper() not in accepted.upper().split("|")

    assert [text for _, text, accepted in rows("written.tsv") if misread(text, accepted)] == []


@pytest.mark.parametrize(("kind", "text", "index", "accepted"), rows("g2p.tsv"))
def test_reported_pronunciation_faults(kind, text, index, accepted):
    (said,) = [syllable for syllable in read(text).syllables if syllable.start == int(index)]
    assert said.pinyin in accepted.split("|")
