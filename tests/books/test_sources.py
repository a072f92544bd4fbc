import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kouji.books import Chapter, chapters, read_book
from kouji.errors import FileError, OptionError

NOVEL = """\
山河记
作者：佚名

楔子
　　很久以前。
第一卷 风起
第一章 初见
　　第三回合，他赢了。
　　第一节课是语文
　　第二章讲的是另一件事。
第２章：重逢
　　又见面了。
第十二章远行
　　走了。
番外一 旧事
　　完。
"""


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def titles(book):
    return [chapter.title for chapter in book.chapters]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("gbk", "\r\n"), ("utf-16", "\r")])
def test_a_novel_is_cut_at_its_headings_and_at_no_sentence(tmp_path, encoding, end):
    book = read_book(saved(tmp_path, "山河记.TXT", NOVEL.replace("\n", end), encoding))
    assert titles(book)[:3] == ["山河记", "楔子", "第一章 初见"]
    assert titles(book)[3:] == ["第２章：重逢", "第十二章远行", "番外一 旧事"]
    assert book.chapters[2].text.startswith("第一卷 风起\n")
    assert "".join(chapter.text for chapter in book.chapters) == NOVEL
    assert book.author == "佚名"


def test_a_table_of_contents_opens_no_chapters(tmp_path):
    headings = [f"第{number}章 标题" for number in range(1, 5)]
    text = "\n".join(headings) + "\n\n" + "".join(f"{each}\n正文。\n" for each in headings)
    assert titles(read_book(saved(tmp_path, "a.txt", text))) == ["目录", *headings]


def test_other_headings_can_be_named(tmp_path):
    path = saved(tmp_path, "a.txt", "◎春\n花开。\n◎秋\n叶落。\n")
    assert titles(read_book(path)) == ["a"]
    assert titles(read_book(path, "◎")) == ["◎春", "◎秋"]
    for heading, cause in [("※", "no line"), ("(", "regular expression")]:
        with pytest.raises(OptionError, match=cause):
            read_book(path, heading)


def test_markdown_is_cut_at_its_highest_repeated_heading(tmp_path):
    text = "# 手册\n\n## **安装** `uv`\n\n```\n# 注释\n## 注释\n```\n\n"
    text += "### 细节\n\n好。\n\n使用\n---\n好。\n"
    book = read_book(saved(tmp_path, "a.md", text))
    assert (book.title, titles(book)) == ("手册", ["安装 uv", "使用"])
    assert "".join(chapter.text for chapter in book.chapters) == text


@given(st.lists(st.tuples(st.text("好章", max_size=2), st.text("好章。\n", max_size=90))))
def test_no_text_is_lost_and_no_chapter_is_too_long(sections):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chapters, "LONGEST_CHAPTER", 20)
        arranged = chapters.arrange(Chapter(*section) for section in sections)
    found = "".join(chapter.text for chapter in arranged)
    assert found.strip() == "".join(text for _, text in sections).strip()
    assert all(len(chapter.text) <= 20 for chapter in arranged)


def test_a_long_chapter_is_cut_between_paragraphs(tmp_path):
    book = read_book(saved(tmp_path, "a.txt", ("他走了。" * 25 + "\n") * 500))
    assert titles(book) == ["a (1)", "a (2)", "a (3)"]
    assert all(chapter.text.endswith("\n") for chapter in book.chapters)


PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/">
  <dc:title>山河记</dc:title><dc:creator>佚名</dc:creator><meta name="cover" content="picture"/>
</metadata>
<manifest>
  <item id="late" href="text/a%20b.xhtml"/><item id="early" href="text/z.xhtml"/>
  <item id="notes" href="notes.xhtml"/><item id="picture" href="cover.png"/>
  <item id="nav" href="nav.xhtml" properties="nav"/>
  <item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>
</manifest>
<spine><itemref idref="early"/><itemref idref="late"/><itemref idref="notes" linear="no"/></spine>
</package>"""
ENTRIES = {"text/z.xhtml": "初见", "text/z.xhtml#two": "重逢"}
CONTENTS = {
    "OPS/nav.xhtml": '<nav epub:type="toc"><ol>{}</ol></nav><nav>{}</nav>'.format(
        "".join(f'<li><a href="{at}"><b>{title}</b></a></li>' for at, title in ENTRIES.items()),
        '<a href="text/z.xhtml">第1页</a>',
    ),
    "OPS/toc.ncx": '<ncx xmlns="http://www.daisy.org/z3986/2005/ncx/">{}</ncx>'.format(
        "".join(
            f'<navPoint><navLabel><text>{title}</text></navLabel><content src="{at}"/></navPoint>'
            for at, title in ENTRIES.items()
        )
    ),
}
FILES = {
    "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
    "OPS/book.opf": PACKAGE,
    "OPS/cover.png": "picture",
    "OPS/text/z.xhtml": """<?xml version="1.0"?><html><head><title>不读</title><style/></head>
        <body><h1>一</h1><p><ruby>山<rt>shān</rt></ruby>很
        高<a epub:type="noteref" href="#n">1</a>。<p>A&nbsp;&amp; B
        <h1 id="two">二</h1><p>水很长。</p></body></html>""",
    "OPS/text/a b.xhtml": "<h2>续</h2><p>还很清。</p>",
    "OPS/notes.xhtml": "<h1>注释</h1>",
}


def epub(folder, files):
    with zipfile.ZipFile(folder / "a.epub", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return folder / "a.epub"


@pytest.mark.parametrize("contents", CONTENTS)
def test_an_epub_follows_its_spine_and_its_contents(tmp_path, contents):
    book = read_book(epub(tmp_path, FILES | {contents: CONTENTS[contents]}))
    assert book.chapters == [
        ("初见", "一\n\n山很高。\n\nA & B\n\n"),
        ("重逢", "二\n\n水很长。\n\n续\n\n还很清。\n\n"),
    ]
    assert (book.title, book.author, book.cover) == ("山河记", "佚名", b"picture")
    assert book.left_out == ["注释"]


def test_without_contents_each_document_is_a_chapter(tmp_path):
    assert titles(read_book(epub(tmp_path, FILES))) == ["一", "续"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"META-INF/encryption.xml": '<e><CipherReference URI="OPS/text/z.xhtml"/></e>'}, "DRM"),
        ({"OPS/book.opf": PACKAGE.replace("z.xhtml", "y.xhtml")}, "lacks OPS/text/y.xhtml"),
        ({"OPS/book.opf": PACKAGE[:-5]}, "damaged"),
    ],
)
def test_a_broken_epub_is_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(FileError, match=cause):
        read_book(epub(tmp_path, FILES | change))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.epub", "not a whole EPUB"), ("a.pdf", "must end"), ("a.md", "no text")]
)
def test_what_is_no_book_is_refused(tmp_path, name, cause):
    with pytest.raises(FileError, match=cause):
        read_book(saved(tmp_path, name, "\n"))
