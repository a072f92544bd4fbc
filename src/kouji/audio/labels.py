"""The label that says that audio is synthetic, in the form that each container takes.

The fields are those of GB 45438-2025, and the places those of its practice guide for audio files,
TC260-PG-202510A.
"""

import json
import os
import struct

KEY = b"AIGC"
_PRODUCER = "Kouji"

_FLAC_STREAM_INFO_END = 42  # bytes: the magic, a block's header, and the 34 of STREAMINFO
_FLAC_LAST_BLOCK, _FLAC_COMMENT_BLOCK = 0x80, 4
_OGG_CHECKSUM, _OGG_SEGMENT_COUNT = slice(22, 26), 26  # places in a page's header


def synthetic_label(identifier: str) -> bytes:
    """The label as JSON. "1" means that the content is certainly synthetic."""
    # The standard wants the name or code of whoever provides the service, which only they know.
    producer = os.environ.get("KOUJI_CONTENT_PRODUCER") or _PRODUCER
    fields = {
        "Label": "1",
        "ContentProducer": producer,
        "ProduceID": identifier,
        "ReservedCode1": "",
        "ContentPropagator": producer,
        "PropagateID": identifier,
        "ReservedCode2": "",
    }
    return json.dumps(fields, separators=(",", ":")).encode()


def label_with_id3(opening: bytes, label: bytes) -> bytes:
    """Put an ID3v2.3 tag with one TXXX frame before the opening of an MP3 or AAC stream."""
    content = b"\0" + KEY + b"\0" + label  # The first byte names Latin-1.
    frame = b"TXXX" + struct.pack(">IH", len(content), 0) + content
    seven_bit_size = bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + seven_bit_size + frame + opening


def label_flac(opening: bytes, label: bytes) -> bytes:
    """Replace the metadata after STREAMINFO with a comment block that holds the label."""
    end, is_last = len(b"fLaC"), False
    while not is_last:
        is_last = opening[end] >= _FLAC_LAST_BLOCK
        end += 4 + int.from_bytes(opening[end + 1 : end + 4])
    comment = _vorbis_comment(label)
    block = bytes([_FLAC_LAST_BLOCK | _FLAC_COMMENT_BLOCK]) + len(comment).to_bytes(3) + comment
    return b"fLaC\0" + opening[5:_FLAC_STREAM_INFO_END] + block + opening[end:]


def label_opus(opening: bytes, label: bytes) -> bytes:
    """Replace the second Ogg page, which holds the comments, with one that holds the label."""
    start = _ogg_page_end(opening, 0)
    packet = b"OpusTags" + _vorbis_comment(label)
    segments = [255] * (len(packet) // 255) + [len(packet) % 255]
    header = opening[start : start + _OGG_SEGMENT_COUNT]
    page = bytearray(header + bytes([len(segments), *segments]) + packet)
    page[_OGG_CHECKSUM] = bytes(4)
    page[_OGG_CHECKSUM] = struct.pack("<I", _ogg_checksum(page))
    return opening[:start] + page + opening[_ogg_page_end(opening, start) :]


def _vorbis_comment(label: bytes) -> bytes:
    vendor, field = _PRODUCER.encode(), KEY + b"=" + label
    return struct.pack("<I", len(vendor)) + vendor + struct.pack("<II", 1, len(field)) + field


def _ogg_page_end(stream: bytes, start: int) -> int:
    table = start + _OGG_SEGMENT_COUNT + 1
    segments = stream[table : table + stream[table - 1]]
    return table + len(segments) + sum(segments)


def _ogg_checksum(page: bytearray) -> int:
    """A CRC-32 with its bits in the opposite order to zlib's."""
    remainder = 0
    for byte in page:
        remainder ^= byte << 24
        for _ in range(8):
            remainder = remainder << 1 ^ (0x1_04C1_1DB7 if remainder >> 31 else 0)
    return remainder
