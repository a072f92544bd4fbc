import io
import json

import pytest
import soundfile
from websockets import ConnectionClosed

TEXT = "圆周率约是3.14，**很重要**。我们明天再学！"


def send(connection, *fragments, then=None):
    for fragment in fragments:
        connection.send(json.dumps({"type": "text", "text": fragment}))
    if then:
        connection.send(json.dumps({"type": then}))


def answer(connection):
    """The audio, the timings and the closing event of one turn."""
    audio, timings = b"", []
    while True:
        if isinstance(message := connection.recv(30), bytes):
            audio += message
        elif (event := json.loads(message))["type"] == "timings":
            timings += event["timings"]
        elif event["type"] != "ready":
            return audio, timings, event


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_fragments_are_read_as_the_whole_at_any_rate(server, synthesizer, rate):
    with server.connect(f"/v1/audio/stream?sample_rate={rate}&timings=true") as connection:
        assert json.loads(connection.recv(30)) == {"type": "ready", "sample_rate": rate}
        send(connection, *TEXT, "😀", then="flush")
        audio, timings, done = answer(connection)
    whole = synthesizer.speak(TEXT).timings
    assert [(each["pinyin"], each["start"]) for each in timings] == [
        (each.pinyin, each.start) for each in whole
    ]
    assert len(audio) / 2 / rate == pytest.approx(timings[-1]["end_seconds"], abs=0.3)
    assert done == {"type": "done", "skipped": [{"text": "😀", "start": 25, "end": 26}]}


def test_markup_can_be_turned_off(server):
    with server.connect("/v1/audio/stream?timings=true&layout=false") as connection:
        send(connection, *"```\n代码\n```", then="flush")
        assert [each["character"] for each in answer(connection)[1]] == ["代", "码"]


def test_sound_comes_before_the_text_ends_and_each_turn_is_a_whole_file(server):
    with server.connect("/v1/audio/stream?response_format=wav&voice=Nova&seed=0") as connection:
        connection.recv(30)
        send(connection, "今天天气很好。我们")
        first = connection.recv(30)
        send(connection, "走吧", then="flush")
        send(connection, "好", then="flush")
        send(connection, then="flush")
        turns = [first + answer(connection)[0], answer(connection)[0], answer(connection)[0]]
    long, short, empty = (len(soundfile.read(io.BytesIO(turn))[0]) for turn in turns)
    assert long > 3 * short > empty == 0


def test_cancel_stops_the_work_and_the_connection_goes_on(server, gated_renders):
    gate, started = gated_renders
    with server.connect("/v1/audio/stream?timings=true") as connection:
        gate.release()
        send(connection, "今天天气很好。" * 200, then="flush")
        send(connection, "第二轮。")
        while not isinstance(connection.recv(30), bytes):
            pass
        send(connection, then="cancel")
        assert answer(connection)[2] == {"type": "cancelled"}
        gate.release(1000)
        send(connection, "停", then="flush")
        assert [timing["character"] for timing in answer(connection)[1]] == ["停"]
    assert len(started) < 20


def test_a_turn_past_a_limit_ends_in_an_error_and_the_next_is_spoken(strict_server):
    with strict_server.connect("/v1/audio/stream") as connection:
        for text, code in [("。" * 201, "string_above_max_length"), (TEXT * 5, "speech_too_long")]:
            send(connection, *text, then="flush")
            audio, _, event = answer(connection)
            assert event["error"]["code"] == code and len(audio) <= 5 * 24_000 * 2
        for message in ["{", "[]", b"\xff", '{"type": "text", "text": 7}']:
            connection.send(message)
            assert answer(connection)[2]["type"] == "error"
        send(connection, "好", then="flush")
        assert answer(connection)[2]["type"] == "done"


@pytest.mark.parametrize("query", ["voice=nobody", "sample_rate=1", "pitch=99", "sped=2"])
def test_bad_settings_are_refused_at_once(server, query):
    with server.connect(f"/v1/audio/stream?{query}") as connection:
        assert json.loads(connection.recv(30))["type"] == "error"
        with pytest.raises(ConnectionClosed):
            connection.recv(30)


def test_only_a_turn_takes_a_place_and_a_client_that_leaves_frees_it(start_server):
    server = start_server(max_requests=1)
    with server.connect("/v1/audio/stream") as connection:
        connection.recv(30)
        assert server.speak().status == 200
        send(connection, "今天天气很好。我们")
        assert isinstance(connection.recv(30), bytes) and server.speak().status == 429
    assert 200 in (server.speak().status for _ in range(100))
