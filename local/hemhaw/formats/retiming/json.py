"""JSON in which objects have a start and an end: Whisper's in its many forms, our labels, and podcasts' chapters."""

from collections.abc import Iterator
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.retiming.mover import Mover, Time
from hemhaw.formats.retiming.owners import names_to_move
from hemhaw.formats.transcripts.json_nodes import Node, parse
from hemhaw.formats.transcripts.whisper import text_removals
from hemhaw.formats.transcripts.words import Edit, edited

_PAIRS = (("start", "end"), ("startTime", "endTime"), ("start_time", "end_time"))
_TEXTS = ("word", "text", "type", "title", "body")


def retime(path: Path, text: str, mover: Mover) -> str:
    root, name = parse(text, str(path)), str(path)
    edits, may_remove, roots = list[Edit](), True, [root]
    if recordings := root.members.get("recordings"):
        names = names_to_move(path, mover)
        roots = [one for one in recordings.items if names is None or one.members["name"].value in names]
    else:
        try:
            edits += text_removals(text, name, root, lambda word: mover.is_gone(word.start, word.end, word.text))
        except HemhawError:  # in another layout, what is taken out of one list could stay in the next
            may_remove = False
    for node in roots:
        edits += _edits(text, name, node, mover, may_remove)
        if (duration := _time(text, name, node.members.get("duration"))) and not _times(text, name, node):
            edits += mover.edits(duration)
    if not mover.starts and not recordings and "segments" not in root.members:
        raise HemhawError(f"{path}: found no times in it, under keys such as start and end")
    return edited(text, edits)


def _edits(text: str, name: str, node: Node, mover: Mover, may_remove: bool) -> Iterator[Edit]:
    times = _times(text, name, node)
    if times and (length := _time(text, name, node.members.get("duration"))):
        yield from mover.edits_with_length(times.pop(0), length)
    yield from mover.edits(*times)
    for member in node.members.values():
        yield from _edits(text, name, member, mover, may_remove)
    last_kept = None
    for number, item in enumerate(node.items):
        times = _times(text, name, item)
        said = next((one.value for key in _TEXTS if (one := item.members.get(key)) and isinstance(one.value, str)), "")
        if times and mover.removes(times[0].seconds, times[may_remove and len(times) > 1].seconds, said):
            if last_kept is None:  # the comma that goes with it is the one after it
                yield Edit(item.first, node.items[number + 1].first if node.items[number + 1 :] else item.last, "")
            else:
                yield Edit(node.items[number - 1].last, item.last, "")
        else:
            last_kept = item
            yield from _edits(text, name, item, mover, may_remove)


def _times(text: str, name: str, node: Node) -> list[Time]:
    """An object's start and end, and then any second spelling of them."""
    members = node.members
    found = [_time(text, name, members.get(key)) for pair in _PAIRS if pair[0] in members for key in pair]
    if "timestamp" in members:  # Transformers
        found += [_time(text, name, item) for item in members["timestamp"].items]
    for key, per_second in (("offsets", 1000), ("timestamps", 1)):  # whisper.cpp
        if key in members:
            found += [_time(text, name, members[key].members.get(end), per_second) for end in ("from", "to")]
    return [time for time in found if time]


def _time(text: str, name: str, node: Node | None, per_second: int = 1) -> Time | None:
    if node is None or node.value is None or isinstance(node.value, bool):
        return None
    quote = isinstance(node.value, str)
    return Time.read(text[node.first + quote : node.last - quote], node.first + quote, name, per_second)
