"""Telling recordings from other files by their names."""

from pathlib import PurePath

MEDIA_SUFFIXES = {
    ".wav", ".flac", ".mp3", ".opus", ".ogg", ".oga", ".m4a", ".aac", ".sph", ".aif", ".aiff", ".wma", ".caf",
    ".w64", ".bwf", ".rf64", ".au", ".amr", ".mka", ".m4b", ".ac3", ".mp2", ".wv", ".3gp", ".m4v", ".wmv", ".mts",
    ".m2ts", ".mp4", ".mkv", ".mov", ".webm", ".avi", ".mpg", ".mpeg", ".mxf", ".flv", ".ts", ".vob", ".ogv", ".3g2",
    ".asf", ".dv", ".aifc", ".ape", ".eac3", ".dts", ".weba", ".spx",
}  # fmt: skip


def is_media(path: PurePath) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES
