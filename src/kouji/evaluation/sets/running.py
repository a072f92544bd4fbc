"""`kouji evaluate --set`: everyday sentences, English, and what sentences lack."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples, resample
from kouji.errors import OptionError
from kouji.evaluation.measures.averages import mean_of_known
from kouji.evaluation.measures.intonation import final_rise
from kouji.evaluation.measures.judges import Judges
from kouji.evaluation.measures.recognition import Transcript, error_rates, syllables_of
from kouji.evaluation.sets import items as set_items
from kouji.evaluation.sets import sentences
from kouji.evaluation.sets.scoring import (
    CARRIER,
    digits_of,
    letters_of,
    lone_error,
    missed_english,
    toneless_syllables_of,
    unit_error,
)
from kouji.evaluation.speaking import choose_voices
from kouji.files import PathLike, Record
from kouji.synthesis import Speech, Synthesizer

SENTENCE_SETS = {
    "sentences": sentences.MANDARIN,
    "english": sentences.ENGLISH,
    "mixed": sentences.MIXED,
}
SETS = {
    **SENTENCE_SETS,
    "syllables": set_items.SYLLABLES,
    "questions": set_items.WORDED_QUESTIONS + set_items.BARE_QUESTIONS,
    "digits": set_items.DIGITS,
    "letters": set_items.LETTERS,
}
_AFTER_CARRIER = np.zeros(round(0.15 * ANALYSIS_RATE), np.float32)


class SetResult(Record, frozen=True):
    voice: str
    set: str
    error: float  # in toned syllables, English words, digits or letters
    transcripts: list[Transcript]
    toneless_error: float | None = None  # of syllables and questions
    worded_rise: float | None = None  # semitones above a statement, of questions worded as such
    bare_rise: float | None = None  # the same, of those that only intonation marks
    character_error: float | None = None  # of Mandarin sentences; it counts homophones
    distill_mos: float | None = None  # of the sets of sentences
    dnsmos: float | None = None


class _Speaker(NamedTuple):
    synthesizer: Synthesizer
    voice: str
    seed: int

    def say(self, texts: Sequence[str]) -> list[Speech]:
        speak = self.synthesizer.speak
        said = (speak(text, self.voice, seed=self.seed + n) for n, text in enumerate(texts))
        return [
            Speech(resample(s.samples, s.sample_rate, ANALYSIS_RATE), s.timings, ANALYSIS_RATE)
            for s in said
        ]


def choose_sets(names: Sequence[str]) -> list[str]:
    if unknown := [name for name in names if name not in (*SETS, "all")]:
        raise OptionError(f"no set {unknown[0]!r}; choose from {', '.join(SETS)} or all")
    return list(SETS if "all" in names else dict.fromkeys(names))


def evaluate_sets(
    names: Sequence[str] = ("all",),
    model: PathLike | None = None,
    voices: Sequence[str] = (),
    seed: int = 0,
    judges: Judges | None = None,
) -> Iterator[SetResult]:
    """A row for each of `voices` (or of all the model's) and each named set."""
    if not (names := choose_sets(names)):
        return
    synthesizer = Synthesizer(model)
    chosen = choose_voices(synthesizer, voices)
    judges = judges or Judges()
    for voice in chosen:
        for name in names:
            yield _measure(name, _Speaker(synthesizer, voice.name, seed), judges)


def measure_sentences(
    voice: str, name: str, texts: Sequence[str], clips: Sequence[Samples], judges: Judges
) -> SetResult:
    """The row for any synthesiser's clips, at ANALYSIS_RATE, of one of SENTENCE_SETS."""
    heard = judges.recogniser.transcribe(clips, "en" if name == "english" else "zh")
    characters = None
    if name == "english":
        error = unit_error(judges.recogniser.english_words, texts, heard)
    elif name == "mixed":
        error = missed_english(texts, heard)
    else:
        characters, error = error_rates(texts, heard)
    transcripts, opinions = list(map(Transcript, texts, heard, strict=True)), judges.opinions(clips)
    return SetResult(
        voice, name, error, transcripts, character_error=characters, **opinions._asdict()
    )


def _measure(name: str, speaker: _Speaker, judges: Judges) -> SetResult:
    texts = SETS[name]
    said = speaker.say(texts)
    clips = [speech.samples for speech in said]
    if name in SENTENCE_SETS:
        return measure_sentences(speaker.voice, name, texts, clips, judges)
    if name == "syllables":
        # Joined as audio, so that the model still has to say each syllable with no context.
        (carrier,) = speaker.say([CARRIER])
        clips = [np.concatenate([carrier.samples, _AFTER_CARRIER, clip]) for clip in clips]
    heard = judges.recogniser.transcribe(clips)
    transcripts = list(map(Transcript, texts, heard, strict=True))

    if units := {"digits": digits_of, "letters": letters_of}.get(name):
        return SetResult(speaker.voice, name, unit_error(units, texts, heard), transcripts)
    rate = lone_error if name == "syllables" else unit_error
    error, toneless = rate(syllables_of, texts, heard), rate(toneless_syllables_of, texts, heard)
    if name == "syllables":
        return SetResult(speaker.voice, name, error, transcripts, toneless)

    # Each statement has its question's seed, so that the mark is all that differs.
    statements = speaker.say([text.replace("？", "。") for text in texts])
    rises = dict(zip(texts, map(final_rise, said, statements, strict=False), strict=True))
    bare = mean_of_known(rises.pop(text) for text in texts if text in set_items.BARE_QUESTIONS)
    worded = mean_of_known(rises.values())
    return SetResult(speaker.voice, name, error, transcripts, toneless, worded, bare)
