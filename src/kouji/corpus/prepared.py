"""Prepared data: what `kouji prepare` writes and `kouji train` reads.

data.json               the audio's form, the phones, and each clip's speaker, text and split
alignments.safetensors  all clips' tokens and durations, end to end
clips/                  each recording's samples and pitch
left_out.tsv            what could not be used, and why
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from kouji import migrations
from kouji.audio import Samples, resample
from kouji.audio.spec import AudioSpec
from kouji.corpus.analysis import Analysis
from kouji.corpus.cache import FULL_SCALE
from kouji.corpus.chain import Alignment
from kouji.errors import FileError, OptionError
from kouji.files import PathLike, Record, atomic, read_bytes, read_record, write_record
from kouji.text.phones import MANDARIN_PHONES, PHONES

FORMAT_VERSION = 2
INDEX, ALIGNMENTS = "data.json", "alignments.safetensors"

Split = Literal["train", "validation"]


class Clip(Record, frozen=True):
    name: str
    speaker: str
    text: str
    pinyin: str
    split: Split
    key: str  # names the recording's analysis
    first_frame: int  # of the recording; long silences at its edges are not used
    frames: int
    tokens: int
    bandwidth: float | None = None  # Hz; None if it fills the data's rate


class _Index(Record, frozen=True):
    format_version: int
    audio: AudioSpec
    phones: tuple[str, ...]  # by id
    alignments_sha256: str
    clips: list[Clip]


class Example(NamedTuple):
    tokens: NDArray[np.uint8]  # [tokens, 3]: phone, tone, boundary
    durations: NDArray[np.int16]  # [tokens], frames
    samples: Samples  # [frames * hop]
    pitch: NDArray[np.float32]  # [frames], Hz
    voiced: NDArray[np.bool_]  # [frames]
    speaker: int  # index into PreparedData.speakers
    bandwidth: float  # Hz, above which the samples say nothing of the voice


class PreparedData:
    """The clips of a prepared folder. Audio stays on disk until a clip is asked for.

    They are given in the form `audio`, if that is not the one in which they are stored.
    """

    def __init__(self, folder: PathLike, audio: AudioSpec | None = None) -> None:
        self.folder = Path(folder)
        if not (self.folder / INDEX).exists():
            raise FileError(f"{folder} is not prepared data; make it with `kouji prepare`")
        index = read_record(self.folder / INDEX, _Index, FORMAT_VERSION, migrations.PREPARED_DATA)
        alignments = read_bytes(self.folder / ALIGNMENTS)
        if hashlib.sha256(alignments).hexdigest() != index.alignments_sha256:
            raise FileError(f"{self.folder / ALIGNMENTS} is damaged; run `kouji prepare` again")
        self.fingerprint = hashlib.sha256(read_bytes(self.folder / INDEX)).hexdigest()
        self.clips, self.phones, self._stored = index.clips, index.phones, index.audio
        self.audio = audio or index.audio
        if self.audio.frame_rate != index.audio.frame_rate:
            raise OptionError(f"the frames of {folder} and of the model differ in length")
        self.speakers = sorted({clip.speaker for clip in self.clips})
        self._alignments = Alignment(**safetensors.numpy.load(alignments))
        self._first_tokens = np.cumsum([0, *(clip.tokens for clip in self.clips)])

    def split(self, name: Split) -> list[int]:
        return [index for index, clip in enumerate(self.clips) if clip.split == name]

    def __getitem__(self, index: int) -> Example:
        clip = self.clips[index]
        analysis = Analysis.load(self.folder, clip.key)
        tokens = slice(*self._first_tokens[index : index + 2])
        frames = slice(clip.first_frame, clip.first_frame + clip.frames)
        stored = analysis.samples.reshape(-1, self._stored.hop)[frames].ravel()
        samples = np.divide(stored, FULL_SCALE, dtype=np.float32)
        return Example(
            tokens=self._alignments.tokens[tokens],
            durations=self._alignments.durations[tokens],
            samples=resample(samples, self._stored.rate, self.audio.rate),
            pitch=analysis.pitch[frames],
            voiced=analysis.voiced[frames],
            speaker=self.speakers.index(clip.speaker),
            bandwidth=clip.bandwidth or self._stored.rate / 2,
        )


def write_prepared(
    folder: Path, audio: AudioSpec, clips: list[Clip], alignments: Sequence[Alignment]
) -> None:
    joined = Alignment(*map(np.concatenate, zip(*alignments, strict=True)))
    stored = safetensors.numpy.save(joined._asdict())
    with atomic(folder / ALIGNMENTS) as scratch:
        scratch.write_bytes(stored)
    phones = PHONES if joined.tokens[:, 0].max() >= len(MANDARIN_PHONES) else MANDARIN_PHONES
    write_record(
        folder / INDEX,
        _Index(FORMAT_VERSION, audio, phones, hashlib.sha256(stored).hexdigest(), clips),
    )
