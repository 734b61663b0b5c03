"""Opening media files with FFmpeg, and making up for what it takes on trust: the lengths in their headers.

The few header fields are read here by hand, because FFmpeg does not pass them on.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

import av
from av.container import InputContainer, OutputContainer

from hemhaw.errors import HemhawError

UNREADABLE = "empty, cut short, damaged or not audio"
# A file may not name other files or addresses to read, as playlists do.
SELF_CONTAINED = {"protocol_whitelist": "none"}
# By default FFmpeg searches a WAV file's first 32 packets for other formats, and hands it over in tiny ones.
QUICK_WAV = {"max_probe_packets": "1", "max_size": "16384"}
# Where a header has the file's size, by its first bytes: WAV, AIFF, RF64 and Wave64.
SIZE_FIELDS: dict[bytes, tuple[int, int, Literal["little", "big"]]] = {
    b"RIFF": (4, 8, "little"),
    b"FORM": (4, 8, "big"),
    b"RF64": (20, 28, "little"),
    b"riff": (16, 24, "little"),
}
UNKNOWN_SIZES = range(0x7F000000, 2**32), range(2**62, 2**64)  # what programs put there when they write to a pipe
SIZE_SLACK, MP3_SLACK, LONGEST_OGG_PAGE = 1024, 2048, 2**16  # bytes


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    """FFmpeg is given open files, since it would take names such as "pipe:0" or "concat:a" for protocols."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise HemhawError(f"{path}: {error.strerror}") from None
    with file:
        _check_size(file, str(path))
        with open_container(file, str(path)) as container:
            yield container


def open_container(
    file: IO[bytes], name: str, format: str | None = None, options: dict[str, str] | None = None
) -> InputContainer:
    """`name` is for error messages, and the last two are FFmpeg's."""
    try:
        return av.open(
            file, "r", format, SELF_CONTAINED | _wav_options(file) | (options or {}), metadata_errors="ignore"
        )
    except (av.FFmpegError, OSError) as error:
        raise HemhawError(f"{name}: {UNREADABLE} ({error.strerror})") from None


class OutputFile:
    """A file for FFmpeg to write into. PyAV would print a failed write's error, and raise one without its cause."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._fault: OSError | None = None

    def write(self, data: bytes) -> int:
        self._attempt(self._file.write, data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._attempt(self._file.seek, offset, whence)

    def tell(self) -> int:
        return self._attempt(self._file.tell)

    def seekable(self) -> bool:
        return self._file.seekable()

    def _attempt(self, call: Callable[..., int], *arguments: object) -> int:
        try:
            return 0 if self._fault else call(*arguments)
        except OSError as error:
            self._fault = error
            return 0

    def check(self) -> None:
        """Raise the first error that the file has given."""
        if self._fault:
            raise self._fault

    @contextmanager
    def container(self, muxer: str, options: dict[str, str]) -> Iterator[OutputContainer]:
        try:
            with av.open(self, "w", muxer, container_options=options) as container:
                yield container
        finally:
            self.check()


def _wav_options(file: IO[bytes]) -> dict[str, str]:
    """A recorder that crashed, or wrote to a pipe, leaves a header that promises less than the file holds."""
    if (header := _bytes_at(file, 0))[:4] + header[8:12] != b"RIFFWAVE":
        return {}
    end = _declared_size(header) + 8
    is_stale = _bytes_at(file, end + SIZE_SLACK) and b"ID3" not in _bytes_at(file, end)[:4]
    return QUICK_WAV | ({"ignore_length": "1"} if is_stale else {})


def _check_size(file: IO[bytes], name: str) -> None:
    """FFmpeg reads Ogg and uncompressed sound that was cut short as if it were whole."""
    header, size = _bytes_at(file, 0), os.fstat(file.fileno()).st_size
    if not size and file.seekable():
        raise HemhawError(f"{name}: empty")
    if header.startswith(b"OggS") and not _ends_with_whole_page(file, size):
        raise HemhawError(f"{name}: cut short: it ends in the middle of an Ogg page")
    declared = _declared_size(header)
    if size + SIZE_SLACK < declared and not any(declared in unknown for unknown in UNKNOWN_SIZES):
        raise HemhawError(f"{name}: cut short: it has {size} of the {declared} bytes that its header promises")


def _ends_with_whole_page(file: IO[bytes], size: int) -> bool:
    """A page has 27 bytes of header, of which the last counts its segments, then their sizes, and then them."""
    tail = _bytes_at(file, max(size - LONGEST_OGG_PAGE, 0), LONGEST_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    return len(page) > 26 and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


def _declared_size(header: bytes) -> int:
    start, stop, order = SIZE_FIELDS.get(header[:4], (0, 0, "big"))
    return int.from_bytes(header[start:stop], order)


def _bytes_at(file: IO[bytes], offset: int, count: int = 32) -> bytes:
    """Nothing from a pipe, which can be read only once."""
    if not file.seekable():
        return b""
    file.seek(offset)
    data = file.read(count)
    file.seek(0)
    return data


def promised_seconds(container: InputContainer, track: av.AudioStream, first_byte: int) -> float:
    """A track's length where the header states it, and 0 where FFmpeg would guess it from the bit rate."""
    format = container.format.name
    if "matroska" in format and len(container.streams) == 1:  # it states only the longest track's
        return ((container.duration or 0) - max(container.start_time or 0, 0)) / av.time_base
    seconds = float(track.duration * track.time_base) if track.duration and track.time_base else 0.0
    if format == "mp3" and track.start_time:
        # A header that promises no more bytes than there are is whole, or is the first of several files' headers.
        return seconds if seconds * (track.bit_rate or 0) / 8 > (container.size or 0) - first_byte + MP3_SLACK else 0.0
    return seconds if format in ("flac", "nistsphere", "au") or "mp4" in format else 0.0
