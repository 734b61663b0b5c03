"""The one scorer of detected events: the overlap, collar and gap protocols. docs/scoring.md defines them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from hemhaw.arrays import Floats, Ints, Mask
from hemhaw.errors import HemhawError
from hemhaw.formats.alignment import Alignment
from hemhaw.formats.limits import MOST_OVERLAPS
from hemhaw.formats.results import Cell
from hemhaw.formats.spans import Span
from hemhaw.scoring.intervals import (
    TOLERANCE,
    as_intervals,
    count_overlaps,
    in_order,
    match_one_to_one,
    overlapping,
    seconds_on,
    union,
)
from hemhaw.scoring.rates import Counts, ratio, rounded

Protocol = Literal["overlap", "collar", "gap"]
RESAMPLES = 1000
FEW_PAIRS = 40_000  # of overlapping events: so many are matched quickly, however they lie
COLUMNS = [
    *("Fillers", "Hits", "False alarms", "Misses", "Ignored", "Precision", "Recall", "F1", "F1, 95% interval"),
    *("False alarms an hour", "Word damage %"),
]


@dataclass(frozen=True)
class EventScore(Counts):
    ignored: int
    """Detections that count neither way."""
    false_alarms_per_hour: float | None
    word_damage: float | None
    """The share of detected time that lies on transcribed words. None if nothing is detected or there are no words."""
    f1_interval: tuple[float, float] | None
    """95%, by the bootstrap over recordings. None with fewer than two recordings."""

    def cells(self) -> list[Cell]:
        """The part of a table's row that COLUMNS names."""
        return [
            *(self.hits + self.misses, self.hits, self.false_alarms, self.misses, self.ignored),
            *(rounded(rate, 3) for rate in (self.precision, self.recall, self.f1)),
            self.f1_interval and "{:.3f}-{:.3f}".format(*self.f1_interval),
            rounded(self.false_alarms_per_hour, 1),
            rounded(self.word_damage, 1, 100),
        ]


class Verdicts(NamedTuple):
    """One entry for each detection."""

    hit: Mask
    false_alarm: Mask
    confidence: Floats
    seconds: Floats
    seconds_on_words: Floats


def judge(
    reference: Alignment, detections: Sequence[Span], protocol: Protocol = "overlap", collar: float = 0.2
) -> Verdicts:
    """The verdict on each detection in one utterance.

    The more confident detections are matched first, so no verdict changes when a threshold removes the others.
    """
    if not detections:  # as most of many short utterances
        return Verdicts(np.zeros(0, bool), np.zeros(0, bool), np.zeros(0), np.zeros(0), np.zeros(0))
    found = as_intervals(detections)
    confidence = np.array([span.confidence for span in detections], dtype=np.float64)
    seconds = found[:, 1] - found[:, 0]
    fillers = in_order(as_intervals(reference.spans("filler")))
    words = in_order(as_intervals(reference.spans("word", "speech")))
    on_words = seconds_on(found, union(words))
    if protocol == "gap":
        on_sound = seconds_on(found, union(as_intervals(token.span for token in reference.tokens)))
        silent = on_sound < seconds / 2 - TOLERANCE
        gaps, places = np.unique(_gaps(fillers, words), axis=0, return_counts=True)  # thousands may share one
        _refuse_crowds(found, gaps)
        in_gaps = overlapping(found, gaps)
        candidates = [[] if is_silent else some for some, is_silent in zip(in_gaps, silent, strict=True)]
        excused = ~silent & (on_words < seconds / 3 - TOLERANCE)
    else:
        _refuse_crowds(found if protocol == "overlap" else found[:, :1] + [-collar, collar], fillers)
        candidates = overlapping(found, fillers) if protocol == "overlap" else _within_collar(found, fillers, collar)
        places = np.ones(len(fillers), np.intp)
        excused = seconds_on(found, union(as_intervals(reference.spans("neutral")))) > TOLERANCE
    order = np.lexsort((found[:, 1], found[:, 0], -seconds_on(found, union(fillers)), -confidence))
    hit = match_one_to_one(candidates, order.tolist(), places.tolist())
    return Verdicts(hit, ~hit & ~excused, confidence, seconds, on_words)


def _refuse_crowds(found: Floats, targets: Floats) -> None:
    """Matching takes time in step with the pairs to choose from, and at worst with their square."""
    pairs = count_overlaps(found, targets)
    if pairs > max(MOST_OVERLAPS * (len(found) + len(targets)), FEW_PAIRS):
        raise HemhawError(
            f"{len(found):,} detections and {len(targets):,} fillers of one recording overlap in {pairs:,} pairs, and "
            f"the limit is {MOST_OVERLAPS} for each event; are these several recordings under one name?"
        )


