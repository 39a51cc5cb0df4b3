"""NumPy's searches and its sort."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from . import _core, _keys
from ._array import Answer, Array, answer_each, give_rows
from ._columns import NO_ROW, Column, Remainder, concatenate, fill, given_type
from ._context import Context
from ._conversion import common_type, convert, to_key
from ._core import Data, Query, Rounding
from ._dictionary import Dictionary
from ._errors import check_choice
from ._indexes import HashTable, SortedIndex, checked_rows
from ._keys import Values
from ._numbering import Numbering, for_equality, sorted_rows
from ._types import BOOL, INT64, ROW, UNKNOWN, widened

# Below this, `isin` needs no kernels but those that joins and groups compile too.
_LEAST_HASHED_ROWS = 2**19


def _typed_like(device: _core.Context, columns: list[Column], others: list[Column]) -> list[Column]:
    types = [INT64 if other.type == UNKNOWN else other.type for other in others]
    return [given_type(device, *one) for one in zip(columns, types)]


def _is_one_number(columns: list[Column]) -> bool:
    return len(columns) == 1 and not columns[0].type.is_text


def _as_ranks(
    device: _core.Context, keys: list[Column], queries: list[Column]
) -> tuple[Column, Column]:
    """Numbers that have the order of both."""
    both = [concatenate(device, common_type(device, *pair)) for pair in zip(keys, queries)]
    numbering = Numbering(device, for_equality(device, both))
    numbering.sort(both)
    ranks = Column(numbering.codes, ROW)
    return ranks.slice(0, len(keys[0])), ranks.slice(len(keys[0]), len(queries[0]))


def searchsorted(
    a: Values,
    v: Values,
    side: str = "left",
    sorter: Values = None,
    *,
    context: Context | None = None,
) -> Answer:
    """Find where each value would go in a sorted column, as `numpy.searchsorted` does.

    To search the same column again, keep a `SortedIndex`.

    Parameters
    ----------
    a : column, or tuple of columns
        It need not be sorted; the answers are those for it in order, with nulls last.
    v : value, array of any shape, column, or tuple of them
    side : {"left", "right"}
        Whether to give the first suitable position, or the last.
    sorter : column of integers, optional
        The rows of `a` in order.
    context : Context, optional

    Returns
    -------
    int64, in the shape of `v`

    Examples
    --------
    >>> copse.searchsorted([10, 20, 20, 30], [20, 25], side="right")
    array([3, 3])
    """
    check_choice("side", side, ("left", "right"))
    context = _keys.context_for(context, v, a, sorter)
    device = context._handle
    keys = _keys.read(context, a, "a", nan_is_null=False).columns
    asked = _keys.read(context, v, "v", any_shape=True, width=len(keys), nan_is_null=False)
    _keys.check_width(asked, "v", len(keys), "a")
    size = len(keys[0])
    if sorter is not None:
        rows = checked_rows(device, _keys.read_one(context, sorter, "sorter"), size, "sorter", size)
        keys = [column.take(device, rows) for column in keys]
    keys = _typed_like(device, keys, asked.columns)
    if not _is_one_number(keys):
        ranks, query_ranks = _as_ranks(device, keys, asked.columns)
        keys, asked = [ranks], replace(asked, columns=[query_ranks])
    index = SortedIndex._of(context, keys)
    return index._rank(asked, side == "right", size if side == "right" else len(index))


def isin(
    element: Values,
    test_elements: Values,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    context: Context | None = None,
) -> Answer:
    """Tell which elements are among some others, as `numpy.isin` does. Nulls and NaN never are.

    Parameters
    ----------
    element, test_elements : values, arrays of any shape, columns, or tuples of columns
    assume_unique : bool
        A promise that changes no answer, and that Copse has no need of.
    invert : bool
        Whether to give the opposite.
    context : Context, optional

    Returns
    -------
    bool, in the shape of `element`

    Examples
    --------
    >>> copse.isin(["a", "b", None], ["b", None])
    array([False,  True, False])
    """
    context = _keys.context_for(context, element, test_elements)
    device = context._handle
    known = _keys.read(context, test_elements, "test_elements", any_shape=True, nan_is_null=True)
    width = len(known.columns)
    # Among floats, a NaN is missed without a flag. Among objects, it must not decide their type.
    objects = isinstance(element, list | tuple | float) or (
        isinstance(element, np.ndarray) and element.dtype == object
    )
    asked = _keys.read(
        context, element, "element", any_shape=True, width=width, nan_is_null=objects
    )
    _keys.check_width(asked, "element", width, "test_elements")
    keys = _typed_like(device, known.columns, asked.columns)
    is_short = max(len(known), len(asked)) < _LEAST_HASHED_ROWS
    if _is_one_number(keys) and not is_short:
        found = HashTable._of(context, keys)._answer(Query.contains, asked, Rounding.exact, 0)
        if not asked.on_device:
            found = np.asarray(found)
            return np.logical_not(found, out=found) if invert else found
        if invert:
            others = _core.flag_equal(device, found._values().data, 0)
            return Array._of(context, Column(others, BOOL), asked.card, asked.shape)
        return found
    if _is_one_number(keys):
        present = Remainder(device, keys[0].nulls).of(to_key(device, keys[0]))

        def answer(columns: Sequence[Column]) -> Data:
            data, missed = convert(device, columns, [widened(keys[0].type)])
            flags = _core.flag_members(device, present, data, bool(invert))
            return fill(device, flags, missed, bool(invert))
    else:
        seen = Dictionary._of(context, keys)

        def answer(columns: Sequence[Column]) -> Data:
            absent = _core.flag_equal(device, seen._codes(columns), NO_ROW)
            return absent if invert else _core.flag_equal(device, absent, 0)

    found = answer_each(asked, answer, flags=True)
    return found if asked.on_device else np.asarray(found)


def argsort(a: Values, *, context: Context | None = None) -> Answer:
    """Give the rows in order, as `numpy.argsort` does with ``stable=True``. Nulls come last.

    Parameters
    ----------
    a : column, tuple of columns, or array of any shape
        A tuple is ordered by its first column, then its second, and so on. An array of several
        dimensions is sorted along the last.
    context : Context, optional

    Returns
    -------
    array of int64

    Examples
    --------
    >>> copse.argsort((["b", "a", "b"], [2, 9, 1]))
    array([1, 2, 0])
    """
    context = _keys.context_for(context, a)
    device = context._handle
    key = _keys.read(context, a, "a", any_shape=True, nan_is_null=False)
    if len(key.shape) <= 1:
        return give_rows(key, sorted_rows(device, key.columns))
    lines, length = math.prod(key.shape[:-1]), key.shape[-1]
    numbers = _core.iota(device, max(lines, length))
    line = Column(_core.strided(device, numbers, 0, [(lines, 1), (length, 0)]), ROW)
    place = _core.strided(device, numbers, 0, [(lines, 0), (length, 1)])
    rows = sorted_rows(device, [line, *key.columns])
    return give_rows(key, _core.gather(device, place, rows), key.shape)
