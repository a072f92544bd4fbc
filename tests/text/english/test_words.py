import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kouji.errors import TextError
from kouji.text import Boundary, Lexicon, read
from kouji.text.dictionary import read_data
from kouji.text.english.arpabet import syllabify
from kouji.text.english.derivation import derive
from kouji.text.english.dictionary import cmu_phones, own_words
from kouji.text.english.spelling import load_spelling_model
from kouji.text.phones import is_english, split_syllable


def said(text, lexicon=None, **options):
    return " ".join(syllable.pinyin for syllable in read(text, lexicon, **options).syllables)


def test_a_words_syllables_share_its_span():
    assert [
        (s.character, s.pinyin, s.start, s.end, s.boundary) for s in read("买iPhone吧").syllables
    ][1:3] == [
        ("iPhone", "AY1", 1, 7, Boundary.NONE),
        ("iPhone", "F-OW2-N", 1, 7, Boundary.WORD),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("extra", "EH1-K S-T-R-AH0"),
        ("singer", "S-IH1-NG ER0"),
        ("atlas", "AE1-T L-AH0-S"),
        ("Wi-Fi", "W-AY1 F-AY2"),
        ("NASA", "N-AE1 S-AH0"),
        ("WHO", "D-AH1 B-AH0-L Y-UW0 EY1-CH OW1"),
        ("usb", "Y-UW1 EH1-S B-IY1"),
        ("SIM卡", "S-IH1-M ka3"),
        ("GPUs", "JH-IY1 P-IY1 Y-UW1-Z"),
        ("PDF’s", "P-IY1 D-IY1 EH1-F-S"),
        ("getUserID", "G-EH1-T Y-UW1 Z-ER0 AY1 D-IY1"),
        ("isn’t", "IH1 Z-AH0-N-T"),
        ("café", "K-AH0 F-EY1"),
        ("blockchains", "B-L-AA1-K CH-EY1-N-Z"),
        ("STOP NOW", "S-T-AA1-P N-AW1"),
        ("Huawei手机", "hua2 wei2 shou3 ji1"),
        ("去Beijing", "qu4 bei3 jing1"),
        ("the apple and the pear", "DH-IY0 AE1 P-AH0-L AE0-N-D DH-AH0 P-EH1-R"),
        ("a cat", "AH0 K-AE1-T"),
        ("plan A", "P-L-AE1-N EY1"),
        ("yes we can", "Y-EH1-S W-IY0 K-AE1-N"),
        ("很OK很好", "hen3 OW2 K-EY1 hen2 hao3"),
    ],
)
def test_words_are_said(text, expected):
    assert said(text) == expected


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("I will read it", "R-IY1-D"),
        ("I have already read it", "R-EH1-D"),
        ("they live here", "L-IH1-V"),
        ("a live show", "L-AY1-V"),
        ("she lives alone", "L-IH1-V-Z"),
        ("their lives", "L-AY1-V-Z"),
        ("close the door", "K-L-OW1-Z"),
        ("it is close", "K-L-OW1-S"),
        ("we use it", "Y-UW1-Z"),
        ("no use", "Y-UW1-S"),
        ("to record a song", "R-IH0 K-AO1-R-D"),
        ("a world record", "R-EH1 K-ER0-D"),
    ],
)
def test_neighbours_choose_a_homograph(text, phones):
    assert f" {phones} " in f" {said(text)} "


def test_every_own_entry_can_be_spoken():
    for name, section in own_words().items():
        for word, sounds in section.items():
            for syllable in syllabify(sounds) if sounds and name != "chinese" else sounds:
                assert split_syllable(syllable), word
    assert own_words()["usual"].keys() == own_words()["other"].keys()
    assert all(map(cmu_phones, own_words()["weak"].keys() - {"a"}))


@pytest.mark.parametrize("word", ["boxes", "stopped", "coding", "happiness", "unhappy", "notebook"])
def test_a_word_is_derived_as_the_dictionary_has_it(word):
    assert derive(word, cmu_phones) in (cmu_phones(word), ("B", "AA1", "K", "S", "IH0", "Z"))


def test_the_spelling_model_gets_most_held_out_words_right():
    rows = [row.split() for row in read_data("english.txt.gz").decode().splitlines()[::8]]
    held_out = [row for row in rows if row[0].isalpha() and zlib.crc32(row[0].encode()) % 50 == 0]
    model = load_spelling_model()
    right = [
        [phone[:2] for phone in model.phones(word) or ()] == [phone[:2] for phone in phones]
        for word, *phones in held_out
    ]
    assert sum(right) > 0.62 * len(right) > 150


@given(st.from_regex("[A-Za-z]{1,12}('[A-Za-z]{1,3}){0,3}", fullmatch=True))
def test_any_word_gives_syllables_that_a_model_takes(word):
    for syllable in read(word).syllables:
        assert split_syllable(syllable.pinyin)


@pytest.mark.parametrize(
    ("text", "lexicon"),
    [
        ("用SQL", {"sql": "sequel"}),
        ("用SQL", {"SQL": "S IY1 K W AH0 L"}),
        ("用SQL", {"SQL": "S-IY1 K-W-AH0-L"}),
        ("用续集", {"续集": "sequel"}),
        ("用SQL[S IY1 K W AH0 L]", None),
        ("用SQL[=sequel]", None),
    ],
)
def test_users_give_phones_or_a_respelling(text, lexicon):
    assert said(text, lexicon) == "yong4 S-IY1 K-W-AH0-L"
    assert said(text, lexicon, english=False) == said("用sequel", english=False)
    assert not any(map(is_english, said(text, lexicon, english=False).split()))


@pytest.mark.parametrize("first", ["SQL sequel", "SQL,S IY1 K W AH0 L", "My words\nSQL\tsequel"])
def test_an_english_entry_is_not_taken_for_a_title(tmp_path, first):
    (tmp_path / "lexicon.txt").write_text(f"{first}\n单于 chan2 yu2", "utf-8")
    assert len(Lexicon.load(tmp_path / "lexicon.txt")) == 2
    assert said("SQL", tmp_path / "lexicon.txt") == "S-IY1 K-W-AH0-L"


@pytest.mark.parametrize(
    "entry", [{"SQL": "S IY K W AH L"}, {"SQL": "S IY4"}, {"重庆": "chongqing"}]
)
def test_missing_stress_or_tones_are_refused(entry):
    with pytest.raises(TextError):
        Lexicon(entry)
