"""Praat TextGrids, long or short. Intervals can't overlap, so a filler may take time from its neighbours."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from hemhaw.formats.labels.fields import is_silence
from hemhaw.formats.labels.tiers import choose_tiers
from hemhaw.formats.praat import Tier, Value, interval_tiers
from hemhaw.formats.transcripts.words import (
    Choice,
    Edit,
    Insertion,
    Layout,
    Track,
    Word,
    beside,
    edited,
    words_in,
)

_EVIDENT = (r"(.*[ _-])?words?", r"ort(-mau)?|(.*[ _-])?(transcript(ion)?|text|utterances?|sentences?|segments?)")
SHORTEST = 0.04  # seconds that a word keeps, and that a filler gets, where there is room


@dataclass
class _Interval:
    start: float
    end: float
    label: str
    written: tuple[Value, Value, Value]
    """The start, end and label in the file, of this interval or of the one that it was cut from."""
    first: int
    """Where the value before those ends."""

    @property
    def is_silent(self) -> bool:
        return not self.label.strip() or is_silence(self.label)


def read(text: str, name: str, choice: Choice) -> Layout:
    tiers = interval_tiers(text, name)
    chosen = choose_tiers(name, [tier.name for tier in tiers], choice.tier, _EVIDENT)
    return Layout([_track(text, tier) for tier in tiers if tier.name in chosen])


def _track(text: str, tier: Tier) -> Track:
    firsts = [tier.size.end(), *(one.label.end() for one in tier.intervals)]
    intervals = [
        _Interval(span.start, span.end, label[1], (start, end, label), first)
        for (span, start, end, label), first in zip(tier.intervals, firsts, strict=False)
    ]
    words: list[Word] = []
    owners: list[int] = []
    for number, one in enumerate(intervals):
        if not one.is_silent:
            first, last = one.written[2].span(1)
            # A label such as <unk> is no word, but it must keep its place as one does.
            inside = list(words_in(one.label, one.start, one.end, first))
            words += inside or [Word(one.label, one.start, one.end, first, last)]
            owners += [number] * (len(words) - len(owners))
    return Track(words, partial(_edits, text, tier.size, intervals, words, owners))


def _edits(
    text: str,
    size: Value,
    given: list[_Interval],
    words: list[Word],
    owners: list[int],
    insertions: Sequence[Insertion],
) -> Iterator[Edit]:
    intervals = [replace(one) for one in given]
    within: dict[int, list[Edit]] = {}
    apart = []
    for insertion in insertions:
        filler, index, after = insertion
        word, interval = words[index], given[owners[index]]
        first_word, last_word = bisect_left(owners, owners[index]), bisect_right(owners, owners[index]) - 1
        is_between_words = first_word < index + after <= last_word
        if is_between_words or (first_word < last_word and word.start < (filler.start + filler.end) / 2 < word.end):
            first, _, added = beside(word, filler.label, after)
            place = first - interval.written[2].start(1)
            within.setdefault(owners[index], []).append(Edit(place, place, added))
        else:
            apart.append(insertion)
    for number, edits in within.items():
        intervals[number].label = edited(intervals[number].label, edits)
    for filler, index, after in reversed(apart):  # from the end, so that earlier intervals keep their numbers
        place = index + after
        _carve(intervals, owners[place - 1] if place else -1, filler.start, filler.end, filler.label)
    body = "".join(_written(text, one, number) for number, one in enumerate(intervals, 1))
    yield Edit(size.start(), given[-1].written[2].end(), f"{len(intervals)}{body}")


def _carve(intervals: list[_Interval], previous: int, start: float, end: float, label: str) -> None:
    """Make room for a filler between interval `previous` (-1 for none) and the next one that is not silent."""
    following = next((n for n in range(previous + 1, len(intervals)) if not intervals[n].is_silent), len(intervals))
    region = slice(max(previous, 0), following + 1)
    head, tail = intervals[region][0], intervals[region][-1]
    earliest = head.start + (0 if head.is_silent else min(SHORTEST, (head.end - head.start) / 3))
    latest = tail.end - (0 if tail.is_silent else min(SHORTEST, (tail.end - tail.start) / 3))
    if previous < 0 and not head.is_silent:
        earliest = head.start
    if following == len(intervals) and not tail.is_silent:
        latest = tail.end
    start = round(max(earliest, min(start, latest - SHORTEST)), 6)
    end = round(min(latest, max(end, start + SHORTEST)), 6)
    before, behind = [], []
    for number, one in enumerate(intervals[region], region.start):
        # Of a word, only the part on its own side of the filler keeps the label.
        if one.start < start:
            before.append(replace(one, end=min(one.end, start), label="" if number == following else one.label))
        if one.end > end:
            behind.append(replace(one, start=max(one.start, end), label="" if number == previous else one.label))
    intervals[region] = [*before, replace(head, start=start, end=end, label=label), *behind]


def _written(text: str, interval: _Interval, number: int) -> str:
    start, end, label = interval.written

    def time(old: Value, value: float) -> str:
        return old[0] if float(old[0].replace(",", ".")) == value else repr(value)

    lead = re.sub(r"\[\s*\d+\s*\]", f"[{number}]", text[interval.first : start.start()])
    times = f"{time(start, interval.start)}{text[start.end() : end.start()]}{time(end, interval.end)}"
    return f'{lead}{times}{text[end.end() : label.start()]}"{interval.label}"'
