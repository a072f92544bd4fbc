"""Numbers and symbols to Chinese words: one family of rules to a module."""

from kouji.text.normalization.codes import say_code
from kouji.text.normalization.numerals import (
    say_cardinal,
    say_date,
    say_digits,
    say_number,
    say_time,
)
from kouji.text.normalization.scanner import Normalized, normalize

__all__ = [
    "Normalized",
    "normalize",
    "say_cardinal",
    "say_code",
    "say_date",
    "say_digits",
    "say_number",
    "say_time",
]
