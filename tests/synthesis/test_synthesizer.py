import re
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import numpy as np
import pytest
import soxr
from scipy import stats

import kouji
from kouji.audio import SPEECH_LEVEL, active_rms
from kouji.audio.limiter import amplify
from kouji.corpus.pitch import track_pitch
from kouji.documents.utterances import MAX_SYLLABLES, Utterance
from kouji.errors import FileError, OptionError, TextError, TooLongError
from kouji.synthesis import Passage
from kouji.synthesis.graphs import Graphs
from kouji.synthesis.parallel import map_ahead
from kouji.synthesis.rendering import normal_noise
from kouji.synthesis.script import write_script
from kouji.text import reader

SENTENCE = "今天天气很好，我们一起去公园散步吧。"
PARAGRAPH = SENTENCE + "他考了第2名！真的吗？好。是的。再见。"
UNPUNCTUATED = "春天来了山上的花都开了我们去看看吧"


def test_a_seed_repeats_and_nothing_else_does(synthesizer):
    def samples(**options):
        return synthesizer.speak("你好世界", **options).samples.tobytes()

    assert samples(seed=1) == samples(seed=1, voice=synthesizer.voices[0])
    others = [{"seed": 2}, {}, {}, {"seed": 1, "voice": synthesizer.voices[1]}]
    others += [{"seed": 1, "noise_scale": 1.9}, {"seed": 1, "duration_noise": 1.9}]
    assert len({samples(seed=1), *(samples(**options) for options in others)}) == 1 + len(others)


def test_streamed_equals_whole_on_any_number_of_threads(synthesizer):
    whole = synthesizer.speak(PARAGRAPH, seed=0)
    assert (whole.samples.dtype, whole.sample_rate) == (np.float32, synthesizer.sample_rate)
    threaded = kouji.Synthesizer(threads=2)
    with ThreadPoolExecutor(3) as callers:
        for chunks in callers.map(lambda _: list(threaded.stream(PARAGRAPH, seed=0)), range(3)):
            assert len(chunks) == 6
            assert np.array_equal(np.concatenate([c.samples for c in chunks]), whole.samples)
            assert [timing for chunk in chunks for timing in chunk.timings] == whole.timings


def test_chunks_are_short_without_punctuation_and_join_without_a_click(synthesizer):
    chunks = list(synthesizer.stream(UNPUNCTUATED * 4, seed=0))
    assert all(len(chunk.timings) <= MAX_SYLLABLES for chunk in chunks)
    assert "".join(t.character for chunk in chunks for t in chunk.timings) == UNPUNCTUATED * 4
    for before, after in pairwise(chunks):
        assert np.abs([*before.samples[-8:], *after.samples[:8]]).max() < 1e-3


def test_the_first_chunk_needs_only_the_start_of_a_long_text(synthesizer, monkeypatch):
    normalize, reached = reader.normalize, []

    def watched(text, lexicon, offset, *others):
        reached.append(offset + len(text))
        return normalize(text, lexicon, offset, *others)

    monkeypatch.setattr(reader, "normalize", watched)
    next(synthesizer.stream(UNPUNCTUATED * 10_000))
    assert 0 < max(reached) < 500


def test_work_runs_side_by_side_and_never_far_ahead():
    together, jobs = threading.Barrier(2, timeout=10), count()

    def work(job):
        if job in (1, 2):
            together.wait()
        return job

    assert list(islice(map_ahead(work, jobs, 2), 4)) == [0, 1, 2, 3]
    assert next(jobs) <= 4 + 2 * 2


def test_timings_point_into_the_text_and_at_the_sound(synthesizer):
    text = "第12名。你好！"
    speech = synthesizer.speak(text, seed=0)
    assert [(t.character, text[t.start : t.end]) for t in speech.timings] == [
        ("第", "第"), ("十", "12"), ("二", "12"), ("名", "名"), ("你", "你"), ("好", "好"),
    ]  # fmt: skip
    edges = [edge for t in speech.timings for edge in (t.start_seconds, t.end_seconds)]
    assert edges == sorted(edges) and edges[-1] < speech.seconds

    def level(start, end):
        return speech.samples[int(start * speech.sample_rate) : int(end * speech.sample_rate)].std()

    pause = level(speech.timings[3].end_seconds + 0.07, speech.timings[4].start_seconds - 0.05)
    assert pause == 0 and all(level(t.start_seconds, t.end_seconds) > 0.01 for t in speech.timings)


