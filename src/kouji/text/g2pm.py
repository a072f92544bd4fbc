"""g2pM (Park and Lee, 2020): as the paper uses it, and as a second opinion on one character."""

from functools import cache
from typing import NamedTuple

import numpy as np
from g2pM import G2pM
from g2pM.g2pM import BOS_TOKEN, EOS_TOKEN, UNK_TOKEN

from kouji.text.pinyin import is_syllable, numbered

REACH = 12  # characters on either side; the whole sentence is slower and no more accurate
_GATE_SCALES = np.array([[0.5], [0.5], [1], [0.5]], np.float32)  # input, forget, cell, output


@cache
def _network() -> G2pM:
    return G2pM()


@cache
def _classes() -> dict[str, int]:
    return {numbered(pinyin): index for index, pinyin in _network().idx2class.items()}


class _BothWays(NamedTuple):
    """g2pM's two LSTMs as one, whose units are the forward ones and then the backward ones."""

    from_input: np.ndarray  # [2, embedding, 4 * hidden]
    bias: np.ndarray  # [2, 1, 4 * hidden]
    from_state: np.ndarray  # [2 * hidden, 4 * 2 * hidden]


@cache
def _both_ways() -> _BothWays:
    def stacked(name: str) -> np.ndarray:
        """[2, inputs, gate, hidden]; halved where a logistic function is made out of tanh."""
        values = np.array([getattr(_network(), name + way).T for way in ("", "_reverse")])
        return values.reshape(2, -1, 4, values.shape[-1] // 4) * _GATE_SCALES

    from_input, bias = stacked("weight_ih"), stacked("bias_ih") + stacked("bias_hh")
    from_state = np.einsum("wigh,wv->wigvh", stacked("weight_hh"), np.eye(2, dtype=np.float32))
    return _BothWays(
        from_input.reshape(2, from_input.shape[1], -1),
        bias.reshape(2, 1, -1),
        from_state.reshape(2 * from_state.shape[1], -1),
    )


def _states_at(inputs: np.ndarray, target: int) -> np.ndarray:
    """The outputs [2 * hidden] at one step of `inputs` [steps, embedding], from either end."""
    from_input, bias, from_state = _both_ways()
    sides = inputs[: target + 1], inputs[target:][::-1]
    steps, hidden = max(map(len, sides)), len(from_state) // 2
    # The shorter side starts late. Until then its gates are shut, so that its state stays zero.
    driven = np.full((steps, 4, 2, hidden), -np.inf, np.float32)
    for way, side in enumerate(sides):
        driven[-len(side) :, :, way] = (side @ from_input[way] + bias[way]).reshape(-1, 4, hidden)
    state = cell = np.zeros(2 * hidden, np.float32)
    for step in driven.reshape(steps, -1):
        gates = np.tanh(step + state @ from_state).reshape(4, -1)
        opened = 0.5 * gates + 0.5
        cell = opened[1] * cell + opened[0] * gates[2]
        state = opened[3] * np.tanh(cell)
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
    logits = network.fc_layer(_states_at(inputs, position - start + 1))
    scores = [logits[_classes()[name]] if name in _classes() else logits.min() for name in readings]
    best = max(scores)
    return [float(score - best) for score in scores]


def paper_readings(text: str) -> list[str]:
    """The paper's order: g2pM for each polyphone, pypinyin for the rest; "" if not Chinese."""
    from pypinyin import Style, lazy_pinyin  # Slow to import, and needed by nothing else.

    network = _network()
    plain = lazy_pinyin(text, Style.TONE3, errors=lambda run: [""] * len(run))
    readings = []
    for character, fallback, guess in zip(text, plain, network(text, char_split=True), strict=True):
        polyphonic = len(network.cedict.get(character, ())) > 1
        candidates = map(numbered, (guess, fallback) if polyphonic else (fallback,))
        readings.append(next(filter(is_syllable, candidates), ""))
    return readings
