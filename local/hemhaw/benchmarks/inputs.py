"""The real speech and text that the benchmarks read, and the larger inputs that they make of it."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE
from hemhaw.audio.utterances import read_utterances
from hemhaw.formats.alignment import Alignment, read_alignments, write_alignments
from hemhaw.formats.datadir import DataDir, Utterance, read_data_dir, write_data_dir
from hemhaw.peers.wav import write_wav

SHORT_FILES = 10_000
TOKENS_IN_SHORT_FILE = 3


class Recording(NamedTuple):
    name: str
    samples: Floats
    alignment: Alignment

    def part(self, name: str, start: float, end: float) -> "Recording":
        inside = _shifted(self.alignment, -start, start, end)
        return Recording(name, self.samples[round(start * RATE) : round(end * RATE)], inside)


@dataclass(frozen=True)
class Inputs:
    osce: Path
    ami: Path
    whisper: Path
    weka: Path

    def recordings(self, name: str) -> Iterator[Recording]:
        """One of osce's sets."""
        data, alignments = read_data_dir(self.osce / "data" / name), read_alignments(self.osce / f"exp/ali_{name}")
        for utterance, samples in read_utterances(data, data.utterances):
            yield Recording(utterance.id, samples, alignments[utterance.id])

    def short_recordings(self) -> Iterator[Recording]:
        """The training set, cut between words."""

        def parts(recording: Recording) -> Iterator[Recording]:
            starts = [token.start for token in recording.alignment.tokens[::TOKENS_IN_SHORT_FILE]]
            for number, (start, end) in enumerate(itertools.pairwise(starts)):
                yield recording.part(f"{recording.name}_{number:04d}", start, end)

        return itertools.islice(itertools.chain.from_iterable(map(parts, self.recordings("train"))), SHORT_FILES)


def write_set(folder: Path, recordings: Iterable[Recording], ali_dir: Path | None = None) -> DataDir:
    """A data directory with a WAV file for each recording, and perhaps a folder as stage 2 would write it."""
    folder.mkdir(parents=True)
    alignments = {}
    for name, samples, alignment in recordings:
        write_wav(folder / f"{name}.wav", [samples])
        alignments[name] = alignment
    return _describe(folder, alignments, ali_dir)


def write_joined(folder: Path, recordings: Iterable[Recording], ali_dir: Path | None = None) -> DataDir:
    """As `write_set`, with all the recordings in the one file joined.wav."""
    folder.mkdir(parents=True)
    parts = [Alignment(0.0, [])]

    def blocks() -> Iterator[Floats]:
        written = 0
        for _, samples, alignment in recordings:
            parts.append(_shifted(alignment, written / RATE, 0, alignment.duration))
            written += len(samples)
            yield samples

    write_wav(folder / "joined.wav", blocks())
    tokens, phones = [token for part in parts for token in part.tokens], [p for part in parts for p in part.phones]
    return _describe(folder, {"joined": Alignment(sum(part.duration for part in parts), tokens, phones)}, ali_dir)


def _describe(folder: Path, alignments: dict[str, Alignment], ali_dir: Path | None) -> DataDir:
    utterances = {
        name: Utterance(name, name, name, words=tuple(span.label for span in one.spans("word", "filler", "neutral")))
        for name, one in alignments.items()
    }
    write_data_dir(folder, data := DataDir(utterances, {name: f"{folder.resolve() / name}.wav" for name in utterances}))
    if ali_dir:
        ali_dir.mkdir(parents=True)
        write_alignments(ali_dir, alignments)
    return data


def _shifted(alignment: Alignment, by: float, start: float, end: float) -> Alignment:
    """What begins between `start` and `end`, later by `by` seconds."""
    return Alignment(
        end - start,
        [t._replace(start=t.start + by, end=t.end + by) for t in alignment.tokens if start <= t.start < end],
        [p._replace(start=p.start + by, end=p.end + by) for p in alignment.phones if start <= p.start < end],
    )


def write_copies(source: Path, folder: Path, count: int) -> dict[str, str]:
    """A data directory with `count` times each utterance of `source`. Returns the original of each."""
    data, utterances, originals = read_data_dir(source), {}, {}
    recordings: dict[str, str] = {}
    for copy, (key, one) in itertools.product(range(count), data.utterances.items()):
        name, recording = f"{copy:02d}-{key}", one.recording and f"{copy:02d}-{one.recording}"
        utterances[name] = replace(one, id=name, speaker=f"{copy:02d}-{one.speaker}", recording=recording)
        recordings |= {recording: data.recordings[one.recording]} if recording else {}
        originals[name] = key
    write_data_dir(folder, DataDir(utterances, recordings, data.fillers))
    return originals
