"""Praat TextGrids, long or short. Confidences stand on a second tier."""

from collections.abc import Sequence
from pathlib import Path

from praatio.utilities.textgrid_io import getTextgridAsStr

from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, Labels
from hemhaw.formats.labels.tiers import confidence_tier, filler_tiers, from_tiers
from hemhaw.formats.limits import MAX_LABEL_BYTES
from hemhaw.formats.praat import interval_tiers
from hemhaw.formats.spans import Span
from hemhaw.formats.text import read_text

EMPTY_SECONDS = 0.001  # the extent of a grid that has no labels and no known length


def read(path: Path, tier: str) -> LabelFile:
    tiers: Labels = {}
    last = Span(0, 0, "")
    for name, _, intervals, *_ in interval_tiers(read_text(path, MAX_LABEL_BYTES), str(path)):
        tiers.setdefault(name, []).extend(one.span for one in intervals if one.span.label)
        last = max([last, *(one.span for one in intervals[-1:])], key=lambda span: (span.end, bool(span.label)))
    file = from_tiers(path, tiers, tier)
    if (
        last.end > EMPTY_SECONDS and not last.label
    ):  # a grid that ends with a label may have been made without the sound
        file.durations[path.stem] = last.end
    return file


def write(recordings: Sequence[Labelled]) -> str:
    tiers = {}
    for name, spans in filler_tiers(recordings[0].spans).items():
        tiers[name] = [(span.start, span.end, span.label or "_") for span in spans]
        tiers[confidence_tier(name)] = [(span.start, span.end, f"{span.confidence:.3f}") for span in spans]
    if recordings[0].marks_clock:
        tiers[PLAYER_CLOCK] = []
    extent = {
        "xmin": 0,
        "xmax": max(recordings[0].duration, EMPTY_SECONDS, *(e[1] for tier in tiers.values() for e in tier)),
    }
    grid = [{"class": "IntervalTier", "name": name, "entries": entries, **extent} for name, entries in tiers.items()]
    return str(getTextgridAsStr({"tiers": grid, **extent}, "long_textgrid", includeBlankSpaces=True))
