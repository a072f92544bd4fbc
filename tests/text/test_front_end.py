import numpy as np
import pytest
from g2pM import G2pM
from hypothesis import given, settings
from hypothesis import strategies as st

from kouji.errors import OptionError, TextError
from kouji.text import Boundary, Skipped, dictionary_words, read, read_pieces, reader
from kouji.text.contexts import rules_for, written_rules
from kouji.text.pauses import LONGEST_PIECE
from kouji.text.phones import split_syllable
from kouji.text.surroundings import around, load_encoder

FRAGMENTS = [
    *"0123456789" * 3,
    *"-~/:.,%+=×*#@&()[]<>^_ \n，。！？、—…℃°¥$½²①Ⅳπ√😀\u200d\ufe0f\x00\ud800",
    *"年月日点第个元一不儿得了行长乾著髮",
    *["km", "kg", "m/s", "pm", "www.", ".com", "v", "APP", "hello", "2024", "电话", "[hang2]"],
]
awkward_text = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


def pinyin(text, **options):
    return " ".join(syllable.pinyin for syllable in read(text, **options).syllables)


def spans(text):
    return [(s.character, text[s.start : s.end]) for s in read(text).syllables]


def test_a_reading_has_text_tones_and_spans():
    reading = read("第2名很好")
    assert reading.text == "第二名很好"
    assert [(s.pinyin, s.citation, s.start, s.end) for s in reading.syllables] == [
        ("di4", "di4", 0, 1),
        ("er4", "er4", 1, 2),
        ("ming2", "ming2", 2, 3),
        ("hen2", "hen3", 3, 4),
        ("hao3", "hao3", 4, 5),
    ]


def test_spans_survive_rewriting_and_skipping():
    assert spans("😀涨２５％了") == [
        ("涨", "涨"),
        *[(c, "２５％") for c in "百分之二十五"],
        ("了", "了"),
    ]
    assert spans("好。\r\n書")[-1] == ("书", "書")


def test_a_weak_syllable_keeps_its_full_tone_as_citation():
    assert [(s.pinyin, s.citation) for s in read("朋友").syllables][-1] == ("you5", "you3")


@pytest.mark.parametrize(
    ("text", "boundary"),
    [
        ("好天气", Boundary.WORD),
        ("好、坏", Boundary.LIST),
        ("好，走", Boundary.CLAUSE),
        ("好——走", Boundary.CLAUSE),
        ("好...走", Boundary.SENTENCE),
        ("好。”走", Boundary.SENTENCE),
        ("好？！走", Boundary.QUESTION),
        ("好😀！走", Boundary.EXCLAMATION),
        ("好。😀\n走", Boundary.PARAGRAPH),
        ("好，", Boundary.SENTENCE),
        ("好", Boundary.SENTENCE),
    ],
)
def test_punctuation_makes_pauses(text, boundary):
    assert read(text).syllables[0].boundary == boundary


@pytest.mark.parametrize(("text", "joined"), [("他们拉着手", False), ("他们已着手调查", True)])
def test_a_false_word_is_cut_apart(text, joined):
    zhe = read(text).syllables[3]
    assert (zhe.pinyin, zhe.boundary == Boundary.NONE) == ("zhuo2" if joined else "zhe5", joined)


def test_like_surroundings_are_encoded_alike():
    def encoded(left, right):
        vector = load_encoder().encode(*around(f"{left}缝{right}", len(left)))
        return vector / np.linalg.norm(vector)

    socks = encoded("妈妈在", "袜子")
    assert socks @ encoded("奶奶正", "裤子") > socks @ encoded("墙上的", "很宽")


def test_a_telephone_number_is_said_in_groups():
    pauses = [s.boundary > Boundary.WORD for s in read("13800138000").syllables]
    assert np.flatnonzero(pauses).tolist() == [2, 6, 10]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1个", "yi2 ge4"),
        ("1kg", "yi4 qian1 ke4"),
        ("111", "yi4 bai3 yi1 shi2 yi1"),
        ("1.1米", "yi1 dian3 yi1 mi3"),
        ("按1查询", "an4 yi1 cha2 xun2"),
        ("21万", "er4 shi2 yi1 wan4"),
    ],
)
def test_a_written_one_changes_tone_only_when_it_counts(text, expected):
    assert pinyin(text) == expected


def test_what_cannot_be_spoken_is_reported():
    reading = read("你👨\u200d👩\u200d👧好привет")
    assert reading.skipped == [Skipped("👨\u200d👩\u200d👧", 1, 6), Skipped("привет", 7, 13)]
    assert reading.text == "你好"


