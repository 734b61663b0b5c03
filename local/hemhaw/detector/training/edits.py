"""Planning training examples: which stretches of the bank to play, how fast, and what to splice into them.

Interview fillers are long and stand between pauses. Elsewhere they are short and run on from a word, so such fillers
are made by splicing. Words, hums and laughs are spliced in the same way, or the network would learn to find splices.
"""

from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints
from hemhaw.detector.spectra import FRAMES_HEARD, FRAMES_PER_STEP
from hemhaw.detector.training.bank import NO_PHONE, SILENCE, Bank
from hemhaw.detector.training.held_sounds import HESITANT_PHONES, OTHER_PHONES, HeldSounds
from hemhaw.formats.alignment import FLUENT, UNLABELLED

FASTEST_TEMPO = 2.0
PLAYED = int(FRAMES_HEARD * FASTEST_TEMPO) + 2  # frames before the change of tempo
SPEEDS = (0.76, 1.22)  # by resampling, so pitch and formants move too
VOCAL_SHARE = 0.15
VOWEL_SHARE = 0.55  # of an "um", where there are no phones to tell


class Plan(NamedTuple):
    """Three tracks (speech, what is spliced into it, and background) of PLAYED frames, and what is kept of them."""

    positions: Floats
    speeds: Floats
    gains: Floats
    kept: Ints
    """The played frames that remain at the example's tempo."""
    vowel_shift: Floats
    """For each kept frame, the log of a factor on the second formant: other languages hesitate on other vowels."""
    labels: Ints
    phones: Ints
    """These two have one entry for each step of the network."""


class Piece(NamedTuple):
    """Something to splice in, frame by frame."""

    positions: Floats
    gains: Floats
    speed: float
    label: int


