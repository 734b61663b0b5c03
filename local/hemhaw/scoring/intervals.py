"""Stretches of time as arrays (count, 2) of start and end, in seconds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from hemhaw.arrays import Floats, Mask
from hemhaw.formats.spans import Span

TOLERANCE = 1e-6  # so that 0.1 + 0.2 doesn't overlap 0.3


def as_intervals(spans: Iterable[Span]) -> Floats:
    return np.array([span[:2] for span in spans], dtype=np.float64).reshape(-1, 2)


def in_order(intervals: Floats) -> Floats:
    return intervals[np.lexsort(intervals.T[::-1])]


def union(intervals: Floats) -> Floats:
    """The same time as disjoint intervals in order. Those that touch are joined."""
    if not len(intervals):
        return intervals
    starts, ends = in_order(intervals).T
    reach = np.maximum.accumulate(ends)
    breaks = starts[1:] > reach[:-1] + TOLERANCE
    return np.column_stack([starts[np.r_[True, breaks]], reach[np.r_[breaks, True]]])


def seconds_on(intervals: Floats, cover: Floats) -> Floats:
    """How much of each interval lies on `cover`, which is a `union`."""
    if not len(cover):
        return np.zeros(len(intervals))
    totals = np.r_[0, np.cumsum(cover[:, 1] - cover[:, 0])]
    covered_until = np.interp(intervals, cover.ravel(), np.repeat(totals, 2)[1:-1])
    return np.asarray(covered_until[:, 1] - covered_until[:, 0])


def count_overlaps(intervals: Floats, targets: Floats) -> int:
    """How many pairs of an interval and a target overlap or touch, without listing them."""
    begun = np.searchsorted(np.sort(targets[:, 0]), intervals[:, 1], "right")
    return int((begun - np.searchsorted(np.sort(targets[:, 1]), intervals[:, 0])).sum())


def overlapping(intervals: Floats, targets: Floats) -> list[list[int]]:
    """For each interval, the indices of the targets that it overlaps. The targets are in order of start."""
    found: list[list[int]] = [[] for _ in intervals]
    (starts, ends), (target_starts, target_ends) = intervals.T.tolist(), targets.T.tolist()
    begun, unfinished = 0, list[int]()
    for index in np.argsort(starts).tolist():
        # Those that began earlier and go on, and then those that begin inside.
        start = starts[index]
        first, stop = bisect_left(target_starts, start), bisect_left(target_starts, ends[index] - TOLERANCE)
        unfinished = [one for one in (*unfinished, *range(begun, first)) if target_ends[one] >= start + TOLERANCE]
        begun = first
        found[index] = [one for one in unfinished if one < stop]
        found[index] += [one for one in range(first, stop) if target_ends[one] >= start + TOLERANCE]
    return found


def match_one_to_one(candidates: Sequence[Sequence[int]], order: Iterable[int], places: Sequence[int] = ()) -> Mask:
    """Which items get a place among their `candidates` in a largest matching.

    A target has one place, or as many as `places` says. Items are tried in `order`, and one that has a place may swap
    it but never loses it. So the result for the first n items is also a largest matching of those items alone.
    """
    matched = np.zeros(len(candidates), bool)
    owners: defaultdict[int, set[int]] = defaultdict(set)
    hopeless: set[int] = set()  # full, as is every target that their owners could move to

    def has_room(target: int) -> bool:
        return len(owners[target]) < (places[target] if places else 1)

    for item in order:
        # Search breadth first for a chain of swaps that ends at a free place.
        wanted_by = {target: (item, -1) for target in candidates[item] if target not in hopeless}
        queue = list(wanted_by)
        free = next(filter(has_room, queue), None)
        for target in queue:
            if free is not None:
                break
            for owner in owners[target]:
                for other in candidates[owner]:
                    if other not in wanted_by and other not in hopeless:
                        wanted_by[other] = owner, target
                        queue.append(other)
                        free = other if free is None and has_room(other) else free
        if free is None:
            hopeless.update(queue)
            continue
        while free >= 0:
            mover, left = wanted_by[free]
            owners[free].add(mover)
            owners[left].discard(mover)
            free = left
        matched[item] = True
    return matched


def mostly_off(spans: Sequence[Span], cover: Floats) -> list[Span]:
    """The spans of which at most half lies on `cover`, which is a `union`."""
    covered = seconds_on(as_intervals(spans), cover)
    return [span for span, seconds in zip(spans, covered, strict=True) if seconds <= span.duration / 2]
