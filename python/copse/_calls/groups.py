"""The calls that find a column's distinct values."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._columns.answers import Answer, give, give_rows, give_unchanged, give_values_at
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import check_order
from .._context import Context
from .._core import Statistic
from .._errors import UsageError, WrongTypeError


def _lines_of(call: Call, ar: Values, axis: int) -> tuple[Key, Any]:
    """A key with a row for each place along the axis, and the array that it shows."""
    array = np.asanyarray(ar)
    if array.dtype == object:
        raise WrongTypeError("objects cannot be compared along an axis; give the array a dtype")
    if not -array.ndim <= axis < array.ndim:
        raise UsageError(f"an array of the shape {array.shape} has no axis {axis}")
    lines = np.moveaxis(array, axis, 0)
    lines = lines.reshape(len(lines), math.prod(lines.shape[1:]))
    key = call.key(np.zeros(len(lines), bool), "ar")
    key.columns = [call.source(one).column for one in lines.T] or key.columns
    return key, array


def unique(
    ar: Values,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
    context: Context | None = None,
) -> Answer:
    """Find the distinct values in order, as `numpy.unique` does. Nulls are one value, the last.

    Parameters
    ----------
    ar : array of any shape, column, or tuple of columns
    return_index, return_inverse, return_counts : bool
        Whether also to give each value's first position, each element's value, and how often each
        value occurs.
    axis : int, optional
        For a NumPy array, the axis along which whole rows are compared, such as 0.
    equal_nan : bool
        Whether all NaNs, or all NaTs, are one value.
    sorted : bool
        Without it, the values go by first appearance, which is quicker.
    context : Context, optional

    Returns
    -------
    column of the same kind, or a tuple of it and the arrays asked for

    Examples
    --------
    >>> copse.unique([3, 1, 3], return_inverse=True, return_counts=True)
    (array([1, 3]), array([1, 0, 1]), array([1, 2]))
    """
    call = Call(context, ar)
    key, array = call.key(ar, "ar", any_shape=True, ordered=True), None
    if axis is not None and (len(key.shape) != 1 or axis not in (0, -1)):
        key, array = _lines_of(call, ar, axis)
    # NumPy never takes two rows with a NaN for equal.
    apart, coded = not equal_nan or array is not None, bool(return_inverse or return_counts)
    if sorted:
        check_order(key.columns)
    groups = _core.Groups.of(
        key.columns, sorted=bool(sorted), missing_apart=apart, with_codes=coded
    )
    if array is not None:
        values = array.take(give_rows(key, groups.firsts()), axis)
    else:
        values = give_values_at(key, groups.firsts())
    first = key.columns[0]
    if isinstance(ar, list) and first.type in ("str", "bytes") and not first.null_count():
        # NumPy's strings cannot end in a NUL.
        strings = values.astype(first.type)
        values = strings if np.array_equal(strings.astype(object), values) else values
    answers = [values]
    if return_index:
        answers.append(give_rows(key, groups.firsts()))
    if return_inverse:
        inverse = give_rows(key, groups.codes(), key.shape)
        answers.append(inverse if key.on_device else np.asarray(inverse))
    if return_counts:
        answers.append(give(key, groups.counts()))
    return tuple(answers) if len(answers) > 1 else values


def factorize(
    values: Values, sort: bool = False, *, context: Context | None = None
) -> tuple[Answer, Answer]:
    """Number the distinct values, as `pandas.factorize` does. Nulls and NaN get -1.

    Parameters
    ----------
    values : column, or tuple of columns
    sort : bool
        Whether to number them in order, and not by first appearance.
    context : Context, optional

    Returns
    -------
    codes : array of int64
    uniques : column of the same kind, or tuple of them
        For pandas' series and indexes, an index.

    Examples
    --------
    >>> copse.factorize(["b", None, "a", "b"])
    (array([ 0, -1,  1,  0]), array(['b', 'a'], dtype=object))
    """
    key = Call(context, values).key(values, "values")
    columns = [
        column if source.keeps_nans else column.nans_as_nulls()
        for source, column in zip(key.sources, key.columns)
    ]
    is_pandas = key.sources[0].kind.module == "pandas_arrays" and not key.is_tuple
    if is_pandas and values.dtype == "category":
        # pandas goes by the order of any categories.
        columns = [key.sources[0].coded(True)]  # type: ignore[attr-defined]
    if sort:
        check_order(columns)
    groups = _core.Groups.of(columns, nulls_equal=False, sorted=bool(sort))
    uniques = give_values_at(key, groups.firsts())
    if is_pandas and hasattr(values, "array"):
        import pandas

        # pandas has no index of float16.
        uniques = pandas.Index(uniques, np.float32 if values.dtype == np.float16 else values.dtype)
    return give_rows(key, groups.codes()), uniques


class Groups:
    """What `group_by` gives. Each answer has one element for each group."""

    def __init__(self, key: Key) -> None:
        self._inner = _core.Groups.of(key.columns)
        #: Each group's key, as a tuple if a tuple was given.
        self.keys: Answer = give_values_at(key, self._inner.firsts())
        self._indexes = key.indexes
        self._key = key
        key.sources, key.columns = [], []

    @cached_property
    def codes(self) -> Answer:
        """Each row's group."""
        return give_rows(self._key, self._open.codes())

    @property
    def _open(self) -> _core.Groups:
        self._key.context._handle  # noqa: B018
        return self._inner

    def __len__(self) -> int:
        return len(self._inner)

    def __repr__(self) -> str:
        return f"<copse: {self._key.shape[0]:,} rows in {len(self):,} groups>"

    def _reduce(self, values: Values, wanted: Statistic) -> Answer:
        given = Call(self._key.context).key(values, "values")
        column, (source,) = given.only_column("values"), given.sources
        check_paired(self._indexes + given.indexes)
        is_picked = wanted in (Statistic.min, Statistic.max)
        if is_picked:
            check_order([column], by_categories=source.kind.is_categorical)
        results = self._inner.reduce(column, wanted)
        if is_picked or results.type.startswith("decimal"):
            kind = source.kind._replace(widens=not is_picked)
            if given.on_device and not self._key.on_device:
                return give_unchanged(self._key.context, results)
            return give(self._key, results, kind=kind)
        return give(self._key, results)

    def count(self) -> Answer:
        """The number of rows."""
        return give(self._key, self._open.counts())

    def sum(self, values: Values) -> Answer:
        """Integers and ``bool`` sum in 64 bits, and decimals in 38 digits, or it is an
        `OverflowError`. Floats and durations keep their type."""
        return self._reduce(values, Statistic.sum)

    def min(self, values: Values) -> Answer:
        """The least number, time or category; NaN if there is one; null for only nulls."""
        return self._reduce(values, Statistic.min)

    def max(self, values: Values) -> Answer:
        """The greatest, likewise."""
        return self._reduce(values, Statistic.max)

    def mean(self, values: Values) -> Answer:
        """As ``float64``, or ``float32`` for that; NaN for a group that has only nulls."""
        return self._reduce(values, Statistic.mean)


def group_by(keys: Values, *, context: Context | None = None) -> Groups:
    """Group rows by their key, in the order of first appearance.

    Null keys form a group, and null values are skipped.

    Parameters
    ----------
    keys : column, or tuple of columns
    context : Context, optional

    Returns
    -------
    object
        It has ``keys``, ``codes``, ``count()``, and for a column of values, ``sum(values)``,
        ``min(values)``, ``max(values)`` and ``mean(values)``.

    Examples
    --------
    >>> cities = copse.group_by(["Oslo", "Lima", "Oslo"])
    >>> cities.keys, cities.sum([1.5, 9, 4])
    (array(['Oslo', 'Lima'], dtype=object), array([5.5, 9. ]))
    """
    return Groups(Call(context, keys).key(keys, "keys"))
