"""What can be known of a recording before stage 2 listens to it."""

from pathlib import Path

from hemhaw.audio.decode import read_blocks, seconds_in
from hemhaw.audio.recording import probe
from hemhaw.formats.suffixes import MEDIA_SUFFIXES

__all__ = ["MEDIA_SUFFIXES", "media_duration"]


def media_duration(path: Path, expected: float = 0.0) -> float:
    """A file's length in seconds. It is decoded only if its header gives none, or one shorter than `expected`."""
    stated = probe(path).stated_seconds
    return stated if stated > expected else seconds_in(read_blocks(path))
