"""Eight-bit weights for a graph's large matrix products."""

import logging
from pathlib import Path

import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic

from kouji.export.quantising_convolutions import quantise_convolutions

_WIDE = 128  # channels, in and out; a narrower layer saves no time, and may be predicting pitch


def quantise(path: Path) -> None:
    """Rewrite the graph at `path`: only residual blocks and the wide layers around them change."""
    graph = onnx.load(path)
    in_blocks = [node.name for node in graph.graph.node if "/blocks." in node.name]
    if not in_blocks:
        return
    quantise_convolutions(graph, in_blocks)
    logging.disable(logging.WARNING)  # It advises, on the root logger, steps that do not apply.
    try:
        quantize_dynamic(
            graph,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=in_blocks + _wide_ends(graph.graph),
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # Processors without VNNI overflow on full eight-bit products.
        )
    finally:
        logging.disable(logging.NOTSET)


def _wide_ends(graph: onnx.GraphProto) -> list[str]:
    wide = {weight.name for weight in graph.initializer if min(weight.dims, default=0) >= _WIDE}
    ends = "/input/MatMul", "/output/MatMul"
    return [node.name for node in graph.node if node.name.endswith(ends) and node.input[1] in wide]
