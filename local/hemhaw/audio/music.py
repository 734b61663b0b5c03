"""Telling whether music sounds, alone or under speech.

The partials of a voice glide, and stop when it pauses. Those of music hold their pitch, go on through the speaker's
pauses, and lie whole semitones apart. The meter keeps each frame's strongest held partials, and calls a stretch music
if those around it look like notes, if they make an unchanging chord, or if there is a beat.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.audio.decode import RATE

DECIMATION = 4  # most of the power of notes is under 2 kHz
HOP_SAMPLES = 1024
WINDOW_SAMPLES = 4096  # resolves the notes of a bass, and smears the partials of a voice
MARGIN_SAMPLES = WINDOW_SAMPLES + HOP_SAMPLES  # what a chunk shares with the next
CHUNK_FRAMES = 64  # analysed at once, and always the same ones, so that the caller's block sizes can't matter
FRAME_SECONDS = HOP_SAMPLES / RATE
FIRST_FRAME_SECONDS = MARGIN_SAMPLES / 2 / RATE  # padding would add a step where there is a DC offset
BIN_HERTZ = RATE / WINDOW_SAMPLES
TICKS_PER_FRAME = 4  # drums need finer times than notes

PARTIALS_PER_FRAME = 5
LOWEST_HERTZ, HIGHEST_HERTZ = 60, 1840
STEPS_PER_HERTZ = 32
MAX_GLIDE_HERTZ = 1.6  # from one frame to the next
SILENCE_DB = -200

CONTEXT_FRAMES = 160  # 10.2 s to either side; with a chunk still waiting, that stays within 15 s
NEAR_FRAMES = 42
MIN_SIDE_FRAMES = 60
MIN_CONTEXT_FRAMES = 24
BEAT_FRAMES = 70
MIN_BEAT = 0.3
MIN_CHORD_PARTIALS = 2.5  # three, give or take the errors of counting
MIN_PITCHES = 3
AUDIBLE_DB = -58  # against the loud frames of the context

# A logistic regression, from `python -m hemhaw.peers.music --fit`. The rows are the measures of `_note_measures`. The
# columns take them near the stretch, as the lesser of before and after (which tells an intro's end), and throughout.
NOTE_WEIGHTS = np.array(
    [
        [6.72, -4.73, -4.27],
        [0.1, -5.29, 7.59],
        [-0.39, -1.02, 10.67],
        [8.74, 10.19, -0.78],
        [1.85, 10.65, 2.2],
        [40.5, 48.74, -16.42],
        [1.23, -2.71, -1.56],
    ]
)
NOTE_BIAS = -4.64

FRAME = np.dtype(
    [
        ("level_db", np.float16),
        ("partial_steps", np.uint16, PARTIALS_PER_FRAME),
        ("partial_db", np.float16, PARTIALS_PER_FRAME),
        ("clarity", np.uint8, PARTIALS_PER_FRAME),  # up to 255; 0 marks an empty place
        ("strike_db", np.uint8, (TICKS_PER_FRAME, 2)),  # in the bass and in the treble
    ]
)
Frames = np.ndarray[tuple[int, ...], np.dtype[np.void]]


def _decimator() -> Floats:
    """A low-pass filter as a matrix from 80 samples to 16: one matrix product is far quicker than a convolution."""
    taps = np.sinc((np.arange(20) - 9.5) / 4.2) * np.hamming(20)
    columns = [np.roll(np.pad(taps / taps.sum(), (0, 60)), DECIMATION * step) for step in range(16)]
    return np.stack(columns, axis=1).astype(np.float32)


DECIMATOR = _decimator()
WINDOW = np.hanning(WINDOW_SAMPLES // DECIMATION).astype(np.float32)
WINDOW *= np.sqrt(2) / WINDOW.sum()  # a sine's peak is then its RMS
MAINS_HERTZ = np.add.outer([50, 60], np.linspace(-0.3, 0.3, 25)).ravel()
MAINS_HALF_HERTZ_BINS = np.rint(2 * np.outer(MAINS_HERTZ, np.arange(1, 31))).astype(int)


def _ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    return np.asarray(np.minimum(np.maximum((values - zero_at) / (one_at - zero_at), 0), 1))


def _level_db(rows: Floats) -> Floats:
    """Of each row, without its DC offset."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(10 * np.log10(np.einsum("ij,ij->i", centred, centred) / rows.shape[1] + 10 ** (SILENCE_DB / 10)))


