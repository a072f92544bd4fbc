import json

import numpy as np
import pytest
import soundfile

from kouji.corpus.layouts import Recording, list_recordings, read_corpus
from kouji.corpus.transcripts import transcribe
from kouji.errors import CorpusError, FileError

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
        CLEAN.replace("path\tspeaker\ttext", "音频路径\t说话人\t文本").encode(),
        CLEAN.replace("speaker", "spk").encode(),
        CLEAN.replace("你好，世界。", '"你好，世界。\n"').encode(),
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
        ("a|第一|anna\nb|第二|bo", ["anna", "bo"]),
        ("a|第一|di4 yi1\nb|第二|di4 er4", ["speaker", "speaker"]),
        ("a.wav,第一\nb,第二", ["speaker", "speaker"]),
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


@pytest.mark.parametrize("order", ["{}|张三|{}", "{}|{}|张三"])
def test_names_are_never_taken_for_the_text(tmp_path, order):
    (tmp_path / "list").write_text(
        f"{order}\n{order}".format("a", "早，你好", "b", "再见。"), "utf-8"
    )
    assert [row[1:3] for row in rows(tmp_path / "list")] == [
        ("张三", "早，你好"),
        ("张三", "再见。"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "a|张三|你好\nb|张三|再见",
        "a|你好小爱|张三\nb|你好小爱|李四",
        "a|hello|张三\nb|goodbye|张三",
        "a|你好。|Hello.\nb|再见。|Goodbye.",
        "a|你好|1.52\nb|再见|0.98",
        "a|anna\nb|bo",
        "a|anna|女|你好\nb|bo|男|再见",
        "只是一段话",
    ],
)
def test_columns_whose_roles_are_not_certain_need_a_header(tmp_path, content):
    (tmp_path / "list").write_text(content, "utf-8")
    with pytest.raises(CorpusError, match="header"):
        read_corpus(tmp_path / "list")


def make(folder, files):
    """Write texts, and for each number that many seconds of audio."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            (folder / name).write_text(content, "utf-8")
        else:
            soundfile.write(folder / name, np.zeros(content * 8000), 8000)


def json_lines(*objects):
    return "\n".join(map(json.dumps, objects))


LAYOUTS = {
    "GPT-SoVITS": {
        "asr_opt/voice.list": "D:\\out\\cut\\1.wav|anna|ZH|你好\nout/cut/2.wav|anna|zh|再见",
        "cut/1.wav": 1,
        "cut/2.wav": 1,
    },
    "Kaldi": {
        "wav.scp": "u1 /elsewhere/wav/1.wav\nu2 wav/2.wav",
        "text": "u1 你 好\nu2 再见",
        "utt2spk": "u1 anna\nu2 anna",
        "wav/1.wav": 1,
        "wav/2.wav": 1,
    },
    "Common Voice": {
        "zh-CN/validated.tsv": "client_id\tpath\tsentence_id\tsentence\n"
        "anna\t1.wav\tf0\t你好\nanna\t2.wav\tf1\t再见",
        "zh-CN/invalidated.tsv": "client_id\tpath\tsentence\nbo\t3.wav\t错",
        "zh-CN/clips/1.wav": 1,
        "zh-CN/clips/2.wav": 1,
    },
    "JSON Lines": {
        "list.jsonl": json_lines(
            {"audio_filepath": "1.wav", "text": "你好", "speaker": "anna", "duration": 1},
            {"audio": {"path": "2.wav"}, "sentence": "再见", "spk": "anna"},
        ),
        "1.wav": 1,
        "2.wav": 1,
    },
    "a list in a text file": {"list.txt": "1|anna|你好\n2|anna|再见", "1.wav": 1, "2.wav": 1},
    "texts beside clips": {
        "anna/1.wav": 1,
        "anna/1.lab": "你 好\n",
        "anna/wavs/2.wav": 1,
        "anna/wavs/2.TXT": "再见",
        "README.txt": "说明",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_folder_reads_the_same_in_any_layout(tmp_path, layout):
    make(tmp_path, LAYOUTS[layout])
    assert rows(tmp_path) == [("1.wav", "anna", "你好", ""), ("2.wav", "anna", "再见", "")]
    assert all(row.audio.is_file() for row in read_corpus(tmp_path))


def test_csmsc_gives_its_pinyin_and_loses_its_prosody_marks(tmp_path):
    labels = "000001\t你好#2世界#4。\r\n\tni2 hao3 shi4 jie4\r\n"
    make(tmp_path, {"ProsodyLabeling/000001-010000.txt": labels, "Wave/000001.wav": 1})
    (row,) = read_corpus(tmp_path)
    assert (row.text, row.pinyin) == ("你好世界。", "ni2 hao3 shi4 jie4")
    assert row.audio.is_file()


def test_kaldi_segments_are_spans_and_its_commands_are_not_run(tmp_path):
    files = {"wav.scp": "a a.wav\nb sox b.wav -t wav - |", "text": "a1 你好\nb1 再见"}
    make(tmp_path, files | {"segments": "a1 a 0.5 2\nb1 b 0 1\na2 a 2 3"})
    first, second, third = list_recordings(tmp_path)
    assert (first.span, first.fault) == ((0.5, 2), "")
    assert "does not run" in second.fault
    assert "text has no a2" in third.fault


def test_a_missing_file_is_not_replaced_by_another_of_its_name(tmp_path):
    make(tmp_path, {"list": "path,text\nanna/1.wav,你好", "anna/2.wav": 1, "1.wav": 1})
    assert read_corpus(tmp_path / "list")[0].audio == tmp_path / "anna/1.wav"


def test_long_recordings_get_their_own_text_or_else_the_folders(tmp_path):
    make(tmp_path, {"a.wav": 31, "a.txt": "甲", "b.wav": 1, "b.zh-CN.srt": "", "c.wav": 1})
    make(tmp_path, {"书.txt": "丙", "LICENSE.txt": "CC0"})
    scripts = [[file.name for file in row.scripts] for row in list_recordings(tmp_path)]
    assert scripts == [["a.txt"], ["b.zh-CN.srt"], ["书.txt"]]
    with pytest.raises(CorpusError, match="run `kouji prepare`"):
        read_corpus(tmp_path)


def test_a_folder_that_cannot_be_read_is_explained(tmp_path):
    with pytest.raises(CorpusError, match="no audio files"):
        read_corpus(tmp_path)
    make(tmp_path, {"1.wav": 1, "train.tsv": CLEAN, "test.tsv": CLEAN})
    with pytest.raises(CorpusError, match="several listings"):
        read_corpus(tmp_path)


@pytest.mark.parametrize("rows", ["path\tpinyin\n1.wav\tni2 hao3", "path\tspeaker\n1.wav\tanna"])
def test_no_other_column_is_taken_for_the_text(tmp_path, rows):
    (tmp_path / "list").write_text(rows, "utf-8")
    with pytest.raises(FileError, match=r"list line 1: .* no text column"):
        read_corpus(tmp_path / "list")


@pytest.mark.parametrize("typed", ["lv4", "lü4", "lu\u03084", "LU:4"])
def test_corpus_pinyin_may_spell_the_umlaut_in_any_way(tmp_path, typed):
    assert transcribe(Recording("", tmp_path, "a", "绿", typed))[0].pinyin == "lv4"


def test_corpus_pinyin_wins_and_erhua_becomes_its_own_item(tmp_path):
    recording = Recording("", tmp_path, "a", "知道哪儿绿", "zi1 dao4 nar3 LÜ4")
    assert [s.pinyin for s in transcribe(recording)] == ["zi1", "dao4", "na3", "r5", "lv4"]
