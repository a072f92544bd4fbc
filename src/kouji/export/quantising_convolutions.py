"""Dense convolutions along time as eight-bit matrix products, for HiFi-GAN.

ONNX Runtime's own dynamic convolution is slower than its float one. Here the signal is quantised
first, so that laying its windows side by side moves bytes, and one integer product does the rest.
"""

from collections.abc import Container
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

_LARGEST_WEIGHT = 63  # Processors without VNNI overflow on full eight-bit products.
_NARROW = 128  # channels
_RUN = 64  # steps
_INT32, _RUNTIME_DOMAIN = onnx.TensorProto.INT32, "com.microsoft"


def quantise_convolutions(model: onnx.ModelProto, chosen: Container[str]) -> None:
    """Rewrite those traced `layers.convolution.Conv` nodes whose names are `chosen`."""
    graph = model.graph
    stored = {tensor.name: tensor for tensor in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        dense = node.op_type == "Conv" and helper.get_node_attr_value(node, "group") == 1
        if dense and node.name in chosen:
            filters = stored[node.input[1]]
            nodes += _as_product(node, numpy_helper.to_array(filters))
            graph.initializer.remove(filters)
        else:
            nodes.append(node)
    if len(nodes) > len(graph.node):
        graph.ClearField("node")
        graph.node.extend(nodes)
        model.opset_import.append(helper.make_opsetid(_RUNTIME_DOMAIN, 1))


def _as_product(conv: onnx.NodeProto, filters: NDArray[np.float32]) -> list[onnx.NodeProto]:
    """Nodes that do what `conv` does to an image [1, inputs, 1, time] of even length."""
    nodes: list[onnx.NodeProto] = []

    def apply(operation: str, *inputs: str, **attributes: Any) -> str:
        name = f"{conv.name}/{len(nodes)}"
        nodes.append(helper.make_node(operation, inputs, [name], name, **attributes))
        return name

    def constant(value: ArrayLike) -> str:
        return apply("Constant", value=numpy_helper.from_array(np.asarray(value)))

    outputs, inputs, _, kernel = filters.shape
    dilation = helper.get_node_attr_value(conv, "dilations")[1]
    matrix = filters.transpose(2, 3, 1, 0).reshape(kernel * inputs, outputs)
    # Neighbouring outputs share most of a long window, and a narrow product wastes the processor.
    together = 2 if dilation == 1 and kernel > 3 and outputs <= _NARROW else 1
    shifts = [(step * inputs, (together - 1 - step) * inputs) for step in range(together)]
    matrix = np.hstack([np.pad(matrix, (shift, (0, 0))) for shift in shifts])
    steps = np.abs(matrix).max(axis=0).clip(min=1e-12) / _LARGEST_WEIGHT
    taps = np.arange(kernel + together - 1) * dilation

    # The runtime cancels this and the last transposition against those around the convolution.
    signal = apply("Transpose", conv.input[0], perm=[0, 2, 3, 1])
    levels, scale, zero = (f"{conv.name}/{name}" for name in ("levels", "scale", "zero"))
    nodes.append(helper.make_node("DynamicQuantizeLinear", [signal], [levels, scale, zero]))
    padded = apply("Pad", levels, constant([kernel // 2 * dilation] * 2), zero, constant([2]))

    # Windows are listed a run at a time, as adding short rows is slow.
    length = apply("Gather", apply("Shape", levels), constant(2))
    starts = apply("Cast", apply("Range", constant(0), length, constant(_RUN)), to=_INT32)
    run = np.add.outer(np.arange(0, _RUN, together), taps).astype(np.int32).ravel()
    places = apply("Add", apply("Unsqueeze", starts, constant([1])), constant(run))
    places = apply("Reshape", places, constant([-1, len(taps)]))
    places = apply("Slice", places, constant([0]), apply("Div", length, constant([together])))
    windows = apply("Gather", padded, places, axis=2)

    rows = apply("Reshape", windows, constant([-1, len(matrix)]))
    weights = constant(np.rint(matrix / steps).astype(np.int8))
    bias = apply("Tile", conv.input[2], constant([together]))
    factors = rows, weights, scale, constant(steps), zero, "", bias
    product = apply("MatMulIntegerToFloat", *factors, domain=_RUNTIME_DOMAIN)
    product = apply("Reshape", product, constant([1, 1, -1, outputs]))
    return [*nodes, helper.make_node("Transpose", [product], conv.output, perm=[0, 3, 1, 2])]
