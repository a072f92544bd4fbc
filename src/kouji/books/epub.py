"""EPUB 2 and 3: the text in reading order, cut where the table of contents points."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote, urldefrag
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kouji.books.chapters import Book, arrange, cut_at
from kouji.errors import FileError
from kouji.files import decode_text

_LARGEST = 200_000_000  # bytes that are unpacked, in all
_ENCRYPTION = "META-INF/encryption.xml"
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | set(
    "aside blockquote br caption dd div dt figcaption hr li p pre section td th tr".split()  # noqa: SIM905
)
_UNSPOKEN = {"title", "script", "style", "rt", "rp"}
_UNSPOKEN_ROLE = re.compile("noteref|backlink|pagebreak")
_WRAPPED_CHINESE = re.compile(r"(?<=[⺀-\uffff])[ \t]*\n\s*(?=[⺀-\uffff])")

type _Place = tuple[str, str]  # a file in the archive, and an id in it or ""


class _Page(HTMLParser):
    """A document as paragraphs. An HTML parser, since many books' XHTML is not well formed."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._paragraphs = [""]
        self._ids = {"": 0}  # the paragraph in which each lies
        self._hidden: list[str] = []  # the open tags of an element that is not read
        self._heading: int | None = None
        self._in_contents, self._link = False, ""
        self.contents: list[tuple[str, str]] = []  # of a navigation document: address and title
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        roles = f"{attributes.get('epub:type')} {attributes.get('role')}"
        if tag in _BLOCKS:
            self._paragraphs.append("")
        if name := attributes.get("id") or attributes.get("name"):
            self._ids.setdefault(name, len(self._paragraphs) - 1)
        if tag in _HEADINGS and self._heading is None:
            self._heading = len(self._paragraphs) - 1
        if tag == "nav":
            self._in_contents = "toc" in roles
        if tag == "a" and self._in_contents:
            self._link = attributes.get("href", "")
            self.contents.append((self._link, ""))
        is_mark = tag in ("a", "span", "sup") and _UNSPOKEN_ROLE.search(roles)
        if tag in self._hidden or (not self._hidden and (tag in _UNSPOKEN or is_mark)):
            self._hidden.append(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            self._hidden.pop()
        if tag in _BLOCKS or tag in ("ruby", "head"):
            self._hidden.clear()  # A tag left open must not hide the rest of the book.
        if tag in _BLOCKS:
            self._paragraphs.append("")
        if tag == "a":
            self._link = ""

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self._paragraphs[-1] += data
            if self._link:
                self.contents[-1] = self._link, self.contents[-1][1] + data

    @property
    def heading(self) -> str:
        return "" if self._heading is None else _tidy(self._paragraphs[self._heading])

    def text(self) -> tuple[str, dict[str, int]]:
        """The text, and where in it each id lies."""
        paragraphs = [f"{text}\n\n" if text else "" for text in map(_tidy, self._paragraphs)]
        starts = [0, *accumulate(map(len, paragraphs))]
        return "".join(paragraphs), {name: starts[index] for name, index in self._ids.items()}


def _tidy(text: str) -> str:
    return " ".join(_WRAPPED_CHINESE.sub("", text).split())


class _Archive:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self._archive, self._path, self._room = archive, path, _LARGEST
        self.names = set(archive.namelist())
        self._locked: set[str] = set()
        if _ENCRYPTION in self.names:  # Books without DRM list their fonts here too.
            references = self.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
            self._locked = {unquote(each.get("URI", "")) for each in references}

    def read(self, name: str) -> bytes:
        if name in self._locked:
            raise FileError(f"{self._path} is encrypted (DRM), so its text cannot be read")
        if name not in self.names:
            raise FileError(f"{self._path} is not a whole EPUB: it lacks {name or 'a listed file'}")
        self._room -= self._archive.getinfo(name).file_size
        if self._room < 0:
            raise FileError(f"{self._path} unpacks to more than {_LARGEST // 10**6} MB of text")
        return self._archive.read(name)

    def text(self, name: str) -> str:
        return decode_text(self.read(name), f"{name} in {self._path}")

    def xml(self, name: str) -> Element:
        try:
            return ElementTree.fromstring(self.text(name).lstrip())
        except ElementTree.ParseError as error:
            raise FileError(f"{name} in {self._path} is damaged: {error}") from error


def read_epub(path: Path) -> Book:
    try:
        with zipfile.ZipFile(path) as archive:
            return _book(_Archive(archive, path), path.stem)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileError(f"{path} is not a whole EPUB: {error}") from error
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error


def _book(archive: _Archive, name: str) -> Book:
    root = archive.xml("META-INF/container.xml").find(".//{*}rootfile")
    package_name = "" if root is None else root.get("full-path", "")
    package = archive.xml(package_name)
    items = package.findall(".//{*}manifest/{*}item")
    files = {item.get("id"): _place(package_name, item.get("href", ""))[0] for item in items}

    def having(attribute: str, value: str) -> str:
        ids = (item.get("id") for item in items if value in item.get(attribute, "").split())
        return files.get(next(ids, None), "")

    navigation, ncx = having("properties", "nav"), having("media-type", "application/x-dtbncx+xml")
    texts: list[str] = []
    places: dict[_Place, int] = {}
    by_file, left_out, length = [], [], 0
    for reference in package.iterfind(".//{*}spine/{*}itemref"):
        file = files.get(reference.get("idref"), "")
        page = _Page(archive.text(file))
        text, ids = page.text()
        if reference.get("linear") == "no" or file == navigation:
            left_out += [page.heading or file] if text and file != navigation else []
            continue
        places |= {(file, id_): length + offset for id_, offset in ids.items()}
        by_file.append((length, page.heading or text[:20].partition("\n")[0]))
        texts.append(text)
        length += len(text)

    listed = {  # A volume and its first chapter may share a place, which the chapter then names.
        places.get(place, places[place[0], ""]): _tidy(title)
        for place, title in _contents(archive, navigation, ncx)
        if (place[0], "") in places
    }
    title = _tidy(package.findtext(".//{*}title", "")) or name
    sections = cut_at("".join(texts), sorted(listed.items()) if len(listed) > 1 else by_file, title)
    author = "、".join(_tidy(each.text or "") for each in package.iterfind(".//{*}creator"))
    named = package.find(".//{*}meta[@name='cover']")
    cover = having("properties", "cover-image") or (
        named is not None and files.get(named.get("content"))
    )
    picture = archive.read(cover) if cover and cover in archive.names else b""
    return Book(title, arrange(sections), author, picture, left_out)


def _contents(archive: _Archive, navigation: str, ncx: str) -> Iterator[tuple[_Place, str]]:
    if navigation in archive.names:
        for address, title in _Page(archive.text(navigation)).contents:
            yield _place(navigation, address), title
    elif ncx in archive.names:
        for point in archive.xml(ncx).iterfind(".//{*}navPoint"):
            for content in point.iterfind("{*}content"):
                yield _place(ncx, content.get("src", "")), point.findtext("{*}navLabel/{*}text", "")


def _place(base: str, address: str) -> _Place:
    file, fragment = map(unquote, urldefrag(address))
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), file)), fragment
