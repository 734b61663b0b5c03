"""{"recordings": [{"name": ..., "duration": ..., "fillers": [{"start", "end", "type", "confidence"}]}]}"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, make_span, number
from hemhaw.formats.limits import MAX_LABEL_BYTES
from hemhaw.formats.text import read_text

KEYS = ("start", "end", "type", "confidence")


def read(path: Path, tier: str) -> LabelFile:
    file = LabelFile()
    try:
        for recording in json.loads(read_text(path, MAX_LABEL_BYTES), parse_float=str, parse_int=str)["recordings"]:
            if not isinstance(name := recording["name"], str) or not name.strip():
                raise HemhawError(f"{path}: a recording's name is missing")
            file.labels.setdefault(name, [])
            file.is_on_player_clock |= recording.get("clock") == PLAYER_CLOCK
            if duration := recording.get("duration"):
                file.durations[name] = number(str(duration), "the duration", str(path))
            for place, filler in enumerate(recording["fillers"], 1):
                _add(file, name, f"{path}: filler {place} of {name}", filler)
    except (json.JSONDecodeError, RecursionError) as error:
        raise HemhawError(f"{path}: not valid JSON ({error})") from None
    except (KeyError, TypeError):
        raise HemhawError(f"{path}: expected JSON of the form {__doc__}") from None
    return file


def _add(file: LabelFile, name: str, where: str, filler: Any) -> None:
    start, end, confidence = str(filler["start"]), str(filler["end"]), str(filler.get("confidence") or "")
    file.looks_written |= bool(confidence)
    others = {key.lower(): str(value) for key, value in filler.items() if key not in KEYS and value is not None}
    file.add(name, make_span(where, start, str(filler["type"] or ""), end=end, confidence=confidence), where, others)


def write(recordings: Sequence[Labelled]) -> str:
    entries = [
        {
            "name": one.name,
            "duration": one.duration or None,
            "fillers": [dict(zip(KEYS, span, strict=True)) for span in one.spans],
        }
        | ({"clock": PLAYER_CLOCK} if one.marks_clock else {})
        for one in recordings
    ]
    return json.dumps({"recordings": entries}, ensure_ascii=False, indent=2) + "\n"
