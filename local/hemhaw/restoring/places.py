"""Between which two words each filler was said.

Subtitles have no word times, and a recogniser that drops a filler lets a neighbouring word swallow its time. So the
sound is cut into pieces at every pause and filler, and dynamic programming deals the words out to the pieces, by how
long they take to say, by punctuation, and by what times there are.
"""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between, runs
from hemhaw.formats.spans import Span
from hemhaw.formats.transcripts.words import Word

BAND = 20  # words by which the search may stray from where the times put it
SLACK = 0.5  # seconds of sound around a cue that may still be its words
NEVER = 20.0  # the cost of a word that is said during a filler
_CONJUNCTIONS = {"and", "but", "so", "or", "because", "like"}
_LEADS_FILLERS = {*_CONJUNCTIONS, "that", "then", "the", "a", "of", "is", "just"}

# Tuned on osce's dev set. Costs are by the second, rewards by the occasion.
LENGTH_COST, WORDLESS_COST, TIME_COST = 12.0, 27.0, 10.0
STOP_REWARD, COMMA_REWARD, CUE_REWARD, CONJUNCTION_REWARD = 3.0, 2.0, 1.0, 0.5
LEAD_REWARD, WRITTEN_REWARD = 1.5, 15.0
BREATH = 0.07  # seconds' worth of speech that need hold no word
DRAWN_OUT = 0.15  # seconds by which the last word before a break is longer
EARLY = 0.05  # seconds by which Whisper's word times run ahead
WORD_ERROR, CUE_ERROR = 1.0, 3.0  # seconds beyond which a time is simply wrong, and costs no more
TRUST_ON_FILLER = 0.3


class Place(NamedTuple):
    words_before: int
    is_written: bool
    """Whether the next word is this very filler."""


class _Piece(NamedTuple):
    start: float
    end: float
    filler: int = -1


def find_places(words: Sequence[Word], written: Mask, fillers: Sequence[Span], speech: Floats) -> list[Place]:
    """The place of each filler. `written` marks the words that are fillers, and `speech` is from `speech_amounts`."""
    speech = _nearby(words, fillers, speech)
    sounds = [run for run in runs(speech > 0).tolist() if speech[slice(*run)].sum() > BREATH]
    pieces = [_Piece(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND) for start, end in sounds]
    pieces += [_Piece(span.start, span.end, number) for number, span in enumerate(fillers)]
    first, last = min(words[0].start, fillers[0].start), max(words[-1].end, fillers[-1].end)
    pieces = [_Piece(first, first), *sorted(pieces), _Piece(last, last)]  # these take words that made no sound
    costs = _Costs(words, written, speech, pieces)

    # A state is the number of words that the pieces so far have taken.
    states, totals, trail = np.zeros(1, int), np.zeros(1), []
    for piece, following in itertools.zip_longest(pieces, pieces[1:]):
        reached = costs.band((piece.end + following.start) / 2, states[0]) if following else np.array([len(words)])
        paths = totals[:, None] + costs.of_piece(piece, states, reached)
        trail.append((reached[0], states[paths.argmin(axis=0)]))
        states, totals = reached, paths.min(axis=0) - (costs.reward(piece, following, reached) if following else 0)
    places, taken = {}, len(words)
    for piece, (lowest, origins) in zip(reversed(pieces), reversed(trail), strict=True):
        before = int(origins[taken - lowest])
        places[piece.filler] = Place(before, bool(written[before:taken].any()))
        taken = before
    return [places[number] for number in range(len(fillers))]


def _nearby(words: Sequence[Word], fillers: Sequence[Span], speech: Floats) -> Floats:
    """The sound that these words may account for."""
    near = np.zeros(len(speech), bool)
    for start, end in {(word.start, word.end) for word in words}:
        near[frames_between(start - SLACK, end + SLACK)] = True
    for filler in fillers:
        near[frames_between(filler.start, filler.end)] = False
    return near * speech


def _usual_seconds(text: str) -> float:
    """Roughly how long a word takes, in any alphabet."""
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.lower())))
    syllables = len(re.findall(r"[aeiouy]+", re.sub(r"(?<=[^aeiouyl])e[sd]?$", "", letters))) or len(letters) / 3
    return 0.1 + 0.08 * syllables + 0.03 * len(letters) + 0.27 * sum(map(str.isdigit, text))


