"""The ways in which corpora list their recordings."""

from pathlib import Path

from kouji.audio.finding import AUDIO_SUFFIXES
from kouji.corpus.layouts.listings import read_listing
from kouji.corpus.layouts.loose import read_loose, read_single
from kouji.corpus.layouts.published import read_published
from kouji.corpus.layouts.recording import SOLE_SPEAKER, Recording
from kouji.errors import CorpusError
from kouji.files import PathLike

__all__ = ["SOLE_SPEAKER", "Recording", "list_recordings", "read_corpus"]


def list_recordings(corpus: PathLike) -> list[Recording]:
    """What a listing, a folder or one audio file holds, some of which may be yet to be cut."""
    path = Path(corpus)
    if path.is_dir():
        recordings = read_published(path) or read_loose(path)
    elif path.suffix.lower() in AUDIO_SUFFIXES:
        recordings = read_single(path)
    else:
        recordings = read_listing(path)
    if not recordings:
        raise CorpusError(f"{path} lists no recordings")
    return recordings


def read_corpus(corpus: PathLike) -> list[Recording]:
    """The clips of a corpus in which each is a file with a text."""
    recordings = list_recordings(corpus)
    if uncut := next((recording for recording in recordings if not recording.is_clip), None):
        raise CorpusError(
            f"{uncut.audio} is not a short clip with a text; run `kouji prepare` on {corpus}, "
            "and name the manifest that it writes"
        )
    return recordings
