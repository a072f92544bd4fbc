"""The real sherpa-onnx, with a graph cut short so that its "samples" are the model's tokens."""

import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import sherpa_onnx
from msgspec.structs import replace

from kouji.documents.passage import Passage
from kouji.export.sherpa import tokens as sherpa_tokens
from kouji.export.sherpa.folder import export_for_sherpa
from kouji.files import write_record
from kouji.synthesis.model_folder import DESCRIPTION, read_description
from kouji.synthesis.script import write_script
from kouji.text.phones import PHONES

MANDARIN_ONLY = Path(__file__).parents[1] / "released/version-1/model"


def token_echo(model, output):
    with pytest.MonkeyPatch.context() as patch:  # to save time
        patch.setattr(sherpa_tokens, "_lexicon", lambda: {"我": ["wo3_"], "买": ["mai3_"]})
        export_for_sherpa(model, output)
    joined = onnx.load(output / "model.onnx")
    nodes = joined.graph.node
    del nodes[next(n for n, node in enumerate(nodes) if "encoder_tokens" in node.output) :]
    echo = "echo () => () { flat = Reshape(tokens, last) y = Cast <to = 1> (flat) }"
    nodes.extend(onnx.parser.parse_graph(echo).node)
    onnx.save(joined, output / "model.onnx")
    files = {name: str(output / f"{name}.txt") for name in ("lexicon", "tokens")}
    vits = sherpa_onnx.OfflineTtsVitsModelConfig(model=str(output / "model.onnx"), **files)
    config = sherpa_onnx.OfflineTtsConfig(sherpa_onnx.OfflineTtsModelConfig(vits=vits))
    runtime = sherpa_onnx.OfflineTts(config)
    return lambda text: np.reshape(runtime.generate(text).samples, (-1, 3)).tolist()


def own_tokens(text, english):
    (utterance,) = Passage(text, english=english).utterances()
    return list(map(list, write_script(utterance).tokens))


@pytest.fixture(scope="module")
def bilingual(tmp_path_factory):
    model = shutil.copytree(MANDARIN_ONLY, tmp_path_factory.mktemp("english") / "model")
    write_record(model / DESCRIPTION, replace(read_description(model), phones=PHONES))
    return token_echo(model, model.with_name("sherpa"))


@pytest.mark.parametrize(
    "text",
    [
        "我买iPhone。",
        "我买Huawei",
        "Is the apple a pear?",
        "The strengths of HELLO don't go to Ann.",
        "我买USB",
        "QAF",
    ],
)
def test_sherpa_gives_the_model_what_kouji_gives_it(bilingual, text):
    assert bilingual(text) == own_tokens(text, english=True)


def test_a_model_without_english_keeps_its_mandarin_letters(tmp_path):
    assert token_echo(MANDARIN_ONLY, tmp_path)("我买x") == own_tokens("我买x", english=False)
    assert "我 wo3_\n" in (tmp_path / "lexicon.txt").read_text("utf-8")
