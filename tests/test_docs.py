"""The manual's examples work."""

import re
import shlex
from pathlib import Path

import pytest

from kouji.cli import app

ROOT = Path(__file__).parents[1]
PAGES = pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@PAGES
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for example in blocks(page, "python"):
        exec(compile(example, page.name, "exec"), namespace)


@PAGES
def test_commands_use_options_that_exist(page):
    shell = "\n".join(blocks(page, "(?:sh|console)")).replace("\\\n", " ")
    for command in re.findall(r"(?:^|\$ |\| |&& |bin/)kouji (.*?)(?: [|>&].*)?$", shell, re.M):
        app.parse_args(shlex.split(command, comments=True), exit_on_error=False)


@PAGES
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([\w./-]+)(?:#.*?)?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
