"""Train a detector on genuine and synthetic speech, calibrate it and audit it."""

from kouji.hardening.running import Outcome, harden
from kouji.hardening.settings import Settings
from kouji.hardening.sources import clips_of_source

__all__ = ["Outcome", "Settings", "clips_of_source", "harden"]
