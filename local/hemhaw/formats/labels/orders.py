"""What people write to say what should become of a filler: in its label, or in a column of their own."""

import functools
import re
import unicodedata
from collections.abc import Mapping
from typing import Literal, NamedTuple, cast, get_args

from hemhaw.formats.fillers import names_filler

Action = Literal["cut", "mute", "keep"]

# CTM and RTTM have no room for spaces, and hold underscores instead.
_ORDER = re.compile(rf"\W*+({'|'.join(get_args(Action))})(?![^\W_])[\s_:,]*(.*)", re.IGNORECASE | re.DOTALL)
_BRACKETS = re.compile(r"[ _]*+\([^()]*+\)")
_SECOND_THOUGHT = re.compile(r"\b(keep|skip)\b|\bnot?\W*$|\?", re.IGNORECASE)
_SPARING = re.compile(
    r"\b(keep\w*|kept|leave|spare|skip|ignore|stays?|no|not|don.?t|never|false|wrong"
    r"|nein|nicht|behalten|lassen|non|pas|garder|laisser|mantener|dejar)\b",
    re.IGNORECASE,
)
_REMARK_COLUMNS = re.compile(r"(notes?|comments?|remarks?|description)")
_FACT_COLUMNS = re.compile(
    r"(speaker|channel|track|tier|id|index|nr|number|#|length|context|transcript|text|word|sentence|utterance|language)"
    r"s?( id)?|unnamed: 0"
)
_YES, _NO = ("x", "y", "yes", "true", "1"), ("n", "no", "false", "0")


class Order(NamedTuple):
    action: Action | None
    """None for a label that is no order."""
    note: str

    @property
    def filler_type(self) -> str:
        """The note without what hemhaw adds in brackets."""
        return _BRACKETS.sub("", self.note).strip()

    @property
    def is_listing(self) -> bool:
        """Whether hemhaw wrote this to list a filler that it kept, with the reason. Such a row protects nothing."""
        return self.action == "keep" and _is_reason(self.note)

    @property
    def is_sparing(self) -> bool:
        return self.action == "keep" and not self.is_listing

    @property
    def is_contradicted(self) -> bool:
        """As in "cut um - no"."""
        return self.action in ("cut", "mute") and bool(_SECOND_THOUGHT.search(self.note.replace("_", " ")))


class Reason:
    """Why hemhaw keeps a filler. Stored cut lists hold these words, so they can't change."""

    TOO_SHORT = "too short"
    NO_GAP = "runs into the words on both sides"
    OTHER_SPEECH = "speech on another channel"
    MUSIC = "over music"


def _is_reason(note: str) -> bool:
    reasons = Reason.TOO_SHORT, Reason.NO_GAP, Reason.OTHER_SPEECH, Reason.MUSIC
    return note.replace("_", " ").endswith(tuple(f"({reason})" for reason in reasons))


@functools.lru_cache(1024)
def order_in(label: str) -> Order:
    if match := _ORDER.match(unicodedata.normalize("NFKC", label)):
        return Order(cast(Action, match[1].lower()), match[2])
    return Order(None, label)


def label_with(label: str, cells: Mapping[str, str]) -> tuple[str, str]:
    """The label, with the order that a row's other `cells` give, and what they say that may or may not spare the row.

    `cells` are by their column's name in lower case. A mark that spares the row outweighs one that does not.
    """
    own, actions, doubt = order_in(label), set(), ""
    for column, cell in cells.items():
        order, heading, is_remark = order_in(cell), order_in(column), _REMARK_COLUMNS.fullmatch(column)
        is_ticked = heading.action and not any(map(str.isalnum, heading.note))  # a column called keep, or cut?
        if not cell or _FACT_COLUMNS.fullmatch(column):
            if is_ticked and heading.action != "keep":
                doubt = f"its column {column!r} is empty, which could mean yes or no"
        elif order.action == "keep" or (order.action and not order.is_contradicted and not is_remark):
            actions.add(order.action)
        elif is_ticked and cell.lower() in (*_YES, *_NO):
            if (cell.lower() in _YES) == (heading.action == "keep"):
                actions.add("keep")
            elif heading.action == "mute":
                actions.add("mute")
        elif not is_remark or _SPARING.search(cell):
            doubt = f"its column {column[:30]!r} says {cell[:40]!r}"
    if "keep" in actions or own.is_sparing:
        return f"keep {own.filler_type}".strip() if actions else label, ""
    if len(actions) > 1:
        return label, "its columns say both cut and mute"
    action = actions.pop() if actions else own.action
    # A filler that is to be cut stays a filler, whose edges are still to be found.
    if action != own.action and not (action == "cut" and not own.action and label and names_filler(label)):
        label = f"{action} {own.filler_type if own.is_listing else own.note}".strip()
    if action == "mute" and cells.get("channel") and "(channel" not in label:
        label += f" (channel {cells['channel']})"
    return label, doubt
