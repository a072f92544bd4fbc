import numpy as np
import pytest
import soundfile


def hum(rng, seconds=1.3, jitter=0.0):
    """A vowel-like buzz, whose pitch wavers at random by `jitter`."""
    count = round(16_000 * seconds)
    wobble = np.interp(np.arange(count), np.arange(0, count, 80), rng.normal(size=-(-count // 80)))
    phase = 2 * np.pi * np.cumsum(rng.uniform(100, 220) * (1 + jitter * wobble)) / 16_000
    return 0.1 * sum(np.sin(k * phase) / k for k in range(1, 16))


@pytest.fixture(scope="session")
def write_speakers():
    """Fill FOLDER/real and FOLDER/fake with six speakers each, from a function of `hum`."""

    def write(folder, real, fake, clips=4):
        rng = np.random.default_rng(0)
        for name, make in (("real", real), ("fake", fake)):
            for speaker in "abcdef":
                (folder / name / speaker).mkdir(parents=True)
                for number in range(clips):
                    samples = make(lambda **options: hum(rng, **options))
                    soundfile.write(folder / name / speaker / f"{number}.wav", samples, 16_000)
        return folder

    return write
