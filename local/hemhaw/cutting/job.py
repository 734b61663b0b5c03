"""Cutting one production from beginning to end: its edits are planned, and its files are written meanwhile."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from hemhaw.cutting.cut_list import Given, ListClock, ListedRows
from hemhaw.cutting.edits import Edit, EditBatch, EditFeed, Retiming, pieces, spared_stretches, sparing
from hemhaw.cutting.finding import detected_edits, listed_edits
from hemhaw.cutting.planner import Planner
from hemhaw.cutting.production import Member, Production
from hemhaw.cutting.render.file import render
from hemhaw.cutting.sidecars import check_sidecar, retimed_sidecar
from hemhaw.detector.loading import Detector
from hemhaw.errors import HemhawError
from hemhaw.formats.cut_lists import CutList
from hemhaw.formats.limits import LONGEST_TIME
from hemhaw.formats.safe_output import naming_faults, writing
from hemhaw.scoring.intervals import mostly_off
from hemhaw.threads import give_way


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


def planned(production: Production, settings: CutSettings) -> Iterator[EditBatch]:
    """The edits in order of time."""
    planner = Planner(production, settings.pause_seconds, settings.mute, settings.over_music)
    if isinstance(source := settings.fillers, Detector):
        yield from detected_edits(planner, source, settings.channel, settings.threads)
        return
    rows = ListedRows(source, production.members, settings.is_in_batch) if isinstance(source, CutList) else source
    if needs_clocks := settings.clock == "0.1.0":
        production.measure()
    given = rows if isinstance(rows, Given) else rows.given(settings.clock)
    given.check(production.members)
    # The edits are carried out while the list is still being checked against the recordings.
    yield EditBatch(_given_edits(planner, given, settings), LONGEST_TIME + 1)
    if not (needs_clocks or given.fillers):
        production.measure()
    if isinstance(rows, ListedRows):
        rows.check_heard(settings.clock)
    given.check_within(production.duration)
    yield EditBatch([])


def _given_edits(planner: Planner, given: Given, settings: CutSettings) -> list[Edit]:
    production, spared = planner.production, spared_stretches(given.orders)
    unspared = set(mostly_off([span for span, _ in given.fillers], spared))
    channels = {one.name: own for one, own in zip(production.members, production.channel_ranges(), strict=True)}
    fillers = [
        (span, channels.get(name, range(production.channels))) for span, name in given.fillers if span in unspared
    ]
    orders = [
        order._replace(action="mute", recording="") if settings.mute and order.action == "cut" else order
        for order in given.orders
    ]
    around_fillers = listed_edits(planner, fillers, settings.threads) if given.fillers else []
    return sorted(sparing([*around_fillers, *orders], spared))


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

    def write(member: Member) -> None:
        path = member.recording.path
        with naming_faults(outputs[path]):
            render(member, outputs[path], files[path], feed)

    def plan() -> None:
        give_way()  # an encoder can use only one core, so it must not have to share that with the detector
        edits: list[Edit] = []
        for batch in planned(production, settings):
            feed.check()
            edits += batch.edits
            if batch.is_last:
                check_remainder(production, edits)
                for path in sidecars:
                    files[path].write(retimed_sidecar(path, Retiming(edits), recordings, production.duration))
            feed.add(batch)

    with ExitStack() as stack:
        files = {path: stack.enter_context(writing(output, force)) for path, output in outputs.items()}
        pool = stack.enter_context(ThreadPoolExecutor(len(members) + 1))
        stack.callback(feed.abandon)
        # Planning is last, so that no writer can be given its thread.
        tasks = [*(pool.submit(write, member) for member in members), pool.submit(plan)]
        for task in wait(tasks, return_when=FIRST_EXCEPTION).done:
            task.result()
        for path, file in files.items():
            with naming_faults(outputs[path]):
                file.flush()
        return feed.all_edits()
