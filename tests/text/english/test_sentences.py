import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers.models.whisper.english_normalizer import EnglishNumberNormalizer

from kouji.text import Boundary, read, read_pieces
from kouji.text.english.numerals import say_cardinal, say_ordinal
from kouji.text.phones import is_english, split_syllable

LINES = (Path(__file__).parents[1] / "cases/english.txt").read_text("utf-8").splitlines()
FRAGMENTS = [
    *"0123456789" * 3,
    *"-~/:.,%+=×*#@&()<>^'’$€°½²① \n!?",
    *[" ", "km", "p.m.", "st", "s", "Mr.", "May ", "U.S.", "www.", ".com", "v", "II", "2024"],
]


def words(text):
    return re.findall("[a-z']+|[一-鿿]+", re.sub("[：“”，。？]", "", text.lower()))


@pytest.mark.parametrize("case", [line for line in LINES if not line.startswith("#")])
def test_text_is_written_out(case):
    text, expected = case.split(" > ")
    assert words(read(text).text) == words(expected)


@given(st.integers(2, 10**15 - 1))
def test_whispers_normaliser_gets_numbers_back(number):
    back = EnglishNumberNormalizer()
    assert back(say_cardinal(number).replace("-", " ")) == str(number)
    if number % 10 != 9:  # It misspells "ninth".
        assert back(say_ordinal(number).replace("-", " "))[:-2] == str(number)


def test_written_out_words_keep_the_span_of_what_was_written():
    text = "Pay $12 today."
    spans = {s.character: text[s.start : s.end] for s in read(text).syllables}
    assert spans == {"Pay": "Pay", "twelve": "$12", "dollars": "$12", "today": "today"}


@pytest.mark.parametrize(
    ("text", "pauses"),
    [
        ("Yes, I do. Do you? Good!", "Yes:CLAUSE do:SENTENCE you:QUESTION Good:EXCLAMATION"),
        ("I don't. It is John's. Go.", "don't:SENTENCE John's:SENTENCE Go:SENTENCE"),
        ("Ask Prof. Li or J. K. Rowling.", "Rowling:SENTENCE"),
        ("We took plan B. It worked.", "B:SENTENCE worked:SENTENCE"),
        ("The U.S. Army left the U.K. Then it rained.", "K:SENTENCE rained:SENTENCE"),
        ("It is 5 p.m. We pay 1,000.50 now.", "M:SENTENCE now:SENTENCE"),
        ("I am 25. He is well-known.", "five:SENTENCE known:SENTENCE"),
    ],
)
def test_only_real_stops_pause(text, pauses):
    paused = [s for s in read(text).syllables if s.boundary > Boundary.WORD]
    assert " ".join(f"{s.character}:{s.boundary.name}" for s in paused) == pauses


def test_a_long_text_is_cut_between_sentences_and_read_the_same():
    sentence = "On Jan. 5 Prof. Smith paid $3.50 for coffee. "
    pieces = list(read_pieces(sentence * 20))
    assert [piece.text for piece in pieces] == [read(sentence).text] * 20


def test_an_english_line_leaves_the_next_chinese_line_its_numbers():
    assert read("中文\nPage 2\n3个人").text == "中文\nPage two\n三个人"


def test_a_model_without_english_phones_gets_chinese_numbers():
    reading = read("I have 3 apples.", english=False)
    assert reading.text == "I have 三 apples."
    assert not any(is_english(syllable.pinyin) for syllable in reading.syllables)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=15).map("".join))
def test_any_english_is_read_in_english_and_nothing_is_lost(middle):
    text = f"It is the {middle} end"
    reading = read(text)
    assert not re.search("[0-9一-鿿]", reading.text)
    for syllable in reading.syllables:
        split_syllable(syllable.pinyin)
    covered = {i for s in [*reading.syllables, *reading.skipped] for i in range(s.start, s.end)}
    assert all(index in covered for index, c in enumerate(text) if c.isalnum())
