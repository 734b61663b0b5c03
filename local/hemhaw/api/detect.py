"""hemhaw.detect, hemhaw.detect_all and hemhaw.detect_stream"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hemhaw.api.batches import in_parallel
from hemhaw.api.listening import channel_blocks
from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.decode import RATE, read_blocks
from hemhaw.audio.utterances import utterance_end
from hemhaw.detector.loading import Detector, WordTimes, load_detector
from hemhaw.detector.sources import (
    PathName,
    Source,
    as_channels,
    find_sources,
    one_channel,
    sample_blocks,
)
from hemhaw.detector.windows import LIVE_CHUNK
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import Labelled, as_id
from hemhaw.formats.limits import MAX_CHANNELS
from hemhaw.formats.spans import Span, excerpts

LIVE_BLOCK = RATE // 50


class Filler(NamedTuple):
    """Times are in seconds. The confidence is the probability that this is a filler."""

    start: float
    end: float
    type: str
    confidence: float


@dataclass(frozen=True)
class Detections:
    """The fillers of one recording, or of one utterance of a data directory, timed from its own start."""

    name: str
    fillers: list[Filler]
    duration: float
    path: Path | None = None
    offset: float = 0.0
    """Where an utterance starts in the file at `path`."""
    speaker: str = ""
    error: str = ""
    """Why the recording could not be read. The other fields are then empty."""
    has_gaps: bool = False
    """Whether the sound starts late or has gaps, so that times differ from those that hemhaw 0.1.0 gave."""

    @property
    def labelled(self) -> Labelled:
        spans = [Span(*filler) for filler in self.fillers]
        return Labelled(self.name, spans, self.duration, None if self.offset else self.path, self.has_gaps)


def detect(
    audio: PathName | ArrayLike,
    *,
    rate: int = RATE,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    transcript: PathName | None = None,
) -> list[Filler]:
    """The filled pauses in a media file, or in samples at `rate`. Bad input raises HemhawError.

    `model` is a pack's folder, and `threshold` replaces its own. `channel` counts from 1; by default all are heard.
    `transcript` is for the word-level detector alone.
    """
    detector = chosen_detector(model, threshold, transcript)
    if isinstance(audio, str | os.PathLike):
        name, blocks = as_id(Path(audio).stem), read_blocks(Path(audio))
    else:
        name, blocks = "the audio", sample_blocks([as_channels(audio)], rate)
    spans = detector.detect(one_channel(blocks, channel, name), _words(transcript, name, alone=True))
    return [Filler(*span) for span in spans]


def detect_all(
    paths: PathName | Sequence[PathName],
    *,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
    transcript: PathName | None = None,
    jobs: int | None = None,
    run_commands: bool = False,
) -> Iterator[Detections]:
    """As `detect`, for files, folders and data directories, `jobs` at a time. A bad recording doesn't stop the rest.

    Shell commands in a data directory's wav.scp are run only with `run_commands`.
    """
    sources = find_sources([paths] if isinstance(paths, str | os.PathLike) else paths, run_commands)
    return detect_sources(sources, chosen_detector(model, threshold, transcript), channel, transcript, jobs)


def detect_sources(
    sources: Sequence[Source], detector: Detector, channel: int | None, transcript: PathName | None, jobs: int | None
) -> Iterator[Detections]:
    def attempt(source: Source) -> list[Detections]:
        try:
            return _detect_source(source, detector, channel, transcript, alone=len(sources) == 1)
        except (HemhawError, OSError) as error:
            return [Detections(source.name, [], 0.0, source.path, error=str(error))]

    for found in in_parallel(attempt, sources, jobs):
        yield from found


def detect_stream(
    blocks: Iterable[ArrayLike],
    *,
    rate: int = RATE,
    model: PathName | None = None,
    threshold: float | None = None,
    channel: int | None = None,
) -> Iterator[Filler]:
    """As `detect`, but each filler within 1.5 s of its end, from blocks (samples,) or (samples, channels)."""
    channels_first = (np.atleast_2d(np.asarray(block, np.float32).T) for block in blocks)
    return stream_fillers(
        sample_blocks(_same_channels(channels_first), rate, LIVE_BLOCK),
        chosen_detector(model, threshold, None),
        channel,
    )


def stream_fillers(blocks: Iterable[Floats], detector: Detector, channel: int | None) -> Iterator[Filler]:
    if not detector.neural:
        raise HemhawError(f"a {detector.kind} pack can't follow a stream; the neural detector can")
    spans = detector.neural.candidates(one_channel(blocks, channel, "the stream"), chunk=LIVE_CHUNK)
    return (Filler(*span) for span in spans if span.confidence >= detector.threshold)


def _same_channels(blocks: Iterable[Floats]) -> Iterator[Floats]:
    channels = 0
    for block in (block for block in blocks if block.size):
        channels = channels or len(block)
        if block.ndim > 2 or len(block) != channels or channels > MAX_CHANNELS:
            raise HemhawError(f"each block must be (samples,) or (samples, channels) alike, not {block.T.shape}")
        yield block


def chosen_detector(model: PathName | None, threshold: float | None, transcript: PathName | None) -> Detector:
    detector = load_detector(Path(model) if model else None, threshold)
    if transcript and not detector.needs_words:
        raise HemhawError("only the word-level detector takes a transcript; `hemhaw restore` puts fillers into one")
    return detector


def _words(transcript: PathName | None, name: str, alone: bool) -> WordTimes | None:
    if not transcript:
        return None
    from hemhaw.detector.transcripts import words_from_file

    return words_from_file(Path(transcript), name, alone)


def _detect_source(
    source: Source, detector: Detector, channel: int | None, transcript: PathName | None, alone: bool
) -> list[Detections]:
    count, clock = 0, CountedClock()

    def counted() -> Iterator[Floats]:
        nonlocal count
        for block in channel_blocks(source, channel, clock):
            count += block.shape[1]
            yield block

    spans = detector.detect(counted(), _words(transcript, source.name, alone))
    if not source.utterances:
        return [
            Detections(
                source.name, [Filler(*span) for span in spans], count / RATE, source.path, has_gaps=clock.differs
            )
        ]
    windows = [(one.start, utterance_end(one, count / RATE)) for one in source.utterances]
    found = []
    for utterance, (start, end), inside in zip(source.utterances, windows, excerpts(spans, windows), strict=True):
        fillers = [Filler(round(span.start, 3), round(span.end, 3), *span[2:]) for span in inside]
        found.append(Detections(utterance.id, fillers, end - start, source.path, start, utterance.speaker))
    return found
