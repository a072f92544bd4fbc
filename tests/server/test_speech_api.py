import http.client
import io
import wave
from base64 import b64decode
from urllib.parse import urlencode

import av
import httpx2
import numpy as np
import openai
import pytest
import soundfile

from kouji.errors import OptionError
from kouji.server.stock_voices import stock_voices
from kouji.synthesis.graphs import Graphs
from kouji.synthesis.model_folder import Voice

TEXT = "今天天气很好。我们去散步吧！"
STOCK = "alloy ash ballad coral echo fable onyx nova sage shimmer verse marin cedar".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="any", max_retries=0) as opened:
        yield opened


@pytest.fixture(scope="module")
def speech(synthesizer):
    return synthesizer.speak(TEXT, seed=1)


@pytest.mark.parametrize(
    ("name", "codec", "media_type"),
    [
        (openai.omit, "mp3", "audio/mpeg"),
        ("opus", "opus", "audio/ogg"),
        ("aac", "aac", "audio/aac"),
        ("flac", "flac", "audio/flac"),
        ("wav", "pcm_s16le", "audio/wav"),
    ],
)
def test_the_official_client_gets_each_format(client, speech, name, codec, media_type):
    answer = client.audio.speech.create(
        model="tts-1", voice="alloy", input=TEXT, response_format=name, extra_body={"seed": 1}
    )
    assert answer.response.headers["content-type"] == media_type
    assert b"AIGC" in answer.content[:200]
    with av.open(io.BytesIO(answer.content)) as container:
        assert container.streams.audio[0].cctx.codec.canonical_name == codec
        seconds = sum(frame.samples / frame.rate for frame in container.decode(audio=0))
    assert seconds == pytest.approx(speech.seconds, abs=0.2)


def test_pcm_is_at_24_khz_unless_another_rate_is_asked_for(server, speech):
    for rate, asked in [(24_000, {}), (9001, {"sample_rate": 9001})]:
        body = server.speak(TEXT, response_format="pcm", seed=1, **asked).body
        assert len(body) / 2 == pytest.approx(speech.seconds * rate, abs=1)


@pytest.mark.parametrize("name", ["wav", "flac"])
def test_lossless_answers_are_the_synthesizers_samples(server, synthesizer, name):
    voice, options = synthesizer.voices[-1], {"speed": 1.5, "seed": 2, "pitch": 2, "volume": -3}
    answer = server.speak(TEXT, response_format=name, voice={"id": voice}, **options)
    expected = synthesizer.speak(TEXT, voice, **options).samples
    np.testing.assert_allclose(soundfile.read(io.BytesIO(answer.body))[0], expected, atol=2**-15)


def test_the_fields_of_other_clients_are_accepted(server):
    extras = {"stream": True, "language": "zh", "lang_code": "z", "speed": None, "voice": "Alloy"}
    assert server.speak(seed=0, response_format="WAV", **extras).body == server.speak(seed=0).body


def test_without_streaming_the_length_is_stated(server):
    answer = server.speak(TEXT, response_format="mp3", stream=False)
    assert int(answer.headers["Content-Length"]) == len(answer.body) > 0


def test_an_address_and_a_form_give_what_json_does(server):
    fields = {"input": "1+1=2 & 50%", "response_format": "wav", "seed": 0, "speed": 1.5}
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    expected, encoded = server.ask(body=fields).body, urlencode(fields | {"voice": ""})
    assert expected.startswith(b"RIFF")
    assert server.ask(f"/v1/audio/speech?{encoded}").body == expected
    assert server.ask(body=encoded.encode(), headers=form).body == expected
    assert server.ask(body=fields, headers=form).body == expected
    parts = {name: (None, str(value)) for name, value in fields.items()}
    posted = httpx2.post(f"{server.url}/v1/audio/speech", files=parts, trust_env=False)
    assert posted.content == expected
    unescaped = "text=你好&response_format=wav&seed=0"
    assert server.ask(body=unescaped.encode(), headers=form).body == server.speak(seed=0).body
    gbk = server.ask(f"/v1/audio/speech?{urlencode({'input': '你好'}, encoding='gbk')}")
    assert gbk.status == 400 and "UTF-8" in gbk.json()["error"]["message"]


