"""A language's filler list, as in conf/fillers/."""

import functools
import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from hemhaw.errors import HemhawError
from hemhaw.formats.limits import MAX_SETTINGS_BYTES
from hemhaw.formats.text import numbered_lines, write_lines
from hemhaw.workspace import conf_path

ROLES = ("filler", "neutral", "word")
BACKCHANNELS = ("uhum", "uhu", "mhm")  # neutral in scoring, but an answer of "mm-hmm" is no filler to cut out
UNTYPED_LABEL = re.compile(r"\W*(fp|filler|filled.?pause|hesitation)\W*|", re.IGNORECASE)
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")


@dataclass(frozen=True)
class FillerList:
    roles: dict[str, str]
    """Each type's role in detection: a filler is a target, a neutral sound counts neither way, a word is a word."""
    spellings: dict[str, str]
    """The type of each lower-case spelling."""

    @property
    def targets(self) -> list[str]:
        """The types that a detector should find."""
        return [name for name, role in self.roles.items() if role == "filler"]

    def type_of(self, word: str) -> str | None:
        """The type that a lower-case word spells, if any. Letters may be drawn out, as in "ummmm"."""
        if word in self.spellings or not _DRAWN_OUT.search(word):
            return self.spellings.get(word)
        return self.spellings.get(_DRAWN_OUT.sub(r"\1\1", word)) or self.spellings.get(_DRAWN_OUT.sub(r"\1", word))

    def role(self, word: str) -> str:
        """The role of a lower-case word in any of its spellings."""
        return self.roles.get(self.type_of(word) or "", "word")

    def write(self, path: Path) -> None:
        write_lines(
            path,
            (
                " ".join([name, role, *(spelling for spelling, kind in self.spellings.items() if kind == name)])
                for name, role in self.roles.items()
            ),
        )


def read_fillers(path: Path) -> FillerList:
    """Read lines of `type role spelling...`. A type's name is always one of its spellings."""
    roles: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for number, line in numbered_lines(path, MAX_SETTINGS_BYTES):
        fields = unicodedata.normalize("NFKC", line).partition("#")[0].replace(",", " ").lower().split()
        if not fields:
            continue
        if len(fields) < 2 or fields[1] not in ROLES:
            raise HemhawError(f"{path}:{number}: expected a type, a role ({', '.join(ROLES)}) and spellings")
        roles[fields[0]] = fields[1]
        for spelling in [fields[0], *fields[2:]]:
            if spellings.setdefault(spelling, fields[0]) != fields[0]:
                raise HemhawError(f"{path}:{number}: {spelling!r} is already a spelling of {spellings[spelling]!r}")
    if "filler" not in roles.values():
        raise HemhawError(f"{path}: no type has the role `filler`")
    return FillerList(roles, spellings)


def language_fillers(language: str) -> FillerList:
    """The list for a language code, or the one in the file of that name."""
    for path in (conf_path(f"fillers/{language}.txt"), Path(language)):
        if os.path.isfile(path):  # noqa: PTH113 (never raises, whatever the user typed)
            return read_fillers(path)
    raise HemhawError(
        f"no filler list for {language!r}: give one of {', '.join(languages())}, or the path of your own list "
        f"(there is no {Path(language).absolute()})"
    )


def languages() -> list[str]:
    return sorted(path.stem for path in conf_path("fillers").glob("*.txt"))


@functools.lru_cache(1024)
def names_filler(label: str) -> bool:
    """Whether a label in a list of fillers is one in some language, or marks one without saying which."""
    word = unicodedata.normalize("NFKC", label).lower().strip(" .,;:!…。、\"'“”[]<>(){}%&-_")
    types = ((fillers, fillers.type_of(word)) for fillers in _all_lists())
    is_listed = any(name and fillers.roles[name] != "word" and name not in BACKCHANNELS for fillers, name in types)
    return is_listed or label == "_" or bool(UNTYPED_LABEL.fullmatch(label))


@functools.cache
def _all_lists() -> list[FillerList]:
    return [language_fillers(language) for language in languages()]
