"""One entry of a corpus, and the search for its audio."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from kouji.audio.finding import AUDIO_SUFFIXES

SOLE_SPEAKER = "speaker"  # The name given where a corpus has none.
AUDIO_FOLDERS = ("wavs", "wav", "clips", "audio", "Wave")  # where layouts keep bare names
CHINESE = re.compile("[\u3400-\u9fff]")


@dataclass(frozen=True)
class Recording:
    """One row of a corpus, not yet checked."""

    origin: str  # file and line, for reports
    audio: Path
    speaker: str
    text: str
    pinyin: str = ""  # syllables between spaces, where the corpus supplies them
    fault: str = ""  # why the row itself cannot be used
    span: tuple[float, float] | None = None  # seconds, if the text is of only this part
    uncut: bool = False  # It is yet to be split at its pauses, and has no text but `scripts`.
    scripts: tuple[Path, ...] = ()  # subtitles or plain text

    @property
    def is_clip(self) -> bool:
        return not (self.uncut or self.span)


def without_word_spaces(text: str) -> str:
    """Corpora made for recognition put spaces between words, which are no pauses."""
    return re.sub(rf"(?<={CHINESE.pattern}) +(?={CHINESE.pattern})", "", text)


class AudioFinder:
    """Finds the audio that a listing in `folder` names."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._contents: dict[Path, dict[str, list[Path]]] = {}

    def __call__(self, name: str) -> Path:
        """The file, or else the place where it was first looked for."""
        written = PurePosixPath(name.replace("\\", "/"))
        if (self._folder / written).is_file():
            return self._folder / written
        for place in self._places(written.parent):
            if len(found := self._audio_in(place).get(written.name, [])) == 1:
                return found[0]
        return self._folder / written

    def _places(self, written: PurePosixPath) -> list[Path]:
        if not written.parts:
            return [*(self._folder / name for name in AUDIO_FOLDERS), self._folder]
        if (self._folder / written).is_dir():
            return [self._folder / written]
        # The path is from a tool's own folder, or from the machine that the corpus came from.
        here = self._folder.absolute()
        tails = (written.parts[start:] for start in range(len(written.parts)))
        return [root.joinpath(*tail) for tail in tails for root in [here, *here.parents[:2]]]

    def _audio_in(self, place: Path) -> dict[str, list[Path]]:
        """A folder's audio files by name, and by name without the suffix."""
        if place not in self._contents:
            contents = self._contents[place] = {}
            for file in place.glob("*"):
                if file.suffix.lower() in AUDIO_SUFFIXES:
                    contents.setdefault(file.stem, []).append(file)
                    contents.setdefault(file.name, []).append(file)
        return self._contents[place]
