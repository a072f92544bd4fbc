"""Starting a run from the weights of another run, or of a model folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor

from kouji.errors import FileError
from kouji.files import PathLike
from kouji.synthesis import model_folder
from kouji.text.phones import has_english, is_english
from kouji.training import run_folder
from kouji.training.mixture import Mixture
from kouji.training.run_folder import RunDescription, under
from kouji.training.trainer import Trainer

BUNDLED = "bundled"
_LEAST_ENGLISH = 0.1  # share of syllables


class Source(NamedTuple):
    """Trained weights to start from."""

    name: str  # "bundled", or an absolute path
    folder: Path  # laid out as a run
    description: RunDescription

    @classmethod
    def find(cls, place: PathLike) -> Self:
        """`place` is a run, a model folder with trainable weights, or the string "bundled"."""
        root = model_folder.BUNDLED if place == BUNDLED else Path(place).resolve()
        for folder in (root, root / model_folder.TRAINABLE):
            if (folder / run_folder.DESCRIPTION).exists():
                name = BUNDLED if place == BUNDLED else str(root)
                return cls(name, folder, run_folder.read_description(folder))
        raise FileError(f"{place} is neither a run nor a model exported with --trainable")

    def initialise(self, trainer: Trainer, speakers: Sequence[str]) -> None:
        """Give a new trainer the averaged weights, and the judges that are of its kind."""
        state = run_folder.load_tensors(self.folder / run_folder.CHECKPOINT)
        weights = under("average", state)
        known = dict(zip(self.description.speakers, weights["speakers.weight"], strict=True))
        weights["speakers.weight"] = _speaker_table(known, speakers)
        for name, fresh in trainer.model.state_dict().items():
            if name.endswith(("phones.weight", "tones.weight")):
                # Phones that the source lacks start as they would in a new model.
                weights[name] = torch.cat([weights[name], fresh[len(weights[name]) :].cpu()])
        trainer.model.load_state_dict(weights)
        trainer.average.load_state_dict(weights)
        alike = self.description.settings.discriminators == trainer.settings.discriminators
        if alike and (discriminators := under("discriminators", state)):
            trainer.discriminators.load_state_dict(discriminators)
        same_phones = self.description.settings.model.phones == trainer.settings.model.phones
        if (
            trainer.phone_recogniser
            and same_phones
            and (phone_recogniser := under("phone_recogniser", state))
        ):
            trainer.phone_recogniser.load_state_dict(phone_recogniser)

    def keep_english(self, trainer: Trainer, data: Mixture) -> None:
        """Hold still the parts that read text, if the data would have them forget English.

        The speakers' embeddings go on steering those parts, so pace and pitch are still learnt.
        """
        syllables = [syllable for clip in data.clips for syllable in clip.pinyin.split()]
        scarce = sum(map(is_english, syllables)) < _LEAST_ENGLISH * len(syllables)
        knows = has_english(self.description.settings.model.phones)
        if scarce and knows and trainer.settings.keep_english:
            for name, part in trainer.model.named_children():
                part.requires_grad_(name not in trainer.model.reading_parts)


def _speaker_table(known: Mapping[str, Tensor], speakers: Sequence[str]) -> Tensor:
    """Known speakers keep their embeddings. New ones start as the mean, which is itself a voice."""
    mean = torch.stack(list(known.values())).mean(0)
    return torch.stack([known.get(speaker, mean) for speaker in speakers])
