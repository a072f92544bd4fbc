"""Intelligibility: how much of a text Whisper gets back from its audio."""

from collections.abc import Sequence
from typing import NamedTuple

import jiwer
import opencc
import torch

from kouji.corpus.whisper import WHISPER, Whisper
from kouji.errors import TextError
from kouji.files import Record
from kouji.text import read
from kouji.training.hardware import best_device, has_fast_bfloat16

_SIMPLIFY = opencc.OpenCC("t2s")


class Transcript(Record, frozen=True):
    text: str
    heard: str


class Recogniser(Whisper):
    """Whisper at this machine's fastest."""

    def __init__(self, model: str = WHISPER) -> None:
        device = best_device()
        super().__init__(model, device, torch.bfloat16 if has_fast_bfloat16(device) else None)

    def english_words(self, text: str) -> list[str]:
        """By Whisper's own normaliser, so that "$12" and "twelve dollars" are the same."""
        return self._processor.tokenizer.normalize(text).split()


class ErrorRates(NamedTuple):
    """Edits needed, as shares of the true texts' length."""

    characters: float
    syllables: float  # with tones; unlike characters, they do not count homophones as errors


def error_rates(texts: Sequence[str], heard: Sequence[str]) -> ErrorRates:
    true_characters, true_syllables = zip(*map(_units, texts), strict=True)
    characters, syllables = zip(*map(_units, heard), strict=True)
    return ErrorRates(
        jiwer.wer(list(true_characters), list(characters)),
        jiwer.wer(list(true_syllables), list(syllables)),
    )


def syllables_of(text: str) -> list[str]:
    """Toned pinyin as in a dictionary; empty if there is nothing to read."""
    return _units(text)[1].split()


def _units(text: str) -> tuple[str, str]:
    """Simplified characters with numerals spelled out, and their pinyin, each between spaces."""
    try:
        reading = read(_SIMPLIFY.convert(text))
    except TextError:
        return "", ""
    characters = (character for character in reading.text.lower() if character.isalnum())
    return " ".join(characters), " ".join(syllable.citation for syllable in reading.syllables)
