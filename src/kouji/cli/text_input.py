"""The text that a command is given."""

import sys
from pathlib import Path

from kouji.errors import OptionError
from kouji.files import decode_text, read_text


def given_text(text: str | None, file: Path | None) -> str:
    """The TEXT argument, or the contents of --file, or else standard input."""
    if text is not None and file is not None:
        raise OptionError("give TEXT or --file, not both")
    if text is not None:
        return text
    return read_text(file) if file else decode_text(sys.stdin.buffer.read(), "standard input")
