"""Ranges of settings, checked when a configuration is read."""

from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=1)]
Even = Annotated[int, Meta(ge=2, multiple_of=2)]
Whole = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]
SegmentFrames = Annotated[int, Meta(ge=4)]  # Fewer would not fill a spectrogram's window.


def require_odd(*kernels: int) -> None:
    """An even kernel has no centre, so it cannot keep a sequence's length."""
    if any(kernel % 2 == 0 for kernel in kernels):
        raise ValueError("kernels must be odd")