@pytest.mark.parametrize("speed", [0.5, 2])
def test_speed_scales_the_length(synthesizer, speed):
    usual, changed = (synthesizer.speak(SENTENCE, speed=s, seed=0) for s in (1, speed))
    assert changed.seconds == pytest.approx(usual.seconds / speed, rel=0.06)


def test_every_voice_speaks_at_the_training_level(synthesizer):
    for voice in synthesizer.voices:
        samples = synthesizer.speak("你好世界", voice, seed=0).samples
        assert active_rms(samples) == pytest.approx(SPEECH_LEVEL, rel=0.2)


@pytest.mark.parametrize("semitones", [-3, 4])
def test_pitch_moves_by_semitones_and_leaves_the_timing(synthesizer, semitones):
    usual, moved = (synthesizer.speak(SENTENCE, seed=0, pitch=p) for p in (0, semitones))
    before, after = (track_pitch(s.samples, synthesizer.description.audio) for s in (usual, moved))
    ratios = (after.hertz / before.hertz)[before.voiced & after.voiced]
    assert 12 * np.log2(np.median(ratios)) == pytest.approx(semitones, abs=0.3)
    assert moved.timings == usual.timings


def test_a_model_that_ignores_pitch_refuses_it(monkeypatch):
    decode = Graphs.decode
    monkeypatch.setattr(Graphs, "decode", lambda *arguments: decode(*arguments[:-1], 1.0))
    with pytest.raises(OptionError, match="cannot be set"):
        kouji.Synthesizer().speak("好", pitch=2)


def test_volume_is_in_decibels_and_never_clips(synthesizer):
    usual, soft, loud = (synthesizer.speak(SENTENCE, seed=0, volume=v).samples for v in (0, -6, 12))
    assert 20 * np.log10(soft.std() / usual.std()) == pytest.approx(-6, abs=0.01)
    assert 20 * np.log10(loud.std() / usual.std()) > 7 and np.abs(loud).max() < 1


def test_the_limiter_lowers_the_gain_smoothly_and_only_near_a_peak():
    samples = np.full(2001, 0.1, np.float32)
    samples[1000] = 0.9
    gain = amplify(samples, 6) / samples
    assert gain[[0, 700, 1300, -1]] == pytest.approx(10**0.3)
    assert gain[1000] * 0.9 < 1 and np.abs(np.diff(gain)).max() < 0.01


def test_what_cannot_be_spoken_is_returned(synthesizer):
    text = "😀你好。再见。\n🎉"
    skipped = synthesizer.speak(text).skipped
    assert [(s.text, text[s.start : s.end]) for s in skipped] == [("😀", "😀"), ("🎉", "🎉")]


def test_a_lexicon_sets_readings():
    speech = kouji.Synthesizer(lexicon={"银行": "yin2 xing2"}).speak("银行")
    assert [timing.pinyin for timing in speech.timings] == ["yin2", "xing2"]


