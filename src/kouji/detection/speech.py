"""Where a recording holds speech, by Silero's voice activity detector."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import distribution
from itertools import groupby
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from kouji.audio import ANALYSIS_RATE, Samples

LEAST_SPEECH = ANALYSIS_RATE // 2  # samples
TOO_LITTLE_SPEECH = f"it holds under {LEAST_SPEECH / ANALYSIS_RATE} s of speech"

_FRAME, _CONTEXT, _STATE = 512, 64, (1, 1, 128)  # The model's own sizes.
_PIECE = 250 * _FRAME  # 8 s. The model starts afresh on each, or long noise would deafen it.
_BEGINS, _ENDS = 0.5, 0.35  # probabilities, as its makers set them
_HANGOVER = 3  # frames, which keep a stop consonant from splitting a word


class Excerpt(NamedTuple):
    start: int  # samples from the start of the recording
    end: int
    samples: Samples  # Fewer than lie between, if pauses were taken out.


@cache
def _model() -> onnxruntime.InferenceSession:
    # By its path, since importing the package would hold torch to one thread.
    path = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _probabilities(samples: Samples) -> NDArray[np.float32]:
    """Of speech in each frame."""
    padded = np.pad(samples, (_CONTEXT, -len(samples) % _FRAME))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME]
    state = np.zeros(_STATE, np.float32)
    inputs = {"input": np.ascontiguousarray(frames), "h": state, "c": state}
    return _model().run(["speech_probs"], inputs)[0].ravel()


def pieces(blocks: Iterable[Samples], length: int) -> Iterator[Samples]:
    """The same samples, `length` at a time, and then what is left."""
    pending = np.zeros(0, np.float32)
    for block in blocks:
        pending = np.concatenate([pending, block])
        while len(pending) >= length:
            yield pending[:length]
            pending = pending[length:]
    if len(pending):
        yield pending


def stretches_of_speech(blocks: Iterable[Samples]) -> Iterator[Excerpt]:
    """Unbroken speech, in order and in constant memory. The recording's level plays no part."""
    start, peak, frames_left = 0, 1e-10, 0
    for piece in pieces(blocks, _PIECE):
        peak = max(peak, float(np.abs(piece).max()))
        is_speech = []
        for probability in _probabilities(piece * np.float32(0.5 / peak)):
            heard = probability > (_ENDS if frames_left else _BEGINS)
            frames_left = _HANGOVER + 1 if heard else max(frames_left - 1, 0)
            is_speech.append(frames_left > 0)
        for spoken, run in groupby(is_speech):
            samples, piece = np.split(piece, [_FRAME * len(list(run))])
            if spoken:
                yield Excerpt(start, start + len(samples), samples)
            start += len(samples)


def speech_in(samples: Samples) -> Samples:
    """A clip's speech, end to end; or no samples, if there is too little to judge."""
    speech = np.concatenate([samples[:0], *(s.samples for s in stretches_of_speech([samples]))])
    return speech if len(speech) >= LEAST_SPEECH else speech[:0]
