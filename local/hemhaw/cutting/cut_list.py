"""The edits as a label file, and back. A label that starts with cut, mute or keep is an order."""

import contextlib
import logging
import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np

from hemhaw.audio.clock import NOTABLE_SHIFT_SECONDS, CountedClock
from hemhaw.audio.decode import have_same_sound
from hemhaw.audio.utterances import MAX_OVERSHOOT
from hemhaw.cutting.edits import Edit
from hemhaw.cutting.production import Member
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList, CutListRow
from hemhaw.formats.labels import Labelled, as_id
from hemhaw.formats.labels.orders import Action, Order
from hemhaw.formats.limits import LONGEST_TIME
from hemhaw.formats.spans import Span
from hemhaw.scoring.intervals import as_intervals

ListClock = Literal["player", "0.1.0"]
_CHANNELS = re.compile(r"\W*+\bch(?:annels?|an|\.)? *+(\d{1,3}(?:(?:[ +,&]|and)+\d{1,3})*)\)?$", re.IGNORECASE)
_NAMES_A_PART = re.compile(
    r"\b(ch|chan|channels?|tracks?|kanal|canal|spur|piste)(\b|\d)|\((left|right|l|r)\)", re.IGNORECASE
)
log = logging.getLogger(__name__)


class Given(NamedTuple):
    """The rows that stand in for the detector."""

    orders: list[Edit]
    fillers: list[tuple[Span, str]]
    """Each with the name of its recording, or "" if it may be in any. Their edits are still to be planned."""
    places: list[tuple[Edit | Span, str]]
    """Each of those, and how to name it in an error."""

    @staticmethod
    def of(rows: Sequence[Edit | Span]) -> "Given":
        orders, fillers = [row for row in rows if isinstance(row, Edit)], [row for row in rows if isinstance(row, Span)]
        places = [(row, f"cuts: the row from {row.start:g} to {row.end:g} s") for row in rows]
        return Given(orders, [(span, "") for span in fillers], places)

    def check(self, members: Sequence[Member]) -> None:
        for row, where in self.places:
            _check_row(row, where, members)

    def check_within(self, duration: float) -> None:
        for row, where in self.places:
            if row.start >= duration or row.end > duration + MAX_OVERSHOOT:
                is_scaled = row.end % 1 == 0 and 100 <= row.end <= 1000 * duration
                hint = "; has a spreadsheet dropped a decimal point?" * is_scaled
                raise HemhawError(f"{where} lies past the end of the recording ({duration:.2f} s){hint}")


def as_labelled(edits: Sequence[Edit], members: Sequence[Member]) -> list[Labelled]:
    """An edit that is no one recording's goes under the first, or under all if it is a mute."""

    def label(edit: Edit) -> str:
        channels = f"(channel{'s' * bool(edit.channels[1:])} {'+'.join(map(str, edit.channels))})" * bool(edit.channels)
        return " ".join(filter(None, [edit.action, edit.note, channels]))

    def rows(member: Member) -> Iterable[Span]:
        for edit in edits:
            if edit.recording == member.name or (
                not edit.recording and (member is members[0] or edit.action == "mute")
            ):
                yield Span(edit.start, edit.end, label(edit), edit.confidence)

    return [Labelled(one.name, list(rows(one)), one.duration, one.recording.path, one.clock.differs) for one in members]


class ListedRows:
    """A cut list's rows for a production. Making this checks all that can be before the recordings are heard."""

    def __init__(self, listed: CutList, members: Sequence[Member], is_in_batch: bool = False) -> None:
        """In a batch, the list is about other recordings too, so it must name each."""
        self.listed, self.members = listed, members
        paths = [member.recording.path for member in members]
        self.names = [
            listed.names_for(path, is_stem_shared=is_in_batch and member.name != as_id(path.stem))
            for member, path in zip(members, paths, strict=True)
        ]
        self.is_unnamed = not any(self.names) and not is_in_batch
        if self.is_unnamed:
            self.names[0] = listed.unnamed_for(paths) or _names_of_copy(listed, paths)
        used = [name for names in self.names for name in names]
        if listed.file.labels and not used:
            raise listed.refusal(paths)
        if len(set(used)) < len(used):
            raise HemhawError(f"{listed.path}: {used[0]} could be several of the files; give the name with its suffix")
        if not is_in_batch and (others := ", ".join(sorted(listed.file.labels.keys() - set(used))[:5])):
            log.warning("%s: only the rows for %s are used, not those for %s", listed.path, ", ".join(used), others)
        self.rows = [listed.rows(names) if names else [] for names in self.names]

    def given(self, clock: ListClock | None) -> Given:
        """For the clock of 0.1.0, the recordings must have been heard."""
        given = Given([], [], [])
        for member, rows in zip(self.members, self.rows, strict=True):
            name = "" if self.is_unnamed or not self.members[1:] else member.name
            for span, order, where in on_player_clock(self.listed, rows, member.clock, clock, member.recording.path):
                if order.action:
                    note, channels = _split_channels(order, where)
                    given.orders.append(Edit(*span[:2], order.action, note, span.confidence, name, channels))
                else:
                    given.fillers.append((span, name))
                given.places.append((given.orders[-1] if order.action else span, where))
        return given

    def check_heard(self, clock: ListClock | None) -> None:
        """Refuse a list that was made for another length, or perhaps on another clock."""
        duration = max(member.duration for member in self.members)
        for member, names, rows in zip(self.members, self.names, self.rows, strict=True):
            lengths = [member.duration, member.sound_seconds, member.clock.duration, duration]
            self.listed.check_duration(names, member.recording.name, lengths)
            on_player_clock(self.listed, rows, member.clock, clock, member.recording.path)


