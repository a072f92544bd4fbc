from typing import NamedTuple

import numpy as np
import pytest
import soundfile

from kouji.audio import ANALYSIS_RATE, read_audio, resample
from kouji.corpus.layouts import read_corpus


class Sentence(NamedTuple):
    text: str
    samples: np.ndarray


@pytest.fixture(scope="session")
def sentences(spoken_corpus):
    """Twenty, by one speaker."""
    rows = read_corpus(spoken_corpus[0])
    return [Sentence(row.text, read_audio(row.audio)) for row in rows if row.speaker == "low"]


@pytest.fixture(scope="session")
def record():
    """Save sentences as one stereo recording with pauses and hiss, as a recorder would."""

    def save(path, sentences, rate=44100):
        pause = np.zeros(ANALYSIS_RATE, np.float32)
        speech = np.concatenate([part for one in sentences for part in (one.samples, pause)])
        speech = resample(speech, ANALYSIS_RATE, rate)
        speech += np.random.default_rng(0).normal(0, 3e-4, len(speech)).astype(np.float32)
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.stack([speech, speech / 2], axis=1), rate)

    return save
