"""A folder of audio in no published layout, with whatever text lies beside it."""

import logging
import os
import re
from pathlib import Path

import soundfile

from kouji.audio.finding import AUDIO_SUFFIXES, files_under
from kouji.corpus.contents import CUTS, CUTS_INDEX, LEFT_OUT, MANIFEST, MAX_SECONDS
from kouji.corpus.layouts.listings import read_listing
from kouji.corpus.layouts.recording import (
    AUDIO_FOLDERS,
    SOLE_SPEAKER,
    Recording,
    without_word_spaces,
)
from kouji.errors import CorpusError
from kouji.files import read_text
from kouji.text.pinyin import parse_pinyin

SUBTITLE_SUFFIXES = (".srt", ".vtt", ".ass", ".ssa")
_PLAIN_SUFFIXES = (".txt", ".lab")
_LISTING_SUFFIXES = (".tsv", ".csv", ".list", ".jsonl")
_NOT_A_SCRIPT = re.compile(r"(?i)readme|licen[cs]e|notice|copying|说明")
_LANGUAGE_TAG = re.compile(r"(?i)\.(zh|ch[ist]|zho|cmn)([-_]\w+)*$")  # as in talk.zh-CN.srt
_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python keeps such bytes of a name
_log = logging.getLogger(__name__)


def read_loose(folder: Path) -> list[Recording]:
    """The folder's own listing; or else its audio, with each subfolder as a speaker."""
    files = _users_files(folder)
    if not (audio := [file for file in files if file.suffix.lower() in AUDIO_SUFFIXES]):
        raise CorpusError(f"there are no audio files in {folder}")
    beside, strays = _texts_beside(audio, files)
    if listed := _sole_listing(folder, strays, audio):
        if unlisted := len({*map(Path.resolve, audio)} - {row.audio.resolve() for row in listed}):
            _log.warning("Audio files in %s that its listing does not name: %d", folder, unlisted)
        return listed
    scripts = [file for file in strays if file.suffix.lower() in (*SUBTITLE_SUFFIXES, ".txt")]
    return [_recording(file, _speaker(file, folder), beside[file], scripts) for file in audio]


def read_single(audio: Path) -> list[Recording]:
    beside, _ = _texts_beside([audio], sorted(audio.parent.glob("*")))
    return [_recording(audio, SOLE_SPEAKER, beside[audio], [])]


def _users_files(folder: Path) -> list[Path]:
    """Leaves out what `kouji prepare` wrote, since its output may lie inside the corpus."""
    files = list(files_under(folder))
    if garbled := next((file for file in files if _UNDECODED.search(str(file))), None):
        raise CorpusError(
            f"the name {os.fsencode(garbled)!r} is not UTF-8; rename the files, or unpack their "
            "archive again with `unzip -O gbk`"
        )
    outputs = [file.parents[1] for file in files if file.parts[-2:] == (CUTS, CUTS_INDEX)]
    manifests = f"{Path(MANIFEST).stem}*"  # with its earlier copies
    ours = [path for output in outputs for path in (output / CUTS, *output.glob(manifests))]
    return [f for f in files if f.name != LEFT_OUT and not any(map(f.is_relative_to, ours))]


def _texts_beside(
    audio: list[Path], files: list[Path]
) -> tuple[dict[Path, list[Path]], list[Path]]:
    """Each audio file's texts of the same name, and the files that belong to none."""
    by_stem: dict[Path, list[Path]] = {file.with_suffix(""): [] for file in audio}
    strays = []
    for file in files:
        stem = file.with_name(_LANGUAGE_TAG.sub("", file.stem))
        if stem in by_stem and file.suffix.lower() in SUBTITLE_SUFFIXES + _PLAIN_SUFFIXES:
            by_stem[stem].append(file)
        elif not _NOT_A_SCRIPT.match(file.name):
            strays.append(file)
    return {file: by_stem[file.with_suffix("")] for file in audio}, strays


def _sole_listing(folder: Path, files: list[Path], audio: list[Path]) -> list[Recording]:
    """The rows of the one file that lists the audio, if there is such a file."""
    names = {name for file in audio for name in (file.name, file.stem)}

    def is_listing(file: Path) -> bool:
        if file.suffix.lower() != ".txt":
            return file.suffix.lower() in _LISTING_SUFFIXES
        first_words = re.findall(r'(?m)^"?(?:[^\t|,\n]*[/\\])?([^\s|,"]+)', read_text(file))
        return 2 * sum(word in names for word in first_words) > len(first_words)

    listings = list(filter(is_listing, files))
    if len(listings) > 1:
        some = ", ".join(str(file.relative_to(folder)) for file in listings[:5])
        raise CorpusError(f"{folder} has several listings ({some}); name the one to use")
    return read_listing(listings[0]) if listings else []


def _speaker(audio: Path, folder: Path) -> str:
    inside = [name for name in audio.relative_to(folder).parts[:-1] if name not in AUDIO_FOLDERS]
    return inside[0] if inside else SOLE_SPEAKER


def _recording(audio: Path, speaker: str, own: list[Path], shared: list[Path]) -> Recording:
    subtitles = [file for file in own if file.suffix.lower() in SUBTITLE_SUFFIXES]
    if own and not subtitles and _is_short(audio):
        return _labelled(audio, speaker, own)
    scripts = (subtitles or own)[-1:] or shared
    return Recording(str(audio), audio, speaker, "", uncut=True, scripts=tuple(scripts))


def _is_short(audio: Path) -> bool:
    try:
        return soundfile.info(audio).duration <= MAX_SECONDS
    except soundfile.LibsndfileError:
        return False  # Cutting reads any format, and says what is wrong with a damaged file.


def _labelled(audio: Path, speaker: str, labels: list[Path]) -> Recording:
    """A clip with its text, its pinyin or both, each in a file of the same name."""
    text = pinyin = ""
    for label in labels:
        content = " ".join(read_text(label).split())
        if syllables := parse_pinyin(content):
            pinyin = " ".join(syllables)
        else:
            text = without_word_spaces(content) or text
    return Recording(str(labels[-1]), audio, speaker, text, pinyin)
