"""English in markup, subtitles and `kouji read`."""

import json

import pytest

from kouji.documents.passage import Passage
from kouji.errors import TextError
from kouji.synthesis.subtitles import Subtitler
from kouji.synthesis.timings import Timing
from kouji.text import PAUSE_SECONDS


def syllables(passage):
    return [syllable for utterance in passage.utterances() for syllable in utterance.syllables]


def cues(text):
    passage, timings, now = Passage(text, english=True), [], 0
    for s in syllables(passage):
        timings.append(Timing(s.character, s.pinyin, s.start, s.end, now, now + 0.25))
        now += 0.25 + PAUSE_SECONDS.get(s.boundary, 0)
    subtitler = Subtitler("srt")
    file = subtitler.add(timings, passage.runs) + subtitler.finish()
    return [cue.split("\n", 2)[2] for cue in file.strip().split("\n\n")]


def test_subtitles_show_english_as_written_in_lines_that_fit():
    text = (
        'Well, Dr. Li paid $5 for SQL[=sequel]. "Nobody in the whole village could remember it."'
        "我用iPhone 15。"
    )
    assert cues(text) == [
        "Well, Dr. Li paid $5 for SQL.",
        '"Nobody in the whole village could\nremember it."',
        "我用iPhone 15。",
    ]


def test_ssml_takes_english_phones():
    markup = '<speak>I <phoneme alphabet="x-arpabet" ph="{}">read</phoneme> it</speak>'
    assert syllables(Passage(markup.format("R EH1 D"), english=True))[1].pinyin == "R-EH1-D"
    with pytest.raises(TextError, match="phones"):
        Passage(markup.format("red"))


@pytest.mark.parametrize(("options", "first"), [((), "G-UH1-D"), (("--no-english",), "gu4")])
def test_the_command_shows_either_reading(kouji_command, options, first):
    _, shown, _ = kouji_command("read", "good", "--json", *options)
    assert json.loads(shown)["syllables"][0]["pinyin"] == first
