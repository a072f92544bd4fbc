"""`kouji serve`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from kouji.synthesis import Synthesizer


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    api_key: Annotated[str | None, Parameter(env_var="KOUJI_API_KEY")] = None,
    allowed_origins: Annotated[tuple[str, ...], Parameter(name="--allow-origin")] = (),
    model: Path | None = None,
    lexicon: Path | None = None,
    threads: int | None = None,
    sample_rate: int | None = None,
    max_characters: int = 4096,
    max_seconds: float | None = None,
    max_requests: int = 64,
    wyoming_port: int | None = None,
    wyoming_host: str = "127.0.0.1",
) -> None:
    """Serve OpenAI's speech APIs, a WebSocket, Home Assistant and a web page.

    Parameters
    ----------
    port
        With 0, any that is free.
    host
        The address to listen on. Any but a loopback one needs an API key.
    api_key
        What clients must send as `Authorization: Bearer KEY`.
    allowed_origins
        Another site whose pages may call the API, such as `http://localhost:3000`. May be repeated.
    model
        A folder made by `kouji export`, in place of the bundled model.
    lexicon
        A file of words with your own readings.
    threads
        How many cores to use. The default is all.
    sample_rate
        In Hz, for Wyoming and for requests that name none, except raw PCM over HTTP or a WebSocket.
        The default is the model's own.
    max_characters
        The longest input of one request.
    max_seconds
        The longest speech of one request. The default is half of `--max-characters`, and
        at least 60.
    max_requests
        How many requests are spoken at once. More are answered 429.
    wyoming_port
        Also answer Home Assistant on this port, usually 10200.
    wyoming_host
        The address for that port. Its protocol has no key, so anyone who reaches it may use it.
    """
    from kouji.server import Settings, create_app
    from kouji.server.listening import address_of, http_server, listen, open_port

    settings = Settings(
        api_key, allowed_origins, max_characters, max_requests, max_seconds, sample_rate
    )
    with ExitStack() as ports:
        listener, wyoming = ports.enter_context(listen(host, port, settings)), None
        if wyoming_port is not None:
            wyoming = ports.enter_context(open_port(wyoming_host, wyoming_port))
        synthesizer = Synthesizer(model, threads, lexicon=lexicon)
        # The first request should wait for no dictionary or parser.
        synthesizer.speak("**你好**，第1次用[Kouji](a.md)。This is it.")
        server = http_server(create_app(synthesizer, settings, wyoming), settings)
        print(f"Listening on {address_of(listener)}", flush=True)
        if wyoming:
            print(f"Wyoming on {address_of(wyoming, 'tcp')}", flush=True)
        server.run([listener])
