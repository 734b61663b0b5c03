"""What can be known of a recording before stage 2 listens to it."""

from pathlib import Path

import av

from hemhaw.audio.containers import check_size, open_container, open_file
from hemhaw.audio.decode import read_blocks, seconds_in
from hemhaw.formats.suffixes import MEDIA_SUFFIXES

__all__ = ["MEDIA_SUFFIXES", "media_duration"]


def media_duration(path: Path, expected: float = 0.0) -> float:
    """A file's length in seconds. It is decoded only if its header gives none, or one shorter than `expected`."""
    try:
        with open_file(path) as file, open_container(file) as container:
            check_size(file, str(path))
            if container.streams.audio and (stated := (container.duration or 0) / av.time_base) > expected:
                return stated
    except (av.FFmpegError, OSError):
        pass  # decoding names the cause
    return seconds_in(read_blocks(path))
