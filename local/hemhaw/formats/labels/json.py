"""{"recordings": [{"name": ..., "duration": ..., "fillers": [{"start", "end", "type", "confidence"}]}]}"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import Labelled, Labels, make_span
from hemhaw.formats.limits import MAX_LABEL_BYTES
from hemhaw.formats.spans import Span
from hemhaw.formats.text import read_text


def read(path: Path, tier: str) -> Labels:
    labels: Labels = {}
    try:
        for recording in json.loads(read_text(path, MAX_LABEL_BYTES), parse_float=str, parse_int=str)["recordings"]:
            if not isinstance(name := recording["name"], str) or not name.strip():
                raise HemhawError(f"{path}: a recording's name is missing")
            labels.setdefault(name, []).extend(
                _span(f"{path}: filler {number} of {name}", filler)
                for number, filler in enumerate(recording["fillers"], 1)
            )
    except (json.JSONDecodeError, RecursionError) as error:
        raise HemhawError(f"{path}: not valid JSON ({error})") from None
    except (KeyError, TypeError):
        raise HemhawError(f"{path}: expected JSON of the form {__doc__}") from None
    return labels


def _span(where: str, filler: Any) -> Span:
    start, end = str(filler["start"]), str(filler["end"])
    return make_span(where, start, str(filler["type"] or ""), end=end, confidence=str(filler.get("confidence") or ""))


def write(recordings: Sequence[Labelled]) -> str:
    entries = [
        {
            "name": one.name,
            "duration": one.duration or None,
            "fillers": [dict(zip(("start", "end", "type", "confidence"), span, strict=True)) for span in one.spans],
        }
        for one in recordings
    ]
    return json.dumps({"recordings": entries}, ensure_ascii=False, indent=2) + "\n"
