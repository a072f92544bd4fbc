"""The models that judge speech, each loaded when it is first needed and then kept."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from kouji.audio import Samples
from kouji.evaluation.measures.distill_mos import DistillMos
from kouji.evaluation.measures.dnsmos import Dnsmos
from kouji.evaluation.measures.recognition import WHISPER, Recogniser
from kouji.progress import track


class Opinions(NamedTuple):
    """Two estimates of the mean opinion score, from 1 to 5."""

    distill_mos: float
    dnsmos: float


class Judges:
    """`whisper` is a model on the Hugging Face hub, or a folder."""

    def __init__(self, whisper: str = WHISPER) -> None:
        self._whisper = whisper

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self._whisper)

    @cached_property
    def _raters(self) -> tuple[DistillMos, Dnsmos]:
        return DistillMos(), Dnsmos()

    def opinions(self, clips: Sequence[Samples]) -> Opinions:
        """The means over clips at ANALYSIS_RATE."""
        scores = [[rater.score(clip) for rater in self._raters] for clip in track(clips, "Rating")]
        return Opinions(*map(fmean, zip(*scores, strict=True)))
