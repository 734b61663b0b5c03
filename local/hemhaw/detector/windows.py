"""Cutting audio of any length into the overlapping windows that the network hears."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hemhaw.arrays import Floats
from hemhaw.detector.spectra import FRAMES_HEARD, FRAMES_PER_STEP, HOP, OVERHANG

# In frames. Each chunk is scored in a window that holds its future, and as much of its past as there is room for.
FUTURE = 30
CHUNK, LIVE_CHUNK = 340, 40


class Window(NamedTuple):
    samples: Floats
    kept: slice
    """The network's steps that are this window's own."""


def windows(blocks: Iterable[Floats], chunk: int) -> Iterator[Window]:
    """Of blocks (channels, samples). Where the blocks begin and end changes nothing."""
    parts: list[Floats] = []
    count, lead, past = 0, 0, FRAMES_HEARD - chunk - FUTURE
    for block in blocks:
        if not block.shape[1]:
            continue
        # Repeating the edge, since zeros would turn a DC offset into a click.
        parts.append(np.array(block, np.float32) if parts else np.pad(block, ((0, 0), (OVERHANG, 0)), "edge"))
        count += parts[-1].shape[1]
        while count >= (needed := (lead + chunk + FUTURE) * HOP + 2 * OVERHANG):
            held = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
            yield Window(held[:, :needed], slice(lead // FRAMES_PER_STEP, (lead + chunk) // FRAMES_PER_STEP))
            dropped = max(0, lead + chunk - past)
            parts, lead = [held[:, dropped * HOP :]], lead + chunk - dropped
            count = parts[0].shape[1]
    if (frames := (count - OVERHANG) // HOP // FRAMES_PER_STEP * FRAMES_PER_STEP) > lead:
        held = np.pad(np.concatenate(parts, axis=1), ((0, 0), (0, OVERHANG)), "edge")
        yield Window(held[:, : frames * HOP + 2 * OVERHANG], slice(lead // FRAMES_PER_STEP, None))
