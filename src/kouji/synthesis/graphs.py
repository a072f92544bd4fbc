"""A model folder's two ONNX graphs. `kouji.models.interface` gives their inputs' meaning."""

from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from kouji.audio import Samples
from kouji.errors import FileError
from kouji.files import read_bytes
from kouji.synthesis.model_folder import DECODER, ENCODER

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    """A session on one thread. Sentences side by side use cores better than split matrices do."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It pays only when shapes repeat.
    options.log_severity_level = 4
    graph = read_bytes(path)
    try:
        return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise FileError(f"{path} is damaged: {error}") from error


class Graphs:
    """Safe to call from many threads. Arrays have a leading batch axis of one."""

    def __init__(self, folder: Path) -> None:
        self._encoder, self._decoder = open_graph(folder / ENCODER), open_graph(folder / DECODER)
        # A graph lacks the inputs that its model has no use for.
        self._encoder_inputs = {argument.name for argument in self._encoder.get_inputs()}
        self._decoder_inputs = {argument.name for argument in self._decoder.get_inputs()}
        widths = {argument.name: argument.shape[-1] for argument in self._encoder.get_inputs()}
        self.duration_noise_width: int = widths.get("duration_noise", 0)

    def encode(
        self, tokens: Integers, voice: Floats, duration_noise: Floats
    ) -> tuple[Floats, Integers]:
        """The tokens' states and their durations in frames."""
        inputs = {"tokens": tokens, "voice": voice, "duration_noise": duration_noise}
        states, durations = self._encoder.run(None, {n: inputs[n] for n in self._encoder_inputs})
        return states, durations

    def decode(
        self,
        states: Floats,
        durations: Integers,
        voice: Floats,
        noise: Floats,
        noise_scale: float,
        pitch_ratio: float,
    ) -> Samples:
        inputs = {
            "states": states,
            "durations": durations,
            "voice": voice,
            "noise": noise,
            "noise_scale": np.array(noise_scale, np.float32),
            "pitch_ratio": np.array(pitch_ratio, np.float32),
        }
        return self._decoder.run(None, {name: inputs[name] for name in self._decoder_inputs})[0]