@pytest.mark.parametrize(
    "options",
    [
        {"voice": "nobody"},
        {"speed": 0},
        {"speed": float("nan")},
        {"seed": -1},
        {"pitch": 13},
        {"volume": 13},
        {"noise_scale": -1},
        {"duration_noise": 3},
        {"sample_rate": 7},
        {"sample_rate": 8000.5},
        {"max_seconds": 0},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_before_any_chunk_is_asked_for(synthesizer, options):
    with pytest.raises(OptionError, match=next(iter(options)).replace("_", " ")):
        synthesizer.stream("你好", **options)


@pytest.mark.parametrize("text", ["", " \n", [], b"bytes", None, ["好", None]])
def test_empty_text_is_refused_before_any_chunk_is_asked_for(synthesizer, text):
    with pytest.raises(TextError):
        synthesizer.stream(text)


@pytest.mark.parametrize("text", ["……", "😀", "---", "<speak>😀</speak>"])
@pytest.mark.parametrize("arriving", [str, iter])
def test_text_with_nothing_to_say_is_a_short_silence(synthesizer, text, arriving):
    speech = synthesizer.speak(arriving(text))
    assert 0.1 < speech.seconds < 0.5 and not speech.samples.any() and not speech.timings
    assert [text[s.start : s.end] for s in speech.skipped] == [re.sub("</?speak>", "", text)]


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 44_100, 47_999])
def test_chunks_at_any_rate_join_into_the_whole_resampled(synthesizer, rate):
    text = "你好。第2名！真的吗？"
    own, asked = (synthesizer.speak(text, seed=0, sample_rate=each) for each in (None, rate))
    expected = soxr.resample(own.samples, own.sample_rate, rate)
    assert (asked.sample_rate, asked.timings) == (rate, own.timings)
    assert asked.samples.dtype == np.float32 and 0 <= len(asked.samples) - len(expected) <= 1
    np.testing.assert_allclose(asked.samples[: len(expected)], expected, atol=2**-14)


@pytest.mark.parametrize(
    "text",
    [
        "<speak>" + '好<break time="30s"/>' * 3 + "</speak>",
        '<speak><prosody rate="0.25">' + SENTENCE * 8 + "</prosody></speak>",
        "9" * 15 + SENTENCE * 100_000,
    ],
    ids=["breaks", "slow", "long"],
)
def test_speech_past_a_limit_is_refused_before_any_is_made(synthesizer, monkeypatch, text):
    monkeypatch.setattr(Graphs, "encode", None)
    with pytest.raises(TooLongError, match="60 seconds"):
        synthesizer.stream(text, max_seconds=60)


@pytest.mark.parametrize("arriving", [str, iter])
def test_a_limit_admits_all_that_fits_and_no_more(synthesizer, arriving):
    seconds = synthesizer.speak(arriving(PARAGRAPH), seed=0).seconds
    assert synthesizer.speak(arriving(PARAGRAPH), seed=0, max_seconds=seconds).seconds == seconds
    with pytest.raises(TooLongError):
        synthesizer.speak(arriving(PARAGRAPH), seed=0, max_seconds=seconds - 0.01)


def test_a_bad_model_or_thread_count_is_refused(tmp_path):
    with pytest.raises(FileError, match="not a model folder"):
        kouji.Synthesizer(tmp_path)
    with pytest.raises(OptionError, match="threads"):
        kouji.Synthesizer(threads=0)


def test_the_decoders_noise_is_normal_and_white():
    noise = normal_noise(np.random.default_rng(0), 301, 99)
    assert (noise.shape, noise.dtype) == ((301, 99), np.float32)
    assert stats.kstest(noise.ravel(), "norm").pvalue > 0.01
    correlation = np.fft.irfft(np.abs(np.fft.rfft(noise.ravel()[1:])) ** 2) / noise.size
    assert np.abs(correlation[1:]).max() < 0.03


@pytest.mark.parametrize(
    ("text", "letters"), [("I have a USB key.", "USB"), ("用AI买B股", "AIB"), ("A cat.", "")]
)
def test_only_spelled_letters_are_given_more_time(text, letters):
    syllables = list(kouji.read(text).syllables)
    script = write_script(Utterance(syllables, None))
    slowed = (
        s for s, span in zip(syllables, script.spans, strict=True) if span[0] in script.spelled
    )
    assert "".join(syllable.character for syllable in slowed) == letters


def test_letters_spelled_in_mandarin_get_more_time_than_the_same_syllables(synthesizer):
    passages = (Passage(text, english=False) for text in ("用PDT", "用屁地替"))
    spelled, written = (synthesizer.speak(passage, seed=0) for passage in passages)
    assert len(spelled.samples) > 1.15 * len(written.samples)
