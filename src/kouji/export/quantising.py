"""Eight-bit weights for the large matrix products of a model's graphs."""

import logging
from collections.abc import Iterator
from pathlib import Path

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from kouji.errors import OptionError
from kouji.export.quantising_convolutions import quantise_convolutions
from kouji.export.tracing import layer_of
from kouji.models.decoders.hifigan import HifiGanStage
from kouji.models.layers.convnext import ConvNeXt
from kouji.synthesis.model_folder import DECODER, ENCODER

_WIDE = 128  # channels, in and out; a narrower layer saves no time, and may be predicting pitch


def quantise(model: nn.Module, folder: Path) -> None:
    """Rewrite the graphs of `model` in `folder`, or refuse if the decoder would stay as it is."""
    chosen = set(_tolerant_layers(model))
    layers = {name for name, module in model.named_modules() if module in chosen}
    if not _quantise_graph(folder / DECODER, layers):
        raise OptionError("no layer of this model's decoder can take eight bits; leave out --int8")
    _quantise_graph(folder / ENCODER, layers)


def _tolerant_layers(model: nn.Module) -> Iterator[nn.Module]:
    """Those of residual blocks, whose errors the skip path dilutes, and wide ones around them."""
    for module in model.modules():
        if isinstance(module, ConvNeXt | HifiGanStage):
            yield from (layer for layer in module.blocks.modules() if isinstance(layer, nn.Linear))
        if isinstance(module, ConvNeXt):
            ends = module.input, module.output
            yield from (end for end in ends if min(end.weight.shape) >= _WIDE)


def _quantise_graph(path: Path, layers: set[str]) -> bool:
    """Whether the graph now has an eight-bit product."""
    graph = onnx.load(path)
    products = [node for node in graph.graph.node if node.op_type in ("MatMul", "Conv")]
    if not (names := [node.name for node in products if layer_of(node.name) in layers]):
        return False
    quantise_convolutions(graph, names)
    logging.disable(logging.WARNING)  # It advises, on the root logger, steps that do not apply.
    try:
        quantize_dynamic(
            graph,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=names,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # Processors without VNNI overflow on full eight-bit products.
        )
    finally:
        logging.disable(logging.NOTSET)
    return any(node.op_type.startswith("MatMulInteger") for node in onnx.load(path).graph.node)
