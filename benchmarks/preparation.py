"""How well `kouji prepare` keeps good clips, catches spoiled ones and follows a script.

    python benchmarks/preparation.py MANIFEST

The manifest's clips must be clean and say their texts, and its speakers new to the aligner.
"""

import argparse
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile

from kouji.audio import ANALYSIS_RATE, Samples, read_audio, set_level
from kouji.audio.conditions import add_noise
from kouji.audio.spec import ANALYSIS
from kouji.corpus.cutting.gathering import gather
from kouji.corpus.judging import Verdict
from kouji.corpus.layouts import Recording, list_recordings, read_corpus
from kouji.corpus.measuring import judge_all

SPOILED_SHARE = 3  # One clip in so many is spoiled, which is enough and quicker.


def show(condition: str, verdicts: list[Verdict]) -> None:
    causes = Counter(verdict.cause for verdict in verdicts if verdict.cause)
    print(f"{condition}: {causes.total()} of {len(verdicts)} left out", dict(causes), flush=True)


def spoiled(
    recordings: list[Recording], spoil: Callable[[Samples], Samples], folder: Path
) -> list[Recording]:
    copies = [replace(row, audio=folder / f"{at}.wav") for at, row in enumerate(recordings)]
    for original, copy in zip(recordings, copies, strict=True):
        soundfile.write(copy.audio, spoil(read_audio(original.audio)), ANALYSIS_RATE, "FLOAT")
    return copies


def without_middle(recording: Recording, count: int) -> Recording:
    start = max(1, (len(recording.text) - count) // 2)
    text = recording.text[:start] + recording.text[start + count :]
    return replace(recording, text=text, pinyin="")


def follow_scripts(recordings: list[Recording], folder: Path) -> None:
    """Join each speaker's clips with pauses of 0.25 to 1 s, and give their texts as a script."""
    rng, by_speaker, truth = np.random.default_rng(0), defaultdict(list), {}
    for recording in recordings:
        by_speaker[recording.speaker].append(recording)
    for speaker, own in by_speaker.items():
        pauses = (rng.uniform(0.25, 1, len(own)) * ANALYSIS_RATE).astype(int)
        clips = [
            np.pad(set_level(read_audio(row.audio)), (0, pause))
            for row, pause in zip(own, pauses, strict=True)
        ]
        speech = np.concatenate(clips)
        (place := folder / "long" / speaker).mkdir(parents=True)
        soundfile.write(place / "all.flac", add_noise(speech, 45, rng), ANALYSIS_RATE)
        (place / "all.txt").write_text("\n".join(row.text for row in own), "utf-8")
        truth[speaker] = np.cumsum([0, *map(len, clips)]) / ANALYSIS_RATE, own
    pieces = gather(list_recordings(folder / "long"), folder, ANALYSIS, "").recordings

    # A piece may hold several clips, or a clip several pieces. Each such group is compared whole.
    groups: list[tuple[str, set[int], list[str]]] = []
    for piece in pieces:
        start, end = map(float, re.findall(r"\d+\.\d\d", piece.audio.name)[-2:])
        edges = truth[piece.speaker][0]
        overlaps = np.minimum(edges[1:], end) - np.maximum(edges[:-1], start)
        held = set(np.flatnonzero(overlaps > 0.5).tolist())
        if groups and groups[-1][0] == piece.speaker and groups[-1][1] & held:
            groups[-1][1].update(held)
            groups[-1][2].append(piece.text)
        else:
            groups.append((piece.speaker, held, [piece.text]))
    exact = sum(
        len(held)
        for speaker, held, texts in groups
        if bare(texts) == bare([truth[speaker][1][at].text for at in sorted(held)])
    )
    print(f"Script: {exact} of {len(recordings)} sentences get exactly their words")


def bare(texts: list[str]) -> str:
    return re.sub(r"\W", "", "".join(texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    recordings = read_corpus(parser.parse_args().manifest)
    some, rng = recordings[::SPOILED_SHARE], np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)

        def judged(rows: list[Recording]) -> list[Verdict]:
            return judge_all(rows, folder, ANALYSIS, keep=())

        show("As they are", judged(recordings))
        pairs = zip(recordings, [*recordings[1:], recordings[0]], strict=True)
        show(
            "The next row's text", judged([replace(other, audio=own.audio) for own, other in pairs])
        )
        for count in (2, 6):
            shortened = [without_middle(row, count) for row in recordings]
            show(f"{count} characters missing from the text", judged(shortened))
        for condition, spoil in {
            "White noise at 0 dB": lambda samples: add_noise(samples, 0, rng),
            "White noise at 20 dB": lambda samples: add_noise(samples, 20, rng),
            "Clipped by 12 dB": lambda samples: np.clip(4 * samples / abs(samples).max(), -1, 1),
        }.items():
            show(condition, judged(spoiled(some, spoil, folder)))
        follow_scripts(recordings, folder)


if __name__ == "__main__":
    main()