@pytest.mark.parametrize("text", ["……", "😀", "\ud800"])
def test_text_with_nothing_to_say_is_a_short_silence(server, text):
    samples, rate = soundfile.read(io.BytesIO(server.speak(text).body))
    assert 0 < len(samples) < rate and not samples.any()
    done = server.speak(text, stream_format="sse", timings=True).events()[-1]
    assert done["usage"]["output_tokens"] == 0
    assert server.ask("/v1/reading", {"input": text}).json()["tokens"] == []


@pytest.mark.parametrize(
    "fields",
    [
        {"input": "<speak>" + '好<break time="30s"/>' * 150 + "</speak>"},
        {"input": "今天天气很好。" * 500, "speed": 0.25},
        {"input": "好，" * 2000, "lexicon": {"好": "很好" * 50}},
    ],
    ids=["breaks", "speed", "lexicon"],
)
def test_speech_that_would_last_too_long_is_refused_before_any_work(server, gated_renders, fields):
    answer = server.ask(body=fields)
    assert (answer.status, answer.json()["error"]["code"]) == (400, "speech_too_long")
    assert not gated_renders[1]


def test_speech_that_outlasts_its_estimate_is_visibly_broken_off(strict_server, monkeypatch):
    decode = Graphs.decode
    monkeypatch.setattr(Graphs, "decode", lambda *arguments: np.tile(decode(*arguments), 4))
    text = "你好。再见。谢谢。"
    assert strict_server.speak(text).json()["error"]["code"] == "speech_too_long"
    last = strict_server.speak(text, stream_format="sse").events()[-1]
    assert (last["type"], last["error"]["code"]) == ("error", "speech_too_long")
    with pytest.raises(http.client.IncompleteRead):
        strict_server.speak(text, response_format="pcm")


def test_a_short_wav_states_its_length(server, speech):
    with wave.open(io.BytesIO(server.speak(TEXT, seed=1).body)) as reader:
        assert reader.getnframes() == len(speech.samples)


def test_events_carry_the_audio_and_end_with_usage(client, server):
    request = {"model": "any", "voice": "nova", "input": TEXT, "response_format": "pcm"}
    with client.audio.speech.with_streaming_response.create(
        **request, stream_format="sse", instructions="No effect.", extra_body={"seed": 1}
    ) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream")
        streamed = answer.read()
    same = server.ask(body=request | {"stream_format": "sse", "seed": 1})
    *deltas, done = same.events()
    assert streamed == same.body and len(deltas) > 1
    assert {(event["type"], *event) for event in deltas} == {
        ("speech.audio.delta", "type", "audio")
    }
    plain = server.ask(body=request | {"seed": 1})
    assert b"".join(b64decode(event["audio"]) for event in deltas) == plain.body
    assert done["type"] == "speech.audio.done"
    assert done["usage"] == {"input_tokens": 14, "output_tokens": 12, "total_tokens": 26}


def test_events_can_carry_timings_subtitles_and_the_final_opening(server, speech, tmp_path):
    *deltas, done = server.speak(TEXT, stream_format="sse", timings=True, seed=1).events()
    timings = [timing for event in deltas for timing in event["timings"]]
    assert timings == [timing._asdict() for timing in speech.timings]
    assert done["subtitles"] == {name: speech.subtitles(name) for name in ("srt", "vtt")}
    opening, audio = b64decode(done["opening"]), b"".join(b64decode(e["audio"]) for e in deltas)
    speech.save(tmp_path / "a.wav")
    assert opening + audio[len(opening) :] == (tmp_path / "a.wav").read_bytes()


def test_what_was_skipped_reaches_the_caller(server):
    text = "好😀。" + "再说一句话。" * 12 + "🎉"
    answer = server.speak(text)
    assert answer.headers["X-Kouji-Skipped-Count"] == "2"
    assert answer.headers["X-Kouji-Skipped"] == f"1-2,{len(text) - 1}-{len(text)}"
    done = server.speak("好😀", stream_format="sse").events()[-1]
    assert done["skipped"] == [{"text": "😀", "start": 1, "end": 2}]
    assert "X-Kouji-Skipped" not in server.speak().headers


