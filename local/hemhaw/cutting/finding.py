"""Running the detector over a production, and planning each filler as soon as its surroundings have been heard."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from hemhaw.arrays import Floats
from hemhaw.cutting.edits import Edit, EditBatch
from hemhaw.cutting.meter import Meter
from hemhaw.cutting.planner import Planner, clusters
from hemhaw.cutting.scene import CONTEXT_SECONDS, Find
from hemhaw.detector.events import LONGEST_STEPS
from hemhaw.detector.loading import Detector, load_detector
from hemhaw.detector.sources import one_channel
from hemhaw.detector.spectra import STEP_SECONDS
from hemhaw.formats.labels.orders import Reason
from hemhaw.formats.spans import Span

APART_SECONDS = 2.0  # the edits of fillers this far apart leave over a second untouched between them
LOCATING_CONFIDENCE = 0.2  # enough to tell a filler's channel, once a person has said that there is one


def detected_edits(planner: Planner, detector: Detector, channel: int | None, threads: int) -> Iterator[EditBatch]:
    """`channel`, counted from 1, is the only one in which fillers are looked for."""
    production, meter = planner.production, Meter(planner.production.channels)
    blocks = one_channel(meter.passing(production.blocks()), channel, production.name)

    def sure(found: list[Find]) -> list[Find]:
        finds = [find for find in found if find.span.confidence >= detector.threshold]
        return finds if channel is None else [Find(find.span, channel - 1) for find in finds]

    return _as_heard(planner, meter, ((sure(found), settled) for found, settled in _finds(detector, blocks, threads)))


def _as_heard(planner: Planner, meter: Meter, news: Iterable[tuple[list[Find], float]]) -> Iterator[EditBatch]:
    """`news` are as `_finds` gives them. The meter forgets what no filler needs any more."""
    waiting: list[Find] = []
    for found, settled in news:
        waiting += found
        if settled == math.inf:
            yield EditBatch(planner.plan(waiting, meter))
            return
        # A cluster is ready when no filler can join it any more, and its context has been heard.
        latest = min(settled - APART_SECONDS, meter.heard_seconds - CONTEXT_SECONDS - 1)
        groups = clusters(waiting, APART_SECONDS)
        count = sum(max(find.span.end for find in group) < latest for group in groups)
        edits = planner.plan((find for group in groups[:count] for find in group), meter)
        waiting = [find for group in groups[count:] for find in group]
        next_start = min([settled, *(find.span.start for find in waiting)])
        meter.forget(next_start - CONTEXT_SECONDS - 1)
        yield EditBatch(edits, next_start - APART_SECONDS / 2)


def _known_edits(planner: Planner, finds: Iterable[Find]) -> list[Edit]:
    meter, to_come = Meter(planner.production.channels), sorted(finds, key=lambda find: find.span, reverse=True)

    def news() -> Iterator[tuple[list[Find], float]]:
        for _ in meter.passing(planner.production.blocks()):
            reached = []
            while to_come and to_come[-1].span.start < meter.heard_seconds:
                reached.append(to_come.pop())
            yield reached, meter.heard_seconds
        yield to_come, math.inf

    return [edit for batch in _as_heard(planner, meter, news()) for edit in batch.edits]


def _finds(detector: Detector, blocks: Iterable[Floats], threads: int) -> Iterator[tuple[list[Find], float]]:
    """The new candidates, and the second before which no later one will start."""
    if not detector.neural:
        yield [Find(span) for span in detector.candidates(blocks, None)], math.inf
        return
    for by_channel, settled in detector.neural.channel_candidates(blocks, threads):
        yield [Find(span, channel) for channel, spans in enumerate(by_channel) for span in spans], settled


def listed_edits(planner: Planner, fillers: Sequence[tuple[Span, range]], threads: int) -> list[Edit]:
    """For fillers that are given, each with the production's channels on which it may be.

    A list seldom says on which channel a filler is. Where that matters, the detector tells.
    """
    finds = [Find(span, channels[0] if len(channels) == 1 else None) for span, channels in fillers]
    edits = _known_edits(planner, finds)
    is_crowded = any(edit.channels or Reason.OTHER_SPEECH in edit.note or Reason.MUSIC in edit.note for edit in edits)
    is_shared = planner.production.members[1:] and any(edit.action == "mute" for edit in edits)
    if not (is_crowded or is_shared) or all(find.channel is not None for find in finds):
        return edits
    heard = [find for found, _ in _finds(load_detector(), planner.production.blocks(), threads) for find in found]
    heard = sorted((find for find in heard if find.span.confidence >= LOCATING_CONFIDENCE), key=lambda find: find.span)
    starts = [find.span.start for find in heard]

    def located(filler: Span, channels: range) -> list[Find]:
        near = heard[bisect_left(starts, filler.start - LONGEST_STEPS * STEP_SECONDS) : bisect_left(starts, filler.end)]
        there = [one for one in near if one.channel in channels and one.span.start < filler.middle < one.span.end]
        surest = max((one.span.confidence for one in there), default=0)
        return [Find(filler, one.channel) for one in there if one.span.confidence >= 0.8 * surest]

    return _known_edits(
        planner, (one for find, given in zip(finds, fillers, strict=True) for one in located(*given) or [find])
    )
