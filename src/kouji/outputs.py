"""What a command may replace: a file that Kouji wrote or the very file that the user named, and
never one of its inputs.

Kouji's files are known by their contents, so a folder can be copied or tidied by hand, and one
from an earlier release needs no record. Checks come before the work, so a refusal costs nothing.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import combinations, takewhile
from pathlib import Path

import msgspec

from kouji.errors import FileError
from kouji.files import PathLike, scratch_name, writing

type IsOurs = Callable[[Path], bool]  # Did Kouji write this file? It may raise OSError.

_HEAD = 8192  # bytes


def check_named(*outputs: PathLike | None, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse files that the user named as outputs if one is an input, or two are the same."""
    given = [Path(output) for output in outputs if output]
    for first, second in combinations(given, 2):
        if os.path.realpath(first) == os.path.realpath(second):
            raise FileError(f"{first} is named for two outputs; give each a file of its own")
    _spare_inputs(given, inputs)


def claim(
    folder: PathLike, files: Mapping[str, IsOurs], inputs: Iterable[PathLike | None] = ()
) -> None:
    """Refuse `folder` if writing `files` there would replace an input, or a file not Kouji's."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise FileError(f"{folder} exists and is not a folder; choose another place")
    present = {Path(folder, name): is_ours for name, is_ours in files.items()}
    present = {path: is_ours for path, is_ours in present.items() if os.path.lexists(path)}
    _spare_inputs(present, inputs)
    for path, is_ours in present.items():
        if not wrote(path, is_ours):
            raise FileError(
                f"{path} would be replaced, and is not as Kouji wrote it; "
                "move it, or choose another folder"
            )


@contextmanager
def replacing(
    folder: PathLike, files: Mapping[str, IsOurs], inputs: Iterable[PathLike | None] = ()
) -> Iterator[Path]:
    """Claim `files`, and yield an empty folder in which to write some or all of them.

    If the block succeeds, they take the place of all the old `files`, so none is left stale.
    Nothing else in `folder` is touched. List first any file that vouches for the others.
    """
    target = Path(folder)
    claim(target, files, inputs)
    scratch = target / scratch_name()
    created = list(takewhile(lambda parent: not parent.exists(), scratch.parents))
    try:
        with writing(target):
            scratch.mkdir(parents=True)
            yield scratch
            # Wherever this is cut off, the folder holds no mixture of old and new.
            for name in reversed(list(files)):
                (target / name).unlink(missing_ok=True)
            for name in filter(lambda name: (scratch / name).exists(), files):
                (target / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(scratch / name, target / name)
    except FileError as error:
        raise FileError(str(error).replace(str(scratch), str(target))) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for emptied in [*{(target / name).parent for name in files} - {target}, *created]:
            with suppress(OSError):
                emptied.rmdir()


def wrote(path: Path, is_ours: IsOurs) -> bool:
    """Whether `path` is an ordinary file that passes `is_ours`."""
    try:
        return path.is_file() and is_ours(path)
    except OSError:
        return False


def is_record(*keys: str) -> IsOurs:
    """Knows a JSON record, of any format version, by some keys that it has always had."""

    def check(path: Path) -> bool:
        try:
            found = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
        except msgspec.DecodeError, UnicodeError:
            return False
        return found.keys() >= {"format_version", *keys}

    return check


def has_mark(mark: str) -> IsOurs:
    """Knows a file by some text that Kouji puts near its start."""

    def check(path: Path) -> bool:
        with path.open("rb") as stream:
            return mark.encode() in stream.read(_HEAD)

    return check


def is_table(*header: str) -> IsOurs:
    """Knows a file of `write_table` by its first columns."""
    return has_mark("\ufeff" + "\t".join(header))


def listed_in(table: Path, *header: str) -> list[str]:
    """The files that Kouji wrote beside `table`, if it wrote that: its first column names them."""
    if not wrote(table, is_table(*header)):
        return []
    _, *rows = table.read_text("utf-8", "replace").split("\n")
    names = (row.partition("\t")[0] for row in rows)
    return [name for name in names if name and name == Path(name).name]


def vouched_by(path: Path, is_ours: IsOurs) -> IsOurs:
    """Knows a file with no mark of its own by the file at `path`, which Kouji writes with it."""
    return lambda _: wrote(path, is_ours)


def _spare_inputs(outputs: Iterable[Path], inputs: Iterable[PathLike | None]) -> None:
    # Links and letter case give one file many names, so files are told apart by their numbers.
    def identity(path: PathLike) -> tuple[int, int]:
        status = Path(path).stat()
        return status.st_dev, status.st_ino

    at_risk = {identity(output): output for output in outputs if output.is_file()}
    for source in inputs if at_risk else ():
        if source and Path(source).exists() and (output := at_risk.get(identity(source))):
            raise FileError(f"{output} is an input, and would be replaced; choose another place")
