"""Which questions are marked by their words, and so need no rise."""

import re
from collections.abc import Sequence

from kouji.text.reading import Boundary, Syllable

_ASKS_FOR_INFORMATION = re.compile(
    r"[谁誰啥咋]|[干幹][吗嗎嘛]|[什甚怎][么麼]|怎[样樣]|哪(?!怕)|[几幾](?!乎)|多[少久大高长長远遠]|[如为為]何|是否"
    r"|(\w)[不没沒]\1"  # 去不去
    r"|(?<![a-z])(?:wh(?:at|o|om|ose|ich|en|ere|y)|how)(?![a-z])"
)
_ASKS_YES_OR_NO = re.compile(
    r"(?<![干幹])[吗嗎]$|^(?:is|are|was|were|do|does|did|can|could|will|would|should|have|has) "
)


def tunes(syllables: Sequence[Syllable]) -> list[Boundary]:
    """The boundaries that a model is given, in training as in speech: only a rise is a question."""
    boundaries = [syllable.boundary for syllable in syllables]
    start = 0
    for end, boundary in enumerate(boundaries, start=1):
        if boundary == Boundary.QUESTION and _is_open_question(syllables[start:end]):
            boundaries[end - 1] = Boundary.SENTENCE
        if boundary >= Boundary.SENTENCE:
            start = end
    return boundaries


def _is_open_question(syllables: Sequence[Syllable]) -> bool:
    """Whether a question asks who, what or which. Speakers end those as they end a statement."""
    words = "".join(
        f"{syllable.character} " if syllable.character.isascii() else syllable.character
        for syllable in syllables
    ).lower()
    return bool(_ASKS_FOR_INFORMATION.search(words)) and not _ASKS_YES_OR_NO.search(words)
