"""The tiers of TextGrid and ELAN files: which to read, and how to lay fillers out on them."""

import re
from collections.abc import Sequence
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labels, composed, number
from hemhaw.formats.labels.orders import order_in
from hemhaw.formats.spans import Span

# In order of preference. The Montreal Forced Aligner writes "speaker - words".
_EVIDENT = (r"(fillers?|filled[ _-]?pauses?)( \d+)?", r"(.* - )?words?")


def from_tiers(path: Path, tiers: Labels, wanted: str) -> LabelFile:
    """The spans on the tiers named in `wanted`, or else on the evident ones."""
    spans, is_marked = [], tiers.pop(PLAYER_CLOCK, None) is not None
    # ELAN starts every file with an empty tier of that name.
    used = [name for name in tiers if tiers[name] or name != "default" or name == wanted] or list(tiers)
    for name in (chosen := choose_tiers(str(path), used, wanted, _EVIDENT)):
        scores = {span[:2]: span.label for span in tiers.get(confidence_tier(name), [])}
        for span in tiers[name]:
            spans.append(span._replace(confidence=number(scores.get(span[:2]) or "1", "a confidence", str(path))))
    others = (name for name in tiers if name not in chosen and not re.fullmatch(_EVIDENT[1], name, re.IGNORECASE))
    spared = [span for name in others for span in tiers[name] if order_in(span.label) == ("keep", "")]
    file = LabelFile({path.stem: spans}, has_names=False, spared=spared, is_on_player_clock=is_marked)
    file.looks_written = any(confidence_tier(name) in tiers for name in chosen)
    return file


def choose_tiers(file: str, tiers: Sequence[str], wanted: str, evident: Sequence[str]) -> list[str]:
    """The tiers named in `wanted`, or those that match the first of the `evident` patterns, or the only one."""
    listed = ", ".join(map(repr, tiers)) or "none"
    if wanted:
        known, wanted = {composed(name).strip() for name in tiers}, composed(wanted).strip()
        names = [wanted] if wanted in known else [name.strip() for name in wanted.split(",")]
        if missing := [name for name in names if name not in known]:
            raise HemhawError(f"{file}: has no interval tier {missing[0]!r} (its tiers: {listed})")
        return [name for name in tiers if composed(name).strip() in names]
    for pattern in evident:
        if names := [name for name in tiers if re.fullmatch(pattern, name.strip(), re.IGNORECASE)]:
            return names
    if len(tiers) != 1:
        raise HemhawError(f"{file}: can't tell which tier to read; name it with --tier (its tiers: {listed})")
    return list(tiers)


def confidence_tier(name: str) -> str:
    return f"{name} confidence"


def filler_tiers(spans: Sequence[Span]) -> Labels:
    """Sorted spans on the tier `fillers`. A tier can't hold overlapping ones, so those go on `fillers 2` and so on."""
    lanes: list[list[Span]] = [[]]
    for span in spans:
        free = next((lane for lane in lanes if not lane or lane[-1].end <= span.start), None)
        if free is None:
            lanes.append(free := [])
        free.append(span._replace(end=max(span.end, round(span.start + 0.001, 3))))  # nor one without length
    return {f"fillers {place}" if place > 1 else "fillers": lane for place, lane in enumerate(lanes, 1)}
