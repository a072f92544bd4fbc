"""g2pM (Park and Lee, 2020): as the paper uses it, and as a second opinion on one character."""

from functools import cache

import numpy as np
from g2pM import G2pM
from g2pM.g2pM import BOS_TOKEN, EOS_TOKEN, UNK_TOKEN

from kouji.text.pinyin import is_syllable, numbered

REACH = 12  # characters on either side; the whole sentence is slower and no more accurate


@cache
def _network() -> G2pM:
    return G2pM()


@cache
def _classes() -> dict[str, int]:
    return {numbered(pinyin): index for index, pinyin in _network().idx2class.items()}


def _last_state(inputs: np.ndarray, direction: str) -> np.ndarray:
    """The LSTM's output [hidden] after `inputs` [steps, embedding]."""
    from_input, from_state, input_bias, state_bias = (
        getattr(_network(), name + direction)
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    state = cell = np.zeros(from_state.shape[1], np.float32)
    for driven in inputs @ from_input.T + input_bias + state_bias:
        gates = (driven + from_state @ state).reshape(4, -1)
        admit, keep, _, emit = 0.5 + 0.5 * np.tanh(0.5 * gates)  # the logistic function
        cell = keep * cell + admit * np.tanh(gates[2])
        state = emit * np.tanh(cell)
    return state


def log_odds(text: str, position: int, readings: list[str]) -> list[float]:
    """g2pM's log odds of each reading of text[position], against the best of `readings`.

    Its own interface gives only the winner among all syllables, and reads the whole sentence
    in both directions, though each direction matters only as far as the character.
    """
    network = _network()
    start = max(position - REACH, 0)
    window = [BOS_TOKEN, *text[start : position + REACH + 1], EOS_TOKEN]
    unknown = network.char2idx[UNK_TOKEN]
    inputs = network.embeddings[[network.char2idx.get(token, unknown) for token in window]]
    target = position - start + 1
    states = _last_state(inputs[: target + 1], ""), _last_state(inputs[target:][::-1], "_reverse")
    logits = network.fc_layer(np.concatenate(states))
    scores = [logits[_classes()[name]] if name in _classes() else logits.min() for name in readings]
    return [float(score - max(scores)) for score in scores]


def paper_readings(text: str) -> list[str]:
    """The paper's order: g2pM for each polyphone, pypinyin for the rest; "" if not Chinese."""
    from pypinyin import Style, lazy_pinyin  # Slow to import, and needed by nothing else.

    network = _network()
    # Its type stubs do not know that `errors` may give one item for each character.
    plain = lazy_pinyin(text, Style.TONE3, errors=lambda run: [""] * len(run))  # type: ignore[arg-type, return-value]
    readings = []
    for character, fallback, guess in zip(text, plain, network(text, char_split=True), strict=True):
        polyphonic = len(network.cedict.get(character, ())) > 1
        candidates = map(numbered, (guess, fallback) if polyphonic else (fallback,))
        readings.append(next(filter(is_syllable, candidates), ""))
    return readings
