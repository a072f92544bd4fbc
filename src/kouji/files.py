"""Users' text files in; whole files and versioned records out."""

import csv
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from kouji.errors import FileError
from kouji.migrations import Migration

PathLike = str | os.PathLike[str]


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An immutable value that is checked, key by key, when it is read from a file."""


class _Versioned(msgspec.Struct):
    format_version: int


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error


def decode_text(data: bytes, name: PathLike) -> str:
    """Text from bytes in any encoding that Chinese is saved in, with "\\n" for line ends."""
    import chardet  # Kept off the start-up path of commands that read no file.

    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"]
    found = chardet.detect(data, include_encodings=encodings, no_match_encoding="gb18030")
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeError as error:
        raise FileError(f"{name} is not text in UTF-8, UTF-16, GBK or Big5") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike) -> str:
    return decode_text(read_bytes(path), path)


@contextmanager
def writing(name: PathLike) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into one line that names `name`."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has left, which is no fault.
    except OSError as error:
        raise FileError(f"cannot write {name}: {error.strerror or error}") from error


def scratch_name(suffix: str = "") -> str:
    return f".{uuid.uuid4().hex[:12]}.partial{suffix}"


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path whose file becomes `path` only if the block succeeds.

    Missing parent folders are created. What may be replaced is decided in `kouji.outputs`.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise FileError(f"cannot write {path}: it exists and is not an ordinary file")
    scratch = target.with_name(scratch_name(target.suffix))
    try:
        with writing(path):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield scratch
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: PathLike, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write tab-separated values that a spreadsheet opens as text, never as formulas."""
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerows([header, *([spreadsheet_safe(cell) for cell in row] for row in rows)])


def spreadsheet_safe(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def write_record(path: PathLike, record: Record) -> None:
    write_text(path, msgspec.json.format(msgspec.json.encode(record).decode(), indent=1) + "\n")


def read_record[Kind: Record](
    path: PathLike, kind: type[Kind], format_version: int, migrations: Sequence[Migration] = ()
) -> Kind:
    """Read a JSON record in `format_version`, or in an earlier one by way of `migrations`."""
    data = read_bytes(path)
    try:
        found = msgspec.json.decode(data, type=_Versioned).format_version
        if found > format_version:
            raise FileError(f"{path} is in format {found}, from a later Kouji; upgrade to open it")
        tree = msgspec.json.decode(data)
        for migrate in migrations[found - 1 :]:
            tree = migrate(tree)
        return msgspec.convert(tree | {"format_version": format_version}, kind)
    except (msgspec.DecodeError, UnicodeError, KeyError) as error:
        raise FileError(f"{path} is damaged: {error}") from error
