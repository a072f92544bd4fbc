import numpy as np
import pytest
import soundfile

from kouji.audio import read_audio, set_level


@pytest.fixture(scope="session")
def write_speakers(spoken_corpus):
    """Fill FOLDER/real and FOLDER/fake with six speakers each, by changing 1.3 s of speech."""
    clips = [set_level(read_audio(spoken_corpus[0].with_name(f"{n}.wav"))) for n in range(24)]

    def write(folder, real, fake, clips_each=4):
        for name, change, start in (("real", real, 1000), ("fake", fake, 12_000)):
            for index, speaker in enumerate("abcdef"):
                (folder / name / speaker).mkdir(parents=True)
                for number in range(clips_each):
                    samples = change(clips[4 * index + number][start : start + 20_800])
                    path = folder / name / speaker / f"{number}.wav"
                    soundfile.write(path, np.clip(samples, -1, 1), 16_000)
        return folder

    return write
