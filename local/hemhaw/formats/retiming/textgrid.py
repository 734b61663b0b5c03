"""Praat's TextGrids, long or short, with all their tiers."""

from pathlib import Path

from hemhaw.formats.praat import Value, read_grid
from hemhaw.formats.retiming.mover import Mover, Time
from hemhaw.formats.transcripts.words import Edit, edited

DECIMALS = 6


def retime(path: Path, text: str, mover: Mover) -> str:
    grid, edits = read_grid(text, str(path)), list[Edit]()

    def move(*values: Value) -> None:
        edits.extend(mover.edits(*(Time.read(one[0], one.start(), str(path)) for one in values), decimals=DECIMALS))

    move(*grid.extent)
    for tier in grid.tiers:
        move(*tier.extent)
        count, previous_end, last_point = 0, tier.size.end(), -1.0
        for number, (span, start, end, label) in enumerate(tier.intervals, 1):
            # Praat takes no interval without length, and no two points at one time.
            is_doubled = tier.has_points and round(mover.moved(span.start), DECIMALS) == last_point
            last_point = round(mover.moved(span.start), DECIMALS)
            mover.lost_texts += [span.label] * is_doubled
            if mover.removes(span.start, span.end, span.label, needs_length=True) or is_doubled:
                edits.append(Edit(previous_end, label.end(), ""))
            else:
                count += 1
                move(*dict.fromkeys((start, end)))
                if count != number and (at := text.find(f"[{number}]", previous_end, start.start())) >= 0:
                    edits.append(Edit(at, at + len(f"[{number}]"), f"[{count}]"))
            previous_end = label.end()
        edits.append(Edit(*tier.size.span(), str(count)))
    return edited(text, edits)
