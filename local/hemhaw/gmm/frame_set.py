"""The labelled speech frames of a data set, kept on disk in shards so that no step needs them all in memory."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.errors import HemhawError
from hemhaw.features.framing import Framing
from hemhaw.formats.alignment import FLUENT, UNLABELLED, Alignment

SHARD_FRAMES = 100_000
NO_PHONE = -1
INFO_FILE = "frames.json"


class Frames(NamedTuple):
    """Features (frames, columns), and what is known of each frame."""

    features: Floats
    labels: Ints
    """The index of the filler's type, or FLUENT."""
    phones: Ints
    """The index of the phone in fluent speech, or NO_PHONE."""
    follows: Mask
    """Whether the frame comes straight after the one before it in the recording."""

    @property
    def is_filler(self) -> Mask:
        return np.asarray(self.labels != FLUENT)

    def take(self, chosen: Ints | Mask | slice) -> "Frames":
        return Frames._make(column[chosen] for column in self)

    @staticmethod
    def join(parts: Iterable["Frames"]) -> "Frames":
        return Frames._make(np.concatenate(columns) for columns in zip(*parts, strict=True))


class FrameSet:
    """A folder written by `write_frame_set`."""

    def __init__(self, folder: Path) -> None:
        if not (folder / INFO_FILE).is_file():
            raise HemhawError(f"{folder}: expected the output of steps/label_frames.sh")
        info = json.loads((folder / INFO_FILE).read_bytes())
        self.folder = folder
        self.names: list[str] = info["names"]
        self.types: list[str] = info["types"]
        self.phones: list[str] = info["phones"]
        self.shards: int = info["shards"]
        self.fluent_frames: int = info["fluent_frames"]
        self.filler_frames: list[int] = info["filler_frames"]
        """By type, as are the next two."""
        self.fillers: list[int] = info["fillers"]
        self.utterances_with: list[int] = info["utterances_with"]
        self.utterances: int = info["utterances"]
        self.unused: list[str] = info["unused"]
        """Utterances without one labelled frame."""

    def shard(self, number: int) -> Frames:
        return Frames._make(np.asarray(np.load(path, mmap_mode="r")) for path in _shard_files(self.folder, number))

    def __iter__(self) -> Iterator[Frames]:
        return map(self.shard, range(self.shards))

    @property
    def lacking(self) -> str:
        """Why a detector can't be trained or scored on these frames; empty if it can."""
        if not sum(self.filler_frames):
            return f"there are no fillers ({', '.join(self.types)}) in {self.folder}"
        return "" if self.fluent_frames else f"there is no fluent speech in {self.folder}"

    def require_both_classes(self) -> "FrameSet":
        if self.lacking:
            raise HemhawError(f"{self.lacking}; check the labels, the filler list and the split")
        return self

    def sample(self, limit: int) -> Frames:
        """A fixed random choice of about `limit` fluent frames and as many of fillers, or all where there are fewer."""
        random = np.random.default_rng(0)
        filler_share, fluent_share = limit / max(sum(self.filler_frames), 1), limit / max(self.fluent_frames, 1)
        return Frames.join(
            shard.take(random.random(len(shard.labels)) < np.where(shard.is_filler, filler_share, fluent_share))
            for shard in self
        )


def write_frame_set(
    folder: Path,
    keys: Sequence[str],
    features: Callable[[str], Floats],
    alignments: Mapping[str, Alignment],
    framing: Framing,
    names: Sequence[str],
    targets: Sequence[str],
) -> None:
    """Keep the frames of fillers and of fluent speech. Silence and sound without a label are left out."""
    spoken, heard = [], set[str]()
    for alignment in map(alignments.__getitem__, keys):
        spoken.append(Counter(span.label for span in alignment.spans("filler")))
        heard.update(phone.label for phone in alignment.phones)
    types = list(dict.fromkeys([*targets, *sorted({name for counts in spoken for name in counts})]))
    phones, unused = sorted(heard), []

    def utterances() -> Iterator[Frames]:
        for key in keys:
            frames = _speech_frames(features(key), alignments[key], framing, types, phones)
            if len(frames.labels):
                yield frames
            else:
                unused.append(key)

    shards, counts = 0, np.zeros(len(types) + 1, int)
    for shard in _shards(utterances()):
        for path, column in zip(_shard_files(folder, shards), shard, strict=True):
            np.save(path, column)
        shards += 1
        counts += np.bincount(shard.labels - FLUENT, minlength=len(counts))
    info = {
        "names": names,
        "types": types,
        "phones": phones,
        "shards": shards,
        "fluent_frames": int(counts[0]),
        "filler_frames": counts[1:].tolist(),
        "fillers": [sum(found[name] for found in spoken) for name in types],
        "utterances_with": [sum(name in found for found in spoken) for name in types],
        "utterances": len(keys),
        "unused": unused,
    }
    (folder / INFO_FILE).write_text(json.dumps(info), encoding="utf-8")


def _speech_frames(
    features: Floats, alignment: Alignment, framing: Framing, types: list[str], phones: list[str]
) -> Frames:
    centres = framing.centres(len(features))
    labels = alignment.frame_labels(centres, types).astype(np.int16)
    numbers = {name: number for number, name in enumerate(phones)}
    phone_labels = np.full(len(centres), NO_PHONE, np.int16)
    bounds = np.searchsorted(centres, [phone[:2] for phone in alignment.phones])
    for (first, last), phone in zip(bounds, alignment.phones, strict=True):
        phone_labels[first:last] = numbers[phone.label]
    phone_labels[labels != FLUENT] = NO_PHONE
    kept = np.flatnonzero(labels != UNLABELLED)
    return Frames(features[kept], labels[kept], phone_labels[kept], np.diff(kept, prepend=-2) == 1)


def _shards(parts: Iterable[Frames]) -> Iterator[Frames]:
    held, count = [], 0
    for part in parts:
        held.append(part)
        count += len(part.labels)
        while count >= SHARD_FRAMES:
            joined = Frames.join(held) if len(held) > 1 else held[0]
            yield joined.take(slice(SHARD_FRAMES))
            held, count = [joined.take(slice(SHARD_FRAMES, None))], count - SHARD_FRAMES
    if count:
        yield Frames.join(held)


def _shard_files(folder: Path, number: int) -> list[Path]:
    return [folder / f"{column}.{number}.npy" for column in Frames._fields]