def _store_partials(spectra: Floats, frames: Frames) -> None:
    """Find the peaks that the spectra before and after have too. `spectra` has one more at either end than `frames`."""
    bins, flat = spectra.shape[1], spectra.ravel()
    pairs, centre = flat[:-1] + flat[1:], flat[4:-4]
    flanks = pairs[:-7] + pairs[7:]  # the sum of the four bins just outside a sine's main lobe
    peaks = np.flatnonzero((centre > flat[3:-5]) & (centre >= flat[5:-3]) & (1.6 * centre > flanks)) + 4
    row, column = np.divmod(peaks, bins)
    in_band = (column >= LOWEST_HERTZ / BIN_HERTZ) & (column <= HIGHEST_HERTZ / BIN_HERTZ)
    # Far under a clean tone there are only side lobes and rounding errors, which are as steady as the tone.
    peaks = peaks[in_band & (flat[peaks] > 0.003 * spectra.max(axis=1)[row])]
    if not len(peaks):
        return
    left, height, right = flat[peaks - 1], flat[peaks], flat[peaks + 1]
    position = peaks + 2 * (right - left) / (left + 2 * height + right)  # exact for a sine in a Hann window
    targets, tolerance = position + np.array([[-bins], [bins]]), MAX_GLIDE_HERTZ / BIN_HERTZ
    neighbours = np.minimum(np.searchsorted(position, targets - tolerance), len(peaks) - 1)
    prominence_db = 20 * np.log10(4 * height / np.maximum(flanks[peaks - 4], 0.01 * height))
    before, after = height[neighbours]
    # A room holds the pitch of a voice too, but lets it die faster than an instrument does.
    clarity = np.rint(255 * _ramp(prominence_db, 10, 20) * _ramp(20 * np.log10(after / before), -9, -4))
    held = np.flatnonzero((np.abs(position[neighbours] - targets) < tolerance).all(axis=0) & (clarity > 0))
    held = held[np.lexsort((-height[held] * clarity[held], peaks[held] // bins))]
    row = peaks[held] // bins - 1
    rank = np.arange(len(held)) - np.searchsorted(row, row)
    kept = rank < PARTIALS_PER_FRAME
    held, places = held[kept], (row[kept], rank[kept])
    frames["partial_steps"][places] = np.rint(position[held] % bins * BIN_HERTZ * STEPS_PER_HERTZ)
    frames["partial_db"][places] = 20 * np.log10(height[held])
    frames["clarity"][places] = clarity[held]


def _strikes_db(ticks_db: Floats) -> Floats:
    """How far the level leaps and then falls back, for all but the first and last ten ticks. A held sound gives 0."""
    top = np.maximum(ticks_db[10:-10], ticks_db[11:-9])
    before = np.maximum(np.maximum(ticks_db[7:-13], ticks_db[8:-12]), ticks_db[9:-11])
    after = np.maximum(ticks_db[19:-1], ticks_db[20:])
    return np.asarray(np.rint(np.clip(np.minimum(top - before, top - after) - 2, 0, 8)))


def _analyse(samples: Floats) -> Frames:
    """The frames of one channel's samples, of which half a margin at either end is only context."""
    count = max((len(samples) - MARGIN_SAMPLES) // HOP_SAMPLES, 0)
    frames = np.zeros(count, FRAME)
    if not count:
        return frames
    samples = samples[: count * HOP_SAMPLES + MARGIN_SAMPLES]
    centred = np.zeros(len(samples) + 16, np.float32)
    np.subtract(samples, samples.mean(), out=centred[8:-8])
    low = (np.ascontiguousarray(sliding_window_view(centred, 80)[::64]) @ DECIMATOR).ravel()
    hop, skip, tick = HOP_SAMPLES // DECIMATION, MARGIN_SAMPLES // 2 // DECIMATION, HOP_SAMPLES // TICKS_PER_FRAME
    _store_partials(np.abs(np.fft.rfft(sliding_window_view(low, len(WINDOW))[::hop] * WINDOW)), frames)
    frames["level_db"] = _level_db(low[skip:-skip].reshape(count, hop))
    bands = low.reshape(-1, tick // DECIMATION), (centred[8:-8] - centred[7:-9]).reshape(-1, tick)
    ticks_db = np.stack([_level_db(band) for band in bands], axis=1)
    frames["strike_db"] = _strikes_db(ticks_db).reshape(count, TICKS_PER_FRAME, 2)
    return frames


def _beat(frames: Frames) -> float:
    """The autocorrelation of the strikes over one and two periods, at the best period from 0.25 to 2 s."""
    strikes = frames["strike_db"].reshape(-1, 2).T.astype(np.float32)
    strikes -= strikes.mean(axis=1, keepdims=True)
    correlation = np.fft.irfft(np.abs(np.fft.rfft(strikes, 1024)) ** 2)
    periods = np.arange(16, 128)
    # The constant keeps a few clicks from making a beat by chance.
    return float(((correlation[:, periods] + correlation[:, 2 * periods]) / 2 / (correlation[:, :1] + 200)).max())


def _mains_hum(hertz: Floats) -> Mask:
    """Which partials are harmonics of the mains frequency that explains most of them."""
    counts = np.convolve(np.bincount(np.rint(2 * hertz).astype(int), minlength=4000), [1, 2, 1], "same")
    mains_hertz = MAINS_HERTZ[counts[MAINS_HALF_HERTZ_BINS].sum(axis=1).argmax()]
    return np.asarray(np.abs(hertz - mains_hertz * np.rint(hertz / mains_hertz)) <= 1)


def _same_pitch_total(hertz: Floats, weights: Floats) -> Floats:
    """For each partial, the total weight of those within about 3 Hz of it."""
    bins = np.rint(hertz / 2).astype(int)
    return np.asarray(np.convolve(np.bincount(bins, weights, minlength=3), np.ones(3), "same")[bins])


def _count_pitches(hertz: Floats, weights: Floats) -> int:
    """How many pitches recur. The harmonics of the lowest strong one are only its timbre, so they don't count."""
    totals = _same_pitch_total(hertz, weights)
    if not (totals > 1).any():
        return 0
    ratios = hertz / hertz[totals >= totals.max() / 2].min()
    others = np.abs(ratios - np.rint(ratios)) > 0.01 * ratios
    return 1 + int(np.count_nonzero(np.bincount(np.rint(12 * np.log2(hertz[others])).astype(int), weights[others]) > 1))


def _in_tune(semitones: Floats, weights: Floats) -> Floats:
    """From -1 to 1: how well each partial fits the tuning that the other pitch classes have, whatever that is."""
    phases = np.exp(2j * np.pi * semitones)
    votes = weights * phases
    classes = np.rint(semitones - np.angle(votes.sum()) / (2 * np.pi)).astype(int) % 12
    others = votes.sum() - np.bincount(classes, votes.real, 12) - 1j * np.bincount(classes, votes.imag, 12)
    return np.asarray((phases * (others.conj() / (np.abs(others) + 5))[classes]).real)


class Evidence(NamedTuple):
    """What speaks for music around one stretch of one channel."""

    notes: Floats | None = None
    """Shaped like NOTE_WEIGHTS; None where there are too few pitches for a tune."""
    chord: bool = False
    beat: bool = False

    @property
    def is_music(self) -> bool:
        return self.chord or self.beat or (self.notes is not None and np.vdot(NOTE_WEIGHTS, self.notes) + NOTE_BIAS > 0)


class HeldPartials(NamedTuple):
    """Held partials in order of time. Levels are against the loud frames of the context."""

    frame: Ints
    hertz: Floats
    level_db: Floats
    weight: Floats


def _note_measures(partials: HeldPartials, levels_db: Floats, pauses: Floats, windows: list[slice]) -> Floats:
    """(windows, measures). `pauses` says from 0 to 1 how far each frame is among the quiet ones."""
    frame, hertz, level_db, weight = partials

    def by_frame(values: Floats) -> Floats:
        return np.asarray(np.bincount(frame, values, len(levels_db)), float)

    # One long note, or one frame full of a voice's harmonics, must not count as much as a tune does.
    novelty = np.maximum(_same_pitch_total(hertz, np.ones(len(hertz))) / 4, 1) ** -0.7
    crowding = np.maximum(by_frame(weight), 1)
    fit = weight * novelty * _in_tune(12 * np.log2(hertz), weight * novelty * (1 + pauses[frame]))
    held = by_frame(weight) / crowding
    counts = np.array(
        [held, held * pauses, by_frame(fit) / crowding * pauses, by_frame(fit * _ramp(level_db, -15, -30))]
    )
    power_share = np.minimum(by_frame(weight * 10 ** ((level_db - levels_db[frame]) / 10)), 1)
    rows = []
    for window in windows:
        length = window.stop - window.start
        # The added frames make a short window weaker evidence.
        rates = np.sqrt(np.maximum(counts[:, window].sum(axis=1), 0) / (length + 20))
        share_in_pauses = power_share[window] @ pauses[window] / (pauses[window].sum() + 5)
        floor_db = np.partition(levels_db[window], length // 10)[length // 10]
        rows.append(
            [
                rates[0],  # frames with held partials, which a voice has too
                rates[1],  # the same in pauses
                rates[2],  # partials in tune, in pauses
                rates[3],  # partials in tune that are too soft to be the voice
                np.sqrt(share_in_pauses),  # how much of the pauses' power is in held partials
                power_share[window].mean() ** 2,  # how much of all power is: high for music alone
                min(max((-floor_db - 30) / 25, 0), 1),  # how deep the pauses are: music fills them
            ]
        )
    return np.array(rows)


def _window(start: int, stop: int, count: int) -> slice:
    """These frames out of `count`, widened where a recording's edge leaves too few."""
    return slice(max(min(start, count - MIN_SIDE_FRAMES), 0), min(max(stop, MIN_SIDE_FRAMES), count))


def _evidence(frames: Frames, start: int, stop: int) -> Evidence:
    """For the stretch from frame `start` to `stop` of its context, `frames`."""
    count = len(frames)
    if count < MIN_CONTEXT_FRAMES or start >= count + NEAR_FRAMES:
        return Evidence()
    levels_db = frames["level_db"].astype(float)
    heard = levels_db > levels_db.max() - 80  # digital silence says nothing about what fills the pauses
    pause_db, loud_db = np.sort(levels_db[heard])[(np.array([0.35, 0.95]) * heard.sum()).astype(int)]
    quiet = _ramp(levels_db - pause_db, 3, -3)
    levels_db -= loud_db
    near = _window(start - NEAR_FRAMES, stop + NEAR_FRAMES, count)
    if levels_db[near].max() < AUDIBLE_DB:
        return Evidence()
    beat = _beat(frames[_window(start - BEAT_FRAMES, stop + BEAT_FRAMES, count)]) > MIN_BEAT

    partials_db = frames["partial_db"].astype(float) - loud_db
    found = (frames["clarity"] > 0) & (partials_db > AUDIBLE_DB)
    frame, hertz, level_db = np.nonzero(found)[0], frames["partial_steps"][found] / STEPS_PER_HERTZ, partials_db[found]
    hum = _mains_hum(hertz)
    # A pitch that is there in pause after pause is hum, a machine's whine, or part of a chord that never changes.
    presence = _same_pitch_total(hertz, quiet[frame]) / quiet.sum()
    steady = (presence > 0.4) & (level_db > -40)
    pitch_counts = quiet[frame[steady]] / presence[steady] / quiet.sum()  # each pitch's partials add up to 1
    chord = (
        pitch_counts.sum() > MIN_CHORD_PARTIALS
        and pitch_counts[~hum[steady]].sum() > 0.3 * pitch_counts.sum()  # a note or two may fit the mains by chance
        and _count_pitches(hertz[steady], np.ones(steady.sum())) > 1  # not one tone's buzz
        and np.count_nonzero(steady & (frame >= near.start) & (frame < near.stop)) > NEAR_FRAMES
    )

    weight = frames["clarity"][found] / 255 * _ramp(level_db - AUDIBLE_DB, 0, 10) * _ramp(presence, 0.5, 0.05) * ~hum
    if _count_pitches(hertz, frames["clarity"][found] / 255) < MIN_PITCHES:
        return Evidence(None, bool(chord), beat)
    partials = HeldPartials(frame[weight > 0], hertz[weight > 0], level_db[weight > 0], weight[weight > 0])
    windows = [near, _window(0, stop, count), _window(start, count, count), slice(0, count)]
    nearby, before, after, throughout = _note_measures(partials, levels_db, quiet * heard, windows)
    return Evidence(np.stack([nearby, np.minimum(before, after), throughout], axis=1), bool(chord), beat)


class MusicMeter:
    """Reads a recording block by block, and keeps 5.5 bytes for each 10 ms and channel until it may forget them."""

    def __init__(self, channels: int) -> None:
        self._chunk = np.zeros((channels, CHUNK_FRAMES * HOP_SAMPLES + MARGIN_SAMPLES), np.float32)
        self._filled_samples = 0
        self._frames = [bytearray() for _ in range(channels)]
        self._forgotten_frames = 0
        self._tails: list[bytes] | None = None  # the frames of the unfinished chunk, once they have been needed

    def add(self, block: Floats) -> None:
        """The next (channels, samples) of 16 kHz float32 sound; blocks have any size."""
        self._tails = None
        while block.shape[1]:
            part = block[:, : self._chunk.shape[1] - self._filled_samples]
            self._chunk[:, self._filled_samples : self._filled_samples + part.shape[1]] = part
            self._filled_samples += part.shape[1]
            block = block[:, part.shape[1] :]
            if self._filled_samples == self._chunk.shape[1]:
                for frames, new in zip(self._frames, self._analyse_chunk(), strict=True):
                    frames.extend(new)
                self._chunk[:, :MARGIN_SAMPLES] = self._chunk[:, -MARGIN_SAMPLES:]
                self._filled_samples = MARGIN_SAMPLES

    def forget(self, before_seconds: float) -> None:
        """Nothing that starts before this will be asked about."""
        needless = int(before_seconds / FRAME_SECONDS) - CONTEXT_FRAMES - CHUNK_FRAMES - self._forgotten_frames
        count = max(min(needless, len(self._frames[0]) // FRAME.itemsize), 0)
        for frames in self._frames:
            del frames[: count * FRAME.itemsize]
        self._forgotten_frames += count

    def sounds(self, start_seconds: float, end_seconds: float) -> Mask:
        """(channels,): whether music sounds on each channel during this stretch, which is usually a filler.

        The answer is final once 15 s past the stretch have been added, or the whole recording has.
        """
        return np.array([evidence.is_music for evidence in self.evidence(start_seconds, end_seconds)], bool)

    def evidence(self, start_seconds: float, end_seconds: float) -> list[Evidence]:
        """For each channel, what `sounds` decides on."""
        start = max(int((start_seconds - FIRST_FRAME_SECONDS) / FRAME_SECONDS), 0)
        stop = max(int((end_seconds - FIRST_FRAME_SECONDS) / FRAME_SECONDS), start) + 1
        first = max(start - CONTEXT_FRAMES, 0)
        contexts = [self._read(channel, first, stop + CONTEXT_FRAMES) for channel in range(len(self._frames))]
        found = {one: _evidence(np.frombuffer(one, FRAME), start - first, stop - first) for one in set(contexts)}
        return [found[context] for context in contexts]

    def _analyse_chunk(self) -> list[bytes]:
        channels = self._chunk[:, : self._filled_samples]
        frames: list[bytes] = []
        for number, samples in enumerate(channels):
            repeats = number > 0 and np.array_equal(samples, channels[number - 1])
            frames.append(frames[-1] if repeats else _analyse(samples).tobytes())
        return frames

    def _read(self, channel: int, first_frame: int, stop_frame: int) -> bytes:
        frames = self._frames[channel]
        first, stop = ((frame - self._forgotten_frames) * FRAME.itemsize for frame in (first_frame, stop_frame))
        if stop <= len(frames):
            return bytes(frames[first:stop])
        if self._tails is None:
            self._tails = self._analyse_chunk()
        return bytes(frames[first:]) + self._tails[channel][max(first - len(frames), 0) : stop - len(frames)]
