"""The cuts as a timeline for a video or sound editor.

OpenTimelineIO's adapters can't write these: its EDL has no sound, its FCPXML truncates NTSC rates, and both need video.
"""

import logging
from collections.abc import Sequence
from fractions import Fraction

from hemhaw.cutting.edits import Edit
from hemhaw.cutting.production import Member
from hemhaw.cutting.timelines.edl import edl_text
from hemhaw.cutting.timelines.fcpxml import fcpxml_text
from hemhaw.cutting.timelines.model import frame_timeline, sample_timeline
from hemhaw.cutting.timelines.reaper import reaper_text
from hemhaw.cutting.timelines.xmeml import xmeml_text

_FRAME_WRITERS = {".edl": edl_text, ".fcpxml": fcpxml_text, ".xml": xmeml_text}
SUFFIXES = (*_FRAME_WRITERS, ".rpp")
log = logging.getLogger(__name__)


def timeline_text(suffix: str, members: Sequence[Member], edits: Sequence[Edit], frame_rate: Fraction | None) -> str:
    """The members must have been heard, so that their lengths are known. `frame_rate` is the user's, if any."""
    if suffix in _FRAME_WRITERS:
        return _FRAME_WRITERS[suffix](frame_timeline(members, edits, frame_rate))
    if frame_rate:
        log.warning("a Reaper project is cut to the sample, so --frame-rate has no effect")
    return reaper_text(sample_timeline(members, edits))
