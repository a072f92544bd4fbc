"""Train the polyphone model, polyphones.msgpack.gz, in about a CPU minute.

It learns from CPP dev, g2pL train and reading_data/. With --validate it writes nothing, and prints
the accuracy on a fifth of those sets that it has left out instead. Needs pypinyin-dict and scipy.

    python scripts/train_polyphones.py FOLDER [--validate]
"""

import argparse
import zlib
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from polyphone_examples import Example, disputes, from_phrases, from_running_text, labelled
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
from kouji.text.surroundings import load_encoder

PENALTY = 0.5  # L2
IMPORTANCE = {"own": 3.0, "frame": 0.7, "cpp/dev": 2.0, "g2pl/train": 1.5, "mined": 0.4, "phrase": 0.3, "stand-in": 0.2}
SCALES = np.repeat([2.0, 1.0, 1.0, 0.3], 64).astype(np.float32)  # of the surroundings' four parts
NEARBY_SCALE = 0.5  # of the features that only say that a character is near
TRUST = {
    "settled": 3.0, "disputed": 2.0, "listed": 2.0, "unlisted": 0.5, "alone": 0.5, "rule": 2.5,
    "cut0": -1.5, "cut1": -1.0, "cut2": -0.5, "cut3": 0.0,
    "rival0": 1.0, "rival1": 0.5, "rival2": 0.0, "rival3": 0.0,
}  # fmt: skip
MOST_OF_A_READING = {"mined": 400, "phrase": 60, "stand-in": 200}
SCARCE = 100  # examples; g2pL has 300 of each of its characters and CPP dev has 20
COMMON = 36  # a cost below which a character is too common to ask g2pM without cause
SMALLEST_STEP = 3  # smaller weights are not stored


def candidate_readings(examples: list[Example]) -> dict[str, list[str]]:
    """The readings that the model may give, for the characters that need a model at all."""
    dictionary = load_dictionary()
    seen = defaultdict(set)
    for _, site, pinyin in examples:
        seen[site.character] |= {pinyin, dictionary.usual[site.character]}
    for character, readings in seen.items():
        entry = dictionary.entries.get(character)
        if not entry or entry.cost >= COMMON:
            standard = ktghz2013.pinyin_dict.get(ord(character), "").split(",")
            readings.update(filter(is_syllable, map(numbered, standard)))
        if len(readings) > 1:
            readings.update(p.lstrip(UNSTRESSED) for p, _ in written_rules().get(character, []))
    return {
        character: sorted(found, key=lambda pinyin: (pinyin != dictionary.usual[character], pinyin))
        for character, found in seen.items()
        if len(found) > 1
    }


def fit(readings: list[str], cases: list[tuple[Example, Doubt]], scarce: bool) -> Polyphone:
    """Softmax regression for one character, on top of the votes."""
    dictionary, encoder = load_dictionary(), load_encoder()
    columns: dict[str, int] = {}
    cells, encoded = [], []
    voted = np.zeros((len(cases), len(readings)))
    for row, ((_, site, _), doubt) in enumerate(cases):
        left, right = site.surroundings()
        voters = votes(site, *doubt)
        for feature in features(site, left, right, dictionary) + list(map(" ".join, voters)):
            scale = NEARBY_SCALE if len(feature) == 1 else 1.0
            cells.append((scale, row, columns.setdefault(feature, len(columns))))
        for voter, reading in voters:
            if reading in readings:
                voted[row, readings.index(reading)] += TRUST[voter]
        encoded.append(encoder.encode(left, right) * SCALES)
    values, rows, indices = zip(*cells, strict=True)
    sparse, dense = csr_array((values, (rows, indices))), np.array(encoded, float)
    truths = np.eye(len(readings))[[readings.index(example.pinyin) for example, _ in cases]]
    importance = np.array([[IMPORTANCE[example.origin]] for example, _ in cases])

    # The best weights are a sum of examples, so they are sought as such: there are fewer of those.
    kernel = (sparse @ sparse.T).toarray() + dense @ dense.T
    factor = np.linalg.cholesky(kernel + 1e-4 * np.eye(len(cases)))

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        parameters = flat.reshape(truths.shape)
        log_probabilities = log_softmax(voted + factor @ parameters, axis=1)
        loss = PENALTY / 2 * flat @ flat - (importance * truths * log_probabilities).sum()
        errors = importance * (np.exp(log_probabilities) - truths)
        return loss, (factor.T @ errors).ravel() + PENALTY * flat

    found = minimize(objective, np.zeros(truths.size), jac=True, method="L-BFGS-B", tol=1e-5).x
    shares = solve_triangular(factor.T, found.reshape(truths.shape))
    shares = shares[:, 1:] - shares[:, :1]
    scales = np.array([NEARBY_SCALE if len(feature) == 1 else 1.0 for feature in columns])
    steps = np.round(STEPS_PER_NAT * scales * (sparse.T @ shares).T).astype(int).tolist()
    weights = [
        {name: step for name, step in zip(columns, row, strict=True) if abs(step) >= SMALLEST_STEP}
        for row in steps
    ]
    return Polyphone(readings, weights, quantised(shares.T @ dense * SCALES), scarce)


def train(examples: list[Example], mined: list[Example]) -> Model:
    dictionary, model = load_dictionary(), disputes(examples)
    candidates = candidate_readings(examples)
    cases = defaultdict(list)
    for example in examples + thinned(mined):
        _, site, pinyin = example
        if pinyin in candidates.get(site.character, ()):
            if doubt := doubt_about(site, model, dictionary):
                cases[site.character].append((example, doubt))
            elif example.origin != "phrase":
                cases[site.character].append((example, Doubt("", None)))
    counts = Counter(example.site.character for example in examples)
    polyphones = {
        character: fit(candidates[character], each, counts[character] < SCARCE)
        for character, each in sorted(cases.items())
    }
    stored = {c: msgspec.Raw(msgspec.msgpack.encode(each)) for c, each in polyphones.items()}
    return Model(stored, TRUST, model.contested, model.straddling)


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
