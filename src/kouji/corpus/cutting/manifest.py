"""The manifest of a cut corpus, which keeps the user's corrections when it is written again."""

import hashlib
import logging
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from msgspec.structs import astuple

from kouji.corpus.layouts import Recording
from kouji.corpus.layouts.listings import read_listing
from kouji.files import Record, atomic, read_bytes, write_table

_log = logging.getLogger(__name__)


class Entry(Record, frozen=True):
    path: str  # from the manifest's folder, if the file is within it
    speaker: str
    text: str
    pinyin: str

    @classmethod
    def of(cls, recording: Recording, folder: Path) -> Entry:
        audio = recording.audio
        path = audio.relative_to(folder) if audio.is_relative_to(folder) else audio.absolute()
        return cls(path.as_posix(), recording.speaker, recording.text, recording.pinyin)


def digest(manifest: Path) -> str:
    return hashlib.sha256(read_bytes(manifest)).hexdigest()


def update(manifest: Path, proposed: list[Entry], former: list[Entry], former_digest: str) -> None:
    """Write `proposed`, with whatever the user changed, added or deleted in the `former` one."""
    entries = proposed
    if manifest.exists():
        if proposed == former:
            return
        present = [Entry.of(row, manifest.parent) for row in read_listing(manifest)]
        entries = merge(proposed, former, present)
        if digest(manifest) != former_digest:
            _keep_a_copy(manifest)
    write_table(manifest, Entry.__struct_fields__, map(astuple, entries))


def merge(proposed: list[Entry], former: list[Entry], present: list[Entry]) -> list[Entry]:
    """A three-way merge, cell by cell, in which the user's `present` wins."""
    new, old, own = map(_by_path, (proposed, former, present))
    merged = []
    for path, entry in new.items():
        if path not in old:
            merged.append(own.get(path, entry))
        elif path in own:
            cells = zip(astuple(entry), astuple(old[path]), astuple(own[path]), strict=True)
            merged.append(
                Entry(*(ours if theirs == was else theirs for ours, was, theirs in cells))
            )
    return merged + [entry for path, entry in own.items() if path not in new and path not in old]


def _by_path(entries: Iterable[Entry]) -> dict[str, Entry]:
    return {entry.path: entry for entry in entries}


def _keep_a_copy(manifest: Path) -> None:
    """The merge drops added columns, and the rows of recordings that are gone."""
    names = (manifest.with_stem(f"{manifest.stem}.{number}") for number in count(1))
    copy = next(name for name in names if not name.exists())
    with atomic(copy) as scratch:
        scratch.write_bytes(read_bytes(manifest))
    _log.info("Your corrections are kept. The manifest as it was is now %s", copy)
