"""Model packs: a folder of data files, described by pack.json. Nothing in a pack is ever run or unpickled."""

import json
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from hemhaw.errors import HemhawError

FORMAT_VERSION = 1
MANIFEST = "pack.json"
SHIPPED = Path(__file__).parent / "models"


class _Settings(dict[str, Any]):
    manifest: Path

    def __missing__(self, name: str) -> NoReturn:
        raise HemhawError(f"{self.manifest}: damaged (it lacks the setting {name})")


@dataclass(frozen=True)
class Pack:
    folder: Path
    kind: str
    settings: dict[str, Any]

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.resolve().is_relative_to(self.folder.resolve()):
            raise HemhawError(f"{self.folder}: {name} lies outside the pack")
        if not path.is_file():
            raise HemhawError(f"{self.folder}: the pack lacks {name}")
        return path

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """The arrays of an .npz file in the pack."""
        try:
            with np.load(self.file(name), allow_pickle=False) as archive:
                return dict(archive)
        except (ValueError, EOFError, zipfile.BadZipFile) as error:
            raise HemhawError(f"{self.folder / name}: damaged, or holds pickled code ({error})") from None


def write_pack(folder: Path, kind: str, settings: Mapping[str, Any], optional: Collection[str] = ()) -> None:
    """Make a pack of the files that are already in `folder`. It opens without the `optional` ones too."""
    files = sorted(path.name for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    needed = [name for name in files if name not in optional]
    manifest = {"format_version": FORMAT_VERSION, "kind": kind, "files": needed, "settings": settings}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")


def open_pack(folder: Path) -> Pack:
    if not (folder / MANIFEST).is_file():
        raise HemhawError(f"{folder}: not a model pack (a folder with a {MANIFEST}; stage 13 writes them to exp/packs)")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise HemhawError(
                f"{folder}: pack format {manifest['format_version']} is newer than this hemhaw reads "
                f"({FORMAT_VERSION}); upgrade hemhaw"
            )
        settings = _Settings(**manifest["settings"])
        settings.manifest = folder / MANIFEST
        pack = Pack(folder, str(manifest["kind"]), settings)
        for name in manifest["files"]:
            pack.file(name)
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise HemhawError(f"{folder / MANIFEST}: damaged ({error!r})") from None
    return pack
