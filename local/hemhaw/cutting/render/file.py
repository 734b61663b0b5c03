"""Writing one edited recording, with each of its tracks on a thread of its own."""

import heapq
import logging
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, Any, cast

import av

from hemhaw.audio.containers import OutputFile
from hemhaw.cutting.edits import EditFeed, Retiming
from hemhaw.cutting.production import Member
from hemhaw.cutting.render import broadcast_wav
from hemhaw.cutting.render.extras import cover_packets, file_tags, retimed_chapters, subtitle_packets
from hemhaw.cutting.render.formats import FORMATS, Format
from hemhaw.cutting.render.losses import lost_parts
from hemhaw.cutting.render.picture import PictureGrewError, picture_packets
from hemhaw.cutting.render.picture_encoder import Size
from hemhaw.cutting.render.sound import played_rate, sound_packets
from hemhaw.errors import HemhawError
from hemhaw.threads import made_ahead

log = logging.getLogger(__name__)


def render(member: Member, path: Path, file: IO[bytes], feed: EditFeed) -> None:
    """Write into `file` what is to be called `path`."""
    format, sizes = FORMATS[path.suffix.lower()], dict[int, Size]()
    try:
        while True:
            try:
                lost = _write(member, file, format, feed, sizes)
                break
            except PictureGrewError as grown:
                sizes[grown.stream] = grown.size
                file.seek(0)
                file.truncate()
    except (av.FFmpegError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise HemhawError(
            f"can't write {path} from {member.recording.name} ({cause}); .wav and .mkv hold the most"
        ) from None
    if member.recording.sound[1:] and not format.holds_tracks:
        log.warning("%s holds one sound track, so the input's %d are mixed", path, len(member.recording.sound))
    if file.readable():
        lost += lost_parts(member.recording, file, format)
    if lost:
        log.warning("%s leaves out %s", path, "; ".join(lost))


def _write(member: Member, file: IO[bytes], format: Format, feed: EditFeed, sizes: dict[int, Size]) -> list[str]:
    recording, written = member.recording, OutputFile(file)
    pictures = recording.pictures if format.picture else ()
    with ExitStack() as stack:
        source = stack.enter_context(recording.open())
        # Sound alone is written while the detector is still listening. All else waits for the whole plan.
        has_times = pictures or source.chapters() or (format.subtitles and source.streams.subtitles)
        is_mixed = recording.sound[1:] and not format.holds_tracks
        retimed = Retiming(feed.all_edits() if has_times or is_mixed else [])
        chapters = retimed_chapters(source, retimed)
        output = stack.enter_context(written.container(format.muxer, _muxer_options(format, recording.tags)))
        output.set_chapters([] if format.has_comments else chapters)
        encoded = []
        for picture in pictures:
            track = cast(av.VideoStream, stack.enter_context(recording.open()).streams[picture.stream])
            encoded.append(picture_packets(recording, track, output, format, retimed.cuts, sizes.get(picture.stream)))
        for group in [recording.sound] if is_mixed else [[one] for one in recording.sound]:
            # Left to the garbage collector, closing it would wait for its thread at any moment, and could deadlock.
            encoded.append(stack.enter_context(closing(sound_packets(member, group, source, output, format, feed))))
        tracks = [subtitle_packets(stack.enter_context(recording.open()), output, format, retimed)] if has_times else []
        tracks.insert(0, cover_packets(source, output, format))
        rate = max(map(played_rate, output.streams.audio), default=0)
        output.metadata.update(file_tags(recording, format, chapters, rate))
        output.start_encoding()
        tracks += [stack.enter_context(closing(made_ahead(one))) for one in encoded] if encoded[1:] else encoded
        for packets in heapq.merge(*(filter(None, track) for track in tracks), key=_first_second):
            feed.check()
            output.mux(packets)
            written.check()
    if format.muxer == "wav" and file.readable():
        return broadcast_wav.carry_over(recording, file, Retiming(feed.all_edits()), chapters)
    return []


def _first_second(packets: list["av.Packet[Any]"]) -> float:
    return (packets[0].dts or packets[0].pts or 0) * float(packets[0].time_base or 0)


def _muxer_options(format: Format, tags: dict[str, str]) -> dict[str, str]:
    if format.muxer == "wav":  # RF64 is for more than 4 GB
        return {"rf64": "auto", "write_bext": str(int(any(key.lower() == "time_reference" for key in tags)))}
    if format.muxer in ("mp4", "mov") and any(key.startswith("com.") for key in tags):  # a phone's own kind of tags
        return {"movflags": "use_metadata_tags"}
    return {"write_id3v2": "1"} if format.muxer == "aiff" and tags else {}