def _names_of_copy(listed: CutList, paths: list[Path]) -> list[str]:
    """A list made for a copy of the recording, or for its tracks in another file, is no other recording's."""
    names = list(listed.file.labels)
    for original in listed.recordings_called(names[0], paths) if len(names) == len(paths) == 1 else ():
        with contextlib.suppress(HemhawError):
            if have_same_sound(original, paths[0]):
                log.warning("%s was made for %s, which has the same sound as %s", listed.path, original, paths[0])
                return names
    return []


def _split_channels(order: Order, where: str) -> tuple[str, tuple[int, ...]]:
    note = order.note.replace("_", " ")
    match, is_side = _CHANNELS.search(note), note.lower() in ("left", "right")
    if order.action == "cut" and (match or is_side):
        raise HemhawError(
            f"{where} names a channel, but a cut reaches all of them; write mute, or leave the channel out"
        )
    if order.action != "mute" or not (is_side or _NAMES_A_PART.search(note)):
        return order.note, ()
    if not match:
        raise HemhawError(f"{where} should end like `(channel 2)` or `(channels 1+2)`, not {order.note[-40:]!r}")
    return order.note[: match.start()].rstrip("_"), tuple(map(int, re.findall(r"\d+", match[1])))


def _check_row(row: Edit | Span, where: str, members: Sequence[Member]) -> None:
    if not 0 <= row.start < row.end <= LONGEST_TIME:
        raise HemhawError(f"{where} must start at 0 or later, and end after it starts")
    if isinstance(row, Span):
        return
    if row.action not in get_args(Action):
        raise HemhawError(f"{where} should have the action cut, mute or keep, not {row.action!r}")
    if not (reached := [member for member in members if row.recording in ("", member.name)]):
        raise HemhawError(f"{where} is for {row.recording}, which is not among the recordings")
    if row.channels and reached[1:]:
        raise HemhawError(f"{where} names a channel, but not the recording that has it")
    if not all(1 <= channel <= reached[0].recording.channels for channel in row.channels):
        raise HemhawError(
            f"{where} names a channel that {reached[0].name} lacks; it has {reached[0].recording.channels}"
        )


def on_player_clock(
    listed: CutList, rows: list[CutListRow], counted: CountedClock, clock: ListClock | None, media: Path
) -> list[CutListRow]:
    """hemhaw 0.1.0 counted samples, so its times are early where the sound starts late or has gaps."""
    if clock not in (None, *get_args(ListClock)):
        raise HemhawError(f"the clock must be {' or '.join(get_args(ListClock))}, not {clock!r}")
    if listed.file.is_on_player_clock and clock == "0.1.0":
        raise HemhawError(f"{listed.path} says that it is on the player's clock already; leave out --clock")
    written = as_intervals(row.span for row in rows)
    converted = counted.to_player(written)
    if clock == "0.1.0":
        moved = zip(rows, converted.tolist(), strict=True)
        return [row._replace(span=row.span._replace(start=start, end=end)) for row, (start, end) in moved]
    shift = float(np.abs(converted - written).max(initial=0))
    if shift > NOTABLE_SHIFT_SECONDS and not clock and listed.file.may_be_from_0_1:
        new = listed.path.with_name(f"{listed.path.stem}-converted.csv")
        command = shlex.join(
            ["hemhaw", "cut", *map(str, [media, "--cuts", listed.path, "--clock", "0.1.0", "-o", new])]
        )
        raise HemhawError(
            f"{listed.path} may be from hemhaw 0.1.0, whose times count only the sound that is there. The sound of "
            f"{media} starts late or has gaps, so those are up to {shift:.2f} s earlier than a player shows. "
            f"If the list's times are a player's, pass --clock player. If it is from 0.1.0, convert it:\n  {command}"
        )
    return rows
