"""`kouji export --for sherpa-onnx`: a model as the files that runtime loads.

model.onnx   every voice, chosen by its number
tokens.txt   syllables and marks, with their numbers
lexicon.txt  words, with their syllables
voices.txt   for people: each voice's name and number
"""

import hashlib
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from kouji.errors import OptionError
from kouji.export.folder import export
from kouji.export.sherpa.graph import join_graphs
from kouji.export.sherpa.tokens import build_vocabulary
from kouji.export.voices import Blend
from kouji.files import PathLike, write_text
from kouji.outputs import IsOurs, claim, replacing
from kouji.synthesis import model_folder
from kouji.synthesis.model_folder import ModelDescription, read_description
from kouji.text.phones import has_english
from kouji.training.fine_tuning import BUNDLED

_MODEL = "model.onnx"
# sherpa-onnx chooses its front end by other projects' names in the model's comment. Only the one
# that it made for MeloTTS matches Chinese words, ignores case and spells out unknown words.
_COMMENT, _BILINGUAL_COMMENT = "Kouji", "Kouji, for the melo front end"


def export_for_sherpa(
    source: PathLike,
    output: PathLike,
    voices: Mapping[str, Blend] | None = None,
    trainable: bool = False,
    int8: bool = False,
    manners: Mapping[str, Blend] | None = None,
    best: bool = False,
) -> ModelDescription:
    """`source` is a run, which is exported as by `export`; or a model folder, or "bundled"."""
    if trainable:
        raise OptionError("sherpa-onnx has no use for trainable weights")
    claim(output, _files(Path(output)))
    folder = model_folder.BUNDLED if str(source) == BUNDLED else Path(source)
    if (folder / model_folder.DESCRIPTION).exists():
        if voices or int8 or manners or best:
            raise OptionError(f"{source} is a model, whose voices and precision are already set")
        return _convert(folder, Path(output))
    with tempfile.TemporaryDirectory() as scratch:
        export(source, Path(scratch, "model"), voices, int8=int8, manners=manners, best=best)
        return _convert(Path(scratch, "model"), Path(output))


def _convert(folder: Path, output: Path) -> ModelDescription:
    description = read_description(folder)
    english = has_english(description.phones)
    vocabulary = build_vocabulary(english)
    model = join_graphs(folder, description, vocabulary)
    metadata = {
        "model_type": "vits",
        "comment": _BILINGUAL_COMMENT if english else _COMMENT,
        "language": "Chinese",
        "jieba": "1",  # selects the front end that matches whole words
        "sample_rate": str(description.audio.rate),
        "n_speakers": str(len(description.voices)),
    }
    tone = " 0" if english else ""  # That front end wants a number for each token.
    if english:
        metadata["version"] = "2"  # the least that it takes
    entries = (
        f"{word} {' '.join(symbols)}{tone * len(symbols)}\n"
        for word, symbols in vocabulary.lexicon.items()
    )
    lists = {
        "tokens.txt": _numbered(vocabulary.symbols),
        "voices.txt": _numbered(voice.name for voice in description.voices),
        "lexicon.txt": "".join(entries),
    }
    # People add words to the lexicon, and the next export must not undo that.
    metadata |= {name: _digest(text.encode()) for name, text in lists.items()}
    onnx.helper.set_model_props(model, metadata)
    with replacing(output, _files(output)) as scratch:
        (scratch / _MODEL).write_bytes(model.SerializeToString())
        for name, text in lists.items():
            write_text(scratch / name, text)
    return description


def _numbered(names: Iterable[str]) -> str:
    return "".join(f"{name} {number}\n" for number, name in enumerate(names))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _files(output: Path) -> dict[str, IsOurs]:
    """How each file is known for Kouji's: by the metadata of the model beside it."""
    try:
        model = onnx.load(output / _MODEL, load_external_data=False)
        metadata = {entry.key: entry.value for entry in model.metadata_props}
    except OSError, DecodeError:
        metadata = {}

    def is_ours(path: Path) -> bool:
        unchanged = path.name not in metadata or metadata[path.name] == _digest(path.read_bytes())
        return metadata.get("comment") in (_COMMENT, _BILINGUAL_COMMENT) and unchanged

    return dict.fromkeys([_MODEL, "tokens.txt", "voices.txt", "lexicon.txt"], is_ours)
