"""The chunks of a WAV file, by hand: FFmpeg neither reads most of those that recorders add nor writes them."""

import os
import struct
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

LARGEST_CHUNK_BYTES = 2**26  # of any but the samples


class Chunk(NamedTuple):
    name: bytes
    body: bytes
    position: int = 0
    """Of its body in the file."""

    def packed(self) -> bytes:
        return struct.pack("<4sI", self.name, len(self.body)) + self.body + bytes(len(self.body) % 2)


def read_chunks(file: IO[bytes], byte_order: str = "<") -> Iterator[Chunk]:
    """All but the samples, as far as the file is well formed. AIFF differs only in its byte order."""
    size, position, data_bytes = file.seek(0, os.SEEK_END), 12, None
    while position + 8 <= size:
        file.seek(position)
        name, length = struct.unpack(f"{byte_order}4sI", file.read(8))
        if name in (b"data", b"SSND"):
            length = length if data_bytes is None else data_bytes
        elif not name.replace(b" ", b"").replace(b"_", b"").isalnum() or length > min(
            LARGEST_CHUNK_BYTES, size - position - 8
        ):
            return
        else:
            yield (chunk := Chunk(name, file.read(length), position + 8))
            if name == b"ds64" and length >= 16:  # RF64 keeps its sizes here
                data_bytes = int.from_bytes(chunk.body[8:16], "little")
        position += 8 + length + length % 2


def split_chunks(data: bytes) -> Iterator[Chunk]:
    """Those inside a LIST."""
    position = 0
    while position + 8 <= len(data):
        name, length = struct.unpack_from("<4sI", data, position)
        yield Chunk(name, data[position + 8 : position + 8 + length])
        position += 8 + length + length % 2


def append_chunks(file: IO[bytes], chunks: Iterable[Chunk]) -> None:
    """Add them after the last, and put the file's new size into its header."""
    file.write(bytes(file.seek(0, os.SEEK_END) % 2) + b"".join(chunk.packed() for chunk in chunks))
    size = file.tell() - 8
    file.seek(0)
    position, width = (20, 8) if file.read(4) == b"RF64" else (4, 4)
    file.seek(position)
    file.write(min(size, 256**width - 1).to_bytes(width, "little"))
