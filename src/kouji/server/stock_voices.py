"""OpenAI's voice names for a model's own voices, so that a client works unchanged."""

from collections.abc import Sequence
from itertools import cycle

from kouji.synthesis.casting import is_high
from kouji.synthesis.model_folder import Voice

_USUAL = "alloy"  # Most clients send this unless they are told otherwise.
_HIGH = ("nova", "shimmer", "coral", "sage", "marin")
_LOW = ("onyx", "echo", "ash", "fable", "ballad", "verse", "cedar")


def stock_voices(voices: Sequence[Voice]) -> dict[str, str]:
    """Each stock name with a voice of about its pitch. A model's own names are never taken."""
    high = [voice.name for voice in voices if is_high(voice)]
    low = [voice.name for voice in voices if not is_high(voice)]
    pairs = [
        (_USUAL, voices[0].name),
        *zip(_HIGH, cycle(high or low)),
        *zip(_LOW, cycle(low or high)),
    ]
    return {stock: name for stock, name in pairs if stock not in high + low}
