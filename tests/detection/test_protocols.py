import gzip

import pytest

from kouji.detection import clips_in, clips_of_protocol
from kouji.detection.protocols import NameIndex, Trial, read_protocol, read_scores
from kouji.errors import FileError, OptionError

TRIALS = [Trial("真_1", True, "张三"), Trial("假_2", False, "李四", "A07")]
ASVSPOOF_2019 = "张三 真_1 - - bonafide\n李四 假_2 - A07 spoof\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        ASVSPOOF_2019,
        ASVSPOOF_2019.encode("gbk"),
        ASVSPOOF_2019.replace("\n", "\r\n").encode("utf-16"),
        ASVSPOOF_2019.replace(" ", "\t").encode("utf-8-sig"),
        gzip.compress(ASVSPOOF_2019.encode()),
        "My trials, 2026\n\n" + ASVSPOOF_2019.replace("bonafide", "Bona-fide"),
        "张三 真_1 alaw ita bonafide bonafide notrim eval\n李四 假_2 gsm sin A07 spoof notrim eval",
        "张三 真_1 mp3 vcc - bonafide notrim eval bonafide - - - -\n"
        "王五 3 mp3 vcc - spoof trim hidden unknown - - - -\n"
        "李四 假_2 nocodec asvspoof A07 spoof notrim eval unknown - - - -\n",
        "张三 真_1 F - - - - bonafide bonafide -\n李四 假_2 M C05 2 x AC1 A07 spoof -\n",
        'Trials;;;\n;;;\nLabel;File Name;Attack;Speaker\nREAL;"真_1";;张三\nFake;假_2;A07;李四\n',
    ],
)
def test_a_protocol_reads_the_same_however_it_is_saved(saved, content):
    assert read_protocol(saved(content)) == TRIALS


@pytest.mark.parametrize(
    "content",
    [
        "a 1.5\nb -2e-1\n",
        "a - bonafide 1.5\nb A07 spoof -0.2",
        "filename\tcm-score\na\t1.5\nb\t-0.2\n",
        "score;id\n1,5;a\n-0,2;b\n",
        "a 1,5\nb -0,2\n",
    ],
)
def test_score_layouts(saved, content):
    assert read_scores(saved(content)) == {"a": 1.5, "b": -0.2}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_protocol, "", "no line"),
        (read_protocol, "a spoof\nb spof\n", "line 2: the label 'spof'"),
        (read_protocol, "a spof\nb spoof\n", "line 1 is neither"),
        (read_protocol, "file,label\na,1\n", "line 2: the label '1'"),
        (read_protocol, "file,speaker\na,b\n", "no label column"),
        (read_protocol, "a spoof\n\na bonafide\n", "line 3 repeats a"),
        (read_scores, "a 1\nb nan\n", "line 2: the score 'nan'"),
        (read_scores, "a 1\nb\n", "line 2"),
        (read_scores, "a 1\nb 2 3\n", "line 2 has 3 cells"),
        (read_scores, "a 1.5 -1.5\nb 2.5 -2.5\n", "several numbers"),
        (read_scores, gzip.compress(b"a 1\n" * 99)[:-9], "damaged"),
    ],
)
def test_a_mistake_is_named(saved, read, content, message):
    with pytest.raises(FileError, match=message):
        read(saved(content))


def test_a_subset_is_never_pooled_unasked(saved):
    rooms = "R3 M3 d4 r1 m1 s4 c4 spoof"
    kinds = ["notrim eval", "notrim progress", "notrim hidden", "trim hidden"]
    key = saved("\n".join(f"PA_0010 {n} {rooms} {kind}" for n, kind in enumerate(kinds)))
    assert read_protocol(key) == [Trial("0", False, "PA_0010")]
    for subset, names in {"Progress": "1", "hidden1": "2", "hidden2": "3", "all": "0123"}.items():
        assert "".join(trial.name for trial in read_protocol(key, subset)) == names
    with pytest.raises(OptionError, match="choose from eval, hidden1, hidden2, progress, all"):
        read_protocol(key, "dev")


def test_names_match_across_folders_and_extensions_but_never_by_guess():
    index = NameIndex(["x/a.flac", "all/x/b.wav", "all/y/b.wav", "c.1", "d"], "scores")
    assert index.find("a") == index.find("C:\\x\\a.WAV") == "x/a.flac"
    assert (index.find("y/b.wav"), index.find("x/d.wav")) == ("all/y/b.wav", "d")
    assert index.find("y/a.flac") is index.find("c") is None
    with pytest.raises(FileError, match="could be"):
        index.find("b")


def test_folders_give_speakers_and_protocols_find_their_audio(saved, tmp_path):
    for name in ("张三/真_1.WAV", "张三/._真_1.WAV", "张三/notes.txt", "李四/假_2.flac"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "李四" / "loop").symlink_to(tmp_path)
    clips = clips_in(tmp_path, genuine=True)
    assert [clip.trial.speaker for clip in clips] == ["张三", "李四"]
    listed = clips_of_protocol(saved(ASVSPOOF_2019 + "王五 gone - A08 spoof"))
    assert [clip.path for clip in listed] == [*(clip.path for clip in clips), tmp_path / "gone"]