class Planner:
    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        # A small corpus brings more new voices for its length than a large one.
        weights = (np.diff(np.searchsorted(bank.boundaries, bank.corpora))[:, 0] + 1) ** 0.25
        self.corpus_edges = np.cumsum(weights / weights.sum())
        self.word_edges = np.cumsum(np.minimum(bank.word_pace, 30) ** 3)
        self.filler_pitch = np.array([self._pitch(start, stop) for start, stop in bank.fillers])
        self.filler_sounds = [self._sound(start, stop) for start, stop in bank.fillers]
        self.held = {0: HeldSounds(bank, HESITANT_PHONES), FLUENT: HeldSounds(bank, OTHER_PHONES)}

    def plan(self, random: np.random.Generator) -> Plan:
        bank = self.bank
        speed = _log_uniform(random, *SPEEDS) if random.random() < 0.8 else 1.0
        pace = _log_uniform(random, 1.5, 2.1) if random.random() < 0.12 else _log_uniform(random, 0.85, 1.5)
        tempo = min(FASTEST_TEMPO, pace / speed) if random.random() < 0.7 else 1.0
        wobble = np.interp(np.arange(FRAMES_HEARD), np.linspace(0, FRAMES_HEARD, 12), random.uniform(0.85, 1.15, 12))
        kept = (np.cumsum(wobble) * FRAMES_HEARD * tempo / wobble.sum()).astype(int)
        start = self._focus(random) - random.uniform(0.15, 0.9) * kept[-1] * speed
        speech = self._with_shorter_pauses(random, start, speed)
        positions = np.stack([speech, np.zeros(PLAYED), self._background(random, speed)])
        speeds, gains = np.full((3, PLAYED), speed), np.zeros((3, PLAYED))
        gains[0] = _decibels(np.interp(np.arange(PLAYED), np.linspace(0, PLAYED, 5), random.uniform(-5, 5, 5)))
        gains[0] *= self._turn_gains(random, speech, kept[-1])
        gains[2] = self._background_gains(random, positions[2])
        labels, phones = (values[speech.astype(int)] for values in (bank.labels, bank.phone_labels))
        shift = np.zeros(PLAYED)
        tracks = (positions[0], gains[0], labels, phones)
        free = 20
        for _ in range(random.choice([0, 1, 2, 2])):
            places = self._splice_points(positions[0], labels, free, kept[-1] - 30)
            if not len(places) or not len(bank.fillers):
                break
            at = int(places[int(random.random() ** 1.5 * len(places))])
            host = int(positions[0, at])
            piece = (
                self._vocal_sound(random, host, speed)
                or self._held_sound(random, host, speed)
                or self._piece(random, host, speed)
            )
            host_gain = gains[0, at - 1]
            before, after = (int(random.integers(3, 35)) * (random.random() < share) for share in (0.4, 0.5))
            first, last = at + before, at + before + len(piece.gains)
            if last + after + 4 > PLAYED:
                break
            # The piece fades in under the end of the word before it, and out under the start of the next.
            overlap = min(int(random.integers(1, 4)), len(piece.gains) // 3)
            room = last + after - at - 2 * overlap
            for values, filling in zip(tracks, (0, 0, FLUENT, SILENCE), strict=True):
                values[at:] = np.concatenate([np.full(room, filling), values[at:]])[: PLAYED - at]
            inserted = slice(first - overlap, last - overlap)
            gains[0, at - overlap : at] *= np.linspace(1, 0, overlap + 2)[1:-1] ** 0.5
            positions[1, inserted], speeds[1, inserted] = piece.positions, piece.speed
            gains[1, inserted] = host_gain * piece.gains * _fade(len(piece.gains), overlap + 1, random.integers(2, 7))
            labels[inserted], phones[inserted] = piece.label, NO_PHONE
            shift[inserted] = random.normal(0.08, 0.13)
            free = last + after + 25
        steps = kept[FRAMES_PER_STEP // 2 :: FRAMES_PER_STEP]
        return Plan(
            positions,
            speeds.astype(np.float32),
            gains.astype(np.float32),
            kept,
            shift[kept].astype(np.float32),
            labels[steps].astype(int),
            phones[steps].astype(int),
        )

    def _focus(self, random: np.random.Generator) -> float:
        """A frame for the example to hold: of a filler, of a drawn-out word, of a laugh, of noise, or any."""
        bank, choice = self.bank, random.random()
        if choice < 0.05:
            return random.uniform(*bank.noise)
        if choice < 0.09 and len(bank.vocal_sounds):
            return float(random.choice(bank.vocal_sounds)[0])
        if choice < 0.22 and len(bank.words):
            return float(self._slow_word(random)[0])
        start, stop = bank.corpora[np.searchsorted(self.corpus_edges[:-1], random.random())]
        first, last = np.searchsorted(bank.fillers[:, 0], [start, stop])
        if choice < 0.6 and last - first > 20:  # fewer would be learnt by heart
            return float(bank.fillers[random.integers(first, last), 0])
        return float(random.uniform(start, stop))

    def _slow_word(self, random: np.random.Generator) -> Ints:
        return np.asarray(self.bank.words[np.searchsorted(self.word_edges, random.random() * self.word_edges[-1])])

    def _with_shorter_pauses(self, random: np.random.Generator, start: float, speed: float) -> Floats:
        """Often with the pauses nearly closed, which brings the real fillers up against their words."""
        positions = np.clip(start + speed * np.arange(2 * PLAYED), 0, len(self.bank.labels) - 4)
        if random.random() < 0.35:
            frames = positions.astype(int)
            silent = (self.bank.phone_labels[frames] == SILENCE) & (frames < self.bank.noise[0])
            number = np.arange(len(silent))
            since_sound = number - np.maximum.accumulate(np.where(silent, 0, number))
            dropped = since_sound > random.choice([0, 0, 4, 12])
            positions = positions[~(dropped & (np.cumsum(dropped) <= PLAYED))]
        return positions[:PLAYED]

    def _turn_gains(self, random: np.random.Generator, positions: Floats, played: int) -> Floats:
        """Sometimes the speech on one side of a word's end is far quieter, as when speakers take turns."""
        places = self._splice_points(positions, self.bank.labels[positions.astype(int)], 40, played - 40)
        if len(places) and random.random() < 0.2:
            quiet = np.clip((np.arange(PLAYED) - random.choice(places)) / 4 * random.choice([-1, 1]), 0, 1)
            return _decibels(quiet * random.uniform(-22, -6))
        return np.ones(PLAYED)

    def _background(self, random: np.random.Generator, speed: float) -> Floats:
        """Music, or another talker, whose fillers are not ours to find."""
        start, stop = self.bank.noise if random.random() < 0.5 else (self.bank.corpora.min(), self.bank.noise[0])
        return np.asarray(random.uniform(start, stop) + speed * np.arange(PLAYED))

    def _background_gains(self, random: np.random.Generator, positions: Floats) -> Floats:
        """Mostly none; or faint throughout; or, as in meetings, a few words that are nearly as loud as the speaker."""
        is_noise, choice = positions[0] >= self.bank.noise[0], random.random()
        gains = np.full(
            PLAYED, (choice < (0.55 if is_noise else 0.25)) * _decibels(random.uniform(-32, -8 if is_noise else -17))
        )
        if choice > 0.75 and not is_noise:
            length = int(_log_uniform(random, 40, 200))
            start = random.integers(FRAMES_HEARD - length)
            if (self.bank.labels[positions[start : start + length].astype(int)] == FLUENT).all():
                gains[start : start + length] = _fade(length, 5, 5) * _decibels(random.uniform(-14, -2))
        return gains

    def _splice_points(self, positions: Floats, labels: Ints, earliest: int, latest: int) -> Ints:
        passed = np.searchsorted(self.bank.boundaries, positions[earliest:latest].astype(int), "right")
        places = earliest + 1 + np.flatnonzero(np.diff(passed))
        unclear = np.concatenate([[0], np.cumsum(labels != FLUENT)])
        return np.asarray(places[unclear[places + 12] == unclear[places - 12]])

    def _vocal_sound(self, random: np.random.Generator, host: int, host_speed: float) -> Piece | None:
        """For a share of the splices, a laugh, a sigh or a sung note."""
        if not len(self.bank.vocal_sounds) or random.random() > VOCAL_SHARE:
            return None
        start, stop = self._loud_part(*random.choice(self.bank.vocal_sounds))
        positions = np.arange(start, max(start + 3, min(stop, start + 150)), host_speed)
        return Piece(positions, np.ones(len(positions)) * self._gain(random, host, start, stop), host_speed, FLUENT)

    def _held_sound(self, random: np.random.Generator, host: int, host_speed: float) -> Piece | None:
        """For a share of the splices, a phone of the speaker at frame `host`, drawn out."""
        if not self.bank.held_share:
            return None
        label = 0 if random.random() < 0.78 else FLUENT
        span = self.held[label].near(random, host)
        if span is None or random.random() < 1 - self.bank.held_share:
            return None
        speed, frames = host_speed * random.uniform(0.88, 1.02), int(_log_uniform(random, 20, 55))
        gains = _decibels(np.linspace(0, random.uniform(-6, 1), frames)) * self._gain(random, host, *span)
        return Piece(self.held[label].positions(random, span, frames, speed), gains, speed, label)

    def _gain(self, random: np.random.Generator, host: int, start: int, stop: int) -> Floats:
        """What brings a stretch of the bank to about the level of the speech before frame `host`."""
        level = np.percentile(self.bank.level[host - 80 : host + 20], 85) - self.bank.level[start : stop + 1].max()
        return _decibels(np.clip(level, -20, 15) + random.uniform(-10, 4))

    def _piece(self, random: np.random.Generator, host: int, host_speed: float) -> Piece:
        """A filler or a look-alike, brought to the pitch and level of the speech before frame `host`."""
        bank, choice = self.bank, random.random()
        host_pitch = self._pitch(host - 60, host + 10) * random.uniform(0.85, 1.05)
        number = self._similar_filler(random, host, host_pitch)
        start, vowel_stop, stop = self.filler_sounds[number]
        label, repeats = int(bank.labels[start]), 1
        if choice < 0.36:  # a short "uh", cut from any filler's vowel
            length = min(vowel_stop - start, int(_log_uniform(random, 16, 50)))
            start += int(random.integers(vowel_stop - start - length + 1))
            label = (0 if vowel_stop < stop else label) if length >= 15 else UNLABELLED
            stop = start + length
        elif choice < 0.52 and stop - vowel_stop >= 6:  # a short "um"
            start = max(start, vowel_stop - int(_log_uniform(random, 11, 30)))
            stop = min(stop, vowel_stop + int(_log_uniform(random, 8, 30)))
        elif choice < 0.6:  # the whole filler
            pass
        elif choice < 0.66:  # too short for a filler, like the word "a"
            start = (start + vowel_stop) // 2 - 4
            stop, label = start + int(random.integers(6, 10)), FLUENT
        elif choice < 0.71:  # a laugh
            start = (start + vowel_stop) // 2 - 5
            stop, label, repeats = start + int(random.integers(7, 13)), FLUENT, int(random.integers(3, 7))
        elif choice < 0.78 and stop - vowel_stop > 12:  # "mm-hmm", from the end of an "um"
            start, label, repeats = vowel_stop + 3, FLUENT, 2
        elif len(bank.words):
            start, stop = min(
                (self._slow_word(random) for _ in range(3)),
                key=lambda word: abs(np.log(self._pitch(*word) / host_pitch)),
            )
            label = FLUENT if (bank.phone_labels[start:stop] != bank.phone_labels[start]).any() else UNLABELLED
        speed = (
            host_speed * float(np.clip(host_pitch / self._pitch(start, stop), 0.85, 1.18)) * (1.2 if repeats > 2 else 1)
        )
        positions = np.arange(start, max(start + 3, min(stop, start + 110)), speed)
        gains = np.ones(len(positions))
        if repeats > 1:
            gains = np.tile(np.concatenate([_fade(len(gains), 3, 3), np.zeros(random.integers(4, 10))]), repeats)
            positions = np.tile(start + speed * np.arange(len(gains) // repeats), repeats)
        return Piece(positions, gains * self._gain(random, host, start, stop), speed, label)

    def _similar_filler(self, random: np.random.Generator, host: int, pitch: float) -> int:
        """The nearest in pitch of a few. Those close by in the bank are likely to be the same speaker's."""
        count = len(self.bank.fillers)
        if random.random() < 0.7:
            numbers = np.clip(np.searchsorted(self.bank.fillers[:, 0], host) + random.integers(-8, 8, 4), 0, count - 1)
            if abs(self.bank.fillers[numbers, 0] - host).min() < 20000:
                return int(numbers[abs(np.log(self.filler_pitch[numbers] / pitch)).argmin()])
        numbers = random.integers(count, size=6)
        return int(numbers[abs(np.log(self.filler_pitch[numbers] / pitch)).argmin()])

    def _pitch(self, start: int, stop: int) -> float:
        pitch = self.bank.pitch[start:stop]
        voiced = np.sort(pitch[pitch > 0])
        return float(voiced[len(voiced) // 2]) if len(voiced) else 150.0

    def _sound(self, start: int, stop: int) -> tuple[int, int, int]:
        """Where a filler's vowel starts and stops, and where its sound stops: labels take in some silence."""
        start, stop = self._loud_part(start, stop)
        return start, self._vowel_stop(start, stop), stop

    def _loud_part(self, start: int, stop: int) -> tuple[int, int]:
        below = self.bank.level[start:stop].max() - self.bank.level[start:stop]
        return start + int(np.argmax(below < 12)), stop - int(np.argmax(below[::-1] < 22))

    def _vowel_stop(self, start: int, stop: int) -> int:
        """Where a filler's nasal begins, or its end if it has none."""
        if not self.bank.types[self.bank.labels[start]].endswith("m"):
            return stop
        nasals = [number for number, phone in enumerate(self.bank.phones) if phone in ("M", "m")]
        nasal = np.flatnonzero(np.isin(self.bank.phone_labels[start:stop], nasals))
        return start + max(1, int(nasal[0]) if len(nasal) else int((stop - start) * VOWEL_SHARE))


def _log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** random.random())


def _decibels(level: Floats | float) -> Floats:
    return np.asarray(10 ** (level / 20))


def _fade(length: int, rise: int | np.integer, fall: int | np.integer) -> Floats:
    frames = np.arange(1, length + 1)
    return np.asarray(np.minimum(1, np.minimum(frames / (rise + 1), frames[::-1] / (fall + 1))))
