"""Which of a model's voices speaks for a name, be it the model's own or one of Azure's."""

from collections.abc import Mapping

from kouji.documents.azure import is_azure_voice, is_male
from kouji.errors import OptionError
from kouji.synthesis.model_folder import Voice

_HIGHEST_MALE = 165  # Hz


def is_high(voice: Voice) -> bool:
    """Whether it stands in for a woman's voice."""
    return voice.pitch_hz > _HIGHEST_MALE


class Cast:
    """Azure's voices take the model's of like pitch in turn, so that a dialogue keeps its parts."""

    def __init__(self, voices: Mapping[str, Voice], chosen: str | None) -> None:
        self._voices = voices
        self._chosen = next(iter(voices.values())) if chosen is None else self._own(chosen)
        self._stand_ins: dict[str, Voice] = {}

    def voice(self, name: str | None) -> Voice:
        if name is None:
            return self._chosen
        if name in self._voices or not is_azure_voice(name):
            return self._own(name)
        if name not in self._stand_ins:
            male, taken = is_male(name), list(self._stand_ins.values())
            self._stand_ins[name] = min(
                [self._chosen, *self._voices.values()],
                key=lambda each: (male == is_high(each), taken.count(each)),
            )
        return self._stand_ins[name]

    def _own(self, name: str) -> Voice:
        if name not in self._voices:
            raise OptionError(f"no voice {name!r}; choose from {', '.join(self._voices)}")
        return self._voices[name]
