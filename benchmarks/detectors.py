"""Time the detectors per clip on one thread, and check the published ones against golden logits.

The authors' code is not in this repository. The baseline is the same network in plain eager
float32, as they run it, less the batch norms whose results they compute and discard. The bundled
detectors' baseline is RawGAT-ST. They get the same 4 seconds, and their time includes finding the
speech in them.

    python benchmarks/detectors.py [--clips N] [NAME ...]
"""

import argparse
import csv
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from reference_data import shared_folder

from kouji.audio import Samples, read_audio
from kouji.detection import load_detector
from kouji.detection.loading import BUNDLED
from kouji.detection.networks import load_network
from kouji.detection.published import PUBLISHED
from kouji.models.detectors import INPUT_SAMPLES

BASELINE_CLIPS = 3


def median_milliseconds(function: Callable[[Samples], object], clips: list[Samples]) -> float:
    """CPU time per clip, after one call to warm up."""
    times = []
    for clip in [clips[0], *clips]:
        start = time.process_time()
        function(clip)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times[1:])


def measure(name: str, folder: Path, count: int) -> str:
    baseline = "rawgat-st" if name in BUNDLED else name
    with (folder / "golden.tsv").open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        golden = [row for row in rows if f"{row['model']}.pth" == PUBLISHED[baseline].file][:count]
    files = (folder / "asvspoof19" / f"{row['clip']}.flac" for row in golden)
    clips = [np.resize(read_audio(file), INPUT_SAMPLES) for file in files]
    detector = load_detector(name, folder / "weights" if name in PUBLISHED else None)
    scores: list[float] = []
    fast = median_milliseconds(lambda clip: scores.append(detector.score(clip)), clips)
    expected = [float(row["logit_bonafide"]) for row in golden]
    error = f"{np.abs(np.subtract(scores[1:], expected)).max():.1e}" if name in PUBLISHED else ""
    network = load_network(baseline, folder / "weights")
    with torch.inference_mode():
        plain = median_milliseconds(
            lambda clip: network(torch.from_numpy(clip)[None]), clips[:BASELINE_CLIPS]
        )
    return f"| `{name}` | {plain:.0f} | {fast:.0f} | {plain / fast:.1f}x | {error} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*BUNDLED, *PUBLISHED])
    parser.add_argument("--clips", type=int, default=8, help="golden clips to score, up to 23")
    options = parser.parse_args()
    folder = shared_folder() / "detectors"
    torch.set_num_threads(1)
    print("| Detector | Plain, ms | Kouji, ms | Speed-up | Largest score error |")
    print("|---|---|---|---|---|")
    for name in options.names:
        print(measure(name, folder, options.clips), flush=True)


if __name__ == "__main__":
    main()
