from dataclasses import dataclass
from typing import Literal

import pytest

from hemhaw.config import override, parse_settings, read_conf, split_arguments
from hemhaw.errors import HemhawError
from hemhaw.formats.text import decode

CONF = '# a comment\n--num_jobs=4   # why\n\n--name="a # b"\n--empty=   # nothing\n--colour=a#b\n--language = äh\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_conf_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "a.conf"
    path.write_bytes(CONF.replace("\n", newline).encode(encoding))
    assert read_conf(path) == {"num-jobs": "4", "name": "a # b", "empty": "", "colour": "a#b", "language": "äh"}


def test_a_bad_conf_line_is_named(tmp_path):
    (tmp_path / "a.conf").write_text("--a=1\nb=2\n")
    with pytest.raises(HemhawError, match=r"a\.conf:2: expected --name=value"):
        read_conf(tmp_path / "a.conf")


@pytest.mark.parametrize(
    "data", ["äh".encode("cp1252"), "café au".encode("cp1252"), "čas".encode("cp1250"), b"PK\3\4\0\0"]
)
def test_an_ambiguous_encoding_is_refused_not_guessed(data):
    with pytest.raises(HemhawError, match="save it as UTF-8"):
        decode(data, "file")


def test_options_come_before_positionals():
    assert split_arguments(["--a_b", "1", "--c=2", "in", "--d"]) == ({"a-b": "1", "c": "2"}, ["in", "--d"])
    with pytest.raises(HemhawError, match="--a needs a value"):
        split_arguments(["--a"])


def test_an_unknown_option_is_an_error():
    with pytest.raises(HemhawError, match=r"here: unknown option --b \(known: --a\)"):
        override({"a": "1"}, {"b": "2"}, "here")


@dataclass
class Settings:
    on: bool
    sizes: tuple[int, ...]
    rate: float
    mode: Literal["a", "b"]


GOOD = {"on": "false", "sizes": "1, 2", "rate": "1e-3", "mode": "b"}


def test_settings_are_typed():
    assert parse_settings(Settings, GOOD) == Settings(False, (1, 2), 0.001, "b")


@pytest.mark.parametrize(
    ("name", "value"), [("on", "yes"), ("sizes", "1.5"), ("rate", "0,5"), ("rate", "nan"), ("mode", "c")]
)
def test_a_bad_value_is_named(name, value):
    with pytest.raises(HemhawError, match=f"--{name}={value}: expected"):
        parse_settings(Settings, {**GOOD, name: value})
