"""One or more folders of prepared data as one, each with a weight."""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from kouji.audio.spec import AudioSpec
from kouji.corpus.prepared import Example, PreparedData, Split
from kouji.errors import OptionError
from kouji.files import PathLike

type Folders = PathLike | Mapping[PathLike, float]


def parse_folders(written: list[str]) -> dict[PathLike, float]:
    """Read "FOLDER" or "FOLDER:WEIGHT". A folder that exists is never taken for the latter."""
    folders: dict[PathLike, float] = {}
    for each in written:
        folder, _, weight = each.rpartition(":")
        weighted = folder and weight.replace(".", "", 1).isdecimal() and not Path(each).exists()
        folders[folder if weighted else each] = float(weight) if weighted else 1.0
    return folders


class Mixture:
    """A weight is how often an epoch takes each clip. Speakers of one name are one speaker."""

    def __init__(self, folders: Folders, audio: AudioSpec | None = None) -> None:
        weights = folders if isinstance(folders, Mapping) else {folders: 1.0}
        if not weights or not all(0 < weight < math.inf for weight in weights.values()):
            raise OptionError("give one or more folders of prepared data, with weights above 0")
        parts = {PreparedData(folder, audio): weight for folder, weight in weights.items()}
        self._places = [(part, index) for part in parts for index in range(len(part.clips))]
        self.name = ", ".join(map(str, weights))
        self.clips = [part.clips[index] for part, index in self._places]
        self.weights = np.array([parts[part] for part, _ in self._places])
        self.speakers = sorted({clip.speaker for clip in self.clips})
        self.phones = max((part.phones for part in parts), key=len)
        marks = " ".join(f"{part.fingerprint}:{weight:g}" for part, weight in parts.items())
        alone = [part.fingerprint for part in parts if list(parts.values()) == [1]]
        self.fingerprint = alone[0] if alone else hashlib.sha256(marks.encode()).hexdigest()

    def split(self, name: Split) -> list[int]:
        return [index for index, clip in enumerate(self.clips) if clip.split == name]

    def __getitem__(self, index: int) -> Example:
        part, own_index = self._places[index]
        return part[own_index]._replace(speaker=self.speakers.index(self.clips[index].speaker))
