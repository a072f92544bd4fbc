"""An utterance as the tokens that a model reads."""

from dataclasses import dataclass
from string import ascii_letters

from kouji.documents.utterances import Utterance
from kouji.text import PAUSE_SECONDS, Boundary, Syllable
from kouji.text.phones import END, PAUSE, START, Token, is_english, silence, syllable_tokens
from kouji.text.questions import tunes

_LETTERS, _LETTER_WORDS = frozenset(ascii_letters), frozenset("aAI")


@dataclass(frozen=True)
class Script:
    tokens: list[Token]
    spans: list[tuple[int, int]]  # each syllable's first token and the one after its last
    pauses: dict[int, float]  # seconds, for each token that is a pause inside the utterance
    spelled: list[int]  # the tokens that carry the names of Latin letters


def write_script(utterance: Utterance) -> Script:
    opens_sentence = utterance.follows is None or utterance.follows >= Boundary.SENTENCE
    tokens = [silence(START if opens_sentence else PAUSE)]
    spans, pauses, spelled = [], {}, list[int]()
    previous = None
    for syllable, tune in zip(utterance.syllables, tunes(utterance.syllables), strict=True):
        first = len(tokens)
        tokens += syllable_tokens(syllable.pinyin, tune)
        spans.append((first, len(tokens)))
        if _is_spelled(syllable, previous):
            spelled += range(first, len(tokens))
        previous = syllable
        if syllable.boundary in PAUSE_SECONDS and syllable is not utterance.syllables[-1]:
            pauses[len(tokens)] = PAUSE_SECONDS[syllable.boundary]
            tokens.append(silence(PAUSE))
    closes_sentence = utterance.syllables[-1].boundary >= Boundary.SENTENCE
    return Script([*tokens, silence(END if closes_sentence else PAUSE)], spans, pauses, spelled)


def _is_spelled(syllable: Syllable, previous: Syllable | None) -> bool:
    if not is_english(syllable.pinyin):
        return syllable.character in _LETTERS and not syllable.pinyin.endswith("5")
    joined = Boundary.NONE in (syllable.boundary, previous and previous.boundary)
    return syllable.character in (_LETTERS if joined else _LETTERS - _LETTER_WORDS)
