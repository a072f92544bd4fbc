"""The text that a command is given."""

import codecs
import io
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from kouji.errors import FileError, OptionError
from kouji.files import decode_text, read_text

_NAME = "standard input"
_ENOUGH_TO_TELL = 24  # characters
_BLOCK_BYTES = 1 << 16


def given_text(text: str | None, file: Path | None) -> str:
    """The TEXT argument, or the contents of --file, or else standard input."""
    if text is not None and file is not None:
        raise OptionError("give TEXT or --file, not both")
    if text is not None:
        return text
    return read_text(file) if file else decode_text(sys.stdin.buffer.read(), _NAME)


def arriving_text() -> Iterator[str]:
    """Standard input as it comes, if it is UTF-8. Telling other encodings apart takes all of it."""
    blocks = iter(lambda: sys.stdin.buffer.read1(_BLOCK_BYTES), b"")  # type: ignore[union-attr]
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8-sig")(), True)
    opening = b""
    for block in blocks:
        opening += block
        if opening.isascii() and b"\0" not in opening:
            yield decoder.decode(opening)
            opening = b""
        elif _is_utf8(opening) is not None:
            break
    if opening and not _is_utf8(opening):
        yield decoder.decode(b"", final=True) + decode_text(b"".join([opening, *blocks]), _NAME)
        return
    try:
        yield from map(decoder.decode, chain([opening], blocks))
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        raise FileError(f"{_NAME} opens as UTF-8 text, but does not go on so") from error


def _is_utf8(opening: bytes) -> bool | None:
    """None while too little has come to tell: 谢谢 in GBK is "лл" in UTF-8."""
    try:
        text, _ = codecs.utf_8_decode(opening)
    except UnicodeError:
        return False
    if "\0" in text:
        return False
    return True if max(text, default="") >= "\u0800" or len(text) > _ENOUGH_TO_TELL else None
