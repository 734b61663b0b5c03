"""Listening for clicks at the joins of any program's cut audio. Samples are mono, at 16 kHz."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.signal import correlate

from hemhaw.arrays import Floats
from hemhaw.audio.decode import RATE
from hemhaw.cutting.edits import Piece

NEAR = RATE // 50
PROBE, SEARCH = RATE // 2, RATE // 4
CLICK_RATIO = 2  # 6 dB
AUDIBLE = 10 ** (-60 / 20)


def hard_splice(source: Floats, pieces: Sequence[Piece]) -> Floats:
    """No fades: the control that shows that clicks are noticed."""
    return np.concatenate([source[round(piece.start * RATE) : round(piece.end * RATE)] for piece in pieces])


def join_clicks(source: Floats, output: Floats, pieces: Sequence[Piece]) -> list[bool]:
    """For each join: whether the output bends twice as sharply there as the source does on either side of it."""
    bounds = [(round(piece.start * RATE), round(piece.end * RATE)) for piece in pieces]
    clicks = []
    for (one, at_one), (two, at_two) in pairwise(zip(bounds, _places(source, output, bounds), strict=True)):
        first, last = sorted((at_one + one[1] - one[0], at_two))  # apart, if a crossfade overlaps the pieces
        reach = last - first + 2 * NEAR
        natural = max(_sharpest(source, one[1] - reach, one[1]), _sharpest(source, two[0], two[0] + reach))
        clicks.append(_sharpest(output, first - NEAR, last + NEAR) > max(CLICK_RATIO * natural, AUDIBLE))
    return clicks


def _sharpest(samples: Floats, start: int, stop: int) -> float:
    return float(np.abs(np.diff(samples[max(0, start) : stop], 2)).max(initial=0))


def _places(source: Floats, output: Floats, bounds: Sequence[tuple[int, int]]) -> list[int]:
    """Where each piece starts in the output, found by its loudest half second."""
    places, expected = [], 0
    for start, stop in bounds:
        offset = max(0, min(int(np.abs(source[start:stop]).argmax()) - PROBE // 2, stop - start - PROBE))
        probe = source[start + offset : min(stop, start + offset + PROBE)].astype(np.float64)
        first = max(0, expected + offset - SEARCH)
        heard = output[first : expected + offset + len(probe) + SEARCH].astype(np.float64)
        if len(heard) >= len(probe):
            energy = np.cumsum(np.r_[0, heard**2])
            likeness = correlate(heard, probe, "valid") / np.sqrt(energy[len(probe) :] - energy[: -len(probe)] + 1e-9)
            expected = first + int(likeness.argmax()) - offset
        places.append(expected)
        expected += stop - start
    return places
