import asyncio
import threading
import tracemalloc
from itertools import repeat

import numpy as np
import pytest

import kouji
from kouji.errors import OptionError, TextError
from kouji.synthesis import Speech, performance
from kouji.synthesis.rendering import Rendering

TEXT = "圆周率约是**3.14**。\n\n| 甲 | 乙 |\n|--|--|\n```\nx = 1\n```\n他在银行，不在家！"


def said(chunks):
    return "".join(timing.character for chunk in chunks for timing in chunk.timings)


@pytest.fixture
def rendered(monkeypatch):
    """The utterances that were rendered, by a stand-in that takes no time."""
    lengths = []

    def silence(graphs, model, utterance, delivery, random):
        lengths.append(len(utterance.syllables))
        return Rendering(np.zeros(100, np.float32), np.zeros((lengths[-1], 2)))

    monkeypatch.setattr(performance, "render", silence)
    return lengths


async def trickle(fragments):
    for fragment in fragments:
        await asyncio.sleep(0)
        yield fragment


def gathered(chunks):
    async def gather():
        return [chunk async for chunk in chunks]

    return asyncio.run(gather())


@pytest.mark.parametrize(
    "way",
    [
        lambda synthesizer: synthesizer.stream(iter(TEXT), seed=0),
        lambda synthesizer: synthesizer.stream(list(TEXT), seed=0),
        lambda synthesizer: gathered(synthesizer.astream(trickle(TEXT), seed=0)),
        lambda synthesizer: gathered(synthesizer.astream(iter(TEXT), seed=0)),
        lambda synthesizer: gathered(synthesizer.astream(TEXT, seed=0)),
    ],
)
def test_fragments_give_the_speech_of_the_whole(synthesizer, way):
    whole, live = synthesizer.speak(TEXT, seed=0), Speech.join(way(synthesizer))
    assert np.array_equal(live.samples, whole.samples)
    assert (live.timings, live.skipped) == (whole.timings, whole.skipped)
    assert live.subtitles() == whole.subtitles()


def test_the_first_clause_is_spoken_before_more_text_is_asked_for(synthesizer):
    fragments = iter(["你", "好", "，", "世界", "，很大", "。", "再见"])
    chunks = synthesizer.stream(fragments)
    assert said([next(chunks)]) == "你好" and said([next(chunks)]) == "世界很大"
    assert list(fragments) == ["再见"]


def test_flush_speaks_what_is_held_and_the_places_go_on_counting(synthesizer):
    live, chunks = synthesizer.live(), []
    for text, expected in [
        ("共3", "共三"),
        ("35个", "三十五个"),
        (" ", ""),
        ("<speak>好</speak>", "好"),
    ]:
        for character in text:
            live.feed(character)
            assert not list(live.ready())
        live.flush()
        chunks += (new := list(live.ready()))
        assert said(new) == expected
    timings = Speech.join(chunks).timings
    assert [timing.start for timing in timings] == [0, 1, 2, 2, 2, 4, 13]
    assert timings[2].start_seconds - timings[1].end_seconds == pytest.approx(0.45, abs=0.02)


def test_what_is_skipped_after_the_last_sentence_is_still_reported(synthesizer):
    assert [s.text for s in synthesizer.speak(iter("好。😀")).skipped] == ["😀"]


def test_a_reader_waits_for_text_from_another_thread(synthesizer):
    live, heard = synthesizer.live(), threading.Event()

    def write():
        live.feed("你好。")
        live.feed("再见" if heard.wait(30) else "")
        live.close()

    threading.Thread(target=write).start()
    assert [heard.set() or said([chunk]) for chunk in live] == ["你好", "再见"]
    with pytest.raises(TextError, match="after close"):
        live.feed("好")


def test_a_task_waits_for_text_and_is_woken_by_cancel(synthesizer):
    async def converse():
        live, heard = synthesizer.live(), []
        asyncio.get_running_loop().call_later(0.01, live.feed, "你好。再")
        async for chunk in live:
            heard.append(chunk)
            threading.Timer(0.01, live.cancel).start()
        return said(heard)

    assert asyncio.run(asyncio.wait_for(converse(), 30)) == "你好"


@pytest.mark.parametrize("threads", [1, 2])
def test_cancel_stops_the_work(rendered, threads):
    live = kouji.Synthesizer(threads=threads).live()
    live.feed("你好。" * 1000)
    chunks = iter(live)
    next(chunks), next(chunks)
    live.cancel()
    live.feed("再见。")
    live.close()
    assert not list(chunks) and len(rendered) <= 2 + 2 * threads


def test_a_chunk_that_is_being_made_when_cancel_comes_is_dropped(synthesizer, monkeypatch):
    live, render = synthesizer.live(), performance.render
    monkeypatch.setattr(performance, "render", lambda *all: live.cancel() or render(*all))
    live.feed("你好。再见。")
    assert not list(live)


def test_memory_does_not_grow_with_the_text(synthesizer, rendered):
    def peak(lines):
        tracemalloc.start()
        for _ in synthesizer.stream(repeat("- **今天**晴😀，见[图](a.png)。\n", lines)):
            rendered.clear()
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(2)
    assert peak(600) < peak(60) + 20_000


def test_mistakes(synthesizer):
    with pytest.raises(OptionError, match="speed"):
        synthesizer.live(speed=9)
    with pytest.raises(TextError, match="not NoneType"):
        list(synthesizer.stream(iter(["好", None])))
    with pytest.raises(TextError, match="empty"):
        list(synthesizer.stream(iter(["", " "])))
    with pytest.raises(TextError, match="empty"):
        gathered(synthesizer.astream(trickle([])))
    with pytest.raises(TextError, match="SSML, line 1"):
        list(synthesizer.stream(iter("<speak>好")))
