"""Opening media files with FFmpeg, and making up for what it takes on trust: the lengths in their headers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

import av
from av.container import InputContainer

from hemhaw.errors import HemhawError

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
SIZE_SLACK, LONGEST_OGG_PAGE = 1024, 2**16  # bytes


@contextmanager
def open_media(path: Path) -> Iterator[InputContainer]:
    with open_file(path) as file, open_container(file) as container:
        yield container


def open_file(path: Path) -> IO[bytes]:
    """FFmpeg is given open files, since it would take names such as "pipe:0" or "concat:a" for protocols."""
    try:
        return path.open("rb")
    except OSError as error:
        raise HemhawError(f"{path}: {error.strerror}") from None


def open_container(file: IO[bytes], format: str | None = None, options: dict[str, str] | None = None) -> InputContainer:
    options = SELF_CONTAINED | _wav_options(file) | (options or {})
    return av.open(file, "r", format, options, metadata_errors="ignore")


def _wav_options(file: IO[bytes]) -> dict[str, str]:
    """A recorder that crashed, or wrote to a pipe, leaves a header that promises less than the file holds."""
    if (header := _bytes_at(file, 0))[:4] + header[8:12] != b"RIFFWAVE":
        return {}
    end = _declared_size(header) + 8
    is_stale = _bytes_at(file, end + SIZE_SLACK) and b"ID3" not in _bytes_at(file, end)[:4]
    return QUICK_WAV | ({"ignore_length": "1"} if is_stale else {})


def check_size(file: IO[bytes], name: str) -> None:
    """FFmpeg reads Ogg and uncompressed sound that was cut short as if it were whole."""
    header, size = _bytes_at(file, 0), os.fstat(file.fileno()).st_size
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


def start_time(stream: av.stream.Stream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def promised_seconds(container: InputContainer) -> float:
    """The first sound track's length where the header states it, and 0 where FFmpeg would guess from the bit rate."""
    stream, format = container.streams.audio[0], container.format.name
    if "matroska" in format and len(container.streams) == 1:  # it states only the longest track's
        return (container.duration or 0) / av.time_base
    seconds = float(stream.duration * stream.time_base) if stream.duration and stream.time_base else 0.0
    if format == "mp3" and stream.start_time:
        # A header that promises no more bytes than there are is whole, or is the first of several files' headers.
        return seconds if seconds * (stream.bit_rate or 0) / 8 > (container.size or 0) else 0.0
    return seconds if format in ("flac", "nistsphere", "au") or "mp4" in format else 0.0


class SoundFrames:
    """A track's frames. As in any player, a damaged packet is skipped: podcasts have tags and adverts spliced in."""

    def __init__(self, container: InputContainer, track: av.AudioStream) -> None:
        self.packets = container.demux(track)
        self.damaged_at: list[float] = []
        self._unit, self._reached = track.time_base or 0, 0

    @property
    def end(self) -> float:
        """The second that has been reached, on the file's own clock."""
        return float(self._reached * self._unit)

    def __iter__(self) -> Iterator[av.AudioFrame]:
        for packet in self.packets:
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                self.damaged_at.append(self.end)
            if packet.pts is not None:
                self._reached = packet.pts + (packet.duration or 0)
