"""Cut what needs cutting, find each piece's text, and list every clip in one manifest."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import opencc
from msgspec import field, structs

from kouji.audio import read_audio
from kouji.audio.reading import stream_audio
from kouji.audio.spec import AudioSpec
from kouji.corpus.aligner import SpeakerScale, bundled_network
from kouji.corpus.analysis import Analysis, analyse_files
from kouji.corpus.cache import recording_key
from kouji.corpus.contents import CUTS, CUTS_INDEX, MANIFEST
from kouji.corpus.cutting import manifest
from kouji.corpus.cutting.manifest import Entry
from kouji.corpus.cutting.pauses import Span, find_pieces
from kouji.corpus.cutting.pieces import IS_PIECE, piece_path, write_pieces
from kouji.corpus.cutting.scripts import Script
from kouji.corpus.layouts import Recording
from kouji.corpus.layouts.listings import read_listing
from kouji.corpus.layouts.recording import CHINESE
from kouji.corpus.whisper import Whisper
from kouji.errors import AudioError
from kouji.files import Record, read_record, write_record, writing
from kouji.outputs import claim, is_record, vouched_by
from kouji.progress import track

FORMAT_VERSION = 1
_CLIPS_BETWEEN_SAVES = 16
_FULL_WIDTH = str.maketrans(",?!;:", "，？！；：")
_log = logging.getLogger(__name__)


class _Index(Record, frozen=True):
    """What lets the work resume, and tells the user's corrections from Kouji's proposals."""

    format_version: int = FORMAT_VERSION
    heard: dict[str, dict[str, str]] = field(default_factory=dict)  # by recogniser, then by piece
    proposed: list[Entry] = field(default_factory=list)
    manifest_sha256: str = ""


class Gathered(NamedTuple):
    recordings: list[Recording]  # the manifest's rows, and what could not be put in it
    unsaid: list[tuple[str, str]]  # a script's name, and words of it that no piece says


def gather(
    recordings: list[Recording], folder: Path, audio: AudioSpec, recogniser: str
) -> Gathered:
    """Write `folder`'s manifest, with the pieces that it names, and read it back."""
    index_path, is_index = folder / CUTS / CUTS_INDEX, is_record("heard", "proposed")
    claim(folder, {f"{CUTS}/{CUTS_INDEX}": is_index, MANIFEST: vouched_by(index_path, is_index)})
    index = read_record(index_path, _Index, FORMAT_VERSION) if index_path.exists() else _Index()
    write_record(index_path, index)

    cut = _cut(recordings, folder)
    pieces = [piece for piece in cut if piece.uncut and not piece.fault]
    texts, unsaid = _match([piece for piece in pieces if piece.scripts], folder, audio)
    untold = [piece.audio for piece in pieces if not piece.scripts]
    texts |= _transcribe(untold, recogniser, index, index_path)

    listed = [replace(row, text=texts.get(row.audio, row.text)) for row in cut if not row.fault]
    if not listed:
        return Gathered(cut, unsaid)
    proposed = [Entry.of(recording, folder) for recording in listed]
    manifest.update(folder / MANIFEST, proposed, index.proposed, index.manifest_sha256)
    if proposed != index.proposed:
        written = manifest.digest(folder / MANIFEST)
        write_record(index_path, structs.replace(index, proposed=proposed, manifest_sha256=written))
    rows = read_listing(folder / MANIFEST)
    remove_stale_pieces(folder, [*recordings, *listed, *rows])
    scripts = {piece.audio: piece.scripts for piece in pieces}
    rows = [replace(row, scripts=scripts.get(row.audio, ())) for row in rows]
    return Gathered([*rows, *(recording for recording in cut if recording.fault)], unsaid)


