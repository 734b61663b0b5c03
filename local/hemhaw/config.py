"""Kaldi-style options: `--name=value` lines in conf files and `--name value` on command lines."""

import math
import re
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_SETTINGS_BYTES
from hemhaw.formats.text import numbered_lines

Options = dict[str, str]
T = TypeVar("T")

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the recipe inside the package; a checkout has it at the top.
RECIPE_ROOT = _PACKAGE / "recipe" if (_PACKAGE / "recipe").is_dir() else _PACKAGE.parents[1]

# A value is in quotes, or else runs to the end of the line or to a comment, which starts with # after a space.
_CONF_LINE = re.compile(r"""--([\w.-]+)\s*=(?:\s*"([^"]*)"|\s*'([^']*)'|((?:\S|\s++(?!#))*+))(?:\s+#.*)?""")


def read_conf(path: Path) -> Options:
    """The options in a conf file, with hyphens in their names."""
    options = {}
    for number, line in numbered_lines(path, MAX_SETTINGS_BYTES):
        if line.startswith("#"):
            continue
        match = _CONF_LINE.fullmatch(line)
        if not match:
            raise HemhawError(f"{path}:{number}: expected --name=value, found {line!r}")
        options[match[1].replace("_", "-")] = match[2] or match[3] or (match[4] or "").lstrip()
    return options


def split_arguments(arguments: Sequence[str]) -> tuple[Options, list[str]]:
    """The leading options of a command line, and the positional arguments after them."""
    options, rest = {}, list(arguments)
    while rest and rest[0].startswith("--"):
        name, has_value, value = rest.pop(0)[2:].partition("=")
        if not name:
            break
        if not has_value and not rest:
            raise HemhawError(f"--{name} needs a value")
        options[name.replace("_", "-")] = value if has_value else rest.pop(0)
    return options, rest


def default_options(step: str) -> Options:
    """A step's defaults. They are written once, in conf/<step>.conf."""
    path = RECIPE_ROOT / "conf" / f"{step}.conf"
    return read_conf(path) if path.exists() else {}


def override(options: Options, changes: Mapping[str, str], source: str) -> Options:
    """`options` with `changes` applied. A name that `options` lacks is an error."""
    if unknown := [name for name in changes if name not in options]:
        known = ", ".join(f"--{name}" for name in options) or "none"
        raise HemhawError(f"{source}: unknown option --{unknown[0]} (known: {known})")
    return {**options, **changes}


def parse_settings(kind: type[T], options: Mapping[str, str]) -> T:
    """A dataclass filled from options. Fields are bool, int, float, str, Literal, or comma-separated tuples."""
    values = {}
    for field, hint in typing.get_type_hints(kind).items():
        name = field.replace("_", "-")
        try:
            values[field] = _parse_value(hint, options[name])
        except ValueError as error:
            raise HemhawError(f"--{name}={options[name]}: {error}") from None
    return kind(**values)


def _parse_value(hint: Any, text: str) -> object:
    if typing.get_origin(hint) is tuple:
        return tuple(_parse_value(typing.get_args(hint)[0], item) for item in text.replace(",", " ").split())
    if hint is bool or typing.get_origin(hint) is Literal:
        choices = typing.get_args(hint) or ("true", "false")
        if text not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return text == "true" if hint is bool else text
    if hint is str:
        return text
    try:
        number = hint(text)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ValueError("expected a whole number" if hint is int else "expected a number, such as 0.5")
    return number
