"""Addresses on the web, mail addresses and file names."""

import re

from kouji.text.normalization.numerals import say_digits
from kouji.text.normalization.rules import Match, rule

_SYMBOLS = {
    ".": "点", "/": "斜杠", ":": "冒号", "@": "艾特", "-": "杠", "_": "下划线", "?": "问号",
    "=": "等于", "&": "和", "#": "井号", "%": "百分号", "+": "加", "~": "波浪线",
}  # fmt: skip
_ENDINGS = (
    "com|cn|net|org|edu|gov|io|ai|cc|co|me|tv|info|app|dev|top|xyz|hk|tw|jp|uk"
    "|txt|pdf|docx?|xlsx?|pptx?|csv|json|html?|jpe?g|png|gif|mp[34]|wav|zip|rar|exe|apk|py|js|md"
)
_OPENS = "[A-Za-z0-9]"
_NAME = "[A-Za-z0-9_-]{1,63}"
_PATH = r"(?::\d+)?(?:/(?:[A-Za-z0-9_./?=&#%+~-]*[A-Za-z0-9_/=])?)?"


def say_address(address: str) -> str:
    """Digits one by one and marks by name; letters are left for the English reader."""
    return re.sub(r"[^A-Za-z]", lambda mark: _SYMBOLS.get(mark[0]) or say_digits(mark[0]), address)


@rule(rf"[A-Za-z0-9][A-Za-z0-9_.+-]{{0,63}}@{_NAME}(?:\.{_NAME})+", _OPENS)
def mail_address(match: Match) -> str:
    return say_address(match[0])


@rule(rf"(?i:(?:https?|ftp)://|(?=www\.)){_NAME}(?:\.{_NAME})*{_PATH}", "[HhFfWw]")
def link(match: Match) -> str:
    return say_address(match[0].rstrip("/"))


@rule(rf"(?=[A-Za-z0-9])(?:{_NAME}\.){{1,5}}(?i:{_ENDINGS})(?![A-Za-z0-9]){_PATH}", _OPENS)
def domain_or_file(match: Match) -> str:
    return say_address(match[0].rstrip("/"))


@rule(r"\d{1,3}(?:\.\d{1,3}){3}(?::\d{2,5}|/\d\d?)?(?!\.?\d)")
def ip_address(match: Match) -> str:
    return say_address(match[0])


RULES = [mail_address, link, domain_or_file, ip_address]