def test_the_server_has_a_rate_for_requests_that_name_none(start_server, speech):
    server = start_server(sample_rate=8000)
    for rate, asked in [(8000, {}), (16_000, {"sample_rate": 16_000})]:
        info = soundfile.info(io.BytesIO(server.speak(TEXT, seed=1, **asked).body))
        assert (info.samplerate, info.duration) == (rate, pytest.approx(speech.seconds, abs=1e-3))
    raw = server.speak(TEXT, seed=1, response_format="pcm").body
    assert len(raw) / 2 == pytest.approx(24_000 * speech.seconds, abs=1)
    with pytest.raises(OptionError, match="Hz, not 16"):
        start_server(sample_rate=16)


def test_code_is_skipped_unless_layout_is_turned_off(server):
    def spoken(**fields):
        events = server.speak("好\n```\n代码\n```", stream_format="sse", **fields).events()
        return events[-1]["usage"]["output_tokens"]

    assert (spoken(), spoken(layout=False)) == (1, 3)


def test_ssml_is_read_unless_it_is_turned_off(server):
    def spoken(**fields):
        events = server.speak("<speak>好</speak>", stream_format="sse", **fields).events()
        return events[-1]["usage"]["output_tokens"]

    assert spoken() == 1 < spoken(ssml=False)


@pytest.mark.parametrize(
    ("fields", "param"),
    [
        ({"input": ""}, "input"),
        ({"input": " "}, "input"),
        ({"input": "好" * 4097}, "input"),
        ({"input": 7}, "input"),
        ({"input": "<speak>好"}, "input"),
        ({"voice": "../../model"}, "voice"),
        ({"voice": ""}, "voice"),
        ({"voice": {"name": "x"}}, "voice"),
        ({"speed": 4.5}, "speed"),
        ({"speed": float("nan")}, "speed"),
        ({"response_format": "midi"}, "response_format"),
        ({"timings": True}, "timings"),
        ({"sped": 2}, "sped"),
        ({"voice": {}}, "voice"),
        ({"lexicon": {"好": "hao"}}, "lexicon"),
        ({"lexicon": {"好": "好" * 101}}, "lexicon"),
        ({"pitch": float("inf")}, None),
        ({"volume": float("nan")}, None),
        ({"seed": -1}, None),
        ({"sample_rate": 0}, None),
    ],
)
def test_bad_fields_are_a_400_in_openais_shape(server, fields, param):
    answer = server.ask(body={"input": "好"} | fields)
    error = answer.json()["error"]
    assert (answer.status, error["type"], error["param"]) == (400, "invalid_request_error", param)
    assert set(error) == {"message", "type", "param", "code"} and error["message"]


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 50_000], ids=len)
def test_a_body_that_is_no_json_object_is_a_400(server, body):
    answer = server.ask(body=body)
    assert answer.status == 400 and "body" in answer.json()["error"]["message"]


def test_the_official_client_understands_errors(client):
    with pytest.raises(openai.BadRequestError) as refusal:
        client.audio.speech.create(model="tts-1", voice="nobody", input="好")
    assert refusal.value.param == "voice" and refusal.value.request_id
    with pytest.raises(openai.NotFoundError) as refusal:
        client.files.list()
    assert refusal.value.type == "invalid_request_error"


def test_lists_and_health(client, server, synthesizer):
    assert [model.id for model in client.models.list()] == [client.models.retrieve("kouji").id]
    voices = server.ask("/v1/audio/voices").json()["voices"]
    assert [voice["id"] for voice in voices] == synthesizer.voices
    assert {name for voice in voices for name in [voice["id"], *voice["aliases"]]} >= set(STOCK)
    assert server.ask("/v1/audio/models").json()["models"][0]["id"] == "kouji"
    assert server.ask("/health").json() == {"status": "ok"}
    assert "/v1/audio/speech" in server.ask("/openapi.json").json()["paths"]


def test_a_stock_name_speaks_as_the_voice_that_lists_it(server):
    for voice in server.ask("/v1/audio/voices").json()["voices"][:2]:
        for alias in voice["aliases"][:1]:
            own = server.speak(voice=voice["id"], seed=0)
            assert server.speak(voice=alias, seed=0).body == own.body


def test_stock_names_go_by_pitch_and_yield_to_a_models_own():
    voices = [Voice(name, {}, hertz, []) for name, hertz in [("a", 110), ("b", 220), ("echo", 230)]]
    stock = stock_voices(voices)
    assert (stock["alloy"], stock["onyx"], stock["nova"], stock["shimmer"]) == (*"aab", "echo")
    assert set(stock) == set(STOCK) - {"echo"}
    assert set(stock_voices(voices[:1]).values()) == {"a"}
