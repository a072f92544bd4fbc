import json
import string
from collections import Counter

import numpy as np
import pytest

import kouji
from kouji.audio import ANALYSIS_RATE, resample
from kouji.evaluation import quality
from kouji.evaluation.measures import judges
from kouji.evaluation.measures.recognition import syllables_of
from kouji.evaluation.sets import items as set_items
from kouji.evaluation.sets import running as sets
from kouji.evaluation.sets.scoring import (
    CARRIER,
    digits_of,
    letters_of,
    lone_error,
    missed_english,
    toneless_syllables_of,
    unit_error,
)
from kouji.text.phones import INITIALS, split_syllable


def test_the_syllables_cover_the_tones_and_initials():
    pinyin = [syllable for item in set_items.SYLLABLES for syllable in syllables_of(item)]
    initials, finals = zip(*map(split_syllable, pinyin), strict=True)
    assert Counter(tone for _, tone in finals) == dict.fromkeys([1, 2, 3, 4], 6)
    assert {phone for phone, _ in initials} == set(INITIALS) - {"'"}
    assert len({phone for phone, _ in finals}) == len(pinyin)


def test_the_bare_questions_end_on_each_tone():
    tones = Counter(syllables_of(item)[-1][-1] for item in set_items.BARE_QUESTIONS)
    assert tones == dict.fromkeys("1234", 2)


@pytest.mark.parametrize("item", set_items.DIGITS)
def test_digits_are_read_one_by_one(item):
    written = [character for character in item if character.isdigit()]
    assert digits_of(item) == digits_of(kouji.read(item).text) == written
    assert not set(kouji.read(item).text) & set("十百千万")


def test_every_letter_is_spelled():
    for item in set_items.LETTERS:
        spelled = [s for letter in letters_of(item) for s in syllables_of(letter)]
        assert " ".join(spelled) in " ".join(syllables_of(item)), item
    assert set(letters_of("".join(set_items.LETTERS[10:]))) == set(string.ascii_uppercase)


@pytest.mark.parametrize(
    ("units", "text", "heard", "error"),
    [
        *(
            (digits_of, "电话是1380。", heard, 0)
            for heard in ["電話是1-3 8,0", "一三八零", "幺三八〇", "１３８０", "点话是腰3巴0"]
        ),
        (digits_of, "电话是1380。", "电话是1330", 0.25),
        (digits_of, "电话是1380。", "", 1),
        (letters_of, "请输入QAF。", "请输入 q. a-Ｆ", 0),
        (letters_of, "请输入QAF。", "请输入扣AF", 1 / 3),
    ],
)
def test_only_the_digits_or_letters_count(units, text, heard, error):
    assert unit_error(units, [text], [heard]) == error


@pytest.mark.parametrize(
    ("heard", "toned", "toneless"),
    [
        ("下一個字是 巴。", 0, 0),
        ("下一个姿势8", 0, 0),
        ("下一个字是爸", 1, 0),
        ("下一个字是趴", 1, 1),
        ("下一个字是八啊", 1, 1),
        ("下一个字是", 1, 1),
        ("", 1, 1),
    ],
)
def test_a_lone_syllable_is_judged_by_its_sound(heard, toned, toneless):
    assert lone_error(syllables_of, ["八"], [heard]) == toned
    assert lone_error(toneless_syllables_of, ["八"], [heard]) == toneless


@pytest.mark.parametrize(
    ("heard", "error"),
    [("用WIFI看 you tube", 0), ("用Wi Fi看YouTuber", 0.5), ("用无线网看优兔", 1), ("", 1)],
)
def test_english_words_among_chinese_count_in_any_spacing(heard, error):
    assert missed_english(["用Wi-Fi看YouTube。"], [heard]) == error


@pytest.fixture
def played(monkeypatch):
    """The clips given to a recogniser that hears the same in each, with the sets cut short."""
    clips = []

    class Recogniser:
        def __init__(self, model):
            pass

        def transcribe(self, batch, language="zh"):
            clips.extend(batch)
            return [{"zh": "下一个字是八", "en": "The bakery"}[language]] * len(batch)

        def english_words(self, text):
            return text.split()

    monkeypatch.setattr(judges, "Recogniser", Recogniser)
    monkeypatch.setattr(judges.Judges, "opinions", lambda *_: judges.Opinions(4.5, 3.25))
    monkeypatch.setattr(sets, "SETS", {name: (s[0], s[-1]) for name, s in sets.SETS.items()})
    return clips


def test_sets_need_no_recordings_and_give_a_row_for_each_voice(played, tmp_path, kouji_command):
    synthesizer = kouji.Synthesizer()
    first, second = synthesizer.voices[:2]
    options = "--voice", first, "--voice", second, "-o", tmp_path / "out.json"
    status, table, _ = kouji_command("evaluate", "--set", "digits", "--set", "all", *options)
    report = json.loads((tmp_path / "out.json").read_text("utf-8"))
    expected = [[voice, name] for voice in (first, second) for name in sets.SETS]
    assert (status, report["rows"]) == (0, [])
    assert [line.split()[:2] for line in table.splitlines()[1:]] == expected
    sentences, english, mixed, syllables, questions = report["sets"][:5]
    assert (sentences["distill_mos"], sentences["dnsmos"], mixed["error"]) == (4.5, 3.25, 1)
    assert english["error"] == 15 / 17  # Two of the 17 words were heard.
    assert (syllables["error"], syllables["bare_rise"]) == (0.5, None)
    assert f"{questions['bare_rise']:+.1f} st" in table
    said = (synthesizer.speak(text, seed=0) for text in (CARRIER, "八"))
    carrier, lone = (resample(s.samples, s.sample_rate, ANALYSIS_RATE) for s in said)
    assert np.array_equal(played[6][: len(carrier)], carrier)
    assert np.array_equal(played[6][-len(lone) :], lone)


def test_sentences_need_no_recordings(played):
    (row,) = quality.evaluate(voices=kouji.Synthesizer().voices[:1], sentences=["你好，朋友。"])
    assert (row.similarity, row.pauses) == (None, 1)
    assert row.pitch_spread > 0 > row.pause_level


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "give something to measure"),
        (("--set", "numbers", "--real", "absent.tsv"), "no set 'numbers'; choose from sentences"),
        (("--set", "all", "--voice", "nobody"), "no voice 'nobody'"),
    ],
)
def test_bad_options_get_one_line(options, message, kouji_command):
    status, table, error = kouji_command("evaluate", *options)
    assert (status, table, error.count("\n")) == (1, "", 1)
    assert message in error
