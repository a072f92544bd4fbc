"""A model folder's two graphs, joined into the one that sherpa-onnx takes for a VITS.

The steps around them are those of `kouji.synthesis.rendering`, written as ONNX operators.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import compose, helper, numpy_helper, parser

from kouji.audio.level import ACTIVE_DECIBELS, PEAK, SPEECH_LEVEL
from kouji.export.sherpa.tokens import FOLLOWERS, Vocabulary
from kouji.synthesis.model_folder import DECODER, ENCODER, ModelDescription
from kouji.synthesis.rendering import LEAD_FRAMES, MAX_PHONE_FRAMES, TAIL_FRAMES, fade_in
from kouji.text.phones import START, has_english, silence

# sherpa-onnx passes these unless it is told otherwise; the graph takes them as the model's own.
_USUAL_NOISE_SCALE, _USUAL_DURATION_NOISE = 0.667, 0.8
# It also cuts every long silence to this share, so a pause is made that much too long.
_USUAL_SILENCE_SCALE = 0.2

# It binds the inputs by position, and knows the last by its name.
_TOKENS = "int64[1, length] x, int64[1] x_length"
_SCALES = "float[1] noise_scale, float[1] length_scale, float[1] noise_scale_w"
_INPUTS = f"{_TOKENS}, {_SCALES}, int64[1] sid"
# Its front end for Chinese with English also passes tones, which our tokens hold already.
_BILINGUAL_INPUTS = f"{_TOKENS}, int64[1, length] tones, int64[1] sid, {_SCALES}"

_BEFORE_THE_ENCODER = """
    ids = Reshape(x, last)
    kinds = Gather(kind_of, ids)
    later_kinds = Slice(kinds, one, x_length)
    followers = Concat <axis = 0> (later_kinds, nothing_follows)
    first_rows = Mul(ids, follower_count)
    rows = Add(first_rows, followers)
    narrow_sounds = Gather(sound_of, rows)
    sounds = Cast <to = 7> (narrow_sounds)
    narrow_slots = Gather(phones_of, sounds)
    unbounded = Cast <to = 7> (narrow_slots)
    narrow_boundaries = Gather(boundary_of, rows)
    boundaries = Cast <to = 7> (narrow_boundaries)
    boundary_column = Mul(boundaries, last_of_three)
    slots = Add(unbounded, boundary_column)
    padded = Reshape(slots, as_tokens)
    phone_ids = Gather <axis = 1> (padded, index_zero)
    is_phone = Greater(phone_ids, index_zero)
    phones = Compress <axis = 0> (padded, is_phone)
    last_kind = Gather(kinds, last)
    closing = Gather(closing_of, last_kind)
    tokens = Concat <axis = 0> (opening, phones, closing)
    encoder_tokens = Unsqueeze(tokens, zero)

    encoder_voice = Gather(voices, sid)
    token_count = Shape <end = 1> (tokens)
    duration_noise_shape = Concat <axis = 0> (one, token_count, duration_noise_width)
    duration_zeros = ConstantOfShape(duration_noise_shape)
    duration_draws = RandomNormalLike(duration_zeros)
    duration_deviation = Mul(noise_scale_w, duration_noise_factor)
    encoder_duration_noise = Mul(duration_draws, duration_deviation)
"""

_BETWEEN_THE_GRAPHS = """
    whole_drawn = Reshape(encoder_durations, last)
    drawn = Cast <to = 1> (whole_drawn)
    bounded = Clip(drawn, unit, max_phone_frames)
    slot_pauses = Gather(pause_frames_of, kinds)
    padded_pauses = Reshape(slot_pauses, last)
    inner_pauses = Compress(padded_pauses, is_phone)
    pauses = Pad(inner_pauses, one_at_each_end)
    is_pause = Greater(pauses, nought)
    frames = Where(is_pause, pauses, bounded)
    paced = Mul(frames, length_scale)
    exact_ends = CumSum(paced, index_zero)
    exact_starts = CumSum <exclusive = 1> (paced, index_zero)
    ends = Round(exact_ends)
    starts = Round(exact_starts)
    lengths = Sub(ends, starts)
    audible = Max(lengths, unit)
    whole = Cast <to = 7> (audible)
    inner = Slice(whole, one, last)
    durations = Concat <axis = 0> (lead_frames, inner, tail_frames)
    decoder_durations = Unsqueeze(durations, zero)

    decoder_states = Identity(encoder_states)
    decoder_voice = Identity(encoder_voice)
    frame_count = ReduceSum(durations)
    noise_shape = Concat <axis = 0> (one, frame_count, noise_width)
    noise_zeros = ConstantOfShape(noise_shape)
    decoder_noise = RandomNormalLike(noise_zeros)
    deviation = Mul(noise_scale, noise_factor)
    decoder_noise_scale = Squeeze(deviation)
    decoder_pitch_ratio = Identity(unit)
