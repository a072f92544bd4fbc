import pytest
from pypinyin.contrib.tone_convert import to_finals, to_initials

from kouji.errors import TextError
from kouji.text.phones import split_syllable

SYLLABLES = (
    "ba bo wo duo ye jie yue jue lve lv qu yu yuan xuan yun jun you liu wei gui wen lun "
    "yan tian yong xiong yi yin ying wu a e er ou ang hong zhuang wang"
)


def test_one_sound_has_one_name_as_in_pypinyins_strict_finals():
    spelling = {"iou": "iu", "uei": "ui", "uen": "un", "o": "uo"}
    for syllable in SYLLABLES.split():
        (initial, _), (final, _) = split_syllable(f"{syllable}1")
        expected = to_finals(syllable, strict=True)
        assert final == spelling.get(expected, expected), syllable
        assert initial == (to_initials(syllable, strict=False) or "'"), syllable


@pytest.mark.parametrize(
    ("pinyin", "phones"),
    [
        ("si4", [("s", 4), ("ii", 4)]),
        ("ri4", [("r", 4), ("iii", 4)]),
        ("nar3", [("n", 3), ("a", 3), ("er", 5)]),
        ("r5", [("er", 5)]),
        ("n2", [("'", 2), ("en", 2)]),
    ],
)
def test_special_syllables(pinyin, phones):
    assert list(split_syllable(pinyin)) == phones


@pytest.mark.parametrize("bad", ["", "ma", "ma6", "xyz1", "你3", "3"])
def test_what_is_not_pinyin_is_refused(bad):
    with pytest.raises(TextError):
        split_syllable(bad)


def test_an_english_syllable_carries_its_stress_as_a_tone():
    assert split_syllable("F-OW2-N") == (("F", 8), ("OW", 8), ("N", 8))
    assert split_syllable("AH0") == (("AH", 6),)
    for wrong in ("F-N", "OW1-AY0", "F-OW-N", "Q-OW1"):
        with pytest.raises(TextError):
            split_syllable(wrong)