def _gaps(fillers: Floats, words: Floats) -> Floats:
    """Each filler, widened to the words on either side. Another speaker's word on top of it never narrows it."""
    before = np.searchsorted(words[:, 0], fillers.mean(axis=1))
    previous_end = np.r_[-np.inf, np.maximum.accumulate(words[:, 1])][before]
    next_start = np.r_[words[:, 0], np.inf][before]
    return np.column_stack([np.minimum(previous_end, fillers[:, 0]), np.maximum(next_start, fillers[:, 1])])


def _within_collar(found: Floats, fillers: Floats, collar: float) -> list[list[int]]:
    firsts = np.searchsorted(fillers[:, 0], found[:, 0] - collar - TOLERANCE)
    stops = np.searchsorted(fillers[:, 0], found[:, 0] + collar + TOLERANCE)
    ends, slack = fillers[:, 1], np.maximum(collar, (fillers[:, 1] - fillers[:, 0]) / 2) + TOLERANCE
    return [
        [index for index in range(first, stop) if abs(end - ends[index]) <= slack[index]]
        for end, first, stop in zip(found[:, 1], firsts, stops, strict=True)
    ]


class EventScorer:
    """Detections judged once, then scored at any threshold on their confidence.

    `references` and `detections` are by utterance, and an utterance that `detections` lacks has none. `recordings`
    gives each utterance's recording, the unit of the bootstrap; by default each utterance is one.
    """

    def __init__(
        self,
        references: Mapping[str, Alignment],
        detections: Mapping[str, Sequence[Span]],
        protocol: Protocol = "overlap",
        collar: float = 0.2,
        recordings: Mapping[str, str] | None = None,
    ) -> None:
        if unknown := sorted(detections.keys() - references.keys()):
            raise HemhawError(f"{len(unknown)} recordings have detections but no reference, such as {unknown[0]}")
        if not references:
            raise HemhawError("there is no reference to score against")
        keys = sorted(references)
        verdicts = [judge(references[key], detections.get(key, ()), protocol, collar) for key in keys]
        self.verdicts = Verdicts(*map(np.concatenate, zip(*verdicts, strict=True)))
        """For the detections of all utterances, in order of their ids."""
        groups = np.unique([recordings[key] if recordings else key for key in keys], return_inverse=True)[1]
        self._group = np.repeat(groups, [len(verdict.hit) for verdict in verdicts])
        self._fillers = np.bincount(groups, [len(references[key].spans("filler")) for key in keys]).astype(int)
        self._hours = sum(reference.duration for reference in references.values()) / 3600
        self._has_words = any(token.kind == "word" for item in references.values() for token in item.tokens)

    def score(self, threshold: float = -np.inf, *, bootstrap: bool = True) -> EventScore:
        """The score of the detections whose confidence is at least `threshold`."""
        verdicts = self.verdicts
        kept = verdicts.confidence >= threshold
        hits, alarms = (
            np.bincount(self._group[kept & mask], minlength=len(self._fillers))
            for mask in (verdicts.hit, verdicts.false_alarm)
        )
        hit_count, alarm_count = int(hits.sum()), int(alarms.sum())
        damage = ratio(float(verdicts.seconds_on_words[kept].sum()), float(verdicts.seconds[kept].sum()))
        return EventScore(
            hits=hit_count,
            false_alarms=alarm_count,
            misses=int(self._fillers.sum()) - hit_count,
            ignored=int(kept.sum()) - hit_count - alarm_count,
            false_alarms_per_hour=ratio(alarm_count, self._hours),
            word_damage=damage if self._has_words else None,
            f1_interval=_f1_interval(hits, alarms, self._fillers) if bootstrap else None,
        )

    def best_threshold(self) -> float:
        """The threshold with the highest F1: midway between two confidences, or 0 if all detections are kept."""
        levels, level = np.unique(self.verdicts.confidence, return_inverse=True)
        if not len(levels):
            return 0.0
        hits, alarms = (np.bincount(level, mask)[::-1].cumsum()[::-1] for mask in self.verdicts[:2])
        best = int(np.argmax(hits / np.maximum(hits + alarms + self._fillers.sum(), 1)))
        return float(levels[best - 1 : best + 1].mean() if best else min(0, levels[0]))


def _f1_interval(hits: Ints, false_alarms: Ints, fillers: Ints) -> tuple[float, float] | None:
    """Each array has one count for each recording."""
    if len(fillers) < 2 or not fillers.any():
        return None
    random = np.random.default_rng(0)
    terms = np.column_stack([2 * hits, hits + false_alarms + fillers])
    sums = np.array([terms[random.integers(len(terms), size=len(terms))].sum(axis=0) for _ in range(RESAMPLES)])
    defined = sums[sums[:, 1] > 0]
    low, high = np.percentile(defined[:, 0] / defined[:, 1], [2.5, 97.5])
    return float(low), float(high)


def sounds_between_words(reference: Alignment) -> list[Span]:
    """The baseline that shows how lenient the gap protocol is: a detection on every sound that is not a word."""
    return [span._replace(confidence=1.0) for span in reference.spans("filler", "neutral", "unexplained")]
