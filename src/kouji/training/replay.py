"""A training step recorded once as a CUDA graph, and replayed.

A step of `swift` is thousands of small kernels, and launching them takes longer than running them.
"""

from collections.abc import Callable, Hashable, Sequence

import torch
from torch import Tensor

_EAGER_STEPS = 3  # Libraries choose their kernels in these, and optimizers make their state.


class Replay[Result]:
    """Calls a step that never waits for the GPU, with inputs whose shapes stay the same."""

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()
        self._kind: Hashable = None

    def __call__(
        self, step: Callable[[Sequence[Tensor]], Result], inputs: Sequence[Tensor], kind: Hashable
    ) -> Result:
        """Steps of one `kind` must do the same work. The next overwrites this one's result."""
        kind = kind, tuple(tensor.shape for tensor in inputs)
        if kind != self._kind:
            self._kind, self._calls, self._graph = kind, 0, torch.cuda.CUDAGraph()
            self._inputs = [tensor.clone() for tensor in inputs]
        for own, given in zip(self._inputs, inputs, strict=True):
            own.copy_(given)
        self._calls += 1
        if self._calls <= _EAGER_STEPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                result = step(self._inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return result
        if self._calls == _EAGER_STEPS + 1:
            # Other threads go on loading batches meanwhile.
            with torch.cuda.graph(self._graph, None, self._stream, "thread_local"):
                self._result = step(self._inputs)
        self._graph.replay()
        return self._result
