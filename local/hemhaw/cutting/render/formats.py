"""The files that cut writes, and what each can hold."""

from pathlib import Path
from typing import NamedTuple

from hemhaw.audio.recording import Recording

LOSSY = ("aac", "mp3", "opus", "ac3", "eac3", "mp2")


class Format(NamedTuple):
    muxer: str
    sound: tuple[str, ...]
    """The codecs that stay if the input has them. Any other becomes the first."""
    picture: tuple[str, ...] = ()
    subtitles: str = ""
    """The codec that text subtitles become if theirs does not fit."""

    @property
    def holds_tracks(self) -> bool:
        return self.muxer in ("mp4", "mov", "matroska", "webm", "mpegts")

    @property
    def has_comments(self) -> bool:
        """Whether chapters are tags. FFmpeg writes none into FLAC, and into Ogg often a second late."""
        return self.muxer in ("flac", "ogg", "opus")

    @property
    def is_matroska(self) -> bool:
        return self.muxer in ("matroska", "webm")


_IN_MATROSKA = ("flac", *LOSSY, "alac", "pcm")
_BY_SUFFIXES = {
    ".wav .bwf .rf64": Format("wav", ("pcm",)),
    ".w64": Format("w64", ("pcm",)),
    ".aif .aiff": Format("aiff", ("pcm",)),
    ".caf": Format("caf", ("pcm",)),
    ".au": Format("au", ("pcm",)),
    ".flac": Format("flac", ("flac",)),
    ".mp3": Format("mp3", ("mp3",)),
    ".m4a .m4b": Format("mp4", ("aac", "alac")),
    ".aac": Format("adts", ("aac",)),
    ".opus": Format("opus", ("opus",)),
    ".ogg .oga": Format("ogg", ("opus", "flac")),
    ".mka": Format("matroska", _IN_MATROSKA, (), "subrip"),
    ".mp4 .m4v": Format("mp4", (*LOSSY[:-1], "alac", "flac"), ("h264", "hevc"), "mov_text"),
    ".mov": Format("mov", ("aac", "alac", "pcm", "ac3"), ("h264", "hevc", "prores"), "mov_text"),
    ".mkv": Format("matroska", _IN_MATROSKA, ("h264", "hevc", "vp9", "ffv1", "prores"), "subrip"),
    ".webm": Format("webm", ("opus",), ("vp9",), "webvtt"),
    ".mts .m2ts .ts": Format("mpegts", ("ac3", "aac", "mp3", "mp2", "eac3"), ("h264", "hevc")),
}
FORMATS = {suffix: format for suffixes, format in _BY_SUFFIXES.items() for suffix in suffixes.split()}


def writable_name(recording: Recording, name: Path) -> Path:
    """`name` for the recording's output, with another suffix if its own is of a format that cut can only read."""
    if name.suffix.lower() in FORMATS:
        return name
    return name.with_suffix(".mkv" if recording.pictures else ".mka" if recording.sound[1:] else ".wav")


def lasting_tags(tags: dict[str, str]) -> dict[str, str]:
    """Without the tags that describe the input's coding or length."""
    stale = (
        *("encoder", "major_brand", "minor_version", "compatible_brands", "vendor_id"),
        *("duration", "bps", "number_of_", "_statistics", "itunsmpb", "tlen"),
    )
    return {key: value for key, value in tags.items() if not key.lower().startswith(stale)}