def remove_stale_pieces(folder: Path, recordings: list[Recording]) -> None:
    """Delete the pieces of an earlier corpus."""
    if not (folder / CUTS / CUTS_INDEX).exists():
        return
    wanted = {recording.audio.parent.resolve() for recording in recordings}
    for own_folder in (folder / CUTS).glob("*/"):
        if own_folder.resolve() not in wanted:
            for piece in own_folder.iterdir():
                if IS_PIECE(piece.name):
                    with writing(piece):
                        piece.unlink()
            with suppress(OSError):
                own_folder.rmdir()


def _transcribe(
    pieces: list[Path], recogniser: str, index: _Index, index_path: Path
) -> dict[Path, str]:
    """What Whisper hears in each piece. That is slow, so it is saved in the index as it comes."""
    names = {piece: f"{piece.parent.name}/{piece.name}" for piece in pieces}
    heard = index.heard.setdefault(recogniser, {})
    if unheard := [piece for piece, name in names.items() if name not in heard]:
        _log.info("Transcribing %d clips with %s", len(unheard), recogniser)
        whisper = Whisper(recogniser)
        for at in track(range(0, len(unheard), _CLIPS_BETWEEN_SAVES), "Transcribing"):
            batch = unheard[at : at + _CLIPS_BETWEEN_SAVES]
            texts = whisper.transcribe([read_audio(piece) for piece in batch])
            heard.update(zip(map(names.__getitem__, batch), map(tidy, texts), strict=True))
            write_record(index_path, index)
    return {piece: heard[name] for piece, name in names.items()}


def tidy(heard: str) -> str:
    """Whisper's text in simplified characters, with Chinese punctuation and a closing mark."""
    text = " ".join(_simplifier().convert(heard).split())
    text = re.sub(
        f"(?<={CHINESE.pattern})[,?!;:] ?", lambda m: m[0][0].translate(_FULL_WIDTH), text
    )
    return text + "。" if text[-1:].isalnum() else text


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


def _cut(recordings: list[Recording], folder: Path) -> list[Recording]:
    """The recordings, with each that is not a clip replaced by its pieces."""
    by_file = defaultdict(list)
    for recording in recordings:
        by_file[recording.audio].append(recording)
    cut = []
    for file, own in track(by_file.items(), "Cutting"):
        cut += [recording for recording in own if recording.is_clip or recording.fault]
        if whole := [recording for recording in own if not (recording.is_clip or recording.fault)]:
            try:
                cut += _pieces_of(file, whole, folder)
            except AudioError as error:
                cut += [replace(recording, fault=str(error)) for recording in whole]
    return cut


def _pieces_of(file: Path, recordings: list[Recording], folder: Path) -> list[Recording]:
    digest = recording_key(file)
    spans: list[tuple[Recording, Span]] = [
        (recording, span)
        for recording in recordings
        for span in ([recording.span] if recording.span else find_pieces(stream_audio(file)))
    ]
    if not spans:
        raise AudioError(f"there is no speech in {file}")
    paths = {span: folder / piece_path(file, digest, span) for _, span in spans}
    write_pieces(file, paths.items())
    return [replace(recording, audio=paths[span], span=None) for recording, span in spans]


def _match(
    pieces: list[Recording], folder: Path, audio: AudioSpec
) -> tuple[dict[Path, str], list[tuple[str, str]]]:
    """Each piece's words in its script, and the words that are left over."""
    by_script, by_speaker = defaultdict(list), defaultdict(list)
    keys = analyse_files([piece.audio for piece in pieces], folder, audio)
    for piece, key in zip(track(pieces, "Analysing"), keys, strict=True):
        if isinstance(key, str):
            by_script[piece.scripts].append((piece, key))
            by_speaker[piece.speaker].append(key)
    scales = {speaker: SpeakerScale.of(folder, own) for speaker, own in by_speaker.items()}
    texts, unsaid = {}, []
    for files, own in by_script.items():
        script = Script(files)
        for piece, key in track(own, f"Following {script.name}"):
            features = scales[piece.speaker].features(Analysis.load(folder, key))
            texts[piece.audio] = script.find(bundled_network().score(features))
        unsaid += [(script.name, words) for words in script.unsaid()]
    return texts, unsaid
