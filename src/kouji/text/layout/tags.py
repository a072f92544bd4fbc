"""What HTML's tags stand for in speech."""

import html

from kouji.text.patterns import Pattern

_LINE_ENDING = """
    address article aside blockquote body br caption center dd details div dl dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr html li main nav ol option p section summary table
    tbody tfoot thead title tr ul
"""
_SILENT = """
    a abbr audio b big button cite code col colgroup del em font i iframe input ins kbd label link
    mark meta picture q ruby s samp small source span strike strong sub sup time tt u var video wbr
"""
# Name: what is said, and what is shown.
_MEANINGS = {
    **dict.fromkeys(_LINE_ENDING.split(), ("\n", "\n")),
    **dict.fromkeys(_SILENT.split(), ("", "")),
    **dict.fromkeys(["td", "th"], ("，", " ")),
}
# Every attribute of an inequality such as a<b and c>d lacks a value.
_TAG = Pattern(r"</?(\w+) (?: \s*/? | \s[^=]*=[\s\S]* | \s+(?:open|controls) ) >")
_ALTERNATIVE = Pattern(r"""\salt \s*=\s* (["']) (.*?) \1""")


def tag_meaning(tag: str) -> tuple[str, str] | None:
    """What is said and what is shown for a tag, or None if it is only text, as in List<String>."""
    if tag.lower().startswith(("<!doctype", "<?xml")):
        return "", ""
    if not (parsed := _TAG.match(tag)):
        return None
    name, closing = parsed[1].lower(), tag[1] == "/"
    if name == "img":
        words = html.unescape(found[2]) if (found := _ALTERNATIVE.search(tag)) else ""
        return words, words
    if name == "rt":  # Ruby becomes inline pinyin.
        return (")", ")") if closing else ("(", "(")
    if name in ("td", "th") and not closing:
        return "", ""
    return _MEANINGS.get(name)
