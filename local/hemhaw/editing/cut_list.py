"""The cut list: any label file. A label that starts with cut, mute or keep is an order, and any other is a filler."""

import logging
from collections.abc import Iterable
from pathlib import Path

from hemhaw.editing.edits import Edit
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.labels import Labelled, as_id, labels_text
from hemhaw.formats.spans import Span

log = logging.getLogger(__name__)


def cut_list_text(edits: Iterable[Edit], media: Path, duration: float, format: str) -> str:
    spans = [Span(edit.start, edit.end, f"{edit.action} {edit.note}".strip(), edit.confidence) for edit in edits]
    return labels_text([Labelled(as_id(media.stem), spans, duration, media)], format)


def read_cut_list(listed: CutList, media: Path) -> tuple[list[str], list[Edit | Span]]:
    """The names for `media`, and their rows: orders as edits, and fillers, whose edits are still to be planned."""
    if not (names := listed.names_for(media) or listed.unnamed_for([media])) and listed.file.labels:
        raise listed.refusal([media])
    if others := ", ".join(sorted(listed.file.labels.keys() - set(names))[:5]):
        log.warning("%s: only the rows for %s are used, not those for %s", listed.path, names[0], others)
    return names, [
        Edit(*span[:2], order.action, order.note, span.confidence) if order.action else span
        for span, order, _ in listed.rows(names)
    ]
