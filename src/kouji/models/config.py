"""What the configuration of every speech model holds."""

from kouji.audio.spec import AudioSpec
from kouji.files import Record
from kouji.text.phones import MANDARIN_PHONES


class ModelConfig(Record, frozen=True, kw_only=True):
    audio: AudioSpec
    phones: tuple[str, ...] = MANDARIN_PHONES  # by id; training adds those that its data needs
