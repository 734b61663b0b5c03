"""ELAN's files, with all their tiers. They are linked to the cut recordings."""

from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, tostring

from hemhaw.formats.labels.eaf import media_name, origin_milliseconds, read_document
from hemhaw.formats.retiming.mover import Mover


def retime(path: Path, text: str, mover: Mover) -> str:
    document, _ = read_document(path)
    origin, seconds = origin_milliseconds(path, document), {}

    def moved(milliseconds: float) -> int:
        return round(1000 * mover.moved(milliseconds / 1000))

    for slot in document.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]"):
        milliseconds = float(slot.attrib["TIME_VALUE"]) + origin
        seconds[slot.get("TIME_SLOT_ID")] = milliseconds / 1000
        slot.set("TIME_VALUE", str(moved(milliseconds) - moved(origin)))
    gone = set()
    for one in document.iter("ALIGNABLE_ANNOTATION"):
        start, end = (seconds.get(one.get(f"TIME_SLOT_REF{side}")) for side in (1, 2))
        if (
            start is not None
            and end is not None
            and mover.removes(start, end, one.findtext("*", ""), needs_length=True)
        ):
            gone.add(one.get("ANNOTATION_ID"))
    while gone:  # and then those that refer to them
        gone = _remove(document, gone)
    for media in document.iterfind("HEADER/MEDIA_DESCRIPTOR"):
        outputs = [new for old, new in mover.recordings.items() if old.stem == media_name(media)]
        for output in sorted(outputs, key=lambda new: media.get("MEDIA_URL", "").endswith(new.suffix))[-1:]:
            media.attrib |= {"MEDIA_URL": output.absolute().as_uri(), "RELATIVE_MEDIA_URL": f"./{quote(output.name)}"}
            media.attrib |= {"TIME_ORIGIN": str(moved(origin))} if origin else {}
    declaration = text[: text.find("?>") + 2] + "\n" if text.startswith("<?xml") else ""
    return f"{declaration}{tostring(document, encoding='unicode')}\n"


def _remove(document: Element, ids: set[str | None]) -> set[str | None]:
    for tier in document.iter("TIER"):
        tier[:] = [wrapper for wrapper in tier if not any(one.get("ANNOTATION_ID") in ids for one in wrapper)]
    return {one.get("ANNOTATION_ID") for one in document.iter("REF_ANNOTATION") if one.get("ANNOTATION_REF") in ids}
