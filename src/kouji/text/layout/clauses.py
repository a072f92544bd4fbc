"""How far to look before markup can be judged: to the end of the clause that it stands in.

Parsers of Markdown take a whole document, but live text has to be spoken before it ends. So a
document is parsed a clause at a time, and a clause does not end inside anything that might yet
turn out to be a link, a tag, code or a formula. Each of those may run to the end of the text so
far (\\Z), which leaves the clause open. Where the text was cut therefore changes nothing.
"""

from kouji.text.layout.blocks import HIDDEN_TAG
from kouji.text.patterns import HANZI, Pattern

_END = rf"(?: [，。！？；] | (?<={HANZI})[,;?] | [,;.!?](?=\s|{HANZI}) )"
_EMBEDDED_FILE = r";base64,[A-Za-z0-9+/=]*+"
_NO_BLANK_LINE = r"(?!\n[ \t]*\r?\n)"
_UNBROKEN = rf"""
    (?:
        (?P<ticks>`++) (?:[^\r\n]{{1,400}}? (?:(?<!`)(?P=ticks)(?!`) | \Z))?
      | \$\$ (?:{_NO_BLANK_LINE}[^$]){{0,2000}}+ (?:\$\$ | \$?\Z)
      | \$ (?:\{{[^{{}}$\r\n]{{0,80}}+(?:\}}|\Z) | [^$\r\n，。！？；]){{0,400}}+ (?:\$ | \Z)
      | \\[(\[] (?:{_NO_BLANK_LINE}[^\\] | \\[^()\[\]]){{0,2000}}+ (?:\\[)\]] | \\?\Z)
      | \\begin\{{ (?P<environment>[a-z*]++) \}}
        (?:{_NO_BLANK_LINE} (?!\\begin\{{(?P=environment)\}}) [\s\S]){{0,2000}}?
        (?:\\end\{{(?P=environment)\}} | \Z)
      | \\[^\r\n，。！？；]
      | \[ (?:[^\[\]\r\n] | \[[^\[\]\r\n]{{0,200}}+(?:\]|\Z)){{0,200}}+
        (?:\] (?:\( (?:{_EMBEDDED_FILE} | (?!\]\()[^)\r\n]){{0,2000}}+ (?:\)|\Z))? | \Z)
      | [【［] [\d,，\ ]{{0,40}}+ (?:[】］] | \Z)
      | < [/!?]?[A-Za-z]
        (?:{_EMBEDDED_FILE} | =\s?"[^"<]{{0,2000}}+(?:"|\Z) | [\t-;=?-~]){{0,2000}}+
        (?:> | \Z)
      | (?<![A-Za-z\d]) \*{{1,3}}+ \d [^*\r\n。]{{0,60}}+ (?:\*++ | \Z)
      | (?<![A-Za-z\d]) \* [^*\s] [^*\r\n]{{0,200}}+ (?:\*++ | \Z)
      | ~~ [^~\s] [^~\r\n。]{{0,60}}+ (?:~~ | ~?\Z)
      | \*++
      | (?!{_END}) [^\r\n]
    )
"""
_CLAUSE = Pattern(rf"""
    (?: (?={HIDDEN_TAG})< )?
    (?: (?!{HIDDEN_TAG}) {_UNBROKEN} ){{0,400}}+  # A tag that hides its content opens a clause.
    (?P<end>{_END})?
""")


def clause_end(text: str, start: int) -> int | None:
    """Where the clause at `start` ends, or None if that depends on text still to come."""
    clause = _CLAUSE.match(text, start)
    assert clause  # Every part of it is optional.
    end = clause.end()
    return (
        end if clause["end"] or text.startswith(("\r", "\n"), end) or end + 8 < len(text) else None
    )
