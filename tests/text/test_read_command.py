import json

import pytest


def test_the_table_shows_syllables_pauses_and_what_was_skipped(kouji_command):
    status, shown, _ = kouji_command("read", "-2℃，冷😀")
    lines = shown.splitlines()
    assert status == 0
    assert lines[0] == "零下二摄氏度，冷"
    assert lines[-3].split() == ["1-3", "2℃", "度", "du4", "du4", "clause", "0.24", "s"]
    assert lines[-1] == "skipped 5-6: '😀'"


def test_json_from_a_file_with_a_lexicon(kouji_command, tmp_path):
    (tmp_path / "text.txt").write_bytes("我们明天去银行".encode("gbk"))
    (tmp_path / "words.txt").write_text("银行 yin2 xing2", encoding="utf-8")
    arguments = "--file", tmp_path / "text.txt", "--lexicon", tmp_path / "words.txt", "--json"
    assert json.loads(kouji_command("read", *arguments)[1])["syllables"][-1] == {
        "character": "行",
        "pinyin": "xing2",
        "citation": "xing2",
        "start": 6,
        "end": 7,
        "boundary": "sentence",
        "pause": 0.45,
    }


@pytest.mark.parametrize(
    "arguments",
    [[" "], ["--jsno"], ["好", "--file", "a.txt"], ["好", "--lexicon", "missing.txt"]],
)
def test_a_mistake_is_one_line(kouji_command, arguments):
    status, shown, complaint = kouji_command("read", *arguments)
    assert status
    assert not shown
    assert complaint.count("\n") == 1
