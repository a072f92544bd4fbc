import os
import subprocess
import sys


def run_python(code, **environment):
    command = [sys.executable, "-c", f"import sys; from kouji.cli import main; {code}"]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)


def test_a_mistyped_option_is_one_line(kouji_command):
    status, _, error = kouji_command("voices", "--modle", "a")
    assert (status, error.count("\n")) == (2, 1)
    assert "--modle" in error


def test_a_missing_extra_is_named():
    done = run_python("sys.modules['torch'] = None; sys.exit(main(['train', 'a', '-o', 'b']))")
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"[lab]" in done.stderr


def test_chinese_survives_a_pipe_whose_default_encoding_lacks_it():
    done = run_python("main(['read', '\\u4f60\\u597d'])", PYTHONIOENCODING="cp1252")
    assert "你" in done.stdout.decode()
