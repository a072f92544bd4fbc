"""Every command keeps to the rule of `kouji.outputs`."""

import shutil

import pytest

from kouji.synthesis.model_folder import BUNDLED


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.json", "say 好 -o a.wav --lexicon a.json --timings a.json"),
        ("a.srt", "say --file a.srt -o a.wav --subtitles ./a.srt"),
        ("a.wav", "say --file a.wav -o a.wav"),
        ("out/0001.wav", "say 好 --each-line -o out"),
        ("out/index.tsv", "say 好 --each-line -o out"),
        ("out", "say 好 --each-line -o out"),
        ("a.txt", "evaluate --sentences a.txt -o a.txt"),
        ("a.tsv", "evaluate --real a.tsv -o a.tsv"),
        ("out/report.html", "audit --real a --fake b -o out"),
        ("out/report.json", "audit --real a --fake b -o out"),
        ("out/clips.tsv", "reproduce --submission --sentences out/clips.tsv -o out"),
    ],
)
def test_a_file_of_the_user_s_is_refused_and_kept(kouji_command, tmp_path, name, command):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("银行 yin2 xing2\n", "utf-8")
    before = contents(tmp_path)
    status, _, error = kouji_command(*command.split())
    assert status == 1 and name in error and "choose another" in error and error.count("\n") == 1
    assert contents(tmp_path) == before


def test_timings_cannot_replace_the_model_that_speaks(kouji_command):
    shutil.copytree(BUNDLED, "model")
    command = "say 好 -o a.wav --model model --timings model/model.json"
    assert "is an input" in kouji_command(*command.split())[2]


@pytest.mark.parametrize("first_format", ["wav", "flac", "mp3", "opus", "pcm"])
def test_a_shorter_script_leaves_no_stale_audio(kouji_command, tmp_path, first_format):
    kouji_command("say", "一\n二\n三\n四", "--each-line", "-o", ".", "--format", first_format)
    kouji_command("say", "五", "-o", "0005.wav")
    assert kouji_command("say", "六\n七", "--each-line", "-o", ".")[0] == 0
    left = sorted(path.name for path in tmp_path.iterdir())
    assert left == ["0001.wav", "0002.wav", "0005.wav", "index.tsv"]


def test_a_recording_put_in_place_of_a_line_is_kept(kouji_command, tmp_path):
    kouji_command("say", "一\n二", "--each-line", "-o", ".")
    (tmp_path / "0002.wav").write_text("mine")
    assert "0002.wav would be" in kouji_command("say", "三\n四", "--each-line", "-o", ".")[2]
    assert kouji_command("say", "三", "--each-line", "-o", ".")[0] == 0
    assert (tmp_path / "0002.wav").read_text() == "mine"
