"""Fit the speaker encoder of `kouji evaluate`, and measure it on speakers whom it has not heard.

    python scripts/train_speaker_encoder.py CORPUS

CORPUS is in any layout that `kouji prepare` reads. Every fourth speaker, by name, is held out.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
import scipy.linalg
from numpy.random import Generator

from kouji.audio import ANALYSIS_RATE, Samples, read_audio
from kouji.audio.conditions import change_speed, trim_silence
from kouji.corpus.layouts import read_corpus
from kouji.detection.metrics import Scores, equal_error
from kouji.evaluation.measures import identity
from kouji.evaluation.measures.identity import Affine, Floats, SpeakerEncoder, unit
from kouji.files import atomic
from kouji.hardening.variation import recorded_elsewhere

FILTERS, WIDTH = 512, 96
TRAINING_CLIPS, TEST_CLIPS = 40, 20  # of each speaker, at most
EXCERPT = 4 * ANALYSIS_RATE  # samples
SPEEDS = 0.88, 1.2  # Each makes another speaker of a speaker, and the second a higher voice.
ROUNDS = 4  # of k-means
WHITENING_FLOOR, SHRINKAGE = 0.1, 1.0  # of the mean variance; chosen among the training speakers


def examples(clips: Mapping[str, Sequence[Path]], rng: Generator) -> Iterator[tuple[str, Samples]]:
    for speaker, paths in clips.items():
        for number, path in enumerate(paths[:TRAINING_CLIPS]):
            speech, speed = trim_silence(read_audio(path))[:EXCERPT], SPEEDS[number % 2]
            yield speaker, speech
            yield speaker, recorded_elsewhere(speech, rng)
            other = change_speed(speech, speed)
            yield f"{speaker}×{speed}", recorded_elsewhere(other, rng) if number % 4 > 1 else other


def fit_filters(patches: Floats, rng: Generator) -> Affine:
    """Spherical k-means on whitened patches (Coates and Ng, 2012), cut at one deviation."""
    centre = patches.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(patches.T))
    whitening = (axes / np.sqrt(variances + WHITENING_FLOOR * variances.mean())) @ axes.T
    white = (patches - centre) @ whitening.astype(np.float32)
    atoms = rng.choice(white, FILTERS, replace=False)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    for _ in range(ROUNDS):
        np.add.at(atoms, (white @ atoms.T).argmax(axis=1), white)
        atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    matrix = stored(whitening @ atoms.T)
    return Affine(matrix, stored(-centre @ matrix - (white @ atoms.T).std(axis=0)))


def fit_projection(features: Floats, speakers: Sequence[str]) -> Affine:
    """Linear discriminant analysis, with the covariance within speakers shrunk."""
    centre, spread = features.mean(axis=0), features.std(axis=0)
    spread += 1e-3 * spread.mean()
    standard, labels = (features - centre) / spread, np.unique_inverse(speakers).inverse_indices
    means = np.stack([standard[labels == each].mean(axis=0) for each in range(labels.max() + 1)])
    within = np.cov((standard - means[labels]).T)
    within += SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    axes = scipy.linalg.eigh(means.T @ means, within)[1][:, ::-1][:, :WIDTH]
    matrix = stored(axes / spread[:, None])
    return Affine(matrix, stored(-centre @ matrix))


def stored(values: np.ndarray) -> Floats:
    """As they will be read back, so that each step is fitted to what the last really gives."""
    return values.astype(np.float16).astype(np.float32)


def train(clips: Mapping[str, Sequence[Path]], path: Path, rng: Generator) -> None:
    speakers, patches = zip(
        *((s, identity.patches(x)) for s, x in examples(clips, rng)), strict=True
    )
    filters = fit_filters(np.concatenate([each[::40] for each in patches]), rng)
    features = np.stack([identity.statistics(each, filters) for each in patches])
    layers = {"filters": filters, "projection": fit_projection(features, speakers)}
    tensors = {
        f"{name}.{part}": np.ascontiguousarray(values, np.float16)
        for name, layer in layers.items()
        for part, values in layer._asdict().items()
    }
    with atomic(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors))


def measure(clips: Mapping[str, Sequence[Path]], encoder: SpeakerEncoder, rng: Generator) -> None:
    audio = [(name, read_audio(path)) for name, own in clips.items() for path in own[:TEST_CLIPS]]
    speakers = np.array([name for name, _ in audio])
    clean = np.stack([encoder.embed(samples) for _, samples in audio])
    moved = np.stack([encoder.embed(recorded_elsewhere(samples, rng)) for _, samples in audio])
    same, itself = speakers[:, None] == speakers, np.eye(len(audio), dtype=bool)
    # A clip is no part of its own speaker's centroid.
    own_centroids = np.stack([unit(clean[row].mean(axis=0)) for row in same & ~itself])
    centroids = np.stack([unit(clean[speakers == name].mean(axis=0)) for name in clips])
    strangers = speakers[:, None] != np.array(list(clips))

    print(f"{len(clips)} speakers, {len(audio)} clips")
    for name, probes in (("as recorded", clean), ("in other surroundings", moved)):
        pairs = probes @ clean.T
        trials = {
            "one clip": Scores(pairs[same & ~itself], pairs[~same]),
            "a centroid": Scores(
                (probes * own_centroids).sum(1), (probes @ centroids.T)[strangers]
            ),
        }
        for against, scores in trials.items():
            own, other = scores.genuine.mean(), scores.fake.mean()
            figures = f"EER {equal_error(scores).rate:.1%}, own {own:.2f}, others {other:.2f}"
            print(f"A clip {name}, against {against}: {figures}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=identity.WEIGHTS)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    by_speaker = defaultdict(list)
    for recording in read_corpus(options.corpus):
        by_speaker[recording.speaker].append(recording.audio)
    clips = {name: list(rng.permutation(by_speaker[name])) for name in sorted(by_speaker)}
    held_out = {name: clips.pop(name) for name in list(clips)[3::4]}
    train(clips, options.output, rng)
    measure(held_out, SpeakerEncoder(options.output), rng)


if __name__ == "__main__":
    main()
