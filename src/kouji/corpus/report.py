"""What a corpus holds and what is wrong with it, as one HTML page that needs nothing else."""

import base64
import io
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from pathlib import Path
from statistics import median
from typing import NamedTuple

import jinja2
import numpy as np
import soundfile

from kouji.audio.spec import AudioSpec
from kouji.corpus import judging
from kouji.corpus.analysis import Analysis
from kouji.corpus.contents import LEFT_OUT, REPORT
from kouji.corpus.judging import Measures, Verdict
from kouji.files import write_text
from kouji.text.phones import ENGLISH_CONSONANTS, ENGLISH_VOWELS, FINALS, INITIALS, PHONES

REPORT_MARK = '<meta name="generator" content="kouji prepare">'

_MANDARIN, _ENGLISH = [*INITIALS, *FINALS], [*ENGLISH_VOWELS, *ENGLISH_CONSONANTS]
_CLIPS_TO_PLAY, _ROWS_TO_LIST = 10, 30
_FEW_MINUTES = 5
_AUDIBLE_NOISE = 25  # dB under the speech
_NARROW_BAND = 6000  # Hz


class Speaker(NamedTuple):
    name: str
    kept: int
    left_out: int
    minutes: float  # of the kept clips, trimmed
    signal_to_noise: float  # the median over all its clips, as is the bandwidth
    bandwidth: float
    clipped: int  # clips
    missing_phones: list[str]  # Mandarin ones
    english_phones: int


class Exhibit(NamedTuple):
    verdict: Verdict
    remark: str
    address: str  # of its audio, which is within the page


def write_report(
    folder: Path,
    corpus: Path,
    audio: AudioSpec,
    verdicts: Sequence[Verdict],
    unsaid: Sequence[tuple[str, str]],
    refusal: str,
) -> None:
    measured = [(verdict, verdict.measures) for verdict in verdicts if verdict.measures]
    by_speaker = defaultdict(list)
    for verdict, measures in measured:
        by_speaker[verdict.recording.speaker].append((verdict, measures))
    speakers = [_speaker(name, own, audio) for name, own in by_speaker.items()]

    def worst(*, kept: bool) -> list[Exhibit]:
        chosen = (pair for pair in measured if kept == (pair[0].cause is None))
        ranked = nlargest(_CLIPS_TO_PLAY, chosen, key=lambda pair: max(pair[1].nearness().values()))
        return [_exhibit(verdict, measures, folder, audio) for verdict, measures in ranked]

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("report.html.jinja").render(
        mark=REPORT_MARK,
        corpus=corpus.absolute().name,
        refusal=refusal,
        total=len(verdicts),
        causes=Counter(verdict.cause for verdict in verdicts if verdict.cause).most_common(),
        speakers=sorted(speakers, key=lambda speaker: -speaker.minutes),
        advice=list(_advice(speakers)),
        worst_left_out=worst(kept=False),
        worst_kept=worst(kept=True),
        unmeasured=[verdict for verdict in verdicts if not verdict.measures],
        unsaid=unsaid,
        most_rows=_ROWS_TO_LIST,
        left_out_file=LEFT_OUT,
        judging=judging,
        phones={"Mandarin": len(_MANDARIN), "English": len(_ENGLISH)},
    )
    write_text(folder / REPORT, page)


def _speaker(name: str, clips: list[tuple[Verdict, Measures]], audio: AudioSpec) -> Speaker:
    every = [measures for _, measures in clips]
    kept = [own.alignment for verdict, own in clips if own.alignment and not verdict.cause]
    phones = {PHONES[phone] for alignment in kept for phone in np.unique(alignment.tokens[:, 0])}
    return Speaker(
        name=name,
        kept=len(kept),
        left_out=len(clips) - len(kept),
        minutes=sum(int(alignment.trimmed().sum()) for alignment in kept) / audio.frame_rate / 60,
        signal_to_noise=median(measures.signal_to_noise for measures in every),
        bandwidth=median(measures.bandwidth for measures in every),
        clipped=sum(measures.clipped > judging.MOST_CLIPPED for measures in every),
        missing_phones=[phone for phone in _MANDARIN if phone not in phones],
        english_phones=len(phones.intersection(_ENGLISH)),
    )


def _advice(speakers: list[Speaker]) -> Iterator[tuple[list[str], str]]:
    """Speakers, and what would make their voices better."""
    for names, advice in [
        (
            [s.name for s in speakers if s.signal_to_noise < _AUDIBLE_NOISE],
            f"The noise is within {_AUDIBLE_NOISE} dB of the speech. A voice is seldom cleaner "
            "than its recordings: move nearer the microphone, or to a quieter room.",
        ),
        (
            [s.name for s in speakers if s.bandwidth < _NARROW_BAND],
            f"There is nothing above {_NARROW_BAND // 1000} kHz, as on a telephone. Use the "
            "original recordings, if these are compressed copies.",
        ),
        (
            [s.name for s in speakers if s.kept and s.minutes < _FEW_MINUTES],
            f"There are under {_FEW_MINUTES} minutes of speech. More would cover more of the "
            "language's syllables.",
        ),
    ]:
        if names:
            yield names, advice


def _exhibit(verdict: Verdict, measures: Measures, folder: Path, audio: AudioSpec) -> Exhibit:
    nearness = measures.nearness()
    nearest = max(nearness, key=nearness.__getitem__)
    remark = verdict.reason or (measures.remark(nearest) if nearness[nearest] > 0.6 else "")
    flac = io.BytesIO()
    soundfile.write(flac, Analysis.load(folder, measures.key).samples, audio.rate, format="FLAC")
    address = "data:audio/flac;base64," + base64.b64encode(flac.getvalue()).decode()
    return Exhibit(verdict, remark, address)
