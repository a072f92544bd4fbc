import os
from pathlib import Path

import pytest
from hypothesis import settings

from kouji.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and reference files that are not part of the repository."""
    folder = Path(os.environ.get("KOUJI_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set KOUJI_SHARED")
    return folder


@pytest.fixture
def kouji_command(capsys):
    """Run `kouji ARGUMENTS` in this process and return (status, stdout, stderr)."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
