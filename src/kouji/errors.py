"""What a user can get wrong. The command prints each of these as one line."""


class KoujiError(Exception):
    """The base of every error that Kouji raises on purpose."""


class TextError(KoujiError):
    """Text, pinyin or a lexicon that cannot be read aloud."""


class TooLongError(TextError):
    """Text whose speech would last longer than the caller allows."""


class AudioError(KoujiError):
    """Audio that cannot be read or written."""


class FileError(KoujiError):
    """A file that is missing, damaged, unwritable or in an unknown format."""


class OptionError(KoujiError, ValueError):
    """An option or setting with an unknown name or a value out of range."""


class CorpusError(KoujiError):
    """A corpus that cannot be turned into training data."""


class TrainingError(KoujiError):
    """A run that cannot start or go on."""


class DetectorError(KoujiError):
    """A detector that cannot be loaded or run, or scores that cannot be measured."""
