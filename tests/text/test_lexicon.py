import pytest

from kouji.errors import FileError, TextError
from kouji.text import Boundary, Lexicon, read


def pinyin(text, lexicon=None):
    return " ".join(syllable.pinyin for syllable in read(text, lexicon).syllables)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("银行[xing2]", "yin2 xing2"),
        ("重庆[zhong4 qing4]人", "zhong4 qing4 ren2"),
        ("重庆[zhong4qing4]", "zhong4 qing4"),
        ("银行（xíng）", "yin2 xing2"),
        ("绿[LU:2]", "lv2"),
        ("你[ni3]好", "ni3 hao3"),
        ("Kouji[kou3 ji4]", "kou3 ji4"),
        ("图(a1)", "tu2 EY1 yi1"),
        ("好[hao3 hao3]", pinyin("好 hao3 hao3")),
    ],
)
def test_inline_pinyin_is_said_as_written(text, expected):
    assert pinyin(text) == expected


def test_inline_pinyin_is_not_part_of_the_text():
    reading = read("行[hang2]走")
    assert reading.text == "行走"
    assert [(s.start, s.end) for s in reading.syllables] == [(0, 1), (8, 9)]


@pytest.mark.parametrize(
    ("text", "lexicon", "expected"),
    [
        ("去銀行", {"银行": "yín xíng"}, "qu4 yin2 xing2"),
        ("银行", {"行": "heng2", "银行": ["yin2", "xing2"]}, "yin2 xing2"),
        ("银行[hang4]", {"银行": "yin2 xing2"}, "yin2 hang4"),
        ("老虎", {"老虎": "lao3 hu3"}, "lao2 hu3"),
        ("一样", {"一样": "yi1 yang4"}, "yi1 yang4"),
        ("用k8s", {"K8S": "库伯"}, "yong4 ku4 bo2"),
        ("said", {"ai": "ai4"}, pinyin("said")),
        ("911和1911个", {"911": "九幺幺"}, pinyin("九幺幺和1911个")),
        ("😀", {"😀": "微笑"}, "wei1 xiao4"),
    ],
)
def test_the_lexicon_wins(text, lexicon, expected):
    assert pinyin(text, lexicon) == expected


def test_an_entry_is_one_word():
    syllables = read("在乐知行上", {"乐知行": "le4 zhi1 xing2"}).syllables
    assert [s.boundary == Boundary.NONE for s in syllables] == [False, True, True, False, False]


@pytest.mark.parametrize(
    "entries",
    [
        {"银行": "yin2"},
        {"银行": "yin hang"},
        {"行": "hnag2"},
        {"": "a1"},
        {"行": 2},
        {"行": "hang2 姓"},
    ],
)
def test_a_bad_entry_is_refused(entries):
    with pytest.raises(TextError):
        Lexicon(entries)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("# 注释\n银行 yin2 xing2  # 例外\n\n女孩 nu:2 hai2\n", "utf-8"),
        ("银行\tyin2 xing2\r\n女孩\tnv2 hai2\r\n", "utf-16"),
        ("我的词典,,\n词语,拼音,备注\n银行,yín xíng,测试\n,,\n女孩,nǘ hái,\n", "gbk"),
        ('Word;Pinyin\n"银行";"YIN2 XING2"\n女孩;nv2;hai2', "utf-8-sig"),
        ("拼音,词语\nyin2 xing2,银行\nnv2 hai2,女孩", "utf-8"),
        ("序号,备注,词语,读音\n1,,银行,yin2 xing2\n2,例外,女孩,nv2 hai2", "utf-8"),
        ("名称,读音\n银行,yin2 xing2\n女孩,nv2 hai2", "utf-8"),
        ("银行：yin2xing2\n女孩 = nü2 hai2", "utf-8"),
        ('{"银行": "yin2 xing2", "女孩": ["nv2", "hai2"]}', "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, content, encoding):
    path = tmp_path / "lexicon"
    path.write_bytes(content.encode(encoding))
    assert len(Lexicon.load(path)) == 2
    assert pinyin("银行女孩", path) == "yin2 xing2 nv2 hai2"


def test_a_fault_in_a_file_names_its_line(tmp_path):
    path = tmp_path / "lexicon.txt"
    with pytest.raises(FileError):
        Lexicon.load(path)
    path.touch()
    with pytest.raises(TextError, match="no entries"):
        Lexicon.load(path)
    path.write_text("银行 yin2 hang2\n\n重庆 chong2\n", encoding="utf-8")
    with pytest.raises(TextError, match="line 3: 重庆"):
        Lexicon.load(path)


@pytest.mark.parametrize("title", ["我的词典", "Product names,,", "Exported: 2026-01-22"])
def test_a_title_without_a_header_is_skipped_with_a_warning(tmp_path, caplog, title):
    path = tmp_path / "lexicon.txt"
    path.write_text(f"{title}\n\nK8s,库伯\n银行,yin2 xing2\n", encoding="utf-8")
    assert len(Lexicon.load(path)) == 2
    assert "line 1 is taken for a title" in caplog.text


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("银行 yin hang\n单于 chan2 yu2", 1),
        ("行 HNAG2\n单于 chan2 yu2", 1),
        ("单于 chan2 yu2\n银行", 2),
        ("单于\n银行", 1),
        ("单于\tchan2 yu2\nyin2 xing2\t银行", 2),
    ],
)
def test_a_mistaken_entry_is_not_taken_for_a_title(tmp_path, content, line):
    (tmp_path / "lexicon.txt").write_text(content, encoding="utf-8")
    with pytest.raises(TextError, match=f"line {line}: "):
        Lexicon.load(tmp_path / "lexicon.txt")


def test_two_lexicons_join_and_the_second_has_its_way():
    first = Lexicon({"单于": "chan2 yu2", "乐": "yue4"})
    both = first | Lexicon({"乐": "le4", "单于乐": "dan1 yu2 yao4"})
    said = " ".join(syllable.pinyin for syllable in read("单于，乐，单于乐", both).syllables)
    assert said == "chan2 yu2 le4 dan1 yu2 yao4" and len(first) == 2
