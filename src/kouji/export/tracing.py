"""A speech model's two steps as ONNX graphs, by way of `torch.export`."""

import gc
import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import onnx_ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from onnxscript.optimizer import optimize
from torch import Tensor, nn

from kouji.models.interface import SpeechModel
from kouji.synthesis.model_folder import DECODER, ENCODER

# The name of axis 1, for each input and output in which it varies.
_LENGTHS = {
    "tokens": "tokens",
    "duration_noise": "tokens",
    "states": "tokens",
    "durations": "tokens",
    "noise": "frames",
    "samples": "samples",
}


class _Method(nn.Module):
    """Presents one method of a model as a module, which is all that the exporter takes."""

    def __init__(self, model: nn.Module, method: Callable[..., object]) -> None:
        super().__init__()
        self.model, self.forward = model, method


@torch.no_grad()
def write_graphs(model: SpeechModel, folder: Path) -> None:
    tokens, frames_each = torch.ones(1, 23, 3, dtype=torch.long), 3
    voice = model.speakers.weight[:1].unsqueeze(1).clone()
    duration_noise = torch.zeros(1, 23, model.duration_noise_width)
    reading = {"tokens": tokens, "voice": voice, "duration_noise": duration_noise}
    _trace(_Method(model, model.encode), reading, ["states", "durations"], folder / ENCODER)
    speaking = {
        "states": model.encode(**reading).states,
        "durations": tokens[..., 0] * frames_each,
        "voice": voice,
        "noise": torch.zeros(1, 23 * frames_each, model.noise_width),
        "noise_scale": torch.tensor(1.0),
        "pitch_ratio": torch.tensor(1.0),
    }
    _trace(_Method(model, model.decode), speaking, ["samples"], folder / DECODER)


def layer_of(node_name: str) -> str:
    """The submodule that a product in a written graph came from, as `named_modules` calls it."""
    return node_name.partition("/")[0]


def _trace(module: _Method, inputs: Mapping[str, Tensor], outputs: list[str], path: Path) -> None:
    # With DYNAMIC, a model that fixes a length fails here, and not when it speaks.
    shapes = [{1: torch.export.Dim.DYNAMIC} if name in _LENGTHS else None for name in inputs]
    with _quickly_and_quietly():
        exported = torch.export.export(module.eval(), (*inputs.values(),), dynamic_shapes=shapes)
        program = torch.onnx.export(
            exported,
            input_names=list(inputs),
            output_names=outputs,
            opset_version=20,
            optimize=False,
            verbose=False,
        )
        assert program is not None
        _name_products(program.model.graph)
        # With no limits, transposed and normalised weights are stored as they are used.
        optimize(program.model, input_size_limit=sys.maxsize, output_size_limit=sys.maxsize)
    ClearMetadataAndDocStringPass()(program.model)  # The exporter's notes hold local paths.
    graph = onnx_ir.to_proto(program.model)
    # Given every shape, ONNX Runtime fuses sums with layer norms, into a kernel that is slower.
    graph.graph.ClearField("value_info")
    for end in (*graph.graph.input, *graph.graph.output):
        if end.name in _LENGTHS:
            end.type.tensor_type.shape.dim[1].dim_param = _LENGTHS[end.name]
    path.write_bytes(graph.SerializeToString())


def _name_products(graph: onnx_ir.Graph) -> None:
    """Name each product for the layer whose weight it takes, while weights still have names."""
    for number, node in enumerate(graph):
        if node.op_type in ("MatMul", "Conv"):
            weight = node.inputs[1]
            while weight and (step := weight.producer()) and step.inputs:
                weight = step.inputs[0]
            if weight and weight.name and weight.name.endswith(".weight"):
                node.name = f"{weight.name.removeprefix('model.').removesuffix('.weight')}/{number}"


@contextmanager
def _quickly_and_quietly() -> Iterator[None]:
    """The exporter makes many objects and a stack trace for each step, and advises at length."""
    logging.disable(logging.WARNING)
    gc.disable()
    torch.fx.config.do_not_emit_stack_traces = True
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        torch.fx.config.do_not_emit_stack_traces = False
        gc.enable()
        logging.disable(logging.NOTSET)
