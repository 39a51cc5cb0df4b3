"""Finds the tables and the keys that a merge's arguments name."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._columns import objects
from .._columns.arguments import Call
from .._columns.source import OBJECT_TYPE
from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .frames import Frame, Key, host_frame

#: A name or an array, or a list of them.
Names: TypeAlias = Any
KeyPairs: TypeAlias = list[tuple[Key, Key]]


def listed(names: Names) -> list[Any]:
    return [] if names is None else list(names) if isinstance(names, list | tuple) else [names]


def checked_suffixes(suffixes: Sequence[str | None]) -> Sequence[str | None]:
    if not isinstance(suffixes, tuple | list) or len(suffixes) != 2:
        raise WrongTypeError(f"suffixes is {suffixes!r}; give a tuple of two")
    return suffixes


def each_side(word: str, both: Names, each: Sequence[Names]) -> Sequence[Names]:
    if both is not None and any(names is not None for names in each):
        raise UsageError(f"give {word}, or left_{word} and right_{word}, but not both")
    return each if both is None else (both, both)


def check_widths(word: str, left: Sequence[Any], right: Sequence[Any]) -> None:
    if len(left) != len(right):
        raise UsageError(
            f"left_{word} and right_{word} must name as many columns,"
            f" but name {len(left)} and {len(right)}"
        )


def one_table(side: str, given: Any) -> Any:
    """A series is a table of one column."""
    if type(given).__name__ != "Series" or not hasattr(given, "to_frame"):
        return given
    if given.name is None:
        raise UsageError(f"{side} is a series without a name; give it one with rename")
    return given.to_frame()


def two_tables(left: Any, right: Any, context: Context | None) -> tuple[Frame, Frame]:
    call = Call(context)
    call.takes_objects = True
    sides = {"left": left, "right": right}
    tables = [host_frame(call, side, one_table(side, one)) for side, one in sides.items()]
    if tables[0] and tables[1] and type(tables[0]) is type(tables[1]):
        return tables[0], tables[1]
    given = [f"{type(t).__module__.partition('.')[0]}.{type(t).__name__}" for t in (left, right)]
    raise WrongTypeError(
        f"left is a {given[0]} and right a {given[1]}; give two of pandas.DataFrame, "
        "polars.DataFrame or pyarrow.Table, or a copse.Table on either side"
    )


def shared_names(left: Sequence[Hashable], right: Sequence[Hashable]) -> Names:
    """The key of a merge that names none, from the names of both sides' columns."""
    others = set(right)
    return [name for name in left if name in others]


def _keys_of(table: Frame, names: Names, by_index: bool) -> list[Key]:
    if by_index and names is not None:
        raise UsageError(f"give {table.side}_index or the names of columns, but not both")
    return table.index_keys() if by_index else [table.key(name) for name in listed(names)]


def key_pairs(
    tables: Sequence[Frame],
    word: str,
    both: Names,
    each: Sequence[Names],
    by_index: Sequence[bool] = (False, False),
) -> KeyPairs:
    left, right = map(_keys_of, tables, each_side(word, both, each), by_index)
    check_widths(word, left, right)
    return list(zip(left, right))


def index_pairs(left: Frame, right: Frame) -> KeyPairs:
    """Indexes of several levels are joined on those of one name, or else on all in turn."""
    keys, others = left.index_keys(), right.index_keys()
    names, other_names = [*left.index.names], [*right.index.names]
    shared = [name for name in names if name in other_names]
    if names == other_names or not {*shared} - {None}:
        return key_pairs((left, right), "index", None, (None, None), (True, True))
    if any(names.count(name) + other_names.count(name) > 2 for name in shared):
        raise UsageError(f"the levels {names} and {other_names} have a name twice; rename one")
    return [(keys[names.index(name)], others[other_names.index(name)]) for name in shared]


@contextmanager
def matching(pairs: KeyPairs) -> Iterator[tuple[list[Column], list[Column]]]:
    """Gives each side's columns, and names them in an error."""
    sides: tuple[list[Column], list[Column]] = [], []
    try:
        for pair in pairs:
            columns = [key.source.key_column for key in pair]
            has_objects = any(column.type == OBJECT_TYPE for column in columns)
            for side, (source, *_), column in zip(sides, pair, columns):
                if has_objects and column.type != OBJECT_TYPE:
                    column = objects.numbered(source.reading, np.asarray(source.values, object))
                side.append(column)
        yield sides
    except WrongTypeError as cause:
        read = len(sides[1])
        place = read if read < len(pairs) else _core.first_mismatch(*sides) if pairs else None
        blamed = pairs if place is None else [pairs[place]]
        names = [*{key.name: 0 for pair in blamed for key in pair if key.name is not None}]
        raise WrongTypeError(f"in the merge on {names or 'these keys'}: {cause}") from None
