"""The one decoder: a sound track's samples at any rate, each at the time at which a player plays it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, zip_longest
from typing import NamedTuple, cast

import av
import numpy as np
from av.container import InputContainer

from hemhaw.arrays import Floats
from hemhaw.audio.clock import CountedClock, has_timestamps, origin_seconds, packets_on_clock
from hemhaw.audio.containers import UNREADABLE, promised_seconds
from hemhaw.audio.recording import Recording, SoundTrack
from hemhaw.errors import HemhawError
from hemhaw.formats.limits import HIGHEST_RATE, LONGEST_GAP_SECONDS, LOWEST_RATE, MAX_CHANNELS

# Timestamps that jump forward by the first mark a gap. Where they jitter, as in browsers' recordings, they also jump
# back, and then a gap must be larger than the jitter, up to the second.
LEAST_GAP_SECONDS, MOST_JITTER_SECONDS = 0.015, 0.1
ROUNDING_SECONDS = 0.002  # Matroska's are in milliseconds
LENGTH_TOLERANCE_SECONDS = 0.5
# Sound that drifts from its timestamps is stretched by up to 0.5% to follow them. Until it drifts, no sample changes.
FOLLOW_DRIFT = {"min_comp": "0.012", "max_soft_comp": "0.005", "min_hard_comp": "0.3"}
SAMPLE_FORMATS = {np.float32: "flt", np.float64: "dbl"}
log = logging.getLogger(__name__)


class _Batch(NamedTuple):
    """Frames are joined before they are converted, since each call to FFmpeg's resampler has a cost of its own."""

    frame: av.AudioFrame
    time: float | None
    begins_run: bool
    """Whether it is the first, or follows a gap or a change of format."""


class TrackDecoder:
    def __init__(
        self, recording: Recording, track: SoundTrack, container: InputContainer, clock: CountedClock | None = None
    ) -> None:
        """`container` is the recording's, newly opened. `clock` is filled in as the track is read."""
        stream = container.streams[track.stream]
        assert isinstance(stream, av.AudioStream)
        self.container, self.stream, self.clock = container, stream, clock or CountedClock()
        self.name = recording.name + (f", track {recording.sound.index(track) + 1}" if recording.sound[1:] else "")
        self.is_alone = len(recording.sound) == 1 and not recording.pictures
        self.seconds = self.gap_seconds = 0.0
        self.damaged_at: list[float] = []
        self._first_byte = 0

    def samples(self, rate: int, dtype: type[np.floating], batch_seconds: float = 1.0) -> Iterator[Floats]:
        """Blocks (samples, channels) from the clock's 0 to the track's end, with silence where it has no sound."""
        layout = self.stream.layout if self.stream.channels else None
        resampler: av.AudioResampler | None = None
        count = surplus = 0
        for batch in self._batches(batch_seconds):
            if batch is None or batch.begins_run:
                rest = resampler.resample(None) if resampler else []
                for block in (as_array(frame, self.name) for frame in rest):
                    yield block
                    count += len(block)
                self.seconds = count / rate
                if batch is None:
                    return
                # Joined files and broadcasts change format on the way. The first layout stays, so that channels do.
                layout = layout or batch.frame.layout
                missing = self._missing_samples(batch.time, count, rate)
                for done in range(0, missing, rate):
                    yield np.zeros((min(rate, missing - done), layout.nb_channels), dtype)
                count, surplus = count + max(missing, 0), max(-missing, 0)
                drift = None if batch.time is None else FOLLOW_DRIFT
                # The block size turns off PyAV's shortcut, which would pass by the drift's correction.
                size = round(batch_seconds * rate)
                resampler = av.AudioResampler(SAMPLE_FORMATS[dtype], layout, rate, size, drift, threads=1)
            assert resampler
            for frame in resampler.resample(batch.frame):
                block, surplus = as_array(frame, self.name)[surplus:], max(surplus - frame.samples, 0)
                yield block
                count += len(block)
                self.seconds = count / rate

    def _missing_samples(self, time: float | None, count: int, rate: int) -> int:
        """How many lie between those so far and `time`; negative where a run overlaps the last, or begins before 0."""
        if time is None or abs(missing := time - count / rate) < ROUNDING_SECONDS:
            return 0
        if missing > LONGEST_GAP_SECONDS:
            raise HemhawError(
                f"{self.name}: its timestamps leave {missing / 3600:.0f} hours without sound after "
                f"{count / rate:.0f} s, and the limit is {LONGEST_GAP_SECONDS // 3600}"
            )
        if count:
            self.gap_seconds += max(missing, 0)
        return round(missing * rate)

    def _batches(self, seconds: float) -> Iterator[_Batch | None]:
        """None follows the last."""
        is_stamped, counted, offset = has_timestamps(self.container), 0.0, None
        held, setup, expected = av.AudioFifo(), None, 0.0
        held_time, begins_run, jitter = None, True, LEAST_GAP_SECONDS
        for frame in self._frames(is_stamped):
            time, rate = frame.time if is_stamped else None, frame.sample_rate
            if time is not None:
                if offset is None:  # with nothing to keep in step with, the clock starts at the first sample
                    offset = -time if self.is_alone and abs(time) < MOST_JITTER_SECONDS else 0.0
                time += offset
            elif is_stamped:
                time = expected
            step = 0.0 if time is None or setup is None else time - expected
            jitter = min(max(jitter, -2 * step), MOST_JITTER_SECONDS)
            is_jump = step > jitter or step < -MOST_JITTER_SECONDS
            is_new = setup != (setup := (rate, frame.format.name, frame.layout.name)) or is_jump
            if held.samples and (is_new or held.samples >= seconds * rate):
                yield _batch(held, held_time, begins_run)
                begins_run = False
            if is_new:
                check_format(frame, self.name)
                held, begins_run = av.AudioFifo(), True
            if not held.samples:
                held_time = time
                self.clock.note(counted, counted if time is None else time)
            frame.pts = None
            held.write(frame)
            counted += frame.samples / rate
            expected = (time or 0.0) + frame.samples / rate
        self.clock.duration = counted
        if (count := held.samples - self._padding(expected - (offset or 0.0))) > 0:
            yield _batch(held, held_time, begins_run, count)
        yield None

    def _padding(self, end: float) -> int:
        """The samples that fill up an MP4's last frame. A player stops before them, but FFmpeg hands them over."""
        stream = self.stream
        if "mp4" not in self.container.format.name or not (stream.duration and stream.time_base):
            return 0
        stated = float(((stream.start_time or 0) + stream.duration) * stream.time_base) - origin_seconds(self.container)
        padding = round((end - stated) * stream.rate)
        return padding if 0 < padding < stream.codec_context.frame_size else 0

    def _frames(self, is_stamped: bool) -> Iterator[av.AudioFrame]:
        """As in any player, a damaged packet is skipped: podcasts have tags and adverts spliced in."""
        stream, unit = self.stream, float(self.stream.time_base or 0)
        try:
            for packet in packets_on_clock(self.container, [stream]) if is_stamped else self.container.demux(stream):
                self._first_byte = self._first_byte or packet.pos or 0
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:
                    self.damaged_at.append((packet.pts or 0) * unit)
        except (av.FFmpegError, OSError) as error:
            cause = f"damaged or cut short after {self.seconds:.0f} s" if self.seconds else UNREADABLE
            raise HemhawError(f"{self.name}: {cause} ({error.strerror})") from None

    def check_whole(self) -> None:
        """After the last block: refuse a track that was cut short, and tell of damage inside it."""
        promised = promised_seconds(self.container, self.stream, self._first_byte)
        if (lacking := promised - self.seconds - LENGTH_TOLERANCE_SECONDS) > 0:
            message = f"{self.name}: cut short: it has {self.seconds:.1f} of the {promised:.1f} s that it promises"
            if lacking > 0.02 * promised:  # less may be an editor's stale header
                raise HemhawError(message)
            log.warning("%s", message)
        if self.damaged_at:
            count, first = len(self.damaged_at), self.damaged_at[0]
            log.warning("%s: skipped damaged packets (%d, from %.1f s on)", self.name, count, first)
        if self.gap_seconds > LENGTH_TOLERANCE_SECONDS:
            log.warning("%s: the sound has %.1f s of gaps, which count as silence", self.name, self.gap_seconds)


