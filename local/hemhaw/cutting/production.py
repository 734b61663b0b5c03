"""One or more recordings as the tracks of one timeline."""

import logging
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.decode import BLOCK, RATE, probed_blocks
from hemhaw.audio.recording import Recording, probe
from hemhaw.audio.tracks import side_by_side
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import as_id
from hemhaw.formats.limits import MAX_CHANNELS

log = logging.getLogger(__name__)


@dataclass
class Member:
    """A recording of the production. The fields after its name are known once it has been heard."""

    recording: Recording
    name: str
    """What a cut list calls it."""
    sound_seconds: float = 0.0
    """Of its longest sound track."""
    clock: CountedClock = field(default_factory=CountedClock)
    peaks: Floats = field(default_factory=lambda: np.zeros(1))
    """The largest sample of each channel."""

    @property
    def duration(self) -> float:
        """Of its longest track, sound or picture."""
        return max([self.sound_seconds, *(self.recording.survey(one.stream).end for one in self.recording.pictures)])


def member_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem or, where that repeats, its whole name, with as many of its folders' as tell it apart."""
    names, depth = [as_id(path.stem) for path in paths], 0
    while (counts := Counter(names)).most_common(1)[0][1] > 1:
        if (depth := depth + 1) > max(len(path.absolute().parts) for path in paths):
            raise HemhawError(f"two of the files are called {counts.most_common(1)[0][0]}; rename one")
        longer = (as_id("_".join(path.absolute().parts[-depth:])) for path in paths)
        names = [name if counts[name] == 1 else other for name, other in zip(names, longer, strict=True)]
    return names


class Production:
    def __init__(self, paths: Sequence[Path], names: Sequence[str] = ()) -> None:
        """`names` are for a recording that is one of a batch."""
        for path in paths:
            if not path.is_file():
                raise HemhawError(f"{path}: {'is not a file' if path.exists() else 'does not exist'}")
        names = names or member_names(paths)
        self.members = [
            Member(probe(path, needs_sound=len(paths) == 1), name) for path, name in zip(paths, names, strict=True)
        ]
        self._counts = [member.recording.channels for member in self.members]
        self.channels = sum(self._counts)
        if not self.channels:
            raise HemhawError(f"{self.name}: none has an audio track")
        if self.channels > MAX_CHANNELS:
            raise HemhawError(f"the files have {self.channels} channels, and the limit is {MAX_CHANNELS}")
        starts = [seconds for one in self.members if (seconds := one.recording.time_reference_seconds)]
        if starts and max(starts) - min(starts) > 0.1:
            log.warning("the files' start times differ by %.1f s, but they are taken to start together", np.ptp(starts))

    @property
    def name(self) -> str:
        return ", ".join(member.recording.name for member in self.members)

    @property
    def duration(self) -> float:
        return max(member.duration for member in self.members)

    def channel_ranges(self) -> list[range]:
        """Each member's channels among the production's, which are counted from 0."""
        firsts = accumulate(self._counts, initial=0)
        return [range(first, first + count) for first, count in zip(firsts, self._counts, strict=False)]

    def blocks(self) -> Iterator[Floats]:
        """16 kHz blocks (channels, samples) of all the members."""
        tracks = [self._member_blocks(member) for member in self.members if member.recording.sound]
        for block in side_by_side(tracks, list(filter(None, self._counts)), BLOCK):
            yield np.ascontiguousarray(block.T)

    def _member_blocks(self, member: Member) -> Iterator[Floats]:
        count, clock = 0, CountedClock()
        for block in probed_blocks(member.recording, clock):
            count += block.shape[1]
            if member.recording.sound[1:]:
                member.peaks = np.maximum(member.peaks, np.abs(block).max(axis=1))
            yield block.T
        member.sound_seconds, member.clock = count / RATE, clock

    def measure(self) -> None:
        """Hear the members, only for their lengths and clocks."""
        deque(self.blocks(), maxlen=0)
