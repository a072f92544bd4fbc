"""One utterance to samples."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kouji.audio import Samples, set_level
from kouji.audio.limiter import amplify
from kouji.documents.utterances import Utterance
from kouji.synthesis.graphs import Floats, Graphs, Integers
from kouji.synthesis.model_folder import ModelDescription
from kouji.synthesis.script import Script, write_script
from kouji.text import Boundary, Syllable

# The model renders this much silence at each end, where sounds begin and die away.
LEAD_FRAMES, TAIL_FRAMES = 3, 4
# A rare draw of the duration noise would otherwise hold one sound for seconds.
MAX_PHONE_FRAMES = 40
# No context helps a listener to guess a spelled letter, so it is given more time.
SPELLING_STRETCH = 1.4


@cache
def fade_in(hop: int) -> Samples:
    """Gains for the first two frames of an utterance."""
    return np.sin(np.linspace(0, np.pi / 2, 2 * hop, dtype=np.float32)) ** 2


@dataclass(frozen=True)
class Delivery:
    """How to say something."""

    voice: Floats  # [1, 1, width]
    speed: float
    noise_scale: float
    duration_noise: float
    pitch_ratio: float = 1.0
    volume: float = 0.0  # dB


class Rendering(NamedTuple):
    samples: Samples
    spans: NDArray[np.float64]  # [syllables, 2], seconds


def render(
    graphs: Graphs,
    model: ModelDescription,
    utterance: Utterance,
    delivery: Delivery,
    random: np.random.Generator,
) -> Rendering:
    """Speak an utterance, with the silence that precedes it. 0 dB is the training data's level."""
    audio, script = model.audio, write_script(utterance)
    tokens = np.array([script.tokens], np.int64)
    noise_shape = *tokens.shape[:2], graphs.duration_noise_width
    duration_noise = random.standard_normal(noise_shape, np.float32)
    states, drawn = graphs.encode(tokens, delivery.voice, duration_noise * delivery.duration_noise)
    durations = _pace(drawn[0], script, delivery.speed, audio.frame_rate)
    noise = normal_noise(random, int(durations.sum()), model.noise_width)[None]
    decoded = graphs.decode(
        states, durations[None], delivery.voice, noise, delivery.noise_scale, delivery.pitch_ratio
    )
    samples = set_level(decoded[0])
    if delivery.volume:
        samples = amplify(samples, delivery.volume)
    fade = fade_in(audio.hop)
    samples[: len(fade)] *= fade
    samples[-len(fade) :] *= fade[::-1]

    gap_frames = round(
        (utterance.break_seconds or utterance.gap_seconds / delivery.speed) * audio.frame_rate
    )
    # A break at either end of the text has no neighbour to share it with, so it is all added.
    rendered_frames = 0 if utterance.follows is None else LEAD_FRAMES + TAIL_FRAMES
    silent_frames = max(0, gap_frames - rendered_frames)
    token_starts = (silent_frames + durations.cumsum() - durations) * audio.hop / audio.rate
    before = np.zeros(silent_frames * audio.hop, np.float32)
    after = np.zeros(round(utterance.closing_seconds * audio.rate), np.float32)
    return Rendering(np.concatenate([before, samples, after]), token_starts[script.spans])


def normal_noise(random: np.random.Generator, frames: int, width: int) -> Floats:
    """[frames, width], by Box and Muller's method, which vectorises where numpy's own does not."""
    first, second = random.random((2, (frames * width + 1) // 2), np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * np.pi * second
    both = np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])
    return both[: frames * width].reshape(frames, width)


def follows_pitch(graphs: Graphs, model: ModelDescription, voice: Floats) -> bool:
    """Whether a model lets its pitch be set. One that predicts no pitch ignores the ratio."""
    utterance = Utterance([Syllable("啊", "a1", "a1", 0, 1, Boundary.SENTENCE)], None)
    deliveries = (Delivery(voice, 1, 0, 0, pitch_ratio) for pitch_ratio in (0.8, 1.25))
    low, high = (
        render(graphs, model, utterance, delivery, np.random.default_rng(0)).samples
        for delivery in deliveries
    )
    return not np.array_equal(low, high)


def _pace(drawn: Integers, script: Script, speed: float, frame_rate: float) -> Integers:
    """Frames for each token, with pauses as long as their punctuation asks."""
    frames = [float(min(max(count, 1), MAX_PHONE_FRAMES)) for count in drawn.tolist()]
    for token in script.spelled:
        frames[token] *= SPELLING_STRETCH
    for token, seconds in script.pauses.items():
        frames[token] = seconds * frame_rate
    # Rounding the running total keeps the speed exact; rounding each token would bias it.
    ends = [round(end / speed) for end in accumulate(frames)]
    inner = [max(end - start, 1) for start, end in pairwise(ends[:-1])]
    return np.array([LEAD_FRAMES, *inner, TAIL_FRAMES], np.int64)
