"""Several speakers with one manner, so that a voice learns what only the others have said."""

from collections.abc import Sequence

import torch
from torch import Tensor

from kouji.errors import OptionError
from kouji.training.trainer import Trainer


def share_manners(trainer: Trainer, speakers: Sequence[str]) -> None:
    """Give each speaker of `shared_manners` its leader's manner, now and after every step."""
    shared, width = trainer.settings.shared_manners, trainer.model.manner_width
    if not shared:
        return
    if not width:
        raise OptionError("shared_manners: this model's voices have no manner apart")
    if unknown := sorted({*shared, *shared.values()} - {*speakers}):
        raise OptionError(f"shared_manners: the data has no speaker {unknown[0]!r}")
    names = [shared.get(speaker, speaker) for speaker in speakers]
    leaders = torch.tensor([speakers.index(name) for name in names], device=trainer.device)
    for table in (trainer.model.speakers.weight.data, trainer.average.speakers.weight.data):
        table[:, -width:] = table[leaders, -width:]
    together = (leaders[:, None] == leaders).float()

    def pooled(gradient: Tensor) -> Tensor:
        """Rows that start equal and get equal gradients stay equal."""
        return torch.cat([gradient[:, :-width], together @ gradient[:, -width:]], dim=1)

    trainer.model.speakers.weight.register_hook(pooled)
