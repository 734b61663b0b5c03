"""hemhaw.init"""

import os
import shutil
from pathlib import Path

from hemhaw.config import RECIPE_ROOT
from hemhaw.errors import HemhawError

PARTS = ("run.sh", "path.sh", "conf", "steps", "utils", "egs")
MADE_BY_RUNS = ("data", "exp", "downloads", "path.sh", "steps", "utils", "*.partial", ".run", "__pycache__")
READ_FROM_THE_PACKAGE = ("lexicon_en.txt",)  # editing a copy would do nothing


def init(folder: str | os.PathLike[str]) -> Path:
    """Copy the recipe into a new or empty folder, where `./run.sh` uses the installed package."""
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise HemhawError(f"{folder} exists and is not an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name in PARTS:
        if (RECIPE_ROOT / name).is_dir():
            left_out = shutil.ignore_patterns(*MADE_BY_RUNS, *READ_FROM_THE_PACKAGE)
            shutil.copytree(RECIPE_ROOT / name, folder / name, ignore=left_out)
        else:
            shutil.copy(RECIPE_ROOT / name, folder / name)
    for script in folder.rglob("*.sh"):  # some installers drop the executable bit
        if script.read_bytes().startswith(b"#!"):
            script.chmod(0o755)
    return folder
