"""Who may use a server, and how much."""

import math
import re
from dataclasses import dataclass, field

from kouji.audio.encoding import check_rate
from kouji.errors import OptionError

MAX_INSTRUCTIONS = 4096  # characters
# A player takes audio only as fast as it plays, and the system's buffers hold minutes of it.
STALL_SECONDS = 600
_SECONDS_A_CHARACTER, _LEAST_SECONDS = 0.5, 60  # Prose takes about half as long.
_ORIGIN = re.compile(r"[a-z][a-z+-]*://[^/\s]+")


@dataclass(frozen=True)
class Settings:
    api_key: str | None = field(default=None, repr=False)  # Without one, only this machine may.
    allowed_origins: tuple[str, ...] = ()  # of other sites whose pages may call the API
    max_characters: int = 4096  # in one request
    max_requests: int = 64  # being spoken at once
    max_seconds: float | None = None  # of speech for one request; see `seconds_limit`
    sample_rate: int | None = None  # Hz, for a request that names none; None is the model's own

    def __post_init__(self) -> None:
        if self.api_key is not None and not re.fullmatch("[!-~]+", self.api_key):
            raise OptionError("the API key must be printable ASCII without spaces, and not empty")
        if min(self.max_characters, self.max_requests) < 1:
            raise OptionError("the limits on characters and requests must be 1 or more")
        if self.max_seconds is not None and not 0 < self.max_seconds < math.inf:
            raise OptionError(f"the limit on seconds must be above 0, not {self.max_seconds:g}")
        if self.sample_rate is not None:
            check_rate("mp3", self.sample_rate)  # the format of a request that names none
        for origin in self.allowed_origins:
            if not _ORIGIN.fullmatch(origin):
                raise OptionError(f"an origin is like https://example.com:8443, not {origin!r}")

    @property
    def seconds_limit(self) -> float:
        """Pauses, numbers and a low speed can make a few characters last for hours."""
        return self.max_seconds or max(_LEAST_SECONDS, _SECONDS_A_CHARACTER * self.max_characters)

    @property
    def max_body_bytes(self) -> int:
        """Room for the longest input and instructions, if JSON spends 12 bytes on a character."""
        return 12 * (self.max_characters + MAX_INSTRUCTIONS) + 4096
