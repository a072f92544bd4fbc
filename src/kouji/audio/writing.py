"""Samples to audio files that say that they are synthetic."""

import json
import struct
import uuid
from collections.abc import Iterable

import soundfile

from kouji.audio.samples import SAMPLE_RATE, Samples
from kouji.files import PathLike, atomic


def synthetic_label() -> str:
    """The implicit label of GB 45438-2025. "1" means that the content is certainly synthetic."""
    identifier = uuid.uuid4().hex
    fields = {
        "Label": "1",
        "ContentProducer": "Kouji",
        "ProduceID": identifier,
        "ReservedCode1": "",
        "ContentPropagator": "Kouji",
        "PropagateID": identifier,
        "ReservedCode2": "",
    }
    return json.dumps(fields)


def write_audio(path: PathLike, chunks: Iterable[Samples]) -> None:
    """Write a 16-bit WAV file, a chunk at a time."""
    with atomic(path) as scratch, scratch.open("w+b") as stream:
        with soundfile.SoundFile(stream, "w", SAMPLE_RATE, 1, "PCM_16", format="WAV") as sound:
            for chunk in chunks:
                sound.write(chunk)
        label = synthetic_label().encode()
        label += b" " * (len(label) % 2)
        stream.seek(0, 2)
        stream.write(b"AIGC" + struct.pack("<I", len(label)) + label)
        size = stream.tell() - 8
        stream.seek(4)
        stream.write(struct.pack("<I", size))