def test_invisible_characters_do_not_break_a_word():
    reading = read("\ufeff银\u200b行")
    assert [s.pinyin for s in reading.syllables] == ["yin2", "hang2"]
    assert not reading.skipped


@pytest.mark.parametrize("text", ["", " \n", "\ufeff", None, b"ni"])
def test_only_empty_text_is_an_error(text):
    with pytest.raises(TextError):
        read(text)


@pytest.mark.parametrize("text", ["……", "。！", "😀", "---", "**", "```\nx = 1\n```", "<hr/>"])
def test_text_with_nothing_to_say_is_all_reported(text):
    reading = read(f"\n{text} \n")
    assert (reading.syllables, reading.skipped) == ([], [Skipped(text, 1, 1 + len(text))])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CPU", "xi1 pi4 you1"),
        ("app", "ei1 pi4 pi4"),
        ("Wi-Fi", "wai1 fa4"),
        ("good", "gu4 de5"),
        ("OpenAI", "ou1 pen5 ei1 ai4"),
        ("Huawei", "hua1 wei4"),
        ("café", pinyin("cafe", english=False)),
    ],
)
def test_latin_words_for_a_model_without_english(text, expected):
    assert pinyin(text, english=False) == expected


@given(st.from_regex("[A-Za-z]{1,14}", fullmatch=True), st.booleans())
def test_any_run_of_letters_is_spoken_whole(word, english):
    syllables = read(word, english=english).syllables
    assert {index for s in syllables for index in range(s.start, s.end)} == set(range(len(word)))


@settings(max_examples=600)
@given(st.one_of(awkward_text, st.text(max_size=30)))
def test_any_text_is_read_in_order_and_nothing_is_lost(text):
    text = f"{text}好"
    reading = read(text, layout=False)
    for syllable in reading.syllables:
        split_syllable(syllable.pinyin)
        assert 0 <= syllable.start < syllable.end <= len(text)
    starts = [syllable.start for syllable in reading.syllables]
    assert starts == sorted(starts)
    assert reading.syllables[-1].boundary >= Boundary.SENTENCE
    assert all(text[part.start : part.end] == part.text for part in reading.skipped)
    parts = [*reading.syllables, *reading.skipped]
    covered = {index for part in parts for index in range(part.start, part.end)}
    if "[" not in text:  # Inline pinyin is neither spoken nor skipped.
        assert all(index in covered for index, c in enumerate(text) if c.isalnum())
        assert not any(character.isascii() and character.isdigit() for character in reading.text)


def test_pieces_are_sentences_with_a_short_start():
    text = "各位听众朋友，欢迎收听今天的新闻节目下面是详细的内容。气温是3.5度！😀再见"
    pieces = [piece.text for piece in read_pieces(text)]
    assert pieces == [
        "各位听众朋友，",
        "欢迎收听今天的新闻节目下面是详细的内容。",
        "气温是三点五度！",
        "再见",
    ]


@pytest.mark.parametrize("unit", ["我去银行取钱", "共有12345.6元", "hello world ", "好，", "A1"])
def test_text_without_a_full_stop_is_cut_where_it_does_no_harm(unit):
    count = 3 * LONGEST_PIECE // len(unit)
    pieces = list(read_pieces(unit * count))
    assert len(pieces) >= 3
    said = [syllable.citation for piece in pieces for syllable in piece.syllables]
    assert said == [syllable.citation for syllable in read(unit).syllables] * count


def test_pieces_are_read_only_when_asked_for(monkeypatch):
    seen, normalize = [], reader.normalize
    monkeypatch.setattr(reader, "normalize", lambda *a: seen.append(a) or normalize(*a))
    next(read_pieces("你好。" * 10_000))
    assert len(seen) == 2


def test_the_papers_order_is_selectable():
    text = "为了了解行业的目的"
    expected = [said.replace("u:", "v") for said in G2pM()(text, char_split=True)]
    assert [s.citation for s in read(text, polyphones="paper").syllables] == expected
    assert [s.citation for s in read(text).syllables] != expected
    with pytest.raises(OptionError):
        read(text, polyphones="best")


def test_every_rule_of_context_compiles_and_gives_a_syllable():
    for character in written_rules():
        for rule in rules_for(character, False):
            split_syllable(rule.pinyin.lstrip("·"))


def test_the_dictionary_lists_its_words_as_spoken():
    words = dict(dictionary_words())
    assert words["你好"] == ["ni2", "hao3"]
    assert words["一起"] == ["yi4", "qi3"]
    assert words["書"] == ["shu1"]
    for said in {said for syllables in words.values() for said in syllables}:
        split_syllable(said)
