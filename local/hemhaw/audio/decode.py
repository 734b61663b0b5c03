"""Any media file as 16 kHz samples, through PyAV."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import av
import numpy as np

from hemhaw.arrays import Floats
from hemhaw.audio.containers import SoundFrames, check_size, open_container, open_file, promised_seconds, start_time
from hemhaw.errors import HemhawError
from hemhaw.formats.limits import HIGHEST_RATE, LOWEST_RATE, MAX_CHANNELS

RATE = 16000
BLOCK = 10 * RATE
# FFmpeg would otherwise listen to seconds of a live stream before it hands any over.
WITHOUT_DELAY = {"probesize": "32", "analyzeduration": "1", "max_probe_packets": "1"}
LENGTH_TOLERANCE = 0.5  # seconds
log = logging.getLogger(__name__)


def read_blocks(path: Path) -> Iterator[Floats]:
    """Float32 blocks (channels, samples) of a file's first audio track, in constant memory."""
    with open_file(path) as file:
        check_size(file, str(path))
        yield from decode_blocks(file, str(path))


def decode_blocks(
    file: IO[bytes], name: str, block: int = BLOCK, format: str | None = None, options: dict[str, str] | None = None
) -> Iterator[Floats]:
    """As `read_blocks`, from an open file or a pipe. `name` is for error messages; the last two are FFmpeg's."""
    count = 0
    try:
        with open_container(file, format, options) as container:
            if not container.streams.audio:
                raise HemhawError(f"{name}: has no audio track")
            track = container.streams.audio[0]
            promised, start = promised_seconds(container), start_time(track)
            frames = SoundFrames(container, track)
            for samples in _resampled(frames, block, name):
                count += samples.shape[1]
                yield samples
    except (av.FFmpegError, OSError) as error:
        cause = (
            f"damaged or cut short after {count / RATE:.0f} s" if count else "empty, cut short, damaged or not audio"
        )
        raise HemhawError(f"{name}: {cause} ({error.strerror})") from None
    _check_length(name, count / RATE, promised, start, frames)


def _check_length(name: str, seconds: float, promised: float, start: float, frames: SoundFrames) -> None:
    if not seconds:
        raise HemhawError(f"{name}: {'damaged, or not audio' if frames.damaged_at else 'holds no audio samples'}")
    if (lacking := promised - max(seconds, frames.end) - LENGTH_TOLERANCE) > 0:
        message = f"{name}: cut short: it has {seconds:.1f} of the {promised:.1f} s that it promises"
        if lacking > 0.02 * promised:  # less may be an editor's stale header
            raise HemhawError(message)
        log.warning("%s", message)
    if frames.damaged_at:
        count, first = len(frames.damaged_at), frames.damaged_at[0]
        log.warning("%s: skipped damaged packets (%d, from %.1f s on); later times may be early", name, count, first)
    elif (missing := frames.end - start - seconds) > LENGTH_TOLERANCE:
        log.warning("%s: the sound has %.1f s of gaps, which its times don't count", name, missing)


def resample_blocks(blocks: Iterable[Floats], rate: int, block: int = BLOCK) -> Iterator[Floats]:
    """16 kHz blocks from float32 blocks (channels, samples) at `rate`."""

    def frames() -> Iterator[av.AudioFrame]:
        for samples in (samples for samples in blocks if samples.size):
            packed = np.ascontiguousarray(samples.T, np.float32).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, "flt", f"{len(samples)} channels")
            frame.sample_rate = rate
            yield frame

    return _resampled(frames(), block, "the audio")


def _resampled(frames: Iterable[av.AudioFrame], block: int, name: str) -> Iterator[Floats]:
    resampler, setup = None, None
    for frame in frames:
        if setup != (setup := (frame.sample_rate, frame.format.name, frame.layout.name)):
            if not LOWEST_RATE <= frame.rate <= HIGHEST_RATE or frame.layout.nb_channels > MAX_CHANNELS:
                raise HemhawError(
                    f"{name}: has {frame.layout.nb_channels} channels at {frame.rate} Hz; "
                    f"the limits are {MAX_CHANNELS} channels, and {LOWEST_RATE} to {HIGHEST_RATE} Hz"
                )
            # Joined files and broadcasts change format on the way. The first layout stays, so that channels do.
            yield from _arrays(resampler.resample(None) if resampler else [], name)
            layout = resampler.layout if resampler else frame.layout
            resampler = av.AudioResampler("flt", layout, RATE, block, threads=1)
        assert resampler
        frame.pts = None
        yield from _arrays(resampler.resample(frame), name)
    yield from _arrays(resampler.resample(None) if resampler else [], name)


def _arrays(frames: list[av.AudioFrame], name: str) -> Iterator[Floats]:
    for frame in frames:
        samples: Floats = frame.to_ndarray().reshape(frame.samples, -1).T.astype(np.float32, order="C")
        if not np.isfinite(samples).all():
            raise HemhawError(f"{name}: holds samples that are not numbers (NaN or infinity)")
        yield samples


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
