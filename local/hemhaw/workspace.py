"""The recipe that the current folder belongs to, which may be the user's own copy from `hemhaw init`."""

from pathlib import Path

from hemhaw.config import RECIPE_ROOT


def conf_path(name: str) -> Path:
    """conf/<name> of the recipe that this work directory links to, or else the package's."""
    driver = Path("utils/driver.sh")
    if driver.exists() and (own := driver.resolve().parents[1] / "conf" / name).exists():
        return own
    return RECIPE_ROOT / "conf" / name
