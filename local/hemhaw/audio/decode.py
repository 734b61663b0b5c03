"""A recording as the models hear it: the channels of all its tracks, at 16 kHz."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer

from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock
from hemhaw.audio.containers import open_container, open_media
from hemhaw.audio.recording import Recording, describe
from hemhaw.audio.tracks import TrackDecoder, as_array, side_by_side
from hemhaw.errors import HemhawError

RATE = 16000
BLOCK = 10 * RATE
SAME_SOUND_CORRELATION = 0.98
# FFmpeg would otherwise listen to seconds of a live stream before it hands any over.
WITHOUT_DELAY = {"probesize": "32", "analyzeduration": "1", "max_probe_packets": "1"}
log = logging.getLogger(__name__)


def read_blocks(path: Path, clock: CountedClock | None = None) -> Iterator[Floats]:
    """Float32 blocks (channels, samples) of a file, in constant memory."""
    with open_media(path) as container:
        recording = describe(container, path, str(path))
        yield from _blocks(recording if path.is_file() else _first_track(recording), container, BLOCK, clock)


def probed_blocks(recording: Recording, clock: CountedClock | None = None) -> Iterator[Floats]:
    """As `read_blocks`, of a file that has been probed."""
    with recording.open() as container:
        yield from _blocks(recording, container, BLOCK, clock)


def decode_blocks(
    file: IO[bytes], name: str, block: int = BLOCK, format: str | None = None, options: dict[str, str] | None = None
) -> Iterator[Floats]:
    """As `read_blocks`, from an open file or a pipe. `name` is for error messages; the last two are FFmpeg's."""
    with open_container(file, name, format, options) as container:
        yield from _blocks(_first_track(describe(container, Path(), name)), container, block, None)


def _first_track(recording: Recording) -> Recording:
    if recording.sound[1:]:
        log.warning("%s: only the first sound track of a pipe is heard; save it as a file", recording.name)
    return replace(recording, sound=recording.sound[:1])


def _blocks(recording: Recording, first: InputContainer, block: int, clock: CountedClock | None) -> Iterator[Floats]:
    with ExitStack() as stack:
        decoders = [TrackDecoder(recording, recording.sound[0], first, clock)]
        for track in recording.sound[1:]:
            decoders.append(TrackDecoder(recording, track, stack.enter_context(recording.open())))
        tracks = [decoder.samples(RATE, np.float32, min(block / RATE, 1.0)) for decoder in decoders]
        for samples in side_by_side(tracks, [track.channels for track in recording.sound], block):
            yield np.ascontiguousarray(samples.T)
        if not any(decoder.seconds for decoder in decoders):
            cause = "damaged, or not audio" if decoders[0].damaged_at else "holds no audio samples"
            raise HemhawError(f"{recording.name}: {cause}")
        for decoder in decoders:
            decoder.check_whole()


def resample_blocks(blocks: Iterable[Floats], rate: int, block: int = BLOCK) -> Iterator[Floats]:
    """16 kHz blocks from float32 blocks (channels, samples) at `rate`."""

    def frames() -> Iterator[av.AudioFrame]:
        for samples in (samples for samples in blocks if samples.size):
            packed = np.ascontiguousarray(samples.T, np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, "flt", f"{len(samples)} channels")
            frame.sample_rate = rate
            yield frame

    resampler = av.AudioResampler("flt", None, RATE, block, threads=1)
    for frame in chain(frames(), [None]):
        yield from (np.ascontiguousarray(as_array(one, "the audio").T) for one in resampler.resample(frame))


def mix_down(samples: Floats) -> Floats:
    """One channel from (channels, samples). Channels in opposite phase are turned over first, so nothing cancels."""
    if len(samples) == 1:
        return np.asarray(samples[0])
    covariance = np.cov(samples) if samples.shape[1] > 1 else np.eye(len(samples))
    signs = np.where(covariance[covariance.diagonal().argmax()] < 0, -1, 1).astype(np.float32)
    return np.asarray(signs @ samples / len(samples))


def seconds_in(blocks: Iterable[Floats]) -> float:
    return sum(int(block.shape[1]) for block in blocks) / RATE


def read_mono(path: Path) -> Floats:
    return mix_down(np.concatenate(list(read_blocks(path)), axis=1))


def have_same_sound(one: Path, other: Path) -> bool:
    """Whether two files hold one waveform from beginning to end, as a copy in another format does."""
    products = np.zeros((2, 2))
    sums = ((block.sum(axis=0)[:, None] for block in read_blocks(path)) for path in (one, other))
    for pair in side_by_side(list(sums), [1, 1], BLOCK):
        products += pair.T @ pair
    return bool(products[0, 1] > SAME_SOUND_CORRELATION * np.sqrt(products[0, 0] * products[1, 1]))
