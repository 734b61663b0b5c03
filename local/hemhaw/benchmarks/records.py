"""What a benchmark yields, how that is kept, and the tables of docs/speed.md."""

import json
import os
import platform
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from hemhaw.benchmarks.cost import Cost
from hemhaw.cores import cores
from hemhaw.formats.results import Cell, Table


class Comparison(NamedTuple):
    work: str
    peer: str
    ours: Cost
    theirs: Cost
    target: float
    """The least ratio of the peer's processor time to ours."""
    agreement: str
    agrees: bool


class Timing(NamedTuple):
    table: str
    row: str
    column: str
    cost: Cost
    by_the_clock: bool = False


class Ratio(NamedTuple):
    """A command's time by the clock, against that of the work which it can't avoid."""

    work: str
    ours: Cost
    floor: Cost


Record = Comparison | Timing | Ratio


class Kept(NamedTuple):
    """One benchmark's last run."""

    machine: str
    records: list[Record]

    def write(self, path: Path) -> None:
        rows = [[type(record).__name__, *record] for record in self.records]
        path.write_text(json.dumps([self.machine, rows]), encoding="utf-8")

    @staticmethod
    def read(path: Path) -> "Kept":
        machine, rows = json.loads(path.read_bytes())
        kinds = {"Comparison": Comparison, "Timing": Timing, "Ratio": Ratio}
        return Kept(
            machine, [kinds[kind](*(Cost(*f) if isinstance(f, list) else f for f in row)) for kind, *row in rows]
        )


def machine() -> str:
    """Linux only, as are several of the peers."""
    info = dict(re.findall(r"(?m)^(model name|flags)\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8")))
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16") if flag in info.get("flags", "").split()]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{cores()} core{'s' * (cores() > 1)} of {info.get('model name', platform.machine())} ({', '.join(flags)}), "
        f"{memory:.0f} GB, Python {platform.python_version()}"
    )


def tables(kept: Mapping[str, Kept]) -> list[Table]:
    records = [record for one in kept.values() for record in one.records]
    machines: dict[str, list[str]] = {}
    for name, one in kept.items():
        machines.setdefault(one.machine, []).append(name)
    found = [
        _comparisons(record for record in records if isinstance(record, Comparison)),
        _ratios(record for record in records if isinstance(record, Ratio)),
        *_timings(record for record in records if isinstance(record, Timing)),
        Table("", "Hardware", ["Machine", "Benchmarks"], [[key, ", ".join(names)] for key, names in machines.items()]),
    ]
    return [table for table in found if table.rows]


def _comparisons(comparisons: Iterable[Comparison]) -> Table:
    rows: list[list[Cell]] = []
    for work, peer, ours, theirs, target, agreement, agrees in comparisons:
        ratio = theirs.cpu / ours.cpu
        verdict = f"{target:g}x{', missed' * (ratio < target)}"
        rows.append(
            [work, peer, _shown(ours), _shown(theirs), f"{ratio:.1f}x", verdict, "FAILS: " * (not agrees) + agreement]
        )
    return Table("", "Against peers", ["Work", "Peer", "Ours", "Theirs", "Ratio", "Target", "Agreement"], rows)


def _ratios(ratios: Iterable[Ratio]) -> Table:
    rows: list[list[Cell]] = [
        [
            work,
            f"{_seconds(ours.wall)}, {ours.megabytes:,.0f} MB",
            _seconds(floor.wall),
            f"{ours.wall / floor.wall:.2f}",
        ]
        for work, ours, floor in ratios
    ]
    return Table("", "Cutting against a plain transcode", ["Input", "hemhaw cut", "FFmpeg", "Ratio"], rows)


def _timings(timings: Iterable[Timing]) -> Iterable[Table]:
    cells: dict[str, dict[tuple[str, str], str]] = {}
    for table, row, column, cost, by_the_clock in timings:
        cells.setdefault(table, {})[row, column] = _seconds(cost.wall) if by_the_clock else _shown(cost)
    for title, found in cells.items():
        rows, columns = (list(dict.fromkeys(names)) for names in zip(*found, strict=True))
        yield Table("", title, ["", *columns], [[row, *(found.get((row, name)) for name in columns)] for row in rows])


def _shown(cost: Cost) -> str:
    return _seconds(cost.cpu) + f", {cost.megabytes:,.0f} MB" * bool(cost.megabytes)


def _seconds(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 100 else 0}f} s"
