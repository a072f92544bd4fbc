"""Train the polyphone model, polyphones.msgpack, in about a CPU minute.

It learns from CPP train and dev, g2pL train, hsk-sentences-audio and reading_data/. With --validate
it writes nothing, and prints the accuracy on a fifth of those sets that it has left out instead.
Needs pypinyin-dict and scipy.

    python scripts/train_polyphones.py FOLDER [--validate]
"""

import argparse
import zlib
from collections import defaultdict
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from polyphone_examples import (
    Example,
    disputes,
    from_phrases,
    from_running_text,
    from_textbook,
    labelled,
    without_mislabelled,
)
from pypinyin_dict.pinyin_data import ktghz2013
from reading_sources import own_sentences, public_sentences, quantised, write_data
from scipy.linalg import solve_triangular
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from kouji.text.contexts import written_rules
from kouji.text.dictionary import UNSTRESSED, load_dictionary
from kouji.text.pinyin import is_syllable, numbered
from kouji.text.polyphones import STEPS_PER_NAT, Chooser, Doubt, Model, Polyphone, doubt_about
from kouji.text.sites import features, votes
from kouji.text.surroundings import around, load_encoder

# These were chosen on a held-out part of the training sets.
PENALTY = 0.5  # L2
IMPORTANCE = {
    "own": 3.0, "frame": 1.2, "cpp/train": 2.0, "cpp/dev": 2.0, "g2pl/train": 1.5, "hsk": 1.5,
    "mined": 0.3, "phrase": 0.1,
}  # fmt: skip
MOST_OF_A_READING = {"mined": 500, "phrase": 60}
# A feature on a larger scale is penalised less.
SURROUNDINGS_SCALES = np.repeat([2.0, 1.0, 1.0, 1.4], 64)  # of the encoding's four parts
FEATURE_SCALE = 0.7
TRUST = {
    "settled": 2.6, "disputed": 0.75, "listed": 1.1, "unlisted": 0.2, "alone": 0.2, "rule": 3.0,
    "cut0": -1.5, "cut1": -1.1, "cut2": -0.6, "cut3": 0.0,
    "rival0": 0.45, "rival1": 0.2, "rival2": 0.0, "rival3": 0.0,
}  # fmt: skip
COMMON = 36  # a cost below which a character is given only the readings that examples show
SMALLEST_STEP = 3  # smaller weights are not stored
HELD_OUT = 5  # one sentence in so many, for --validate


class Case(NamedTuple):
    example: Example
    doubt: Doubt


def candidate_readings(examples: list[Example]) -> dict[str, list[str]]:
    """The readings that the model may give, for the characters that need a model at all."""
    dictionary = load_dictionary()
    seen = defaultdict(set)
    for _, site, pinyin in examples:
        seen[site.character] |= {pinyin, dictionary.usual[site.character]}
    for character, readings in seen.items():
        if dictionary.entry(character).cost >= COMMON:
            standard = ktghz2013.pinyin_dict.get(ord(character), "").split(",")
            readings.update(filter(is_syllable, map(numbered, standard)))
        if len(readings) > 1:
            readings.update(p.lstrip(UNSTRESSED) for p, _ in written_rules().get(character, []))
    return {
        character: sorted(found, key=lambda pinyin: (pinyin != dictionary.usual[character], pinyin))
        for character, found in seen.items()
        if len(found) > 1
    }


