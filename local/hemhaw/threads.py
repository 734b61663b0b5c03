"""Using several cores. FFmpeg, numpy and ONNX Runtime do their work outside Python's lock, so threads will do."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_THREADS = 8  # by default; each holds a network's working memory
GIVING_WAY = 4  # a niceness at which two threads weigh less than one other


def map_ahead(work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int) -> Iterator[Result]:
    """`map` on several threads. Unlike a pool's own, it reads only `ahead` items for each thread in advance."""
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > ahead * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def made_ahead(items: Iterator[Item], ahead: int = 4) -> Generator[Item, None, None]:
    """The same items, made by another thread while the last ones are used. Closing this waits for that thread."""
    pool = ThreadPoolExecutor(1)
    try:
        waiting = deque(pool.submit(list, islice(items, 1)) for _ in range(ahead))
        while made := waiting.popleft().result():
            waiting.append(pool.submit(list, islice(items, 1)))
            yield made[0]
    finally:
        pool.shutdown(cancel_futures=True)


def give_way() -> None:
    """Let other threads go before this one and those that it starts. Only on Linux has a thread its own priority."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(GIVING_WAY)
