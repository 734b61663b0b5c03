"""ELAN annotation files. Confidences stand on a tier that depends on the fillers'."""

import itertools
import mimetypes
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

from hemhaw.errors import HemhawError
from hemhaw.formats.labels.fields import PLAYER_CLOCK, LabelFile, Labelled, Labels, make_span
from hemhaw.formats.labels.tiers import confidence_tier, filler_tiers, from_tiers
from hemhaw.formats.limits import MAX_LABEL_BYTES
from hemhaw.formats.spans import Span
from hemhaw.formats.text import read_text

_DOCUMENT = {
    "AUTHOR": "hemhaw",
    "DATE": "2000-01-01T00:00:00Z",  # required; fixed, so that the same labels give the same file
    "FORMAT": "3.0",
    "VERSION": "3.0",
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def read(path: Path, tier: str) -> LabelFile:
    document, tiers = read_document(path)
    file = from_tiers(path, tiers, tier)
    file.media_names = list(filter(None, map(media_name, document.iterfind("HEADER/MEDIA_DESCRIPTOR"))))
    return file


def read_document(path: Path) -> tuple[Element, Labels]:
    """The XML, and the spans of each tier that has times."""
    try:
        document = fromstring(read_text(path, MAX_LABEL_BYTES).lstrip())
        if document.tag != "ANNOTATION_DOCUMENT":
            raise HemhawError(f"{path}: not an ELAN file")
        return document, _tiers(path, document)
    except ParseError as error:
        raise HemhawError(f"{path}: not an ELAN file, or cut short ({error})") from None
    except (KeyError, ValueError, OverflowError, RecursionError) as error:
        raise HemhawError(f"{path}: damaged ELAN file: {error} is missing or wrong") from None


def _tiers(path: Path, document: Element) -> Labels:
    slots = {slot.attrib["TIME_SLOT_ID"]: slot.get("TIME_VALUE") for slot in document.iter("TIME_SLOT")}
    by_id = {one.attrib["ANNOTATION_ID"]: one for one in document.iterfind("TIER/ANNOTATION/*")}

    def times(annotation: Element) -> list[str | None]:
        if "ANNOTATION_REF" in annotation.attrib:
            return times(by_id[annotation.attrib["ANNOTATION_REF"]])
        return [slots[annotation.attrib[f"TIME_SLOT_REF{side}"]] for side in (1, 2)]

    origin = origin_milliseconds(path, document)
    tiers: Labels = {}
    for tier in document.iter("TIER"):
        annotations = tier.findall("ANNOTATION/*")
        limits = [times(one) for one in annotations]
        # Subdivisions that have no times of their own can't be labels.
        if not any(None in pair for pair in limits) and not any("PREVIOUS_ANNOTATION" in a.attrib for a in annotations):
            tiers[tier.attrib["TIER_ID"]] = [
                _span(f"{path}: annotation {one.get('ANNOTATION_ID')}", one, origin, *pair)
                for one, pair in zip(annotations, limits, strict=True)
            ]
    return tiers


def media_name(descriptor: Element) -> str:
    return PureWindowsPath(unquote(descriptor.get("MEDIA_URL", ""))).stem  # it takes both kinds of slash


def origin_milliseconds(path: Path, document: Element) -> int:
    """The millisecond of the recording at which the annotations' clock starts, if ELAN has synchronised its media."""
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    named = [one for one in media if media_name(one) == path.stem]
    origins = {int(one.get("TIME_ORIGIN", 0)) for one in named or media}
    if len(origins) > 1:
        raise HemhawError(f"{path}: its media files have different offsets (TIME_ORIGIN); link only the one to be used")
    return max(origins, default=0)


def _span(where: str, annotation: Element, origin: int, *milliseconds: str | None) -> Span:
    start, end = (f"{float(time or '') + origin:f}e-3" for time in milliseconds)
    return make_span(where, start, annotation.findtext("ANNOTATION_VALUE", ""), end=end)


def write(recordings: Sequence[Labelled]) -> str:
    document = Element("ANNOTATION_DOCUMENT", _DOCUMENT)
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media := recordings[0].media:
        kind = "audio/x-wav" if media.suffix.lower() == ".wav" else mimetypes.guess_type(media.name)[0] or "audio/*"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=media.absolute().as_uri(), MIME_TYPE=kind)
    order = SubElement(document, "TIME_ORDER")
    ids = (f"a{number}" for number in itertools.count(1))

    def slot(time: float) -> str:
        name = f"ts{len(order) + 1}"
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(time * 1000)))
        return name

    def annotate(tier: Element, kind: str, value: str, **links: str) -> str:
        annotation = SubElement(SubElement(tier, "ANNOTATION"), kind, {"ANNOTATION_ID": next(ids), **links})
        SubElement(annotation, "ANNOTATION_VALUE").text = value
        return annotation.attrib["ANNOTATION_ID"]

    for name, spans in filler_tiers(recordings[0].spans).items():
        labels = SubElement(document, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF="filler")
        scores = SubElement(
            document, "TIER", TIER_ID=confidence_tier(name), LINGUISTIC_TYPE_REF="score", PARENT_REF=name
        )
        for start, end, label, confidence in spans:
            parent = annotate(
                labels, "ALIGNABLE_ANNOTATION", label, TIME_SLOT_REF1=slot(start), TIME_SLOT_REF2=slot(end)
            )
            annotate(scores, "REF_ANNOTATION", f"{confidence:.3f}", ANNOTATION_REF=parent)
    if recordings[0].marks_clock:
        SubElement(document, "TIER", TIER_ID=PLAYER_CLOCK, LINGUISTIC_TYPE_REF="filler")
    link = "Symbolic_Association"
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="filler", TIME_ALIGNABLE="true")
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="score", TIME_ALIGNABLE="false", CONSTRAINTS=link)
    SubElement(document, "CONSTRAINT", STEREOTYPE=link, DESCRIPTION="One value for each annotation of the parent")
    indent(document)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, encoding="unicode")}\n'
