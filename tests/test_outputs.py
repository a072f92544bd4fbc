import pytest

from kouji.errors import FileError
from kouji.files import write_table, write_text
from kouji.outputs import check_named, claim, has_mark, is_record, is_table, replacing, wrote

FILES = dict.fromkeys(["a.txt", "inner/b.txt"], has_mark("by Kouji"))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_new_files_take_the_place_of_all_the_old_and_of_nothing_else(tmp_path):
    for name in [*FILES, "notes.txt"]:
        write_text(tmp_path / name, "old, by Kouji")
    with replacing(tmp_path, FILES) as scratch:
        write_text(scratch / "a.txt", "new")
    assert contents(tmp_path) == {"a.txt": "new", "notes.txt": "old, by Kouji"}
    assert not (tmp_path / "inner").exists()


def test_a_failure_changes_nothing(tmp_path):
    write_text(tmp_path / "a.txt", "by Kouji")
    for folder in (tmp_path, tmp_path / "new/deeper"):
        with pytest.raises(KeyboardInterrupt), replacing(folder, FILES) as scratch:
            write_text(scratch / "a.txt", "new")
            raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "by Kouji")]


@pytest.mark.parametrize(
    "make", [lambda p: p.write_text("mine"), lambda p: p.mkdir(), lambda p: p.symlink_to("gone")]
)
def test_what_kouji_did_not_write_is_refused(tmp_path, make):
    make(tmp_path / "a.txt")
    with pytest.raises(FileError, match=r"a\.txt would be replaced"):
        claim(tmp_path, FILES)


def test_an_input_is_spared_under_any_name(tmp_path):
    write_text(tmp_path / "a.txt", "by Kouji")
    (tmp_path / "soft").symlink_to("a.txt")
    (tmp_path / "hard").hardlink_to(tmp_path / "a.txt")
    for name in ("a.txt", "soft", "hard"):
        with pytest.raises(FileError, match="is an input"):
            claim(tmp_path, FILES, [None, tmp_path / name])
        with pytest.raises(FileError, match="is an input"):
            check_named(None, tmp_path / "a.txt", inputs=[tmp_path / name])
    check_named(tmp_path / "a.txt", inputs=[tmp_path, tmp_path / "missing"])


def test_one_file_cannot_be_two_outputs(tmp_path):
    with pytest.raises(FileError, match="two outputs"):
        check_named(tmp_path / "a", tmp_path / "b/../a")


def test_records_and_tables_are_known_by_their_contents(tmp_path):
    path = tmp_path / "file"
    for text, ours in [
        ('{"format_version": 9, "clips": [], "more": 1}', True),
        ('{"clips": []}', False),
        ('["format_version", "clips"]', False),
        ("{", False),
    ]:
        path.write_text(text)
        assert wrote(path, is_record("clips")) == ours
    write_table(path, ["file", "line", "text"], [])
    assert wrote(path, is_table("file", "line")) and not wrote(path, is_table("line", "text"))