def _batch(held: av.AudioFifo, time: float | None, begins_run: bool, count: int = 0) -> _Batch:
    frame = held.read(count)
    assert frame
    frame.pts = None
    frame.time_base = Fraction(1, frame.sample_rate)
    frame.pts = None if time is None else round(time * frame.sample_rate)
    return _Batch(frame, time, begins_run)


def check_format(frame: av.AudioFrame, name: str) -> None:
    if not LOWEST_RATE <= frame.rate <= HIGHEST_RATE or frame.layout.nb_channels > MAX_CHANNELS:
        raise HemhawError(
            f"{name}: has {frame.layout.nb_channels} channels at {frame.rate} Hz; "
            f"the limits are {MAX_CHANNELS} channels, and {LOWEST_RATE} to {HIGHEST_RATE} Hz"
        )


def as_array(frame: av.AudioFrame, name: str) -> Floats:
    """(samples, channels) of a packed frame. It is a copy, as PyAV frees a frame only when Python collects cycles."""
    samples = cast(Floats, frame.to_ndarray()).copy().reshape(frame.samples, -1)
    if not np.isfinite(samples).all():
        raise HemhawError(f"{name}: holds samples that are not numbers (NaN or infinity)")
    return samples


def in_blocks(parts: Iterable[Floats], size: int) -> Iterator[Floats]:
    """Arrays (samples, channels) of any length, as blocks of `size` samples and a shorter last one."""
    held: list[Floats] = []
    count = 0
    for part in parts:
        held.append(part)
        if (count := count + len(part)) >= size:
            whole = np.concatenate(held) if held[1:] else part
            yield from (whole[start : start + size] for start in range(0, count - size + 1, size))
            held, count = [whole[count - count % size :]], count % size
    if count:
        yield np.concatenate(held)


def side_by_side(tracks: Sequence[Iterable[Floats]], channels: Sequence[int], size: int) -> Iterator[Floats]:
    """Blocks (samples, channels) with the channels of all the tracks, to the end of the longest."""
    if len(tracks) == 1:
        yield from in_blocks(tracks[0], size)
        return
    for parts in zip_longest(*(in_blocks(track, size) for track in tracks)):
        longest = max((part for part in parts if part is not None), key=len)
        block = np.zeros((len(longest), sum(channels)), longest.dtype)
        for part, first in zip(parts, accumulate(channels, initial=0), strict=False):
            if part is not None:
                block[: len(part), first : first + part.shape[1]] = part
        yield block
