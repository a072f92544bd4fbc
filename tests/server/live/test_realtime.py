"""With OpenAI's own client. Every event must fit that client's types."""

import io
from base64 import b64decode
from contextlib import contextmanager
from itertools import groupby

import numpy as np
import openai
import pytest
import soundfile
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter

TEXT = "今天天气很好。我们去散步吧！"
EVENT = TypeAdapter(RealtimeServerEvent)


@contextmanager
def connected(server):
    with (
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="secret") as client,
        client.realtime.connect(model="gpt-realtime-2.1-mini") as connection,
    ):
        assert until(connection, "session.created")[0].session.audio.output.format.rate == 24_000
        yield connection


def until(connection, *kinds):
    events = []
    while not events or events[-1].type not in (*kinds, "error"):
        events.append(EVENT.validate_json(connection.recv_bytes()))
    return events


def message(text, role="user"):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def deltas(events, kind):
    return [event.delta for event in events if event.type == f"response.{kind}.delta"]


def audio_of(events):
    return b"".join(map(b64decode, deltas(events, "output_audio")))


def test_a_response_reads_out_the_messages_since_the_last(keyed_server, synthesizer):
    with connected(keyed_server) as connection:
        output = {"voice": "marin", "speed": 1.5}
        connection.session.update(
            session={"type": "realtime", "instructions": "Read it.", "audio": {"output": output}}
        )
        assert until(connection, "session.updated")[0].session.audio.output.voice == "marin"
        for text in (TEXT, "再见。"):
            connection.conversation.item.create(item=message("不读这句。", "system"))
            connection.conversation.item.create(item=message(text))
            connection.response.create(response={"metadata": {"topic": "weather"}})
            events = until(connection, "response.done")
            response = events[-1].response
            assert (response.status, response.metadata) == ("completed", {"topic": "weather"})
            assert response.output[0].content[0].transcript == text
            assert "".join(deltas(events, "output_audio_transcript")) == text
            seconds = synthesizer.speak(text, speed=1.5).seconds
            assert len(audio_of(events)) / 2 / 24_000 == pytest.approx(seconds, rel=0.25, abs=0.3)
    kinds = [event.type for event in events if event.type.startswith("response.")]
    assert [kind for kind, _ in groupby(kinds) if "transcript" not in kind] == [
        "response.created",
        "response.output_item.added",
        "response.content_part.added",
        "response.output_audio.delta",
        "response.output_audio.done",
        "response.content_part.done",
        "response.output_item.done",
        "response.done",
    ]


@pytest.mark.parametrize(
    ("audio_format", "subtype", "rate"),
    [
        ({"type": "audio/pcm", "rate": 44_100}, "PCM_16", 44_100),
        ({"type": "audio/pcmu"}, "ULAW", 8000),
        ({"type": "audio/pcma"}, "ALAW", 8000),
    ],
)
def test_a_response_may_bring_its_own_input_and_format(
    server, synthesizer, audio_format, subtype, rate
):
    with connected(server) as connection:
        audio = {"output": {"format": audio_format}}
        connection.response.create(
            response={"conversation": "none", "input": [message(TEXT)], "audio": audio}
        )
        encoded = io.BytesIO(audio_of(until(connection, "response.done")))
    samples, _ = soundfile.read(encoded, samplerate=rate, channels=1, subtype=subtype, format="RAW")
    speech = synthesizer.speak(TEXT)
    assert len(samples) / rate == pytest.approx(speech.seconds, rel=0.2)
    assert np.std(samples) == pytest.approx(np.std(speech.samples), rel=0.3)


def test_cancel_ends_a_response_and_its_work(server, gated_renders):
    gate, started = gated_renders
    with connected(server) as connection:
        gate.release()
        connection.response.create(response={"input": [message(TEXT * 100)]})
        item_id = until(connection, "response.output_audio.delta")[-1].item_id
        connection.response.cancel()
        connection.conversation.item.truncate(item_id=item_id, content_index=0, audio_end_ms=100)
        until(connection, "conversation.item.truncated")
        gate.release(1000)
        response = until(connection, "response.done")[-1].response
    assert (response.status, response.status_details.reason) == ("cancelled", "client_cancelled")
    assert response.output[0].status == "incomplete" and len(started) < 20


def test_mistakes_are_errors_and_the_session_goes_on(strict_server):
    with connected(strict_server) as connection:
        for mistake in [
            {"type": "response.create", "response": {"instructions": "Say hello."}},
            {"type": "response.cancel"},
            {"type": "input_audio_buffer.append", "audio": ""},
            {"type": "session.update", "session": {"output_modalities": ["text"]}},
            {"type": "session.update", "session": {"audio": {"output": {"voice": "nobody"}}}},
            {"type": "conversation.item.create", "item": message("好" * 201)},
        ]:
            connection.send(mistake | {"event_id": "mine"})
            assert until(connection)[0].error.event_id == "mine"
        connection.response.create(response={"input": [message(TEXT * 5)]})
        events = until(connection, "response.done")
        assert events[-1].response.status_details.error.code == "speech_too_long"
        assert not audio_of(events)
        connection.response.create(response={"input": [message("好")]})
        assert until(connection, "response.done")[-1].response.status == "completed"
