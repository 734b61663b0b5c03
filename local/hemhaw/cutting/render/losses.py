"""Naming what the output lacks, by reading it back."""

from collections import Counter
from typing import IO

from av.container import InputContainer
from av.stream import Stream

from hemhaw.audio.clock import is_cover
from hemhaw.audio.containers import open_container
from hemhaw.audio.recording import Recording
from hemhaw.cutting.render.broadcast_wav import extra_chunks
from hemhaw.cutting.render.formats import Format, lasting_tags

# These tell of the file or its tracks, and not of the recording.
_BOOKKEEPING = (
    "creation_time",
    "handler_name",
    "language",
    "encoded_by",
    "timecode",
    "coding_history",
    "time_reference",
    "id3v2_priv",
)


def lost_parts(recording: Recording, file: IO[bytes], format: Format) -> list[str]:
    """Each as it would follow "leaves out"."""
    file.seek(0)
    with recording.open() as source, open_container(file, "the output") as output:
        had, has = _parts(source), _parts(output)
        values = {value for owner in (output, *output.streams) for value in owner.metadata.values()}
        keys = {key.lower() for owner in (output, *output.streams) for key in owner.metadata}
    if not format.holds_tracks:
        has["audio tracks"] = len(recording.sound)  # they are mixed
    lost = [f"{had[kind] - has[kind]} of the input's {had[kind]} {kind}" for kind in had if has[kind] < had[kind]]
    tags = [key for key, value in lasting_tags(recording.tags).items() if value and value not in values]
    tags = [key for key in tags if key.lower() not in keys]
    if tags := [key for key in tags if not key.lower().startswith(_BOOKKEEPING)]:
        lost.append(f"the tags {', '.join(tags)}")
    if recording.timecode and "timecode" not in keys and recording.pictures and format.picture:
        lost.append("the timecode")
    if recording.time_reference_seconds and "time_reference" not in keys:
        lost.append("the start time")
    if format.muxer != "wav" and any(chunk.name == b"iXML" for chunk in extra_chunks(recording)):
        lost.append("the recorder's iXML notes")
    if any(chunk.name == b"MARK" and any(chunk.body[:2]) for chunk in extra_chunks(recording, "aiff")):
        lost.append("the AIFF file's markers")
    return lost


def _parts(container: InputContainer) -> Counter[str]:
    chapters = len(container.chapters())
    return Counter(filter(None, (_kind(stream, chapters) for stream in container.streams))) + Counter(chapters=chapters)


def _kind(stream: Stream, chapters: int) -> str:
    if is_cover(stream):
        return "cover pictures"
    if stream.type == "attachment":
        return "attachments"
    # QuickTime keeps its timecode and its chapters in tracks, which are made anew.
    is_timecode = "timecode" in stream.metadata and (stream.frames or 0) <= 1
    if stream.type == "data" and (is_timecode or (chapters and stream.name == "bin_data")):
        return ""
    return f"{stream.type} tracks"
