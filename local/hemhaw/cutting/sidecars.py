"""The subtitles, transcripts and label files of a production."""

import logging
from collections.abc import Mapping
from pathlib import Path

from hemhaw.cutting.edits import Retiming
from hemhaw.errors import HemhawError
from hemhaw.formats.retiming import retimed_file
from hemhaw.formats.retiming.mover import Mover

MOST_PAST_THE_END = 0.1  # of a file's entries; recognisers do make some up after the sound has ended
log = logging.getLogger(__name__)


def check_sidecar(path: Path, recordings: Mapping[Path, Path]) -> None:
    """Before the work starts, so that a refusal comes at once."""
    retimed_file(path, _mover(Retiming([]), recordings))


def retimed_sidecar(path: Path, retiming: Retiming, recordings: Mapping[Path, Path], duration: float) -> bytes:
    """`recordings` gives each input's output, and `duration` is the inputs'."""
    data = retimed_file(path, mover := _mover(retiming, recordings))
    if sum(start > duration + 1 for start in mover.starts) > MOST_PAST_THE_END * len(mover.starts):
        raise HemhawError(
            f"{path} runs to {max(mover.starts):.0f} s, but the recordings last {duration:.0f} s; "
            "does it belong to others, or are its times not in seconds?"
        )
    if lost := mover.lost_texts:
        shown = ", ".join(repr(text[:40]) for text in lost[:10]) + ", ..." * (len(lost) > 10)
        log.warning("%s: what lay wholly inside a cut has gone with it: %s", path, shown)
    return data


def _mover(retiming: Retiming, recordings: Mapping[Path, Path]) -> Mover:
    return Mover(retiming, retiming.cut_seconds_at, recordings)
