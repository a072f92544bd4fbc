"""`kouji serve`."""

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
    max_characters: int = 4096,
    max_requests: int = 64,
) -> None:
    """Serve OpenAI's speech API and a web page.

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
    max_characters
        The longest input of one request.
    max_requests
        How many requests are spoken at once. More are answered 429.
    """
    from kouji.server import Settings, create_app
    from kouji.server.listening import address_of, http_server, listen

    settings = Settings(api_key, allowed_origins, max_characters, max_requests)
    with listen(host, port, settings) as listener:
        synthesizer = Synthesizer(model, threads, lexicon=lexicon)
        synthesizer.speak("你好")  # The first request should not wait for the dictionaries.
        server = http_server(create_app(synthesizer, settings))
        print(f"Listening on {address_of(listener)}", flush=True)
        server.run([listener])