def shares_of_examples(
    kernel: np.ndarray, voted: np.ndarray, truths: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """Softmax regression on top of the votes, as a share [examples, readings] of each example.

    The best weights are a sum of examples, and there are far fewer of those than of features.
    """
    factor = np.linalg.cholesky(kernel + 1e-4 * np.eye(len(kernel)))

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_probabilities = log_softmax(voted + factor @ flat.reshape(truths.shape), axis=1)
        loss = PENALTY / 2 * flat @ flat - (importance * truths * log_probabilities).sum()
        errors = importance * (np.exp(log_probabilities) - truths)
        return loss, (factor.T @ errors).ravel() + PENALTY * flat

    found = minimize(objective, np.zeros(truths.size), jac=True, method="L-BFGS-B", tol=1e-5).x
    return solve_triangular(factor.T, found.reshape(truths.shape))


def fit(readings: list[str], cases: list[Case]) -> Polyphone:
    """The model of one character."""
    dictionary, encoder = load_dictionary(), load_encoder()
    columns: dict[str, int] = {}
    cells, encoded = [], []
    voted = np.zeros((len(cases), len(readings)))
    for row, ((_, site, _), doubt) in enumerate(cases):
        left, right = around(site.text, site.position)
        voters = votes(site, doubt.rule, doubt.rival)
        for feature in sorted(features(site, left, right, voters, dictionary)):
            cells.append((FEATURE_SCALE, row, columns.setdefault(feature, len(columns))))
        for voter, reading in voters:
            if reading in readings:
                voted[row, readings.index(reading)] += TRUST[voter.partition(" ")[0]]
        encoded.append(encoder.encode(left, right))
    values, rows, indices = zip(*cells, strict=True)
    sparse, dense = csr_array((values, (rows, indices))), np.array(encoded) * SURROUNDINGS_SCALES
    shares = shares_of_examples(
        (sparse @ sparse.T).toarray() + dense @ dense.T,
        voted,
        np.eye(len(readings))[[readings.index(case.example.pinyin) for case in cases]],
        np.array([[IMPORTANCE[case.example.origin]] for case in cases]),
    )
    shares = shares[:, 1:] - shares[:, :1]
    steps = STEPS_PER_NAT * FEATURE_SCALE * (sparse.T @ shares).T
    weights = [
        {name: step for name, step in zip(columns, row, strict=True) if abs(step) >= SMALLEST_STEP}
        for row in steps.round().astype(int).tolist()
    ]
    directions = quantised(shares.T @ dense * SURROUNDINGS_SCALES)
    typical = [0.0, *(directions.array() @ np.mean(encoded, axis=0)).round(2).tolist()]
    return Polyphone(readings, weights, directions, typical)


def thinned(mined: list[Example]) -> list[Example]:
    """An even sample of each reading's examples, so that the labelled ones are not drowned."""
    groups = defaultdict(list)
    for example in mined:
        groups[example.origin, example.site.character, example.pinyin].append(example)
    return [
        example
        for (origin, *_), group in groups.items()
        for example in group[:: -(-len(group) // MOST_OF_A_READING[origin])]
    ]


def train(examples: list[Example]) -> Model:
    dictionary, model = load_dictionary(), disputes(examples)
    candidates = candidate_readings(examples)
    prose = (example for example in examples if example.origin != "cpp/train")  # enough without
    mined = [
        *from_running_text(dict.fromkeys(example.site.text for example in prose), model),
        *labelled(from_phrases(frozenset(candidates))),
    ]
    cases, wary = defaultdict(list), replace(model, steady=frozenset())
    for example in examples + thinned(mined):
        origin, site, pinyin = example
        if pinyin in candidates.get(site.character, ()):
            doubt = doubt_about(site, wary, dictionary)
            # Words beyond doubt still show what company each reading keeps.
            if doubt or origin != "phrase":
                cases[site.character].append(Case(example, doubt or Doubt(None, None)))
    for character, each in sorted(cases.items()):
        polyphone = fit(candidates[character], each)
        model.polyphones[character] = msgspec.Raw(msgspec.msgpack.encode(polyphone))
    return replace(model, trust=TRUST)


def validate(examples: list[Example]) -> None:
    def held_out(example: Example) -> bool:
        return zlib.crc32(example.site.text.encode()) % HELD_OUT == 0

    chooser = Chooser(train(list(filterfalse(held_out, examples))), load_dictionary())
    results = defaultdict(list)
    for origin, site, pinyin in filter(held_out, examples):
        _, readings = chooser.read(site.text)
        said = readings[site.position].lstrip(UNSTRESSED)
        results[origin].append(said == pinyin)
    for origin, correct in results.items():
        print(f"{origin}: {np.mean(correct):.2%} of {len(correct)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cpp/, g2pl/ and hsk/")
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    found = [
        *without_mislabelled(labelled(public_sentences(options.folder))),
        *labelled(own_sentences()),
        *from_textbook(options.folder),
    ]
    if options.validate:
        validate(found)
    else:
        content = msgspec.msgpack.encode(train(found), order="deterministic")
        write_data("polyphones.msgpack", content)
