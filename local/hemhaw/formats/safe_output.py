"""The one way of writing users' files: whole or not at all, and never over something of theirs by accident."""

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hemhaw.errors import HemhawError
from hemhaw.formats.suffixes import is_media

_unfinished: dict[Path, None] = {}
"""Files and new folders that must go if the process is stopped, in the order of their making."""


class FileSet:
    """Files, under whatever names and links they are met."""

    def __init__(self, paths: Iterable[Path | None] = ()) -> None:
        self._identities = set(map(self._identity, filter(None, paths))) - {None}

    def __contains__(self, path: Path) -> bool:
        return self._identity(path) in self._identities

    @staticmethod
    def _identity(path: Path) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            return (status := path.stat()).st_dev, status.st_ino
        return None


NO_FILES = FileSet()


def check_output(path: Path, force: bool, inputs: FileSet = NO_FILES, recordings: FileSet = NO_FILES) -> None:
    """Call this before the work starts, so that a refusal comes at once. `force` does not reach `recordings`."""
    if path.is_dir():
        raise HemhawError(f"{path} is a folder; give a file name")
    if not path.parent.is_dir():
        raise HemhawError(f"can't write {path}: there is no folder {path.parent}")
    if not path.is_file():
        return
    if path in recordings:
        raise HemhawError(f"{path} is an input recording, which hemhaw never overwrites; give another name")
    if not force:
        raise HemhawError(f"{path} {'is an input' if path in inputs else 'exists'}; pass --force to overwrite it")


def check_text_output(path: Path, force: bool, inputs: FileSet = NO_FILES, recordings: FileSet = NO_FILES) -> None:
    """As `check_output`. Text replaces no recording at all, since a command in wav.scp does not say which it reads."""
    if path.is_file() and is_media(path.resolve()) and path not in recordings:
        raise HemhawError(f"{path} is a recording, which hemhaw never overwrites with text; give another name")
    check_output(path, force, inputs, recordings)


def write_file(path: Path, data: bytes, force: bool) -> None:
    with writing(path, force) as file:
        file.write(data)


@contextmanager
def writing(path: Path, force: bool) -> Iterator[IO[bytes]]:
    """A file that becomes `path` if the block succeeds. Without `force` that fails if the name has been taken."""
    with naming_faults(path):
        if path.exists() and not path.is_file():  # such as /dev/null
            with path.open("wb") as file:
                yield file
        else:
            yield from _writing_beside(path.resolve(), force)


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Turn what the system says while `path` is written into our error."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise HemhawError(f"can't write {path}: the disk is full ({error.strerror})") from None
        if error.errno == errno.EEXIST:
            raise HemhawError(f"{path} exists, as another run has just made it; pass --force to overwrite it") from None
        raise HemhawError(f"can't write {path}: {error.strerror or error}") from None


def _writing_beside(path: Path, force: bool) -> Iterator[IO[bytes]]:
    temporary = path.with_name(f".hemhaw-{os.urandom(8).hex()}")
    old = path.stat() if path.exists() else None
    _unfinished[temporary] = None
    try:
        with os.fdopen(_create(temporary, 0o600 if old else 0o666), "w+b") as file:
            yield file
            file.flush()
            if old:
                os.fsync(file.fileno())  # or a crash could lose the old contents and the new
            if not temporary.exists():
                _give_name(file, temporary)
        if old:
            _copy_permissions(old, temporary)
        if not force:
            path.touch(exist_ok=False)  # of two runs, only one can do this; a hard link would not work on every disk
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
        del _unfinished[temporary]


def _create(temporary: Path, mode: int) -> int:
    """Without a name where the system allows it, so that no kind of signal can leave it behind."""
    unnamed = os.O_TMPFILE if sys.platform == "linux" else 0
    if unnamed and _open_files().is_dir():
        with suppress(OSError):
            return os.open(temporary.parent, unnamed | os.O_RDWR, mode)
    return os.open(temporary, os.O_CREAT | os.O_EXCL | os.O_RDWR | getattr(os, "O_BINARY", 0), mode)


def _open_files() -> Path:
    return Path("/proc/self/fd" if sys.platform == "linux" else "/dev/fd")


def _give_name(file: IO[bytes], name: Path) -> None:
    # With a folder's descriptor, which absolute paths ignore, Python calls linkat(), and only that follows the link.
    os.link(_open_files() / str(file.fileno()), name, src_dir_fd=file.fileno())


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # anyone may keep a group that they are in, but only root another's ownership
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    with suppress(PermissionError):  # memory cards have no permissions
        path.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def output_folder(folder: Path) -> Iterator[None]:
    """Make `folder` if need be, and take it away again if nothing comes into it."""
    made = [path for path in reversed((folder, *folder.parents)) if not path.exists()]
    _unfinished.update(dict.fromkeys(made))
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            cause = "a file has that name" if folder.is_file() else error.strerror
            raise HemhawError(f"can't make the folder {folder}: {cause}") from None
        yield
    finally:
        for path in reversed(made):
            _discard(path)
            _unfinished.pop(path, None)


def discard_unfinished() -> None:
    """For a process that is about to end while other threads are still writing."""
    for path in reversed(list(_unfinished)):
        _discard(path)


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
