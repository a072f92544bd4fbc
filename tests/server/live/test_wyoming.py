"""With the `wyoming` package's client, in the order of events that Home Assistant sends."""

import asyncio
import socket
from functools import wraps

import pytest
from wyoming.audio import AudioChunk, AudioStart
from wyoming.client import AsyncTcpClient
from wyoming.event import read_event
from wyoming.info import Describe, Info
from wyoming.tts import (
    Synthesize,
    SynthesizeChunk,
    SynthesizeStart,
    SynthesizeStop,
    SynthesizeVoice,
)

from kouji.text.phones import has_english

TEXT = "客厅的灯已经打开。现在是26.5℃。"


def on_a_loop(test):
    @wraps(test)
    def run(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 30))

    return run


async def until(client, kind):
    events = [await client.read_event()]
    while events[-1].type != kind:
        events.append(await client.read_event())
    return events


def seconds_of(events):
    chunks = [AudioChunk.from_event(event) for event in events if event.type == "audio-chunk"]
    return sum(chunk.seconds for chunk in chunks)


@on_a_loop
async def test_it_lists_its_voices_and_speaks_in_one(server, synthesizer):
    async with AsyncTcpClient("127.0.0.1", server.wyoming_port) as client:
        await client.write_event(Describe().event())
        [program] = Info.from_event(await client.read_event()).tts
        assert program.installed and program.supports_synthesize_streaming
        assert [voice.name for voice in program.voices] == synthesizer.voices
        assert all(voice.installed and "zh-CN" in voice.languages for voice in program.voices)
        english = has_english(synthesizer.description.phones)
        assert ("en-US" in program.voices[0].languages) == english
        voice = synthesizer.voices[-1]
        await client.write_event(Synthesize(TEXT, SynthesizeVoice(voice)).event())
        events = await until(client, "audio-stop")
    start = AudioStart.from_event(events[0])
    assert (start.rate, start.width, start.channels) == (synthesizer.sample_rate, 2, 1)
    assert seconds_of(events) == pytest.approx(synthesizer.speak(TEXT, voice).seconds, rel=0.2)


@on_a_loop
async def test_a_stream_sounds_before_it_ends_and_is_said_once(server, synthesizer):
    async with AsyncTcpClient("127.0.0.1", server.wyoming_port) as client:
        await client.write_event(SynthesizeStart().event())
        for character in TEXT[:-4]:
            await client.write_event(SynthesizeChunk(character).event())
        events = await until(client, "audio-chunk")
        for message in (SynthesizeChunk(TEXT[-4:]), Synthesize(TEXT), SynthesizeStop(), Describe()):
            await client.write_event(message.event())
        events += await until(client, "synthesize-stopped")
    assert events[0].type == "audio-start" and events[-2].type == "audio-stop"
    assert seconds_of(events) == pytest.approx(synthesizer.speak(TEXT).seconds, rel=0.2)


@on_a_loop
async def test_the_audio_has_the_servers_rate(start_server, synthesizer):
    async with AsyncTcpClient("127.0.0.1", start_server(sample_rate=8000).wyoming_port) as client:
        await client.write_event(Synthesize(TEXT).event())
        events = await until(client, "audio-stop")
    assert {event.data["rate"] for event in events[:-1]} == {8000}
    assert seconds_of(events) == pytest.approx(synthesizer.speak(TEXT).seconds, rel=0.2)


@on_a_loop
async def test_a_refusal_still_ends_as_home_assistant_expects(strict_server):
    async with AsyncTcpClient("127.0.0.1", strict_server.wyoming_port) as client:
        for request, code in [
            (Synthesize("好", SynthesizeVoice("nobody")), "invalid_option"),
            (Synthesize(TEXT * 5), "speech_too_long"),
            (Synthesize("好" * 201), "string_above_max_length"),
        ]:
            await client.write_event(request.event())
            _, error, _ = await until(client, "audio-stop")
            assert error.data["code"] == code
        for message in (SynthesizeStart(), SynthesizeChunk(TEXT * 5), SynthesizeStop()):
            await client.write_event(message.event())
        events = await until(client, "synthesize-stopped")
    assert events[-3].data["code"] == "speech_too_long" and seconds_of(events) <= 5


@pytest.mark.parametrize(
    ("line", "last"),
    [
        ('{"type": "synthesize", "data": {"text": "好"}}', "audio-stop"),
        ('{"type": "synthesize", "data": {"text": 7}}', "error"),
        ('{"type": "synthesize", "data_length": 1000000000}', "error"),
        ('{"type": "synthesize"}', "error"),
        ("[]", "error"),
        ('POST / HTTP/1.1\r\n\r\n{"type": "describe"}', None),
    ],
)
def test_one_line_from_a_client_that_then_closes_its_half(server, line, last):
    with socket.create_connection(("127.0.0.1", server.wyoming_port), 30) as connection:
        connection.sendall(f"{line}\n".encode())
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile("rb") as stream:
            kinds = [event.type for event in iter(lambda: read_event(stream), None)]
    assert [None, *kinds][-1] == last
