"""`kouji evaluate` and `kouji reproduce`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.errors import OptionError, TextError
from kouji.files import read_text, write_record
from kouji.outputs import check_named
from kouji.synthesis import Synthesizer
from kouji.synthesis.model_folder import files_of
from kouji.text import Polyphones

_WHISPER = "openai/whisper-small"


def evaluate(
    *,
    real: Path | None = None,
    model: Path | None = None,
    voices: Annotated[tuple[str, ...], Parameter(name="--voice")] = (),
    sentences: Path | None = None,
    sets: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    clips: int = 40,
    seed: int = 0,
    recogniser: str = _WHISPER,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
) -> None:
    """Measure intelligibility, speaker similarity, quality and prosody, beside real speech.

    Parameters
    ----------
    real
        Recordings with their texts, in any layout that `kouji prepare` reads. Not needed with
        --sentences or --set.
    model
        A folder made by `kouji export`, in place of the bundled model.
    voices
        A voice to measure. May be repeated. Without it, all are.
    sentences
        A file of sentences, one a line, for each voice to say. Without it, the model says the
        recordings' own texts.
    sets
        A built-in set for each voice to say: sentences, english, mixed, syllables, questions,
        digits, letters or all. May be repeated.
    clips
        How many recordings to measure.
    seed
        Of the synthesis.
    recogniser
        A Whisper model on the Hugging Face hub, or a folder.
    output
        A JSON file for the figures and each transcript.
    """
    from kouji.evaluation import quality, tables
    from kouji.evaluation.measures.judges import Judges
    from kouji.evaluation.sets.running import SetResult, choose_sets, evaluate_sets

    check_named(output, inputs=[real, sentences, *files_of(model)])
    names, judges = choose_sets(sets), Judges(recogniser)
    lines = _lines(sentences) if sentences else []
    rows: list[quality.Quality] = []
    results: list[SetResult] = []

    def show(line: str) -> None:
        """A run can take an hour, so each row is shown and kept as soon as it is known."""
        print(line, flush=True)
        if output:
            write_record(output, quality.Report(rows, results))

    if real or lines or not names:
        for row in quality.evaluate(real, model, voices, lines, clips, seed, judges):
            if not rows:
                print(tables.QUALITY_HEADER)
            rows.append(row)
            show(tables.quality_line(row))
    for result in evaluate_sets(names, model, voices, seed, judges):
        if not results:
            print(f"\n{tables.SET_HEADER}" if rows else tables.SET_HEADER)
        results.append(result)
        show(tables.set_line(result))


def reproduce(
    *,
    output: Annotated[Path, Parameter(alias="-o")],
    real: Path | None = None,
    with_loss: Path | None = None,
    without_loss: Path | None = None,
    baseline: Path | None = None,
    sentences: Path | None = None,
    submission: bool = False,
    speakers: int = 10,
    lines: int = 500,
    comparison_speakers: int = 100,
    comparison_clips: int = 2000,
    screened: int = 100,
    polyphones: Polyphones = "context",
    detector: str = "rawgat-st",
    weights: Path | None = None,
    recogniser: str = _WHISPER,
) -> None:
    """Run the paper's experiments, and set each result beside the paper's figure.

    Parameters
    ----------
    output
        The folder for the report. The same command resumes.
    real
        Genuine recordings with their texts, in any layout that `kouji prepare` reads.
    with_loss
        A VITS model folder trained with the wav2vec 2.0 loss, in place of the bundled one.
    without_loss
        The same model trained without that loss.
    baseline
        A FastSpeech 2 + HiFi-GAN model folder, to compare with --without-loss.
    sentences
        The challenge's lines, one a line, in place of the recordings' own texts.
    submission
        Measure nothing; write each sentence in each voice as audio files.
    speakers
        How many speakers say the challenge's lines.
    lines
        How many lines each of them says.
    comparison_speakers
        How many speakers the comparison with the baseline draws on.
    comparison_clips
        How many clips it has in all.
    screened
        How many clips of each row are transcribed for the character error.
    polyphones
        "paper" reads polyphones with g2pM, as the paper does.
    detector
        As for `kouji detect`.
    weights
        The detector's checkpoint, or a folder of them, in place of the download.
    recogniser
        A Whisper model on the Hugging Face hub, or a folder.
    """
    from kouji.detection import load_detector
    from kouji.evaluation.measures.recognition import Recogniser
    from kouji.evaluation.paper import experiments
    from kouji.evaluation.paper.published import System
    from kouji.evaluation.paper.results import markdown
    from kouji.evaluation.paper.submission import write_submission

    given = tuple(_lines(sentences)) if sentences else ()
    protocol = experiments.Protocol(
        speakers, lines, comparison_speakers, comparison_clips, screened, given, polyphones
    )
    if submission:
        written = write_submission(Synthesizer(with_loss), protocol, output, [sentences])
        print(f"Wrote {written} files to {output}")
        return
    if real is None:
        raise OptionError("give the genuine speech to measure against with --real")
    if baseline and not without_loss:
        raise OptionError("the paper compares the baseline with plain VITS: give --without-loss")
    others: dict[System, Path | None] = {"without loss": without_loss, "baseline": baseline}
    models = {system: Synthesizer(folder) for system, folder in others.items() if folder}
    models["with loss"] = Synthesizer(with_loss)
    judges = load_detector(detector, weights), Recogniser(recogniser)
    print(markdown(experiments.reproduce(real, models, *judges, output, protocol)), end="")


def _lines(path: Path) -> list[str]:
    if not (lines := [line.strip() for line in read_text(path).split("\n") if line.strip()]):
        raise TextError(f"{path} holds no sentences")
    return lines
