"""Cutting a recording of any length into the parts that a detector scores, in constant memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from kouji.audio import ANALYSIS_RATE, Samples
from kouji.detection.detector import Detector
from kouji.detection.speech import LEAST_SPEECH, Excerpt, pieces, speech_in, stretches_of_speech

# samples. The last before a pause has up to 4 s, which a published network can still take whole.
SPEECH_PART = 8 * ANALYSIS_RATE // 3
_LONG_PAUSE = ANALYSIS_RATE  # After which someone else may be speaking.
_WHOLE_PART = 4 * ANALYSIS_RATE  # For a detector that hears pauses too, and takes any length.
_SILENT_PEAK = 1e-4  # -80 dB re full scale


def _whole_parts(blocks: Iterable[Samples], length: int) -> Iterator[Excerpt]:
    """Consecutive parts. The last reaches back to be whole, rather than being padded."""
    previous, end = np.zeros(0, np.float32), 0
    for piece in pieces(blocks, length):
        end += len(piece)
        previous = np.concatenate([previous[len(piece) :], piece])
        yield Excerpt(end - len(previous), end, previous)


def _speech_parts(blocks: Iterable[Samples]) -> Iterator[Excerpt]:
    """Consecutive speech with the pauses taken out."""
    samples, places = np.zeros(0, np.float32), np.zeros(0, np.int64)

    def take(count: int) -> Excerpt:
        nonlocal samples, places
        part = Excerpt(int(places[0]), int(places[count - 1]) + 1, samples[:count])
        samples, places = samples[count:], places[count:]
        return part

    for stretch in stretches_of_speech(blocks):
        if 2 * len(samples) >= SPEECH_PART and stretch.start - places[-1] > _LONG_PAUSE:
            yield take(len(samples))
        samples = np.append(samples, stretch.samples)
        places = np.append(places, np.arange(stretch.start, stretch.end))
        while 2 * len(samples) > 3 * SPEECH_PART:
            yield take(SPEECH_PART)
    if len(samples) >= LEAST_SPEECH:
        yield take(len(samples))


def parts_for(detector: Detector, blocks: Iterable[Samples]) -> Iterator[Excerpt]:
    """The parts that hold something for `detector` to judge, as it hears them."""
    if detector.hears == "speech alone":
        for part in _speech_parts(blocks):
            yield part._replace(samples=detector.fitted(part.samples))
        return
    for part in _whole_parts(blocks, detector.input_samples or _WHOLE_PART):
        has_sound = np.abs(part.samples).max() > _SILENT_PEAK
        if has_sound and (detector.hears == "anything" or len(speech_in(part.samples))):
            yield part._replace(samples=detector.fitted(part.samples))
