"""Intelligibility: how much of a text Whisper gets back from its audio."""

from collections.abc import Sequence
from typing import NamedTuple

import jiwer
import opencc
import torch

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.errors import TextError
from kouji.files import Record
from kouji.pretrained import loading
from kouji.progress import track
from kouji.text import read
from kouji.training.hardware import best_device, has_fast_bfloat16

WHISPER = "openai/whisper-small"
MAX_SECONDS = 30  # Whisper's window
_BATCH = 8  # clips
_SIMPLIFY = opencc.OpenCC("t2s")


class Transcript(Record, frozen=True):
    text: str
    heard: str


class Recogniser:
    """Greedy decoding in a given language, with no prompt, so that nothing hints at the answer."""

    def __init__(self, model: str = WHISPER) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self._device = best_device()
        self._dtype = torch.bfloat16 if has_fast_bfloat16(self._device) else torch.float32
        with loading(f"the recogniser {model}", "name another, or a folder, with --recogniser"):
            self._processor = WhisperProcessor.from_pretrained(model)
            network = WhisperForConditionalGeneration.from_pretrained(model, dtype=self._dtype)
        self._network = torch.nn.Module.to(network, self._device)

    def transcribe(self, clips: Sequence[Samples], language: str = "zh") -> list[str]:
        if max(map(len, clips)) > MAX_SECONDS * ANALYSIS_RATE:
            raise TextError(f"a line takes over {MAX_SECONDS} s to say; split it")
        firsts = track(range(0, len(clips), _BATCH), "Recognising")
        batches = (self._transcribe_batch(clips[at : at + _BATCH], language) for at in firsts)
        return [text for batch in batches for text in batch]

    def english_words(self, text: str) -> list[str]:
        """By Whisper's own normaliser, so that "$12" and "twelve dollars" are the same."""
        return self._processor.tokenizer.normalize(text).split()

    def _transcribe_batch(self, clips: Sequence[Samples], language: str) -> list[str]:
        inputs = self._processor(list(clips), sampling_rate=ANALYSIS_RATE, return_tensors="pt")
        # More than anyone says in the time, yet an end to the loops that Whisper falls into.
        limit = 16 + 14 * max(map(len, clips)) // ANALYSIS_RATE
        features = inputs.input_features.to(self._device, self._dtype)
        tokens = self._network.generate(
            features, language=language, task="transcribe", max_new_tokens=limit
        )
        return self._processor.batch_decode(tokens, skip_special_tokens=True)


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
