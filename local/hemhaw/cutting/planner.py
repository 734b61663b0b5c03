"""What becomes of each filler: it is cut from all tracks, muted on its own, or kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hemhaw.audio.activity import FRAMES_PER_SECOND, frames_between
from hemhaw.cutting.edits import Edit
from hemhaw.cutting.meter import Meter
from hemhaw.cutting.production import Production
from hemhaw.cutting.scene import Find, Scene
from hemhaw.formats.labels.orders import Action, Reason

ADJOINING_SECONDS = 0.06  # fillers this close are one


def clusters(finds: Iterable[Find], apart_seconds: float) -> list[list[Find]]:
    """In order of time, the groups of fillers that lie this far from each other."""
    groups: list[list[Find]] = []
    reach = -np.inf
    for find in sorted(finds, key=lambda find: find.span):
        if find.span.start > reach + apart_seconds:
            groups.append([])
        groups[-1].append(find)
        reach = max(reach, find.span.end)
    return groups


def _joined(finds: Iterable[Find]) -> list[Find]:
    joined: list[Find] = []
    latest: dict[int | None, int] = {}
    for span, channel in sorted(finds, key=lambda find: find.span):
        if channel in latest and span.start <= (last := joined[latest[channel]].span).end + ADJOINING_SECONDS:
            joined[latest[channel]] = Find(last._replace(end=max(last.end, span.end)), channel)
        else:
            latest[channel] = len(joined)
            joined.append(Find(span, channel))
    return joined


def _loudness(find: Find, meter: Meter) -> float:
    frames = frames_between(*find.span[:2])
    heard = meter.levels(frames.start, frames.stop)[find.channel or 0]
    return float(np.median(heard)) if len(heard) else -np.inf


@dataclass(frozen=True)
class Planner:
    production: Production
    pause_seconds: float
    """The silence to leave at a join."""
    mute: bool
    over_music: bool

    def plan(self, finds: Iterable[Find], meter: Meter) -> list[Edit]:
        return sorted(edit for cluster in clusters(_joined(finds), 0) for edit in self._plan_cluster(cluster, meter))

    def _plan_cluster(self, finds: list[Find], meter: Meter) -> Iterator[Edit]:
        """A filler is often found on several channels. The loudest is its own, and the others' finds go with it."""
        waiting = dict.fromkeys(sorted(finds, key=lambda one: -_loudness(one, meter)) if finds[1:] else finds)
        deferred = set()
        while waiting:
            del waiting[find := next(iter(waiting))]
            overlapping = [one for one in finds if one != find and one.overlap_seconds(find) > 0]
            scene = Scene(meter, find, overlapping)
            # A mix comes after the track that has the filler alone.
            if scene.unmixed and scene.unmixed in waiting and find not in deferred:
                deferred.add(find)
                waiting = dict.fromkeys([scene.unmixed, find, *waiting])
                continue
            edits = self._edits(scene, find)
            for other in overlapping:
                if scene.explains(other, edits[0].action == "mute" and not scene.is_alone):
                    waiting.pop(other, None)
            yield from edits

    def _edits(self, scene: Scene, find: Find) -> list[Edit]:
        filler, members = find.span, list(zip(self.production.members, self.production.channel_ranges(), strict=True))
        name = next(member.name for member, channels in members if scene.own in channels)

        def edit(frames: tuple[int, int], action: Action, recording: str, channels: tuple[int, ...] = ()) -> Edit:
            start, end = ((scene.first + frame) / FRAMES_PER_SECOND for frame in frames)
            return Edit(start, end, action, filler.label, filler.confidence, recording if members[1:] else "", channels)

        def kept(reason: str) -> list[Edit]:
            listed = edit((0, 0), "keep", name)
            return [listed._replace(start=filler.start, end=filler.end, note=f"{filler.label} ({reason})".strip())]

        if scene.is_too_short:
            return kept(Reason.TOO_SHORT)
        if scene.music[scene.alike].any() and not self.over_music:
            return kept(Reason.MUSIC)
        extent, is_alone = scene.extent, scene.is_alone
        if not is_alone and (scene.unmixed or scene.holds_others or (find.channel is None and scene.has_rival)):
            return kept(Reason.OTHER_SPEECH)
        if not extent.is_clear:
            return kept(Reason.NO_GAP)
        if is_alone and not self.mute:
            return [edit(extent.with_silence(round(self.pause_seconds * FRAMES_PER_SECOND)), "cut", name)]
        mutes = []
        for member, channels in members:
            if (carriers := scene.carriers[channels]).any():
                numbers = () if is_alone or carriers.all() else tuple((np.flatnonzero(carriers) + 1).tolist())
                mutes.append(edit(extent.with_silence(None), "mute", member.name, numbers))
        return mutes
