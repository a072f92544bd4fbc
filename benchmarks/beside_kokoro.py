"""Quality and speed beside Kokoro-82M, on the same sentences and judges, in one run.

python benchmarks/beside_kokoro.py VOICES [--model DIR] [--voice NAME] [--sentences N]

VOICES is the folder of that name in the npm package kokoro-js. Kokoro reads Mandarin with its own
front end, which `uv pip install "misaki[zh]"` installs. Its English front end needs a spaCy model
that is not on PyPI, so it is given Kouji's reading of English.
"""

import argparse
import runpy
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from misaki.zh import ZHG2P

import kouji
from kouji.audio import ANALYSIS_RATE, Samples, resample
from kouji.evaluation import tables
from kouji.evaluation.measures.judges import Judges
from kouji.evaluation.measures.recognition import WHISPER
from kouji.evaluation.sets.running import SENTENCE_SETS, measure_sentences

KOKORO = runpy.run_path(str(Path(__file__).parents[1] / "scripts/voices/kokoro.py"))
KOKORO_VOICES = {"sentences": ["zf_xiaoxiao", "zm_yunxi"], "english": ["af_heart"]}


class Speaker(NamedTuple):
    name: str
    rate: int  # Hz
    speak: Callable[[str], Samples]


def kouji_speaker(synthesizer: kouji.Synthesizer, voice: str) -> Speaker:
    return Speaker(
        voice, synthesizer.sample_rate, lambda text: synthesizer.speak(text, voice, seed=0).samples
    )


def kokoro_speakers(voices: Path) -> dict[str, list[Speaker]]:
    """For each set of sentences."""
    model, misaki = KOKORO["Kokoro"](voices), ZHG2P()
    front_ends = {
        "sentences": lambda text: misaki(text)[0],
        "english": lambda text: KOKORO["phonemes"](kouji.read(text).syllables),
    }

    def speaker(voice: str, front_end: Callable[[str], str]) -> Speaker:
        return Speaker(voice, KOKORO["RATE"], lambda text: model.speak(front_end(text), {voice: 1}))

    return {
        name: [speaker(voice, front_ends[name]) for voice in chosen]
        for name, chosen in KOKORO_VOICES.items()
    }


def row(speaker: Speaker, name: str, texts: Sequence[str], judges: Judges) -> str:
    """Speed is seconds of speech for each CPU second, from text to samples, after a warm-up."""
    speaker.speak(texts[0])
    start = time.process_time()
    said = [speaker.speak(text) for text in texts]
    speed = sum(map(len, said)) / speaker.rate / (time.process_time() - start)
    clips = [resample(samples, speaker.rate, ANALYSIS_RATE) for samples in said]
    result = measure_sentences(speaker.name, name, texts, clips, judges)
    return f"{speed:15.1f}  {tables.set_line(result)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voices", type=Path)
    parser.add_argument("--model", help="in place of the bundled one")
    parser.add_argument("--voice", action="append", help="of Kouji; without it, the default")
    parser.add_argument("--sentences", type=int, help="only the first so many of each set")
    parser.add_argument("--recogniser", default=WHISPER)
    options = parser.parse_args()

    synthesizer, judges = kouji.Synthesizer(options.model, threads=1), Judges(options.recogniser)
    ours = [kouji_speaker(synthesizer, voice) for voice in options.voice or synthesizer.voices[:1]]
    print(f"Times real time  {tables.SET_HEADER}")
    for name, theirs in kokoro_speakers(options.voices).items():
        for speaker in [*ours, *theirs]:
            print(row(speaker, name, SENTENCE_SETS[name][: options.sentences], judges), flush=True)
