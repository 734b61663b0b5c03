"""Cutting one production from beginning to end: its edits are planned, and its files are written meanwhile."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from hemhaw.cutting.cut_list import Given, ListClock, ListedRows, check_row
from hemhaw.cutting.edits import AbandonedError, Edit, EditBatch, EditFeed, Retiming, pieces, spared_stretches, sparing
from hemhaw.cutting.finding import detected_edits, listed_edits
from hemhaw.cutting.planner import Planner
from hemhaw.cutting.production import Member, Production
from hemhaw.cutting.render.file import busy_threads, render
from hemhaw.cutting.sidecars import check_sidecar, retimed_sidecar
from hemhaw.detector.loading import Detector
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.safe_output import naming_faults, writing
from hemhaw.formats.spans import Span
from hemhaw.scoring.intervals import mostly_off


@dataclass(frozen=True)
class CutSettings:
    fillers: Detector | CutList | Given
    """Where the fillers and orders come from."""
    clock: ListClock | None
    mute: bool
    over_music: bool
    pause_seconds: float
    channel: int | None
    threads: int
    is_in_batch: bool = False


def planned(production: Production, settings: CutSettings, threads: int = 0) -> Iterator[EditBatch]:
    """The edits in order of time. `threads` are for the detector, and by default all."""
    planner = Planner(production, settings.pause_seconds, settings.mute, settings.over_music)
    threads, members = threads or settings.threads, production.members
    if isinstance(settings.fillers, Detector):
        yield from detected_edits(planner, settings.fillers, settings.channel, threads)
        return
    if isinstance(given := settings.fillers, CutList):
        rows = ListedRows(given, members, settings.is_in_batch)
        production.measure(with_levels=rows.has_fillers)
        given = rows.given(settings.clock)
    else:
        production.measure(with_levels=bool(given.fillers))
        given_rows: list[Edit | Span] = [*given.orders, *(span for span, _ in given.fillers)]
        for row in given_rows:
            check_row(row, f"cuts: the row from {row.start:g} to {row.end:g} s", members, production.duration)
    spared = spared_stretches(given.orders)
    unspared = set(mostly_off([span for span, _ in given.fillers], spared))
    channels = {one.name: own for one, own in zip(members, production.channel_ranges(), strict=True)}
    fillers = [
        (span, channels.get(name, range(production.channels))) for span, name in given.fillers if span in unspared
    ]
    orders = [
        order._replace(action="mute", recording="") if settings.mute and order.action == "cut" else order
        for order in given.orders
    ]
    yield EditBatch(sorted(sparing([*listed_edits(planner, fillers, settings.threads), *orders], spared)))


def check_remainder(production: Production, edits: Sequence[Edit]) -> None:
    for member in production.members:
        if not pieces(edits, member.duration):
            raise HemhawError(f"{member.recording.name}: the cuts leave nothing of it")


def write_all(production: Production, settings: CutSettings, outputs: Mapping[Path, Path], force: bool) -> list[Edit]:
    """`outputs` gives the new name of each recording and of each file to be retimed. All appear, or none."""
    members, feed = production.members, EditFeed()
    recordings = {member.recording.path: outputs[member.recording.path] for member in members}
    sidecars = [path for path in outputs if path not in recordings]
    for path in sidecars:
        check_sidecar(path, recordings)

    def write(member: Member, path: Path, file: IO[bytes]) -> None:
        try:
            with naming_faults(path):
                render(member, path, file, feed)
        except AbandonedError:
            pass
        except BaseException:
            feed.abandon()
            raise

    # An encoder can use only one core, so the detector must leave it that.
    threads = max(1, settings.threads - sum(map(busy_threads, members, recordings.values())))
    with ExitStack() as stack:
        files = {path: stack.enter_context(writing(output, force)) for path, output in outputs.items()}
        pool = stack.enter_context(ThreadPoolExecutor(len(members)))
        stack.callback(feed.abandon)
        writers = [
            pool.submit(write, one, recordings[one.recording.path], files[one.recording.path]) for one in members
        ]
        edits: list[Edit] = []
        for batch in planned(production, settings, threads):
            if feed.is_abandoned:
                break
            edits += batch.edits
            if batch.is_last:
                check_remainder(production, edits)
                for path in sidecars:
                    files[path].write(retimed_sidecar(path, Retiming(edits), recordings, production.duration))
            feed.add(batch)
        for writer in writers:
            writer.result()
        for path, file in files.items():
            with naming_faults(outputs[path]):
                file.flush()
    return edits
