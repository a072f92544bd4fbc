"""Loading other people's models from the Hugging Face hub or a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from kouji.errors import FileError


@contextmanager
def loading(what: str, advice: str) -> Iterator[None]:
    """Keep transformers quiet, and turn its failure to load into one line that ends in `advice`."""
    from transformers.utils import logging

    # Or a model without safetensors would start a thread that asks the hub to convert it.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise FileError(f"cannot get {what}; {advice}") from error
