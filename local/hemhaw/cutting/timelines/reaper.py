"""A Reaper project: nested blocks of lines, with times in seconds."""

import logging
from collections.abc import Iterable, Iterator

from hemhaw.cutting.timelines.model import FADE_SECONDS, Timeline, Track
from hemhaw.cutting.timelines.sources import Source, one_line

QUOTES = "\"'`"
# By FFmpeg's name for the container, or in Ogg for the codec. Reaper gives all else to its video decoder.
SOURCE_TYPES = dict.fromkeys(("wav", "w64", "aiff"), "WAVE") | {
    name: name.upper() for name in ("flac", "mp3", "vorbis", "opus")
}
LINEAR, EQUAL_POWER = 0, 1  # the shapes of fades
ALL_CHANNELS, MONO_CHANNEL_BASE = 0, 2  # channel modes: 3 plays the first channel alone, 4 the second, and so on
log = logging.getLogger(__name__)


def reaper_text(timeline: Timeline) -> str:
    lines = [f"SAMPLERATE {timeline.rate.nominal} 1 0"]
    for source in timeline.sources:
        if source.recording.sound[1:]:
            log.warning(
                "%s: Reaper may play only the first of its %d sound tracks; "
                "if so, save each as a file of its own, and cut them with --together",
                source.recording.name,
                len(source.recording.sound),
            )
        header, file = f"SOURCE {_source_type(source)}", f"FILE {_quoted_path(source)}"
        tracks = timeline.tracks_of(source)
        # An item of sound shows its file's picture too, but not while it is muted.
        has_mutes = any(clip.is_muted for track in tracks for clip in track.clips)
        for track in (track for track in tracks if track.sound or has_mutes or not source.recording.sound):
            media = list(_block(header, [*([] if track.sound_number == 1 else [f"AUDIO {track.sound_number}"]), file]))
            settings = [f"NAME {_quoted(_track_name(track))}", f"VOLPAN 1 {track.pan} -1"]
            lines += _block("TRACK", [*settings, *_items(timeline, track, media)])
    return "".join(f"{line}\n" for line in _block('REAPER_PROJECT 0.1 "6.0" 0', lines))


def _track_name(track: Track) -> str:
    name, channels = track.source.name, track.source_channels
    if len(channels) == track.source.recording.channels:
        return name
    return f"{name} (channel {'+'.join(map(str, channels))})" if channels else f"{name} (picture)"


def _items(timeline: Timeline, track: Track, media: list[str]) -> Iterator[str]:
    def seconds(samples: int) -> str:
        return f"{samples / timeline.rate.nominal:.12f}"

    fade_samples = round(FADE_SECONDS * timeline.rate.fps)
    is_parted = track.sound and len(track.channels) < track.sound.channels
    mode = MONO_CHANNEL_BASE + track.channels[0] if is_parted else ALL_CHANNELS
    for clip, *fades in timeline.faded_clips(track):
        # A crossfade is centred on its join, so both items reach into the cut, and nothing is taken from the length.
        lengths = [min(fade_samples, fade.max_length) if fade else 0 for fade in fades]
        leads = [length if fade and fade.is_crossfade else 0 for fade, length in zip(fades, lengths, strict=True)]
        lines = [
            f"POSITION {seconds(clip.position - leads[0])}",
            f"LENGTH {seconds(clip.length + sum(leads))}",
            "LOOP 0",
        ]
        for tag, length, lead in zip(("FADEIN", "FADEOUT"), lengths, leads, strict=True):
            lines.append(f"{tag} {EQUAL_POWER if lead else LINEAR} {seconds(length + lead)} 0")
        lines += [f"MUTE {int(clip.is_muted)}", f"NAME {_quoted(track.source.name)}"]
        lines += [f"SOFFS {seconds(clip.source_start - leads[0])}", f"CHANMODE {mode}"]
        yield from _block("ITEM", [*lines, *media])


def _source_type(source: Source) -> str:
    recording, name = source.recording, source.recording.format
    if name == "ogg" and not source.video:
        with recording.open() as container:
            name = container.streams[recording.sound[0].stream].codec_context.codec.canonical_name
    return SOURCE_TYPES.get(name, "VIDEO")


def _quoted_path(source: Source) -> str:
    path = str(source.recording.path.resolve())
    if (quoted := _quoted(path))[1:-1] != path:
        log.warning("%s: a Reaper project can't spell this path, so Reaper will ask where the file is", source.name)
    return quoted


def _quoted(text: str) -> str:
    """The format has no escapes, only a choice of three quotes."""
    quote = next((quote for quote in QUOTES if quote not in text), QUOTES[-1])
    return f"{quote}{one_line(text).replace(quote, '_')}{quote}"


def _block(header: str, lines: Iterable[str]) -> Iterator[str]:
    yield f"<{header}"
    yield from (f"  {line}" for line in lines)
    yield ">"
