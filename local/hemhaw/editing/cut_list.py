"""The cut list: any label file. A label that starts with cut, mute or keep is an order, and any other is a filler."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import cast, get_args

from hemhaw.editing.edits import Action, Edit
from hemhaw.errors import HemhawError
from hemhaw.formats.labels import Labelled, as_id, check_filler_types, labels_text, read_labels
from hemhaw.formats.spans import Span

log = logging.getLogger(__name__)

# CTM and RTTM have no room for spaces, and hold underscores instead.
_ORDER = re.compile(rf"\W*+({'|'.join(get_args(Action))})(?![^\W_])[\s_:,]*(.*)", re.IGNORECASE | re.DOTALL)


def cut_list_text(edits: Iterable[Edit], media: Path, duration: float, format: str) -> str:
    spans = [Span(edit.start, edit.end, f"{edit.action} {edit.note}".strip(), edit.confidence) for edit in edits]
    return labels_text([Labelled(as_id(media.stem), spans, duration, media)], format)


def read_cut_list(path: Path, media: Path, tier: str = "") -> list[Edit | Span]:
    """The rows for `media`: orders as edits, and fillers, whose edits are still to be planned, as spans."""
    labels, name = read_labels(path, tier), as_id(media.stem)
    mine = [key for key in labels if as_id(key) in (name, as_id(media.name))]
    others = ", ".join(sorted({as_id(key) for key in labels if key not in mine})[:5])
    if not mine and len({as_id(key) for key in labels}) > 1:
        raise HemhawError(f"{path}: has no rows for {name}, only for {others}")
    if others and mine:
        log.warning("%s: only the rows for %s are used, not those for %s", path, name, others)
    elif others and path.stem not in labels:  # a list without names goes under its own
        log.warning("%s was made for %s, and is applied to %s", path, others, name)
    rows = [_row(span, path) for key in mine or labels for span in labels[key]]
    fillers = [row for row in rows if isinstance(row, Span)]
    check_filler_types(path, {name: fillers})
    types = sorted({filler.label for filler in fillers})
    if types and any(isinstance(row, Edit) for row in rows):
        log.warning("%s: rows labelled %s are taken for fillers to remove", path, ", ".join(map(repr, types[:5])))
    return rows


def _row(span: Span, path: Path) -> Edit | Span:
    if order := _ORDER.match(unicodedata.normalize("NFKC", span.label)):
        return Edit(span.start, span.end, cast(Action, order[1].lower()), order[2], span.confidence)
    if " " in span.label and span.label.lower() != "filled pause":
        raise HemhawError(
            f"{path}: the label {span.label[:40]!r} at {span.start:g} s should start with cut, mute or keep, "
            "or be a filler's type alone"
        )
    return span
