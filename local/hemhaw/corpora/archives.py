"""Zip and tar archives: reading members in place, and unpacking only plain files that stay inside the folder."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_TEXT_BYTES, MAX_UNPACKED_BYTES

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")


def visible_files(folder: Path) -> list[Path]:
    """The files below `folder`, without hidden ones such as the ._ companions that macOS leaves.

    A work directory of run.sh, which has a .run, is no part of a corpus either.
    """
    found: list[Path] = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX" or (path / ".run").is_dir():
            continue
        if not path.is_dir():
            found.append(path)
        elif not folder.resolve().is_relative_to(path.resolve()):  # a link back up the tree
            found += visible_files(path)
    return found


def read_files(source: Path, *patterns: str) -> dict[str, bytes]:
    """By base name, the files that match a pattern: those below `source`, or else those in its archives."""

    def wanted(path: Path | PurePosixPath) -> bool:
        return not path.name.startswith(".") and any(fnmatch(path.name, pattern) for pattern in patterns)

    files = visible_files(source)
    found = {path.name: path.read_bytes() for path in files if wanted(path)}
    if not found:
        for archive in (path for path in files if path.name.endswith(ARCHIVE_SUFFIXES)):
            found |= {path.name: data for path, data in _read_members(archive, wanted)}
    if not found:
        raise HemhawError(f"{source}: no {patterns[0]} files there, loose or in an archive; is it the right folder?")
    return dict(sorted(found.items()))


def unpack(archive: Path, folder: Path) -> None:
    with _reporting_damage(archive):
        for path, _, member in _members(archive):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("wb") as file:
                shutil.copyfileobj(member, file)


def _read_members(archive: Path, wanted: Callable[[PurePosixPath], bool]) -> Iterator[tuple[PurePosixPath, bytes]]:
    with _reporting_damage(archive):
        for path, size, member in _members(archive):
            if wanted(path):
                if size > MAX_TEXT_BYTES:
                    raise HemhawError(f"{archive}: {path} is larger than the limit of 1 GiB for a text file")
                yield path, member.read()


@contextmanager
def _reporting_damage(archive: Path) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # zipfile's word for a password, or for a compression that it lacks
        raise HemhawError(f"{archive}: can't be read ({error}); unpack it yourself") from None
    except (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, gzip.BadGzipFile, EOFError) as error:
        raise HemhawError(f"{archive}: damaged, or not an archive ({error})") from None


def _members(archive: Path) -> Iterator[tuple[PurePosixPath, int, IO[bytes]]]:
    total = 0
    for name, size, member in _zip_members(archive) if archive.suffix == ".zip" else _tar_members(archive):
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts:
            raise HemhawError(f"{archive}: refused, since {name} would land outside the folder")
        if (total := total + size) > MAX_UNPACKED_BYTES:
            raise HemhawError(f"{archive}: refused, since it unpacks to more than the limit of 256 GiB")
        yield path, size, member


def _zip_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(archive) as opened:
        for entry in opened.infolist():
            if not entry.is_dir():
                with opened.open(entry) as member:
                    yield entry.filename, entry.file_size, member


def _tar_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(archive) as opened:
        for entry in opened:
            if entry.isfile() and (member := opened.extractfile(entry)):
                yield entry.name, entry.size, member
            elif not entry.isdir():
                raise HemhawError(f"{archive}: refused, since {entry.name} is a link or a device")
