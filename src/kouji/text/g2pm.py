"""The paper's way to read polyphones: g2pM (Park and Lee, 2020), then pypinyin."""

from functools import cache

from g2pM import G2pM
from pypinyin import Style, lazy_pinyin

from kouji.text.pinyin import is_syllable, numbered


@cache
def _network() -> G2pM:
    return G2pM()


def paper_readings(text: str) -> list[str]:
    """g2pM for each polyphone, pypinyin for the rest; "" if not Chinese."""
    network = _network()
    plain = lazy_pinyin(text, Style.TONE3, errors=lambda run: [""] * len(run))
    readings = []
    for character, fallback, guess in zip(text, plain, network(text, char_split=True), strict=True):
        polyphonic = len(network.cedict.get(character, ())) > 1
        candidates = map(numbered, (guess, fallback) if polyphonic else (fallback,))
        readings.append(next(filter(is_syllable, candidates), ""))
    return readings