"""

_AFTER_THE_DECODER = """
    framed = Reshape(decoder_samples, as_frames)
    squares = Mul(framed, framed)
    power = ReduceMean <keepdims = 0> (squares, one)
    top_power = ReduceMax(power)
    active_floor = Mul(top_power, active_range)
    is_active = GreaterOrEqual(power, active_floor)
    active_power = Compress(power, is_active)
    mean_power = ReduceMean(active_power)
    rms = Sqrt(mean_power)
    to_level = Div(speech_level, rms)
    decoded = Reshape(decoder_samples, last)
    sizes = Abs(decoded)
    peak = ReduceMax(sizes)
    to_ceiling = Div(ceiling, peak)
    # Marks alone, such as the second of two, must stay silent.
    phone_count = Shape <end = 1> (phones)
    has_speech = Greater(phone_count, index_zero)
    safe_gain = Min(to_level, to_ceiling, max_gain)
    gain = Where(has_speech, safe_gain, nought)
    levelled = Mul(decoded, gain)

    sample_count = Shape(decoded)
    unfaded_count = Sub(sample_count, faded_count)
    unfaded = Expand(unit, unfaded_count)
    envelope = Concat <axis = 0> (fade_in, unfaded, fade_out)
    faded = Mul(levelled, envelope)

    pause_after = Gather(pause_samples_of, last_kind)
    paced_pause = Mul(pause_after, length_scale)
    unrendered = Sub(paced_pause, rendered_samples)
    silent = Max(unrendered, nought)
    silent_count = Cast <to = 7> (silent)
    gap = ConstantOfShape(silent_count)
    y = Concat <axis = 0> (faded, gap)
"""


def join_graphs(
    folder: Path, description: ModelDescription, vocabulary: Vocabulary
) -> onnx.ModelProto:
    encoder = compose.add_prefix(onnx.load(folder / ENCODER), "encoder_")
    decoder = compose.add_prefix(onnx.load(folder / DECODER), "decoder_")
    inputs = _BILINGUAL_INPUTS if has_english(description.phones) else _INPUTS
    graph = parser.parse_graph(
        f"kouji ({inputs}) => (float[samples] y) {{ {_BEFORE_THE_ENCODER} }}"
    )
    for part, steps in [(encoder, _BETWEEN_THE_GRAPHS), (decoder, _AFTER_THE_DECODER)]:
        graph.initializer.extend(part.graph.initializer)
        graph.node.extend(part.graph.node)
        graph.node.extend(parser.parse_graph(f"steps () => () {{ {steps} }}").node)
    constants = _constants(description, vocabulary, _duration_noise_width(encoder))
    graph.initializer.extend(numpy_helper.from_array(v, name) for name, v in constants.items())
    operators = {each.domain: each for each in [*encoder.opset_import, *decoder.opset_import]}
    return helper.make_model(graph, opset_imports=operators.values(), ir_version=decoder.ir_version)


def _duration_noise_width(encoder: onnx.ModelProto) -> int:
    shapes = {each.name: each.type.tensor_type.shape for each in encoder.graph.input}
    shape = shapes.get("encoder_duration_noise")
    return shape.dim[-1].dim_value if shape else 1


def _constants(
    description: ModelDescription, vocabulary: Vocabulary, duration_noise_width: int
) -> dict[str, np.ndarray]:
    audio, fade = description.audio, fade_in(description.audio.hop)
    integers = {
        "index_zero": 0,
        "zero": [0],
        "one": [1],
        "last": [-1],
        "one_at_each_end": [1, 1],
        "as_tokens": [-1, 3],
        "as_frames": [-1, audio.hop],
        "last_of_three": [0, 0, 1],
        "kind_of": vocabulary.kind,
        "follower_count": len(FOLLOWERS),
        "nothing_follows": [FOLLOWERS.index(None)],
        "opening": [silence(START)],
        "closing_of": vocabulary.closing,
        "duration_noise_width": [duration_noise_width],
        "noise_width": [description.noise_width],
        "lead_frames": [LEAD_FRAMES],
        "tail_frames": [TAIL_FRAMES],
        "faded_count": [2 * len(fade)],
    }
    floats = {
        "nought": 0,
        "unit": 1,
        "voices": [[voice.embedding] for voice in description.voices],
        "noise_factor": description.speaking.noise_scale / _USUAL_NOISE_SCALE,
        "duration_noise_factor": description.speaking.duration_noise / _USUAL_DURATION_NOISE,
        "max_phone_frames": MAX_PHONE_FRAMES,
        "pause_frames_of": np.outer(
            vocabulary.pause_seconds * audio.frame_rate, np.ones(vocabulary.phones.shape[1])
        ),
        "pause_samples_of": vocabulary.pause_seconds * audio.rate / _USUAL_SILENCE_SCALE,
        "rendered_samples": (LEAD_FRAMES / _USUAL_SILENCE_SCALE + TAIL_FRAMES) * audio.hop,
        "speech_level": SPEECH_LEVEL,
        "active_range": 10 ** (-ACTIVE_DECIBELS / 10),
        "ceiling": PEAK,
        "max_gain": 1000,
        "fade_in": fade,
        "fade_out": fade[::-1],
    }
    return {
        "phones_of": vocabulary.phones,
        "sound_of": vocabulary.sound.ravel(),
        "boundary_of": vocabulary.boundary.reshape(-1, 1, 1),
        **{name: np.array(value, np.int64) for name, value in integers.items()},
        **{name: np.array(value, np.float32) for name, value in floats.items()},
    }
