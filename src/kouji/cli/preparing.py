"""`kouji prepare`."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from kouji.audio.spec import USUAL


def prepare(
    corpus: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    speaker: str | None = None,
    sample_rate: int = USUAL.rate,
    recogniser: str | None = None,
    keep: tuple[Literal["noisy", "clipped", "mismatched"], ...] = (),
) -> None:
    """Turn recordings into training data, with a report on them. The same command resumes.

    Parameters
    ----------
    corpus
        A folder of recordings, with subtitles, a script or no text; a corpus in a well-known
        layout; or a manifest with the columns path, text and, optionally, speaker and pinyin.
    output
        The folder for the prepared data.
    speaker
        The name of the one person who speaks in all of it.
    sample_rate
        In Hz: 16000, 24000, 32000 or 48000. A preset of another rate resamples as it reads.
    recogniser
        The Whisper model that transcribes recordings with no text: a name on the Hugging Face hub,
        or a folder. The default is openai/whisper-small.
    keep
        Keep the clips that fail this check. May be repeated.
    """
    from kouji.corpus import preparation
    from kouji.corpus.contents import LEFT_OUT, REPORT
    from kouji.corpus.judging import DESCRIPTIONS
    from kouji.corpus.whisper import WHISPER

    done = preparation.prepare(
        corpus, output, sample_rate, speaker=speaker, recogniser=recogniser or WHISPER, keep=keep
    )
    held_out = sum(clip.split == "validation" for clip in done.clips)
    length = f"{done.hours:.2f} hours" if done.hours >= 1 else f"{60 * done.hours:.1f} minutes"
    print(f"Clips: {len(done.clips)} ({length}), {held_out} of them held out")
    print(f"Speakers: {len({clip.speaker for clip in done.clips})}")
    causes = Counter(verdict.cause for verdict in done.left_out if verdict.cause)
    if counts := ", ".join(f"{n} {DESCRIPTIONS[cause]}" for cause, n in causes.most_common()):
        print(f"Left out: {causes.total()} ({counts}), listed with reasons in {output / LEFT_OUT}")
    else:
        print("Left out: 0")
    if done.unsaid:
        print(f"Passages of the script that no clip says: {len(done.unsaid)}")
    if done.manifest:
        print(f"Texts: {done.manifest}; correct any that are wrong, and repeat the command")
    print(f"Report: {output / REPORT}")
