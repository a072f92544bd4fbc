"""Train the polyphone model, polyphones.json.gz, in about ten CPU seconds.

It learns from CPP dev, g2pL train and reading_data/sentences.txt. With --validate it writes
nothing, and prints the accuracy under cross-validation on those sets instead.
Needs pypinyin-dict and scipy.

    python scripts/train_polyphones.py ../shared/text [--validate]
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from pypinyin_dict.pinyin_data import ktghz2013
from reading_sources import own_labels, write_data
from scipy.optimize import minimize
from scipy.sparse import csr_array

from kouji.text.dictionary import DISPUTED, LISTED, SETTLED, UNLISTED, UNSTRESSED, load_dictionary
from kouji.text.normalization import normalize
from kouji.text.pinyin import is_syllable, numbered
from kouji.text.polyphones import (
    STEPS_PER_NAT,
    Chooser,
    Model,
    Polyphone,
    Site,
    features,
    sites,
    standing,
)

PENALTY = 0.5  # L2
SHARED_SCALE = 3.0  # shared weights are seen by every character, so they are penalised less
OWN_WEIGHT = 3.0  # of an everyday phrase against a public example
SCARCE = 100  # examples; g2pL has 300 of each of its characters and CPP dev has 20
COMMON = 36  # a cost below which a character is too common to ask g2pM without cause
FOLDS = 8


class Example(NamedTuple):
    origin: str
    site: Site
    pinyin: str

    @property
    def character(self) -> str:
        return self.site.word[self.site.offset]


def examples_in(origin: str, sentence: str, labels: dict[int, str]) -> list[Example]:
    """The labelled characters as the front end meets them: normalised and cut into words."""
    dictionary = load_dictionary()
    written = normalize(sentence)
    words = dictionary.segment(written.text)
    listed = [pinyin for word in words for pinyin in dictionary.pinyin(word)]
    characters = frozenset(sentence[index] for index in labels)
    return [
        Example(origin, site, labels[start])
        for site in sites(written.text, words, listed, characters)
        if (start := written.starts[site.position]) in labels and site.listed
    ]


def read_examples(folder: Path) -> list[Example]:
    examples = []
    for origin in ("cpp/dev", "g2pl/train"):
        sentences, labels = (
            (folder / f"{origin}.{suffix}").read_text(encoding="utf-8").splitlines()
            for suffix in ("sent", "lb")
        )
        for sentence, label in zip(sentences, labels, strict=True):
            target = {sentence.index("▁"): numbered(label)}
            examples += examples_in(origin, sentence.replace("▁", ""), target)
    for sentence, targets in own_labels("sentences.txt"):
        examples += examples_in("own", sentence, targets)
    return [example for example in examples if is_syllable(example.pinyin)]


def candidate_readings(examples: list[Example]) -> dict[str, list[str]]:
    """The readings that the model may give, for the characters that need a model at all."""
    dictionary = load_dictionary()
    seen = defaultdict(set)
    for example in examples:
        seen[example.character] |= {example.pinyin, dictionary.usual[example.character]}
    for character, readings in seen.items():
        entry = dictionary.entries.get(character)
        if len(readings) > 1 or not entry or entry.cost >= COMMON:
            standard = ktghz2013.pinyin_dict.get(ord(character), "").split(",")
            readings.update(filter(is_syllable, map(numbered, standard)))
    return {character: sorted(found) for character, found in seen.items() if len(found) > 1}


def fit(
    design: csr_array, firsts: np.ndarray, truths: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Softmax regression. Example i's candidates are the rows of `design` from firsts[i] on."""
    owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=design.shape[0]))

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scores = design @ parameters
        log_probabilities = scores - np.logaddexp.reduceat(scores, firsts)[owners]
        errors = np.exp(log_probabilities)
        errors[truths] -= 1
        loss = PENALTY / 2 * parameters @ parameters - weights @ log_probabilities[truths]
        return loss, design.T @ (errors * weights[owners]) + PENALTY * parameters

    start = np.zeros(design.shape[1])
    return minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 60}).x


def train(examples: list[Example]) -> Model:
    dictionary = load_dictionary()
    checked = dict(own_labels("words.txt")).keys() - dict(own_labels("ambiguous.txt")).keys()
    contested = {
        example.site.word
        for example in examples
        if standing(example.site.word, dictionary) == SETTLED
        and example.pinyin != example.site.listed
    }
    candidates = candidate_readings(examples)
    examples = [example for example in examples if example.character in candidates]

    # A weight belongs to one reading of one character, but for those that say how far to trust
    # the dictionary: all characters share them.
    standings = [SETTLED, DISPUTED, LISTED, UNLISTED, "alone"]
    columns: dict[object, int] = {name: index for index, name in enumerate(standings)}
    cells, firsts, truths, row = [], [], [], 0
    for example in examples:
        found, readings = features(example.site, dictionary), candidates[example.character]
        firsts.append(row)
        truths.append(row + readings.index(example.pinyin))
        for reading in readings:
            keys = [(example.character, reading, feature) for feature in found]
            cells += [(1.0, row, columns.setdefault(key, len(columns))) for key in keys]
            if reading == example.site.listed:
                cells.append((SHARED_SCALE, row, columns[standing(example.site.word, dictionary)]))
            row += 1
    values, rows, indices = zip(*cells, strict=True)
    importance = np.array([OWN_WEIGHT if example.origin == "own" else 1 for example in examples])
    fitted = fit(
        csr_array((values, (rows, indices))), np.array(firsts), np.array(truths), importance
    )

    tables: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for key, column in list(columns.items())[len(standings) :]:
        tables[key[:2]][key[2]] = fitted[column]
    counts = Counter(example.character for example in examples)
    polyphones = {}
    for character, readings in sorted(candidates.items()):
        stored = []
        for reading in readings:
            table = tables[character, reading]
            table.update(
                {f"{name} {reading}": SHARED_SCALE * fitted[columns[name]] for name in standings}
            )
            steps = {feature: round(STEPS_PER_NAT * weight) for feature, weight in table.items()}
            stored.append({feature: step for feature, step in steps.items() if abs(step) > 1})
        polyphone = Polyphone(readings, stored, scarce=counts[character] < SCARCE)
        polyphones[character] = msgspec.Raw(msgspec.json.encode(polyphone))
    return Model(polyphones, frozenset(contested - checked))


def validate(examples: list[Example], folds: int) -> None:
    results = defaultdict(list)
    for fold in range(folds):
        kept = [example for index, example in enumerate(examples) if index % FOLDS != fold]
        chooser = Chooser(train(kept), load_dictionary())
        for example in examples[fold::FOLDS]:
            results[example.origin].append(
                chooser.choose(example.site).lstrip(UNSTRESSED) == example.pinyin
            )
    for origin, correct in results.items():
        print(f"{origin}: {np.mean(correct):.2%} of {len(correct)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds cpp/ and g2pl/")
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    if options.validate:
        validate(read_examples(options.folder), FOLDS)
    else:
        content = msgspec.json.encode(train(read_examples(options.folder)), order="deterministic")
        write_data("polyphones.json.gz", content)
