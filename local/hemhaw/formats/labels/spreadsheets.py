"""Noticing the times that a spreadsheet has rewritten. What was typed can't be told from what is left."""

import re

from hemhaw.errors import HemhawError
from hemhaw.formats.fillers import names_filler
from hemhaw.formats.labels.orders import order_in

LONGEST_FILLER_SECONDS = 30
_WHOLE_MINUTES = re.compile(r"(\d{1,4}):(\d\d):00( ?[AP]M)?", re.IGNORECASE)
_WITH_HOURS = re.compile(r"\d+:\d\d:\d\d([.,]\d+)?")
_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}( .*)?|\d\d?(\. ?|-)[^\W\d]{3,5}\.?|[^\W\d]{3,5}\.?[ -]\d{2,4}")
_GROUPED = re.compile(r"\d{1,3}([.,\s]\d{3}){2,}")
_MILLISECONDS = re.compile(r"\d{4,12}")
_REMEDY = 'give seconds with their unit, as in "65.2 s", or open the file with its columns as text'


def check_times(where: str, start: str, end: str, label: str, is_european: bool) -> None:
    """Refuse a row whose times look rewritten. `is_european` tells that it was saved where 2.860 means 2860."""
    for cell, other in ((start, end), (end, start)):
        if (clock := _WHOLE_MINUTES.fullmatch(cell)) and (clock[3] or int(clock[1]) or int(clock[2])):
            # Someone who types hours does so in both cells, and then seldom has two whole minutes.
            if not _WITH_HOURS.fullmatch(other) or _WHOLE_MINUTES.fullmatch(other):
                raise HemhawError(
                    f"{where}: {cell} may be a typed {int(clock[1])}:{clock[2]}, which a spreadsheet has taken for "
                    f"hours and minutes; {_REMEDY}"
                )
        elif _GROUPED.fullmatch(cell) or _DATE.fullmatch(cell):
            became = "a number with thousands" if _GROUPED.fullmatch(cell) else "a date"
            raise HemhawError(f"{where}: a spreadsheet seems to have turned a time into {became}, {cell}; {_REMEDY}")
    if _has_lost_its_point(start, end, label, is_european):
        cell = end if _MILLISECONDS.fullmatch(end) else start
        raise HemhawError(
            f"{where}: {cell} may be {int(cell) / 1000:.3f} s, in milliseconds or from a spreadsheet that has taken "
            f"the decimal point for a mark of thousands, as German ones do; {_REMEDY}"
        )


def _has_lost_its_point(start: str, end: str, label: str, is_european: bool) -> bool:
    if _MILLISECONDS.fullmatch(start) and re.fullmatch(r"\d{1,9}[.,]\d+", end):  # only the end was typed again
        return int(start) > float(end.replace(",", ".")) >= 1
    if not _MILLISECONDS.fullmatch(end) or not re.fullmatch(r"\d{1,12}([.,]\d+)?", start):
        return False
    order = order_in(label)
    is_filler = names_filler(order.filler_type) and bool(order.filler_type or not order.action)
    is_long = int(end) - float(start.replace(",", ".")) >= LONGEST_FILLER_SECONDS
    return is_long and (is_filler or is_european)
