"""The recordings that a user names: files, folders, data directories, or samples in memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.decode import BLOCK, read_blocks, resample_blocks
from hemhaw.audio.utterances import recording_blocks
from hemhaw.corpora.archives import visible_files
from hemhaw.errors import HemhawError
from hemhaw.formats.datadir import Utterance, is_data_dir, read_data_dir, refuse_commands
from hemhaw.formats.labels import unique_names
from hemhaw.formats.limits import HIGHEST_RATE, LOWEST_RATE, MAX_CHANNELS
from hemhaw.formats.suffixes import is_media

PathName = str | os.PathLike[str]


@dataclass(frozen=True)
class Source:
    name: str
    blocks: Callable[[CountedClock | None], Iterator[Floats]]
    path: Path | None = None
    """None for a command in wav.scp."""
    utterances: tuple[Utterance, ...] = ()
    """In a data directory, the parts of this recording."""

    @property
    def names(self) -> list[str]:
        """The names that its results go under."""
        return [utterance.id for utterance in self.utterances] or [self.name]


def find_sources(paths: Sequence[PathName], run_commands: bool = False) -> list[Source]:
    """A folder stands for the media files anywhere under it, and a data directory for its recordings."""
    files: list[Path] = []
    sources: list[Source] = []
    for path in map(Path, paths):
        if path.is_dir() and is_data_dir(path):
            sources += _recordings(path, run_commands)
        elif path.is_dir():
            found = [file for file in visible_files(path) if is_media(file)]
            if not found:
                raise HemhawError(f"{path}: there is no audio or video in this folder")
            files += found
        else:
            files.append(path)
    files = list({file.resolve(): file for file in files}.values())
    sources += [
        Source(name, partial(read_blocks, file), file) for name, file in zip(unique_names(files), files, strict=True)
    ]
    names = [name for source in sources for name in source.names]
    if len(set(names)) < len(names):
        raise HemhawError("the data directories share ids with each other or with the files; give them one at a time")
    return sources


def _recordings(folder: Path, run_commands: bool) -> Iterator[Source]:
    data = read_data_dir(folder)
    if not data.recordings:
        raise HemhawError(f"{folder}: this data directory has no wav.scp")
    if not run_commands:
        refuse_commands(folder, data.recordings.values())
    for keys in data.batches(1):
        utterances = tuple(data.utterances[key] for key in keys)
        name = utterances[0].recording
        entry = data.recordings[name]
        yield Source(
            name, partial(recording_blocks, name, entry), None if entry.endswith("|") else Path(entry), utterances
        )


def as_channels(samples: ArrayLike) -> Floats:
    """(channels, samples), from one dimension or from two in either order: the shorter is the channels."""
    array = np.atleast_2d(np.asarray(samples, np.float32))
    if array.ndim == 2 and 0 < array.shape[1] < array.shape[0]:
        array = array.T
    if array.ndim > 2 or len(array) > MAX_CHANNELS:
        raise HemhawError(
            f"expected samples of at most {MAX_CHANNELS} channels, not an array of shape {np.shape(samples)}"
        )
    return array


def sample_blocks(blocks: Iterable[Floats], rate: int, block: int = BLOCK) -> Iterator[Floats]:
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise HemhawError(f"the sample rate must lie between {LOWEST_RATE} and {HIGHEST_RATE} Hz, not {rate}")
    pieces = (whole[:, start : start + BLOCK] for whole in blocks for start in range(0, whole.shape[1], BLOCK))
    return resample_blocks(pieces, int(rate), block)


def one_channel(blocks: Iterable[Floats], channel: int | None, name: str) -> Iterator[Floats]:
    """The blocks as they are, or only their channel of that number, counted from 1."""
    for block in blocks:
        if channel is not None and not 1 <= channel <= len(block):
            raise HemhawError(f"{name}: has no channel {channel}; it has {len(block)}, counted from 1")
        yield block if channel is None else block[channel - 1 : channel]
