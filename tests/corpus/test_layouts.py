import pytest

from kouji.corpus.layouts import Recording, read_corpus
from kouji.corpus.transcripts import transcribe
from kouji.errors import CorpusError

CLEAN = "path\tspeaker\ttext\na/1.wav\t张三\t你好，世界。\na/2.wav\t李四\t再见。\n"


def rows(corpus):
    return [(row.audio.name, row.speaker, row.text, row.fault) for row in read_corpus(corpus)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("gbk"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\t", ",").encode("utf-8-sig"),
        CLEAN.replace("\t", "; ").encode(),
        CLEAN.replace("path\tspeaker\ttext", "Path\tClient ID\tSENTENCE").encode(),
        CLEAN.replace("\n", "\n\t\t\n\n").encode(),
        CLEAN.replace("/", "\\").encode(),
        f"录音清单\n\n{CLEAN}".encode(),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "list").write_bytes(saved)
    expected = [("1.wav", "张三", "你好，世界。", ""), ("2.wav", "李四", "再见。", "")]
    assert rows(tmp_path / "list") == expected


def test_a_stray_quotation_mark_or_separator_spoils_only_its_own_row(tmp_path):
    (tmp_path / "list").write_text('path,text\n1.wav,"你好\n2.wav,你好,世界\n3.wav,再见\n', "utf-8")
    assert [bool(row.fault) for row in read_corpus(tmp_path / "list")] == [True, True, False]


@pytest.mark.parametrize(
    ("metadata", "speakers"),
    [
        ("a|第一\nb|第二", ["speaker", "speaker"]),
        ("a|第1|第一\nb|第2|第二", ["speaker", "speaker"]),
        ("a|anna|第一\nb|anna|第二", ["anna", "anna"]),
        ('"a"\t"第一"\n"b"\t"第二"', ["speaker", "speaker"]),
        ("a||第一|\nb||第二|", ["speaker", "speaker"]),
        ("a|anna|第一\nb|bo|第二", ["anna", "bo"]),
    ],
)
def test_ljspeech_style_metadata(tmp_path, metadata, speakers):
    (tmp_path / "wavs").mkdir()
    for name in ("a.wav", "b.flac"):
        (tmp_path / "wavs" / name).touch()
    (tmp_path / "metadata.csv").write_text(metadata, "utf-8")
    assert rows(tmp_path) == [
        ("a.wav", speakers[0], "第一", ""),
        ("b.flac", speakers[1], "第二", ""),
    ]


def test_an_unknown_layout_is_explained(tmp_path):
    with pytest.raises(CorpusError, match="AISHELL-3"):
        read_corpus(tmp_path)
    (tmp_path / "list").write_text("1.wav,你好", "utf-8")
    with pytest.raises(CorpusError, match="header"):
        read_corpus(tmp_path / "list")


@pytest.mark.parametrize("rows", ["path\tpinyin\n1.wav\tni2 hao3", "path\tspeaker\n1.wav\tanna"])
def test_no_other_column_is_taken_for_the_text(tmp_path, rows):
    (tmp_path / "list").write_text(rows, "utf-8")
    with pytest.raises(CorpusError, match=r"list:1: .* no text column"):
        read_corpus(tmp_path / "list")


@pytest.mark.parametrize("typed", ["lv4", "lü4", "lu\u03084", "LU:4"])
def test_corpus_pinyin_may_spell_the_umlaut_in_any_way(tmp_path, typed):
    assert transcribe(Recording("", tmp_path, "a", "绿", typed))[0].pinyin == "lv4"


def test_corpus_pinyin_wins_and_erhua_becomes_its_own_item(tmp_path):
    recording = Recording("", tmp_path, "a", "知道哪儿绿", "zi1 dao4 nar3 LÜ4")
    assert [s.pinyin for s in transcribe(recording)] == ["zi1", "dao4", "na3", "r5", "lv4"]
