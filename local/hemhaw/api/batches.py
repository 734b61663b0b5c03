"""Working through many recordings."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence

from hemhaw.cores import cores
from hemhaw.errors import HemhawError
from hemhaw.threads import MOST_THREADS, Item, Result, map_ahead

# Enough that a long recording seldom holds the others up. With all submitted at once, finishing them would free more
# objects than it makes, so Python would never collect the megabyte of cycles that PyAV leaves for each.
RECORDINGS_AHEAD = 16


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None) -> Iterator[Result]:
    """`map`, with `jobs` items at a time."""
    if jobs is not None and jobs < 1:
        raise HemhawError("--jobs must be 1 or more")
    return map_ahead(work, items, jobs or min(cores(), MOST_THREADS), RECORDINGS_AHEAD)


def with_progress(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """With a progress bar, if stderr is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)
