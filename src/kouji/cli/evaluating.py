"""`kouji evaluate`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.files import read_text, write_record


def evaluate(
    *,
    real: Path,
    model: Path | None = None,
    voices: Annotated[tuple[str, ...], Parameter(name="--voice")] = (),
    sentences: Path | None = None,
    clips: int = 40,
    seed: int = 0,
    recogniser: str = "openai/whisper-small",
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
) -> None:
    """Measure intelligibility, speaker similarity and quality, beside real speech.

    Parameters
    ----------
    real
        Recordings with their texts, in any layout that `kouji prepare` reads.
    model
        A folder made by `kouji export`, in place of the bundled model.
    voices
        A voice to measure. May be repeated. Without it, all are.
    sentences
        A file of sentences, one a line, for each voice to say. Without it, the model says the
        recordings' own texts.
    clips
        How many recordings to measure.
    seed
        Of the synthesis.
    recogniser
        A Whisper model on the Hugging Face hub, or a folder.
    output
        A JSON file for the figures and each transcript.
    """
    from kouji.evaluation import quality

    lines = (
        [line for line in read_text(sentences).split("\n") if line.strip()] if sentences else None
    )
    rows = []
    for row in quality.evaluate(real, model, voices, lines, clips, seed, recogniser):
        if not rows:
            print(f"{'':16}  Clips  Character error  Syllable error  Similarity  DNSMOS")
        similarity = "-" if row.similarity is None else f"{row.similarity:.3f}"
        print(
            f"{row.name:16}  {len(row.transcripts):5}  {row.character_error:15.1%}  "
            f"{row.syllable_error:14.1%}  {similarity:>10}  {row.dnsmos:6.2f}",
            flush=True,
        )
        rows.append(row)
        if output:
            write_record(output, quality.Report(rows))
