"""`kouji train` and `kouji export`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

Output = Annotated[Path, Parameter(alias="-o")]


def train(
    *data: str,
    output: Output,
    preset: str | None = None,
    init: str | None = None,
    minutes: float | None = None,
    config: Path | None = None,
    changes: Annotated[tuple[str, ...], Parameter(name="--set")] = (),
    wav2vec_model: str | None = None,
    no_wav2vec: bool = False,
    device: str | None = None,
) -> None:
    """Train a model. The same command resumes; Ctrl-C stops at a checkpoint.

    Parameters
    ----------
    data
        Folders made by `kouji prepare`. With `FOLDER:3`, each of its clips counts three times.
    output
        The folder for the run.
    preset
        The system to train: swift (the default), paper, fastspeech2 or fastspeech2-small.
    init
        Fine-tune from a run, from a model exported with `--trainable`, or from `bundled`. The
        preset and the model's settings are then those of the source.
    minutes
        Stop at a checkpoint after this long.
    config
        A TOML file of settings to lay over the preset's.
    changes
        One setting, as in `--set phases.spectral.steps=20000`. May be repeated.
    wav2vec_model
        The feature model of the wav2vec 2.0 loss: a name on the Hugging Face hub, or a folder.
    no_wav2vec
        Train without the wav2vec 2.0 loss.
    device
        cpu, cuda, cuda:N or mps. The default is a CUDA GPU if there is one, and else the CPU.
    """
    from kouji.training import loop, run_folder
    from kouji.training.fine_tuning import Source
    from kouji.training.mixture import parse_folders
    from kouji.training.process_group import is_leader
    from kouji.training.settings import load_settings, parse_change

    changed = dict(map(parse_change, changes))
    if wav2vec_model:
        changed["wav2vec.model"] = wav2vec_model
    source = None if init is None else Source.find(init)
    inherited = source.description.settings if source else None
    preset = preset or (inherited.preset if inherited else "swift")
    begun = (output / run_folder.DESCRIPTION).exists()
    resumed = run_folder.read_description(output).settings if begun else None
    settings = load_settings(preset, config, changed, inherited, resumed)
    outcome = loop.train(
        parse_folders(list(data)),
        output,
        settings.without("wav2vec") if no_wav2vec else settings,
        minutes,
        source,
        device,
    )
    if not is_leader():
        return
    if outcome.finished:
        print(f"Finished at step {outcome.step}. Next: kouji export {output} -o MODEL")
    else:
        print(
            f"Stopped at step {outcome.step} of {settings.total_steps}. The same command resumes."
        )


def export(
    run: Path,
    /,
    *,
    output: Output,
    voices: Annotated[tuple[str, ...], Parameter(name="--voice")] = (),
    manners: Annotated[tuple[str, ...], Parameter(name="--manner")] = (),
    best: bool = False,
    trainable: bool = False,
    int8: bool = False,
    runtime: Annotated[Literal["kouji", "sherpa-onnx"], Parameter(name="--for")] = "kouji",
) -> None:
    """Turn a run into a model folder that `kouji say --model` loads.

    Parameters
    ----------
    run
        A folder made by `kouji train`.
    output
        The model folder to write.
    voices
        A voice to include: `SPEAKER`, `NAME=SPEAKER`, or a blend such as `NAME=A:2,B,C`. May be
        repeated; the first is the default. Without it, every speaker is a voice.
    manners
        Whose rhythm and tune a voice has, as in `NAME=A:2,B`. The default is its own speakers'.
    best
        Take the checkpoint with the lowest held-out loss, not the last.
    trainable
        Include weights that others can fine-tune from.
    int8
        Store the large matrices in eight bits: smaller and faster, and no longer exact.
    runtime
        With `sherpa-onnx`, write what that runtime loads. RUN may then also be a model folder, or
        `bundled`.
    """
    from kouji.export import folder as exporting
    from kouji.export.sherpa.folder import export_for_sherpa
    from kouji.export.voices import parse_voices

    exporter = export_for_sherpa if runtime == "sherpa-onnx" else exporting.export
    description = exporter(
        run, output, parse_voices(voices), trainable, int8, parse_voices(manners), best
    )
    print(f"Wrote {output} at step {description.steps}; voices: {len(description.voices)}")
