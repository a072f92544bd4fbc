import csv

import pytest

from kouji.errors import FileError
from kouji.files import (
    Record,
    atomic,
    decode_text,
    read_record,
    read_text,
    write_record,
    write_table,
)

TEXT = "今天天气很好。\n我们去公园散步。\n"


class Stored(Record, frozen=True):
    format_version: int
    name: str


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk", "gb18030"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "a.txt").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert read_text(tmp_path / "a.txt") == TEXT


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-16"])
@pytest.mark.parametrize(
    "text", ["长沙", "小猫", "谢谢", "好", "单于 chan2 yu2\n", "猖獗", "约莫3"]
)
def test_a_word_or_two_is_read_rightly(text, encoding):
    assert decode_text(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("text", ["", "café", "25°", "nǐ hǎo", "Copyright © 2024"])
def test_utf8_without_chinese_is_not_taken_for_gbk(text):
    assert decode_text(text.encode(), "a.txt") == text


@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_traditional_characters_are_read(encoding):
    text = "今天天氣很好，我們去公園散步。"
    assert decode_text(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(("text", "encoding"), [("猫", "gbk"), ("銀行", "gbk"), ("臺灣", "big5")])
def test_a_doubtful_file_is_refused_until_its_encoding_is_named(
    kouji_command, tmp_path, text, encoding
):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    (tmp_path / "words.txt").write_text("单于 chan2 yu2", "utf-8")
    command = "read", "--file", tmp_path / "a.txt", "--lexicon", tmp_path / "words.txt"
    status, _, error = kouji_command(*command)
    assert status == 1 and text in error and "--encoding" in error
    assert kouji_command(*command, "--encoding", encoding)[1] == kouji_command("read", text)[1]
    assert "no encoding is called 'x'" in kouji_command(*command, "--encoding", "x")[2]
    assert "is not ascii text" in kouji_command(*command, "--encoding", "ascii")[2]


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "a") as scratch:
        scratch.write_text("new")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "a").touch(0o600)
    write_record(tmp_path / "a", Stored(1, "a"))
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_a_folder_is_never_replaced_by_a_file(tmp_path):
    with pytest.raises(FileError, match="not an ordinary file"):
        write_record(tmp_path, Stored(1, "a"))


def test_an_unwritable_place_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileError, match=r"cannot write .*file"):
        write_record(tmp_path / "file" / "a.json", Stored(1, "a"))


def test_a_record_from_a_later_release_is_refused(tmp_path):
    write_record(tmp_path / "a.json", Stored(2, "甲"))
    assert read_record(tmp_path / "a.json", Stored, 2) == Stored(2, "甲")
    with pytest.raises(FileError, match="upgrade"):
        read_record(tmp_path / "a.json", Stored, 1)


def test_table_cells_stay_text(tmp_path):
    write_table(tmp_path / "a.tsv", ["text"], [["=1+1"], ['a\t"b"\nc']])
    with (tmp_path / "a.tsv").open(encoding="utf-8-sig", newline="") as stream:
        assert list(csv.reader(stream, delimiter="\t")) == [["text"], ["'=1+1"], ['a\t"b"\nc']]
