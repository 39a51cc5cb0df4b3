"""Lays out the first rows of a table as text."""

from collections.abc import Callable, Sequence

from .._columns.array import Array, shown_type
from .._errors import UsageError

SHOWN_ROWS = 10
_SHOWN_COLUMNS = 12
_WIDEST_CELL = 32


def _cell(value: object) -> str:
    text = "null" if value is None else str(value)
    text = text if text.isprintable() else repr(text)[1:-1]
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 3] + "..."


def _cells(values: Array) -> list[str]:
    try:
        return list(map(_cell, values.tolist()))
    except (UsageError, OverflowError):
        # Python has no object for them, as for a time of day in nanoseconds.
        return ["?"] * len(values)


def shown(names: Sequence[str], first_rows: Callable[[str], Array], size: int) -> list[str]:
    """A line of names, one of types, and one for each of the first rows."""
    columns = []
    for name in names[:_SHOWN_COLUMNS]:
        values = first_rows(name)
        type_ = shown_type(values._values())
        columns.append([_cell(name), type_, *_cells(values), *["..."] * (size > SHOWN_ROWS)])
    if len(names) > _SHOWN_COLUMNS:
        columns.append(["..."] * len(columns[0]))
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join(map(str.rjust, line, widths)) for line in zip(*columns)]
