"""Kaldi's binary matrices, archives and script files.

A plain matrix is a short header and then its numbers, which numpy handles. Compressed ones go to Kaldi's own reader.
"""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from kaldi_native_io import FloatMatrix

from hemhaw.arrays import Floats
from hemhaw.errors import HemhawError

FLOAT, DOUBLE = b"\0BFM ", b"\0BDM "
PLAIN: dict[bytes, np.dtype[Any]] = {FLOAT: np.dtype("<f4"), DOUBLE: np.dtype("<f8")}
COMPRESSED = (b"\0BCM ", b"\0BCM2 ", b"\0BCM3 ")
PLAIN_HEADER = struct.Struct("<5sbibi")  # the mark, and then rows and columns, each after its size in bytes
COMPRESSED_SHAPE = struct.Struct("<8xii")  # after the mark: the least value and the range, then rows and columns


def write_matrix(path: Path, matrix: Floats) -> None:
    """Write a file such as Kaldi's final.mat."""
    with path.open("wb") as file:
        _append_matrix(file, matrix)


def _append_matrix(file: BinaryIO, matrix: Floats) -> None:
    mark = DOUBLE if matrix.dtype == np.float64 else FLOAT
    rows, columns = matrix.shape if matrix.size else (0, 0)  # Kaldi refuses a matrix that has columns but no rows
    file.write(PLAIN_HEADER.pack(mark, 4, rows, 4, columns))
    file.write(np.ascontiguousarray(matrix, PLAIN[mark]).data)


def read_matrix(path: Path, offset: int = 0) -> Floats:
    """The binary matrix that starts `offset` bytes into a file. Don't write to it."""
    if not path.is_file():
        raise HemhawError(f"{path} does not exist")
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(min(offset, size))
        header = file.read(PLAIN_HEADER.size)
        try:
            if (kind := PLAIN.get(header[: len(FLOAT)])) is not None:
                _, _, rows, _, columns = PLAIN_HEADER.unpack(header)
                _check_shape(rows, columns, size)
                return np.frombuffer(file.read(rows * columns * kind.itemsize), kind).reshape(rows, columns)
            if header.startswith(COMPRESSED):
                header += file.read(COMPRESSED_SHAPE.size)
                rows, columns = COMPRESSED_SHAPE.unpack_from(header, header.index(b" ") + 1)
                _check_shape(rows, columns, size)
                # Kaldi runs a name that starts or ends with `|`. An absolute path with an offset does neither.
                return np.ascontiguousarray(FloatMatrix.read(f"{path.absolute()}:{offset}").numpy())
        except (ValueError, struct.error, RuntimeError):
            raise HemhawError(f"{path}: the matrix at byte {offset} is damaged or cut short") from None
    raise HemhawError(f"{path}: no binary Kaldi matrix at byte {offset}")


def _check_shape(rows: int, columns: int, size: int) -> None:
    """Kaldi's reader believes any shape, and crashes on a huge one."""
    if min(rows, columns) < 0 or rows * columns > size:
        raise ValueError


def write_ark(path: Path, matrices: Iterable[tuple[str, Floats]]) -> dict[str, int]:
    """Write an archive, one matrix at a time. Returns each key's offset, for `scp_entry`."""
    offsets = {}
    with path.open("wb") as file:
        for key, matrix in matrices:
            file.write(f"{key} ".encode())
            offsets[key] = file.tell()
            _append_matrix(file, matrix)
    return offsets


def scp_entry(archive: Path, offset: int) -> str:
    return f"{archive}:{offset}"


def read_scp_entry(entry: str) -> Floats:
    """The matrix that a line of feats.scp points to, as `file` or `file:offset`."""
    if entry.endswith("|") or entry.startswith("|"):
        raise HemhawError(f"`{entry}`: commands are run only from wav.scp; write the features out with copy-feats")
    name, _, offset = entry.rpartition(":")
    return read_matrix(Path(name), int(offset)) if name and offset.isdecimal() else read_matrix(Path(entry))
