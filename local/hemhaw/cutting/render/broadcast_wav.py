"""What recorders and editors keep in a WAV file beside its samples: the start time, markers, and notes on the take."""

import re
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from hemhaw.audio.recording import Recording
from hemhaw.audio.riff import Chunk, append_chunks, read_chunks, split_chunks
from hemhaw.cutting.edits import Retiming

if TYPE_CHECKING:
    from av.container.core import Chapter  # which only its stubs have

BEXT_FIXED_BYTES = 602  # what comes before the coding history
CUE_POINT = struct.Struct("<II4sIII")  # id, position, "data", two offsets that are 0, and the sample
# The format, padding, and programs' drawings and checksums of the samples, which they make again.
DERIVED = b"fmt |fact|ds64|JUNK|junk|PAD |FLLR|levl|PEAK|MD5 |minf|elm1|elmo|regn|umid|ovwf|DGDA|LGWV|bext".split(b"|")
KNOWN = b"chna|id3 |ID3 |_PMX|DISP|inst|dbmd|plst".split(b"|")
TIMED_PART = re.compile(rb"CHAP|startTime")  # chapters in ID3, and Adobe's markers in XMP
SYNC_POINT = re.compile(rb"(?s)(<SYNC_POINT_TYPE>RELATIVE<(?:(?!</SYNC_POINT>).){0,2000}?<SYNC_POINT_LOW>)(\d{1,10})")


def extra_chunks(recording: Recording, format: str = "wav") -> list[Chunk]:
    if recording.format != format:
        return []
    with recording.path.open("rb") as file:
        return list(read_chunks(file, ">" if format == "aiff" else "<"))


def carry_over(recording: Recording, file: IO[bytes], retimed: Retiming, chapters: Sequence["Chapter"]) -> list[str]:
    """Add the recording's chunks to the WAV that FFmpeg has written, and name those that can't be kept."""
    rate = max(track.rate for track in recording.sound)

    def moved(sample: int) -> int:
        return round(retimed(sample / rate) * rate)

    chunks, kept, lost = extra_chunks(recording), list[Chunk](), []
    points = {point[0]: point[5] for chunk in chunks if chunk.name == b"cue " for point in _cue_points(chunk)}
    for chunk in chunks:
        if chunk.name == b"cue ":
            kept.append(_cue_chunk({number: moved(sample) for number, sample in points.items()}))
        elif chunk.name == b"LIST" and chunk.body[:4] == b"adtl":
            notes = (_with_new_length(note, points, moved) for note in split_chunks(chunk.body[4:]))
            kept.append(Chunk(b"LIST", b"adtl" + b"".join(note.packed() for note in notes)))
        elif chunk.name in DERIVED or chunk.body[:4] == b"INFO":  # FFmpeg writes the tags
            continue
        elif chunk.name == b"iXML":
            kept.append(Chunk(chunk.name, SYNC_POINT.sub(lambda at: b"%s%d" % (at[1], moved(int(at[2]))), chunk.body)))
        elif not len(retimed.cuts) or (chunk.name in KNOWN and not TIMED_PART.search(chunk.body)):
            kept.append(chunk)
        else:  # it may hold times, which would now be wrong
            lost.append(f"`{chunk.name.decode().strip()}` chunk")
    if chapters and not points:
        kept += _as_markers(chapters, rate)
    # FFmpeg has made room for it in front of the samples, but knows only some of its fields.
    written = [chunk for chunk in read_chunks(file) if chunk.name == b"bext"]
    for old, new in zip((chunk for chunk in chunks if chunk.name == b"bext"), written, strict=False):
        file.seek(new.position)
        file.write(old.body[:BEXT_FIXED_BYTES])
    append_chunks(file, kept)
    return lost


def _cue_points(chunk: Chunk) -> Iterator[tuple[int, ...]]:
    whole = (len(chunk.body) - 4) // CUE_POINT.size * CUE_POINT.size
    return CUE_POINT.iter_unpack(chunk.body[4 : 4 + max(whole, 0)])


def _cue_chunk(samples: dict[int, int]) -> Chunk:
    points = (CUE_POINT.pack(number, sample, b"data", 0, 0, sample) for number, sample in samples.items())
    return Chunk(b"cue ", struct.pack("<I", len(samples)) + b"".join(points))


def _with_new_length(note: Chunk, points: dict[int, int], moved: Callable[[int], int]) -> Chunk:
    """A region is a cue point with a length."""
    if note.name != b"ltxt" or len(note.body) < 8:
        return note
    number, length = struct.unpack_from("<II", note.body)
    start = points.get(number, 0)
    return Chunk(note.name, struct.pack("<II", number, moved(start + length) - moved(start)) + note.body[8:])


def _as_markers(chapters: Sequence["Chapter"], rate: int) -> list[Chunk]:
    samples, labels = {}, b""
    for number, chapter in enumerate(chapters, 1):
        samples[number] = min(round(chapter["start"] * (chapter["time_base"] or 1) * rate), 2**32 - 1)
        labels += Chunk(
            b"labl", struct.pack("<I", number) + chapter["metadata"].get("title", "").encode() + b"\0"
        ).packed()
    return [_cue_chunk(samples), Chunk(b"LIST", b"adtl" + labels)]
