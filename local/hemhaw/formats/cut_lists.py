"""A label file as a list of what to cut or count: whose rows it holds, and what each of them means."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import names_filler
from hemhaw.formats.labels import as_id, read_label_file
from hemhaw.formats.labels.orders import Order, order_in
from hemhaw.formats.spans import Span
from hemhaw.formats.suffixes import is_media

DURATION_TOLERANCE_SECONDS = 0.5


class CutListRow(NamedTuple):
    span: Span
    order: Order
    where: str
    """For error messages."""


class CutList:
    def __init__(self, path: Path, tier: str = "", filler_labels: Collection[str] = ()) -> None:
        """`filler_labels` mark a filler besides those of the languages' lists."""
        self.path, self.file = path, read_label_file(path, tier)
        self.filler_labels = {label.strip().lower() for label in filler_labels}
        self._spellings: dict[str, list[str]] = {}
        for name in self.file.labels:
            self._spellings.setdefault(_plain(name), []).append(name)

    def names_for(self, media: Path, is_stem_shared: bool = False) -> list[str]:
        """The names in the list that stand for a recording: its stem or its whole name, perhaps after its folders'."""
        parts = [*media.absolute().parent.parts[1:], media.name]
        forms = ["_".join(parts[first:]) for first in reversed(range(len(parts)))]
        forms += [in_folder := f"{media.absolute().parent.name}_{media.stem}", *[media.stem] * (not is_stem_shared)]
        if self.names_like(in_folder) and self.names_like(f"{in_folder}_2"):
            raise HemhawError(
                f"{self.path} numbers several recordings called {as_id(in_folder)}, and does not say which is {media}; "
                f"call its rows {as_id(media.name)}"
            )
        names = list(dict.fromkeys(name for form in forms for name in self._spellings.get(_plain(form), [])))
        if len(names) < 2:
            return names
        own = [name for name in names if all(path.samefile(media) for path in self.recordings_called(name, [media]))]
        return own or self.names_like(media.stem)

    def names_like(self, name: str) -> list[str]:
        names = self._spellings.get(_plain(name), [])
        return [one for one in names if as_id(one) == as_id(name)] or names

    def unnamed_for(self, media: Sequence[Path]) -> list[str]:
        """The one name of a list that does not say whose it is, unless there is a sign that it is another's."""
        if self.file.has_names:
            return []
        stems, stem = {as_id(path.stem) for path in media}, as_id(self.path.stem)
        if (linked := self.file.media_names) and not stems.intersection(map(as_id, linked)):
            raise self.refusal(media, linked)
        if not linked and stem not in stems and (beside := self.recordings_called(stem, media)):
            raise self.refusal(media, [stem], f"it is called after {beside[0]}, so if it is not for that, rename it")
        return list(self.file.labels)

    def recordings_called(self, name: str, media: Sequence[Path]) -> list[Path]:
        """Those of that name which lie beside the list, or beside `media`."""
        folders = dict.fromkeys(path.parent for path in (self.path, *media))
        beside = (path for folder in folders for path in sorted(folder.iterdir()))
        return [path for path in beside if is_media(path) and as_id(path.stem) == as_id(name)]

    def refusal(self, media: Sequence[Path], others: Iterable[str] = (), remedy: str = "") -> HemhawError:
        theirs = ", ".join(sorted(set(map(as_id, others or self.file.labels)))[:5])
        ours = ", ".join(as_id(path.stem) for path in media)
        return HemhawError(
            f"{self.path}: has no rows for {ours}, only for {theirs}; "
            f"{remedy or 'if the recording was renamed, rename it in the list too'}. "
            "To cut the files of one session in step, give them all to `hemhaw cut --together`"
        )

    def rows(self, names: Sequence[str]) -> list[CutListRow]:
        """The rows under these names, each of which is clearly a filler or an order."""
        for name, doubt in self.file.doubts.items():
            if as_id(name) in map(as_id, names):
                raise HemhawError(f"{doubt}; write cut, mute or keep there, or remove the column")
        rows = []
        for span in [*(span for name in names for span in self.file.labels[name]), *self.file.spared]:
            place = self.file.places.get(span, self.path)
            row = CutListRow(span, order_in(span.label), f"{place}: the row from {span.start:g} to {span.end:g} s")
            if row.order.is_contradicted or not (row.order.action or self.is_filler(span.label)):
                raise HemhawError(
                    f"{row.where} says {span.label[:40]!r}, which is not clearly a filler or an order; it should start "
                    "with cut, mute or keep, or be a filler's type alone (--filler-labels names types of your own)"
                )
            rows.append(row)
        return rows

    def is_filler(self, label: str) -> bool:
        return names_filler(label) or label.lower() in self.filler_labels

    def check_duration(self, names: Iterable[str], media: object, durations: Iterable[float]) -> None:
        """Refuse a list that states another length than any of the recording's `durations`."""
        durations = list(durations)
        for stated in (self.file.durations[name] for name in names if name in self.file.durations):
            if all(abs(stated - duration) > DURATION_TOLERANCE_SECONDS for duration in durations):
                raise HemhawError(
                    f"{self.path} was made for another recording: that lasts {stated:.2f} s, "
                    f"and {media} lasts {durations[0]:.2f} s"
                )


def _plain(name: str) -> str:
    """A spreadsheet saves the name 007 as 7, and gives a typed one a capital."""
    plain = as_id(unicodedata.normalize("NFKC", name)).casefold().rstrip(".")
    return plain.lstrip("0") if plain.isdecimal() else plain
