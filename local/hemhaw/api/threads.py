"""Using several cores. FFmpeg, numpy and ONNX Runtime do their work outside Python's lock, so threads will do."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hemhaw.cores import cores
from hemhaw.errors import HemhawError

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_JOBS = 8  # by default; each holds a network's working memory


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None) -> Iterator[Result]:
    """`map`, with `jobs` items at a time."""
    if jobs is not None and jobs < 1:
        raise HemhawError("--jobs must be 1 or more")
    pool = ThreadPoolExecutor(jobs or min(cores(), MOST_JOBS))
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def with_progress(items: Iterable[Item], description: str, total: int) -> Iterable[Item]:
    """With a progress bar, if stderr is a terminal."""
    if total < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, description, total, console=Console(stderr=True), transient=True)
