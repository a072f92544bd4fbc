"""Which voices a model gets: single speakers, or blends of them."""

import math
from collections.abc import Iterable, Mapping, Sequence

import torch
from torch import Tensor

from kouji.errors import OptionError
from kouji.training.run_folder import Trained

Blend = dict[str, float]  # each speaker's share; the shares sum to one


def parse_voices(specifications: Iterable[str]) -> dict[str, Blend]:
    """Read "SPEAKER", "NAME=SPEAKER" or "NAME=A:2,B,C", in which A counts twice."""
    voices: dict[str, Blend] = {}
    for specification in specifications:
        name, _, members = (part.strip() for part in specification.partition("="))
        if not name or name in voices:
            raise OptionError(f"each voice needs a name of its own: {specification!r}")
        weights: dict[str, float] = {}
        for member in (members or name).split(","):
            speaker, _, written = (part.strip() for part in member.partition(":"))
            weights[speaker] = weights.get(speaker, 0) + _weight(written or "1")
        voices[name] = {speaker: w / sum(weights.values()) for speaker, w in weights.items()}
    return voices


def _weight(written: str) -> float:
    try:
        weight = float(written)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise OptionError(f"a speaker's weight must be a number above 0, not {written!r}")
    return weight


def voice_embeddings(
    trained: Trained, voices: Mapping[str, Blend], manners: Mapping[str, Blend]
) -> Tensor:
    """[voices, width]. A voice that is not in `manners` has the manner of its own speakers."""
    table, width = trained.model.speakers.weight.detach(), trained.model.manner_width
    if manners and not width:
        raise OptionError("this model's voices have no manner apart from their timbre")
    if unknown := sorted(manners.keys() - voices.keys()):
        raise OptionError(f"a manner is given for {unknown[0]!r}, which is not a voice")
    embeddings = {name: _blend(blend, trained.speakers, table) for name, blend in voices.items()}
    for name, blend in manners.items():
        embeddings[name][-width:] = _blend(blend, trained.speakers, table)[-width:]
    return torch.stack(list(embeddings.values()))


def _blend(blend: Mapping[str, float], speakers: Sequence[str], table: Tensor) -> Tensor:
    """The weighted mean [width] of the speakers' rows in `table` [speakers, width]."""
    if unknown := [speaker for speaker in blend if speaker not in speakers]:
        raise OptionError(f"no speaker {unknown[0]!r}; the run has {', '.join(speakers)}")
    return table.new_tensor([blend.get(speaker, 0.0) for speaker in speakers]) @ table
