"""`kouji export --for sherpa-onnx`: a model as the files that runtime loads.

model.onnx   every voice, chosen by its number
tokens.txt   syllables and marks, with their numbers
lexicon.txt  words, with their syllables
voices.txt   for people: each voice's name and number
"""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import onnx

from kouji.audio import SAMPLE_RATE
from kouji.errors import OptionError
from kouji.export.folder import export
from kouji.export.sherpa.graph import join_graphs
from kouji.export.sherpa.tokens import build_vocabulary
from kouji.export.voices import Blend
from kouji.files import PathLike, atomic, write_text
from kouji.synthesis import model_folder
from kouji.synthesis.model_folder import ModelDescription, read_description
from kouji.training.fine_tuning import BUNDLED


def export_for_sherpa(
    source: PathLike,
    output: PathLike,
    voices: Mapping[str, Blend] | None = None,
    trainable: bool = False,
    int8: bool = False,
) -> ModelDescription:
    """`source` is a run, which is exported as by `export`; or a model folder, or "bundled"."""
    if trainable:
        raise OptionError("sherpa-onnx has no use for trainable weights")
    folder = model_folder.BUNDLED if str(source) == BUNDLED else Path(source)
    if (folder / model_folder.DESCRIPTION).exists():
        if voices or int8:
            raise OptionError(f"{source} is a model, whose voices and precision are already set")
        return _convert(folder, Path(output))
    with tempfile.TemporaryDirectory() as scratch:
        export(source, Path(scratch, "model"), voices, int8=int8)
        return _convert(Path(scratch, "model"), Path(output))


def _convert(folder: Path, output: Path) -> ModelDescription:
    description, vocabulary = read_description(folder), build_vocabulary()
    model = join_graphs(folder, description, vocabulary)
    metadata = {
        "model_type": "vits",
        "comment": "Kouji",  # Some other projects' names here would switch the front end.
        "language": "Chinese",
        "jieba": "1",  # selects the front end that matches whole words
        "sample_rate": str(SAMPLE_RATE),
        "n_speakers": str(len(description.voices)),
    }
    onnx.helper.set_model_props(model, metadata)
    with atomic(output / "model.onnx") as scratch:
        onnx.save(model, scratch)
    _write_numbered(output / "tokens.txt", vocabulary.symbols)
    _write_numbered(output / "voices.txt", (voice.name for voice in description.voices))
    entries = (f"{word} {' '.join(symbols)}\n" for word, symbols in vocabulary.lexicon.items())
    write_text(output / "lexicon.txt", "".join(entries))
    return description


def _write_numbered(path: Path, names: Iterable[str]) -> None:
    write_text(path, "".join(f"{name} {number}\n" for number, name in enumerate(names)))
