"""Chapters of AAC, joined without recoding into an audiobook: MP4 with a track of titles.

FFmpeg's muxer is not used. It keeps a record of every frame in memory, and it writes either the
tags that players show or the keyed metadata in which the label belongs, not both.
"""

import hashlib
import shutil
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from kouji.audio import labels
from kouji.errors import AudioError
from kouji.files import PathLike, atomic

_FRAME = 1024  # samples
_CHUNK = 256  # frames that share an entry in the table of offsets
_ADTS_HEADER = 7  # bytes
_RATES = 96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000
_TICKS = 1000  # a second, of the movie and of the titles
_IDENTITY = struct.pack(">9I", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
_PICTURE_TYPES = {b"\xff\xd8": 13, b"\x89P": 14}  # JPEG and PNG, by their first bytes


class _Spooled(NamedTuple):
    """Bytes that wait on disk, because they grow with the book."""

    stream: IO[bytes]
    size: int


type _Piece = bytes | _Spooled
type _Box = list[_Piece]


def write_m4b(
    path: PathLike,
    chapters: Sequence[tuple[str, Path]],
    title: str,
    author: str = "",
    cover: bytes = b"",
) -> None:
    """Join chapters, each a title and an .aac file that Kouji wrote, all at one rate."""
    with (
        atomic(path) as scratch,
        scratch.open("wb") as stream,
        tempfile.TemporaryFile(dir=scratch.parent) as sizes,
    ):
        _write(stream, _box(b"ftyp", b"M4B ", bytes(4), b"M4B M4A mp42isom"))
        data_start = stream.tell()
        stream.write(bytes(16))  # the header of the data, once its size is known
        frames, offsets, ends, digest = 0, [], [], hashlib.sha256()
        for _, file in chapters:
            for rate_index, frame in _frames(file):  # noqa: B007
                if frames % _CHUNK == 0:
                    offsets.append(stream.tell())
                sizes.write(len(frame).to_bytes(4))
                stream.write(frame)
                digest.update(frame)
                frames += 1
            ends.append(frames * _FRAME * _TICKS // _RATES[rate_index])

        bit_rate = 8 * (stream.tell() - data_start) * _TICKS // ends[-1]
        sound = _sound_track(rate_index, bit_rate, _Spooled(sizes, 4 * frames), offsets, ends[-1])
        titles = _title_track(stream, [name for name, _ in chapters], ends)
        data_size = stream.tell() - data_start
        times = struct.pack(">16xIQIH10x", _TICKS, ends[-1], 1 << 16, 1 << 8)
        header = _box(b"mvhd", b"\1\0\0\0", times, _IDENTITY, struct.pack(">24xI", 3))
        label = labels.synthetic_label(digest.hexdigest()[:32])
        _write(stream, _box(b"moov", header, sound, titles, _tags(title, author, cover, label)))
        stream.seek(data_start)
        stream.write(struct.pack(">I4sQ", 1, b"mdat", data_size))


def _frames(path: Path) -> Iterator[tuple[int, bytes]]:
    """The index of the rate, and the content, of each ADTS frame after the label."""
    with path.open("rb") as stream:
        tag = stream.read(10)
        stream.seek(sum(byte << 7 * place for place, byte in enumerate(reversed(tag[6:]))), 1)
        header = stream.read(_ADTS_HEADER)
        while True:
            size = (int.from_bytes(header[3:6]) >> 5 & 0x1FFF) - _ADTS_HEADER
            if header[:2] != b"\xff\xf1" or len(frame := stream.read(max(size, 0))) != size:
                raise AudioError(f"{path} is damaged; delete it, and it will be made again")
            yield header[2] >> 2 & 0xF, frame
            if not (header := stream.read(_ADTS_HEADER)):
                return


def _sound_track(
    rate_index: int, bit_rate: int, sizes: _Spooled, offsets: list[int], ticks: int
) -> _Box:
    def descriptor(tag: int, content: bytes) -> bytes:
        return bytes([tag, len(content)]) + content

    rate, frames = _RATES[rate_index], sizes.size // 4
    mono_aac_lc = descriptor(5, (2 << 11 | rate_index << 7 | 1 << 3).to_bytes(2))
    decoder = descriptor(4, struct.pack(">BB3xII", 0x40, 0x15, bit_rate, bit_rate) + mono_aac_lc)
    codec = _box(b"esds", bytes(4), descriptor(3, b"\0\1\0" + decoder + descriptor(6, b"\2")))
    description = _box(b"mp4a", struct.pack(">6xH8xHH4xI", 1, 1, 16, rate << 16), codec)
    chunks = {1: _CHUNK} | {len(offsets): frames - _CHUNK * (len(offsets) - 1)}
    tables = _box(
        b"stbl",
        _box(b"stsd", struct.pack(">II", 0, 1), description),
        _table(b"stts", "II", [(frames, _FRAME)]),
        _table(b"stsc", "III", [(first, count, 1) for first, count in chunks.items()]),
        _box(b"stsz", struct.pack(">8xI", frames), sizes),
        _table(b"co64", "Q", [(offset,) for offset in offsets]),
    )
    media = _media(b"soun", rate, frames * _FRAME, _box(b"smhd", bytes(8)), tables)
    to_titles = _box(b"tref", _box(b"chap", (2).to_bytes(4)))
    return _box(b"trak", _track_header(1, ticks, is_played=True), to_titles, media)


def _title_track(stream: IO[bytes], titles: list[str], ends: list[int]) -> _Box:
    """Write the titles into the data, and return the track that points to them."""
    in_utf8 = struct.pack(">I4sI", 12, b"encd", 0x100)
    encoded = (title[:1000].encode() for title in titles)
    samples = [len(title).to_bytes(2) + title + in_utf8 for title in encoded]
    offset = stream.tell()
    stream.writelines(samples)
    lengths = [(1, end - start) for start, end in zip([0, *ends], ends, strict=False)]
    description = _box(b"text", struct.pack(">6xH4xI", 1, 1), bytes(36))
    sizes = struct.pack(f">8xI{len(samples)}I", len(samples), *map(len, samples))
    tables = _box(
        b"stbl",
        _box(b"stsd", struct.pack(">II", 0, 1), description),
        _table(b"stts", "II", lengths),
        _table(b"stsc", "III", [(1, len(samples), 1)]),
        _box(b"stsz", sizes),
        _table(b"co64", "Q", [(offset,)]),
    )
    graphics = _box(b"gmin", struct.pack(">4x4H4x", 0x40, 0x8000, 0x8000, 0x8000))
    header = _box(b"gmhd", graphics, _box(b"text", _IDENTITY))
    media = _media(b"text", _TICKS, ends[-1], header, tables)
    return _box(b"trak", _track_header(2, ends[-1], is_played=False), media)


def _track_header(number: int, ticks: int, is_played: bool) -> _Box:
    fields = struct.pack(">B2xB16xI4xQ12xH2x", 1, 2 | is_played, number, ticks, is_played << 8)
    return _box(b"tkhd", fields, _IDENTITY, bytes(8))


def _media(kind: bytes, rate: int, length: int, header: _Box, tables: _Box) -> _Box:
    no_language = 0x55C4
    in_this_file = _box(b"dref", struct.pack(">II", 0, 1), _box(b"url ", b"\0\0\0\1"))
    return _box(
        b"mdia",
        _box(b"mdhd", struct.pack(">B19xIQH2x", 1, rate, length, no_language)),
        _handler(kind),
        _box(b"minf", header, _box(b"dinf", in_this_file), tables),
    )


def _tags(title: str, author: str, cover: bytes, label: bytes) -> _Box:
    """iTunes's tags for players, then the label under its key, where GB 45438's guide puts it."""

    def item(name: bytes, value: bytes, kind: int = 1) -> _Box:
        return _box(name, _box(b"data", struct.pack(">I4x", kind), value)) if value else []

    shown = [
        item(b"\xa9nam", title.encode()),
        item(b"\xa9alb", title.encode()),
        item(b"\xa9ART", author.encode()),
        item(b"stik", b"\2", kind=21),  # an audiobook
        item(b"covr", cover, kind) if (kind := _PICTURE_TYPES.get(cover[:2])) else [],
    ]
    keys = _box(b"keys", struct.pack(">II", 0, 1), _box(b"mdta", labels.KEY))
    keyed = _box(b"ilst", item((1).to_bytes(4), label))
    return _box(
        b"udta",
        _box(b"meta", bytes(4), _handler(b"mdir", b"appl"), _box(b"ilst", *shown)),
        _box(b"meta", bytes(4), _handler(b"mdta"), keys, keyed),
    )


def _handler(kind: bytes, maker: bytes = b"") -> _Box:
    return _box(b"hdlr", struct.pack(">8x4s4s9x", kind, maker))


def _table(name: bytes, layout: str, rows: Sequence[tuple[int, ...]]) -> _Box:
    packed = b"".join(struct.pack(f">{layout}", *row) for row in rows)
    return _box(name, struct.pack(">4xI", len(rows)), packed)


def _box(name: bytes, *contents: _Piece | _Box) -> _Box:
    pieces = [piece for each in contents for piece in (each if isinstance(each, list) else [each])]
    size = 8 + sum(len(piece) if isinstance(piece, bytes) else piece.size for piece in pieces)
    return [size.to_bytes(4) + name, *pieces]


def _write(stream: IO[bytes], box: _Box) -> None:
    for piece in box:
        if isinstance(piece, bytes):
            stream.write(piece)
        else:
            piece.stream.seek(0)
            shutil.copyfileobj(piece.stream, stream)
