"""What is done to each filler, and what that leaves of the recording."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.formats.labels.orders import Action, Order
from hemhaw.scoring.intervals import seconds_on, union


class Edit(NamedTuple):
    """Times are in seconds of the input."""

    start: float
    end: float
    action: Action
    note: str = ""
    """The filler's type and, if it is kept, the reason."""
    confidence: float = 1.0


class Piece(NamedTuple):
    """A stretch of the input that has a place in the output."""

    start: float
    end: float
    muted: bool


def stretches(edits: Iterable[Edit], action: Action) -> Floats:
    """(count, 2): the time that gets this action, in order and without overlaps."""
    return union(np.array([edit[:2] for edit in edits if edit.action == action], np.float64).reshape(-1, 2))


def spared_stretches(edits: Iterable[Edit]) -> Floats:
    """The time that a person has marked to be kept."""
    return stretches((edit for edit in edits if Order(edit.action, edit.note).is_sparing), "keep")


def sparing(edits: Iterable[Edit], spared: Floats) -> list[Edit]:
    """The edits, less the `spared` stretches."""
    remaining = []
    for edit in edits:
        first, stop = np.searchsorted(spared[:, 1], edit.start, "right"), np.searchsorted(spared[:, 0], edit.end)
        edges = [edit.start, *(spared[first:stop].ravel().tolist() if edit.action != "keep" else []), edit.end]
        remaining += [edit._replace(start=a, end=b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
    return remaining


def pieces(edits: Sequence[Edit], duration: float) -> list[Piece]:
    """The output, in order. Where a cut overlaps a muted stretch, the cut wins."""
    cut, muted = stretches(edits, "cut"), stretches(edits, "mute")
    edges = np.concatenate([cut.ravel(), muted.ravel()])
    # Times are kept to the millisecond, so an edit that close to the end reaches it.
    edges = np.unique(np.r_[0, edges[edges < duration - 0.001], duration])
    parts = np.array(list(pairwise(edges)))
    is_cut, is_muted = (seconds_on(parts, cover) > np.diff(parts)[:, 0] / 2 for cover in (cut, muted))
    return [Piece(float(parts[at, 0]), float(parts[at, 1]), bool(is_muted[at])) for at in np.flatnonzero(~is_cut)]


def output_times(times: Floats, edits: Iterable[Edit]) -> Floats:
    """Where moments of the input lie in the output. Those inside a cut lie at its join."""
    return times - seconds_on(np.column_stack([np.zeros(len(times)), times]), stretches(edits, "cut"))
