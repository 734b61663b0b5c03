"""Keeping a second run out of a folder."""

import fcntl
from pathlib import Path
from typing import BinaryIO

from hemhaw.errors import HemhawError


def lock(path: Path, refusal: str) -> BinaryIO:
    """The open file, which is locked until it is closed or its process has ended, however that happens."""
    file = path.open("ab")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise HemhawError(refusal) from None
    return file
