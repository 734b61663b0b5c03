"""Which rows of a label file belong to the recordings that are cut."""

from pathlib import Path

from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.retiming.mover import Mover


def names_to_move(path: Path, mover: Mover) -> set[str] | None:
    """None for all: a file about one recording need not call it by its name, since the user gave them together."""
    listed = CutList(path)
    if len(listed.file.labels) < 2:
        return None
    if not (names := {name for recording in mover.recordings for name in listed.names_for(recording)}):
        raise listed.refusal(list(mover.recordings))
    return names
