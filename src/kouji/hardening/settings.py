"""What a user may choose about hardening."""

import math

from kouji.errors import OptionError
from kouji.files import Record


class Settings(Record, frozen=True):
    """A run resumes only with the settings that it began with. None takes the network's own."""

    steps: int = 2000
    batch_clips: int | None = None  # Half are genuine and half are fake.
    rate: float | None = None  # The peak learning rate.
    seed: int = 0
    calibration_speakers: tuple[str, ...] = ()  # If none are named, they are drawn.
    test_speakers: tuple[str, ...] = ()
    max_rejected: float = 0.02  # The share of genuine calibration speech under the threshold.

    def __post_init__(self) -> None:
        if self.steps < 1:
            raise OptionError(f"steps must be 1 or more, not {self.steps}")
        if self.batch_clips is not None and (self.batch_clips < 2 or self.batch_clips % 2):
            raise OptionError(f"a batch needs an even number of clips, not {self.batch_clips}")
        if self.rate is not None and not 0 < self.rate < math.inf:
            raise OptionError(f"the rate must be more than 0, not {self.rate}")
        if self.seed < 0:
            raise OptionError(f"seed must be 0 or more, not {self.seed}")
        if not 0 <= self.max_rejected < 1:
            raise OptionError(f"max-rejected is a share from 0 up to 1, not {self.max_rejected}")
        if both := set(self.calibration_speakers) & set(self.test_speakers):
            raise OptionError(f"{min(both)} cannot be both a calibration and a test speaker")
