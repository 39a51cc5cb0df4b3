"""NumPy's searches and its sort."""

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._columns.answers import Answer, give, give_rows
from .._columns.arguments import Call, Values
from .._columns.numpy_arrays import dtype_of
from .._columns.source import check_order
from .._context import Context
from .._core import Order
from .._errors import UsageError, WrongTypeError, check_choice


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
        It need not be sorted. The answers are positions in its sorted order, with nulls last.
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
    call = Call(context, v, a, sorter)
    keys = call.key(a, "a", ordered=True).columns
    asked = call.key(v, "v", any_shape=True, width=len(keys), ordered=True)
    check_order(keys + asked.columns)
    rows = None if sorter is None else call.key(sorter, "sorter").only_column("sorter")
    ranks = _core.searchsorted(asked.columns, keys, rows, side == "right", asked.place)
    return give(asked, ranks, asked.shape)


def isin(
    element: Values,
    test_elements: Values,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
    context: Context | None = None,
) -> Answer:
    """Tell which elements are among some others, as `numpy.isin` does.

    A null or a NaN is found if the library of `element` finds it: pandas and Arrow find both,
    Polars a NaN, and NumPy only ``None`` among objects.

    Parameters
    ----------
    element, test_elements : values, arrays of any shape, columns, or tuples of columns
    invert : bool
        Whether to give the opposite.
    assume_unique, kind
        These only tune NumPy, and change no answer.
    context : Context, optional

    Returns
    -------
    bool, in the shape of `element`

    Examples
    --------
    >>> copse.isin(["a", "b", None], ["b", None])
    array([False,  True,  True])
    """
    check_choice("kind", kind or "sort", ("sort", "table"))
    call = Call(context, element, test_elements)
    known = call.key(test_elements, "test_elements", any_shape=True)
    asked = call.key(element, "element", any_shape=True, width=len(known.columns))
    for place, (source, own, other) in enumerate(zip(asked.sources, asked.columns, known.columns)):
        # Beside anything but numbers, a NaN can only mean that there is none.
        if source.nan_is_null or any(dtype_of(one.type).kind in "OMm" for one in (own, other)):
            asked.columns[place], known.columns[place] = own.nans_as_nulls(), other.nans_as_nulls()
    rules = asked.sources[0].finds_nulls, asked.sources[0].finds_nans, bool(invert)
    found = give(asked, _core.isin(asked.columns, known.columns, *rules, asked.place), asked.shape)
    return found if asked.on_device else np.asarray(found)


def orders_of(descending: bool | Sequence[bool], columns: int) -> list[Order]:
    each = descending if isinstance(descending, list | tuple) else [descending] * columns
    if not all(isinstance(one, bool | np.bool_) for one in each):
        raise WrongTypeError(f"descending is {descending!r}; give a bool, or a list of them")
    return [Order.descending if one else Order.ascending for one in each]


def argsort(
    a: Values,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool | Sequence[bool] = False,
    stable: bool | None = None,
    context: Context | None = None,
) -> Answer:
    """Give the rows that sort `a`, as `numpy.argsort` does with ``stable=True``. Nulls come last.

    Parameters
    ----------
    a : column, tuple of columns, or array of any shape
        A tuple is ordered by its first column, then its second, and so on.
    axis : int or None
        The last axis, or None for all the elements as one column.
    descending : bool, or one for each column
        Equal keys keep their order, and nulls come last, in either direction. A NaN is greater than
        any number, but in pandas' columns it is a null.
    kind, stable
        These change nothing, since the sort is always stable.
    context : Context, optional

    Returns
    -------
    array of int64

    Examples
    --------
    >>> copse.argsort((["b", "a", "b"], [2, 9, 1]))
    array([1, 2, 0])
    """
    check_choice("kind", kind or "stable", ("stable", "quicksort", "mergesort", "heapsort"))
    key = Call(context, a).key(a, "a", any_shape=True, ordered=True)
    check_order(key.columns)
    shape = key.shape if axis is not None and key.shape else (len(key.columns[0]),)
    if axis not in (None, -1, len(shape) - 1):
        raise UsageError(f"axis is {axis!r}, but must be the last; move it there with swapaxes")
    orders = orders_of(descending, len(key.columns))
    columns = [one.key_column for one in key.sources] if Order.descending in orders else key.columns
    return give_rows(key, _core.argsort(columns, orders, shape[-1]), shape)
