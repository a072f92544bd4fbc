"""libsndfile gives up on FLAC files that FFmpeg reads, such as many of ASVspoof 2021's."""

import numpy as np
import pytest
import soundfile

from kouji.audio import read_audio
from kouji.errors import AudioError


@pytest.fixture
def flac(tmp_path):
    """Longer than two of the reader's blocks."""
    noise = np.random.default_rng(0).integers(-9000, 9000, 600_000, np.int16)
    soundfile.write(tmp_path / "a.flac", noise, 16_000)
    return tmp_path / "a.flac"


@pytest.mark.parametrize("good_reads", [0, 1, 2])
def test_a_file_is_read_whole_wherever_libsndfile_gives_up(flac, monkeypatch, good_reads):
    expected, read, reads = read_audio(flac), soundfile.SoundFile.read, iter(range(99))

    def failing(*arguments, **options):
        if next(reads) == good_reads:
            raise soundfile.LibsndfileError(1)
        return read(*arguments, **options)

    monkeypatch.setattr(soundfile.SoundFile, "read", failing)
    assert np.array_equal(read_audio(flac), expected)


@pytest.mark.parametrize("hole", [slice(500_000, None), slice(500_000, 500_010)])
def test_a_damaged_file_is_still_refused(flac, hole):
    data = bytearray(flac.read_bytes())
    del data[hole]
    flac.write_bytes(data)
    with pytest.raises(AudioError, match="damaged"):
        read_audio(flac)
