"""Users' text files in; whole files and versioned records out."""

import codecs
import csv
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from kouji.errors import FileError, OptionError
from kouji.migrations import Migration

PathLike = str | os.PathLike[str]

ENCODING = "KOUJI_ENCODING"  # the variable that names the encoding of files that are not Unicode
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5hkscs"
_NAME_IT = "name its encoding with --encoding"
_WIDE_CHARACTER = re.compile(rb"[\xe0-\xf4]")  # in UTF-8: Chinese, and no European letter
_ACCENT = re.compile(rb"[A-Za-z][\xc2-\xc7]|\d\xc2|[\xc2-\xc7].[A-Za-z]")  # in UTF-8: café, 25°
_SIMPLIFIED = re.compile(rb"(?:[\x00-\x7f]|[\xa1-\xa3\xb0-\xf7][\xa1-\xfe])*")  # GB 2312's hanzi
_ENOUGH_TO_GUESS = 24  # bytes that are not ASCII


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
    try:
        text = data.decode(_encoding_of(data, name))
    except UnicodeError as error:
        raise FileError(f"{name} is not {error.args[0]} text; {_NAME_IT}") from error
    except LookupError:
        raise OptionError(f"no encoding is called {os.environ[ENCODING]!r}") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes, name: PathLike) -> str:
    import chardet  # Kept off the start-up path of commands that read no file.

    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="gb18030")
    guess = codecs.lookup(found["encoding"] or "utf-8").name
    if guess.startswith("utf") and (guess != "utf-8" or _WIDE_CHARACTER.search(data)):
        return guess
    if named := os.environ.get(ENCODING):
        return named
    beyond_ascii = len(data) - len(data.decode("ascii", "ignore"))  # bytes
    european = guess == "utf-8" and (5 * beyond_ascii <= len(data) or _ACCENT.search(data))
    if european or beyond_ascii >= _ENOUGH_TO_GUESS:
        return guess
    # A few words are too little for statistics: 谢谢 in GBK is "лл" in UTF-8, and Big5 too.
    if _SIMPLIFIED.fullmatch(data) and (guess != "utf-8" or beyond_ascii > 2):
        return "gbk"
    readings = {each: data.decode(each, "replace") for each in ("utf-8", "gbk", "big5hkscs")}
    fitting = {each: text for each, text in readings.items() if "\ufffd" not in text}
    if len(fitting) > 1:
        rivals = (f"{text[:20]!r} in {each}" for each, text in fitting.items())
        raise FileError(f"{name} could be {' or '.join(rivals)}; {_NAME_IT}")
    return next(iter(fitting), guess)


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