class _Costs:
    def __init__(self, words: Sequence[Word], written: Mask, speech: Floats, pieces: list[_Piece]) -> None:
        self.speech, self.written = speech, np.append(written, False)
        starts, ends = np.array([(word.start, word.end) for word in words]).T
        seconds = np.array([_usual_seconds(word.text) for word in words])
        pace = (speech.sum() - DRAWN_OUT * sum(piece.filler < 0 for piece in pieces)) / seconds.sum()
        seconds *= np.clip(pace, 0.6, 1.4)
        self.elapsed = np.append(0, seconds.cumsum())

        opens_cue = np.append(True, (np.diff(starts) != 0) | (np.diff(ends) != 0))
        alone = opens_cue & np.append(opens_cue[1:], True)
        # A word's own end is the better of its two times: its start is often that of the pause or filler before it.
        moments = ends - np.minimum(ends - starts, seconds) / 2 + EARLY
        self.earliest, self.latest = np.where(alone, moments, starts), np.where(alone, moments, ends)
        # A word that is timed on a filler may be from either side of it, and a cue need not cover its fillers.
        edges = np.ravel([piece[:2] for piece in pieces if piece.filler >= 0])
        trust = np.where(np.where(alone, edges.searchsorted(moments) % 2, written), TRUST_ON_FILLER, 1)
        self.time_weights = TIME_COST * trust
        self.largest_errors = np.where(alone, WORD_ERROR, CUE_ERROR)
        self.guesses = np.maximum.accumulate(np.where(alone, moments, self._spread(starts, ends, opens_cue, speech)))

        marks = [word.text.rstrip("\"'”’)」")[-1:] for word in words]
        breaks = [STOP_REWARD * (mark in ".?!。？！") + COMMA_REWARD * (mark in ",;:—…，、") for mark in marks]
        self.breaks = np.append(0, breaks) + CUE_REWARD * np.append(opens_cue & ~alone, False)
        self.breaks[:-1] += [CONJUNCTION_REWARD * (word.text.lower() in _CONJUNCTIONS) for word in words]
        self.leads = np.array([False, *(word.text.lower().strip(",") in _LEADS_FILLERS for word in words)])

    def _spread(self, starts: Floats, ends: Floats, opens_cue: Mask, speech: Floats) -> Floats:
        """When each word would be said if those of a cue shared its sound by their usual lengths."""
        clock = np.arange(len(speech) + 1) / FRAMES_PER_SECOND
        spoken = np.append(0, (speech + 1e-5).cumsum())
        edges, cue = np.append(np.flatnonzero(opens_cue), len(starts)), opens_cue.cumsum() - 1
        low, high = self.elapsed[edges[cue]], self.elapsed[edges[cue + 1]]
        share = ((self.elapsed[:-1] + self.elapsed[1:]) / 2 - low) / (high - low)
        first, last = np.interp(starts, clock, spoken), np.interp(ends, clock, spoken)
        return np.asarray(np.interp(first + share * (last - first), spoken, clock))

    def band(self, time: float, lowest: int) -> Ints:
        centre = max(int(self.guesses.searchsorted(time)), lowest)
        return np.arange(max(centre - BAND, lowest), min(centre + BAND, len(self.guesses)) + 1)

    def of_piece(self, piece: _Piece, before: Ints, after: Ints) -> Floats:
        """(before, after): the cost of giving the piece the words between two states."""
        counts = after[None, :] - before[:, None]
        span = slice(before[0], after[-1])
        away = np.maximum(self.earliest[span] - piece.end, piece.start - self.latest[span])
        timing = np.append(0, (away.clip(0, self.largest_errors[span]) * self.time_weights[span]).cumsum())
        cost = timing[after - before[0]][None, :] - timing[np.minimum(before, after[-1]) - before[0]][:, None]
        if piece.filler >= 0:
            cost += np.where((counts == 1) & self.written[before][:, None], -WRITTEN_REWARD, NEVER * counts)
            cost -= LEAD_REWARD * self.leads[before][:, None]
        else:
            heard = self.speech[frames_between(piece.start, piece.end)].sum()
            usual = np.abs(self.elapsed[after][None, :] - self.elapsed[before][:, None]) + DRAWN_OUT
            mismatch = LENGTH_COST * (heard - usual) ** 2 / (heard + usual)
            cost += np.where(counts > 0, mismatch, WORDLESS_COST * max(heard - BREATH, 0))
        return np.asarray(np.where(counts < 0, np.inf, cost))

    def reward(self, piece: _Piece, following: _Piece, states: Ints) -> Floats:
        """For a break between two pieces that falls at punctuation. Longer pauses do so more often."""
        return np.asarray(self.breaks[states] * min(1.0, 0.35 + 2 * max(following.start - piece.end, 0)))
