"""Praat TextGrids, long or short. Confidences stand on a second tier."""

from collections.abc import Sequence
from pathlib import Path

from praatio.utilities.textgrid_io import getTextgridAsStr

from hemhaw.formats.labels.fields import Labelled, Labels
from hemhaw.formats.labels.tiers import chosen_spans, confidence_tier, filler_tiers
from hemhaw.formats.limits import MAX_LABEL_BYTES
from hemhaw.formats.praat import interval_tiers
from hemhaw.formats.text import read_text


def read(path: Path, tier: str) -> Labels:
    tiers: Labels = {}
    for name, _, intervals in interval_tiers(read_text(path, MAX_LABEL_BYTES), str(path)):
        tiers.setdefault(name, []).extend(one.span for one in intervals if one.span.label)
    return {path.stem: chosen_spans(path, tiers, tier)}


def write(recordings: Sequence[Labelled]) -> str:
    tiers = {}
    for name, spans in filler_tiers(recordings[0].spans).items():
        tiers[name] = [(span.start, span.end, span.label or "_") for span in spans]
        tiers[confidence_tier(name)] = [(span.start, span.end, f"{span.confidence:.3f}") for span in spans]
    extent = {"xmin": 0, "xmax": max(recordings[0].duration, 0.001, *(e[1] for tier in tiers.values() for e in tier))}
    grid = [{"class": "IntervalTier", "name": name, "entries": entries, **extent} for name, entries in tiers.items()]
    return str(getTextgridAsStr({"tiers": grid, **extent}, "long_textgrid", includeBlankSpaces=True))
