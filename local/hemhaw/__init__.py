"""Find, study and insert filled pauses."""

import importlib
from typing import TYPE_CHECKING, Any

from hemhaw.errors import HemhawError

if TYPE_CHECKING:
    from hemhaw.api.cut import CutResult, Edit, cut, cut_all
    from hemhaw.api.detect import Detections, Filler, detect, detect_all, detect_stream
    from hemhaw.api.init import init
    from hemhaw.api.insert import Inserted, Insertion, insert, insert_details
    from hemhaw.api.report import report
    from hemhaw.api.restore import restore
    from hemhaw.api.score import score

__all__ = [
    "CutResult", "Detections", "Edit", "Filler", "HemhawError", "Inserted", "Insertion",
    "cut", "cut_all", "detect", "detect_all", "detect_stream", "init", "insert", "insert_details",
    "report", "restore", "score",
]  # fmt: skip

# Each is imported on first use, so that no command or step pays for the others' libraries.
_MODULES = dict.fromkeys(("Detections", "Filler", "detect_all", "detect_stream"), "detect")
_MODULES |= dict.fromkeys(("Inserted", "Insertion", "insert_details"), "insert")
_MODULES |= dict.fromkeys(("CutResult", "Edit", "cut_all"), "cut")


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hemhaw' has no attribute {name!r}")
    return getattr(importlib.import_module(f"hemhaw.api.{_MODULES.get(name, name)}"), name)
