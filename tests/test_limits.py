"""Input past a limit is refused before it is read. The files here are sparse, so they take no room."""

import os
from pathlib import Path

import pytest

import hemhaw
from hemhaw.config import read_conf
from hemhaw.errors import HemhawError
from hemhaw.formats import limits
from hemhaw.formats.datadir import read_data_dir
from hemhaw.formats.fillers import read_fillers
from hemhaw.formats.labels import read_labels


@pytest.mark.parametrize(
    ("name", "limit", "read"),
    [
        ("a.conf", limits.MAX_SETTINGS_BYTES, read_conf),
        ("a.txt", limits.MAX_SETTINGS_BYTES, read_fillers),
        ("a.srt", limits.MAX_TIMED_TRANSCRIPT_BYTES, lambda path: hemhaw.restore("a.wav", path)),
        *((f"a.{suffix}", limits.MAX_LABEL_BYTES, read_labels) for suffix in ("TextGrid", "eaf", "json")),
        *((f"a.{suffix}", limits.MAX_TEXT_BYTES, read_labels) for suffix in ("ctm", "rttm", "csv", "txt")),
        ("text", limits.MAX_TEXT_BYTES, lambda path: read_data_dir(path.parent)),
    ],
)
def test_a_file_past_its_limit_is_refused(tmp_path, name, limit, read):
    (tmp_path / name).touch()
    os.truncate(tmp_path / name, limit + 1)
    with pytest.raises(HemhawError, match=f"{name}: larger than the limit of {limit // 2**20} MiB"):
        read(tmp_path / name)


def test_an_endless_stream_is_refused():
    with pytest.raises(HemhawError, match="larger than the limit"):
        read_conf(Path("/dev/zero"))


def test_text_past_the_limit_gets_no_fillers_inserted():
    with pytest.raises(HemhawError, match="longer than the limit"):
        hemhaw.insert("a" * (limits.MAX_INSERT_CHARACTERS + 1))
