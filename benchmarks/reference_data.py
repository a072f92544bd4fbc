"""Where the benchmarks find the corpora and test sets that are not part of the repository."""

import os
import sys
from pathlib import Path


def shared_folder() -> Path:
    folder = Path(os.environ.get("KOUJI_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        sys.exit(f"skipped: no reference data at {folder}; set KOUJI_SHARED")
    return folder
