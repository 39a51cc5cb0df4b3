"""The calls that number the distinct keys of columns: `unique`, `factorize` and `group_by`."""

import math
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from .. import _core
from .._columns.answers import Answer, give, give_rows, give_unchanged, give_values_at
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import check_order
from .._context import Context
from .._core import RankMethod, Statistic
from .._errors import UsageError, WrongTypeError, check_choice
from .statistics import OfRows, number_for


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
        If false, the values come in the order of first appearance, which is quicker.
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


class Groups(OfRows[_core.Groups]):
    """What `group_by` gives. Statistics have one element for each group."""

    def __init__(self, key: Key) -> None:
        inner = _core.Groups.of(key.columns)
        #: Each group's key, as a tuple if a tuple was given.
        self.keys: Answer = give_values_at(key, inner.firsts())
        super().__init__(inner, key, key.indexes)

    @cached_property
    def codes(self) -> Answer:
        """For each row, the number of its group, which is that group's position in `keys`."""
        return give_rows(self._key, self._open.codes())

    def __len__(self) -> int:
        return len(self._inner)

    def __repr__(self) -> str:
        return f"<copse: {self._key.shape[0]:,} rows in {len(self):,} groups>"

    @cached_property
    def _by_row(self) -> _core.GroupRows:
        return _core.GroupRows.of(self._inner)

    def _reduce(self, wanted: Statistic, *columns: Values, number: float | None = None) -> Answer:
        return self._statistic(self._open.reduce, wanted, *columns, number=number)

    def count(self, values: Values = None) -> Answer:
        """Each group's number of rows, or with `values`, of values that are not null."""
        if values is None:
            return give(self._key, self._open.counts())
        return self._reduce(Statistic.count, values)

    def sum(self, values: Values) -> Answer:
        """Each group's sum, which is 0 if it has no values.

        Integers and ``bool`` sum in 64 bits, and decimals in 38 digits. Floats and durations keep
        their type. An exact sum that does not fit is an `OverflowError`.
        """
        return self._reduce(Statistic.sum, values)

    def min(self, values: Values) -> Answer:
        """Each group's least value. It is NaN if any value is, and null if all are null."""
        return self._reduce(Statistic.min, values)

    def max(self, values: Values) -> Answer:
        """Each group's greatest value. It is NaN if any value is, and null if all are null."""
        return self._reduce(Statistic.max, values)

    def mean(self, values: Values) -> Answer:
        """Each group's mean, or NaN if it has only nulls.

        It is ``float64``, except that ``float32`` and times keep their type.
        """
        return self._reduce(Statistic.mean, values)

    def var(self, values: Values, ddof: int = 1) -> Answer:
        """Each group's variance, or NaN unless it has more than `ddof` values.

        The divisor is the number of values minus `ddof`.
        """
        return self._reduce(Statistic.var, values, number=number_for("ddof", ddof))

    def std(self, values: Values, ddof: int = 1) -> Answer:
        """Each group's standard deviation, which is the square root of `var`."""
        return self._reduce(Statistic.std, values, number=number_for("ddof", ddof))

    def median(self, values: Values) -> Answer:
        """Each group's median, in the type that `mean` gives."""
        return self._reduce(Statistic.median, values)

    def quantile(self, values: Values, q: float) -> Answer:
        """Each group's quantile at `q`, from 0 to 1, with linear interpolation as in NumPy."""
        return self._reduce(Statistic.quantile, values, number=number_for("q", q))

    def nunique(self, values: Values) -> Answer:
        """The number of distinct values that are not null."""
        return self._reduce(Statistic.nunique, values)

    def first(self, values: Values) -> Answer:
        """The first value that is not null."""
        return self._reduce(Statistic.first, values)

    def last(self, values: Values) -> Answer:
        """The last value that is not null."""
        return self._reduce(Statistic.last, values)

    def corr(self, values: Values, others: Values) -> Answer:
        """Pearson's correlation, over the rows that have both values; NaN if one is constant."""
        return self._reduce(Statistic.corr, values, others)

    def head(self, k: int, by: Values = None, descending: bool = False) -> Answer:
        """The row numbers of the top `k` rows of each group, group by group. Pass them to `take`.

        Parameters
        ----------
        k : int
        by : column, or tuple of columns, optional
            What to sort each group by. Rows with a null in it are left out. Without it, the rows
            keep their input order.
        descending : bool

        Examples
        --------
        >>> copse.group_by(["a", "b", "a", "a"]).head(2, by=[5, 1, 9, 7], descending=True)
        array([2, 3, 1])
        """
        if not isinstance(k, Integral):
            raise WrongTypeError(f"k is {k!r}, but must be a whole number of rows")
        if k < 0:
            raise UsageError(f"k is {k}, but must be a number of rows")
        if not isinstance(descending, bool | np.bool_):
            raise WrongTypeError("descending is True or False, for all the columns of by")
        columns = []
        if by is not None:
            order = Call(self._key.context).key(by, "by")
            check_paired(self._indexes + order.indexes)
            check_order(columns := order.columns)
        count = min(int(k), self._key.shape[0])
        return give_rows(self._key, self._open.head(count, columns, bool(descending)))

    def cumsum(self, values: Values) -> Answer:
        """For each row, the `sum` of its value and the earlier ones of its group; null for a null.

        Examples
        --------
        >>> copse.group_by(["a", "b", "a"]).cumsum([1, 10, 2])
        array([ 1, 10,  3])
        """
        return self._statistic(self._by_row.reduce, Statistic.sum, values)

    def cummin(self, values: Values) -> Answer:
        """For each row, the least value of its group so far; null for a null."""
        return self._statistic(self._by_row.reduce, Statistic.min, values)

    def cummax(self, values: Values) -> Answer:
        """For each row, the greatest value of its group so far; null for a null."""
        return self._statistic(self._by_row.reduce, Statistic.max, values)

    def cumcount(self) -> Answer:
        """For each row, the number of earlier rows in its group."""
        self._open  # noqa: B018
        return give(self._key, self._by_row.reduce(_core.Request(Statistic.count)))

    def shift(self, values: Values, n: int = 1) -> Answer:
        """For each row, the value `n` rows earlier in its group, or later if `n` is negative.

        It is null where the group has no such row.

        Examples
        --------
        >>> copse.group_by(["a", "b", "a"]).shift([1.5, 10, 2])
        array([nan, nan, 1.5])
        """
        if not isinstance(n, Integral):
            raise WrongTypeError(f"n is {n!r}, but must be a whole number of rows")
        (given,) = self._values(values, picked=True)
        steps = max(min(int(n), 2**32), -(2**32))
        column = given.only_column("values")
        rows = self._by_row.shifted_rows(column, steps)
        if self._key.on_device:
            return give(self._key, _core.take([column.to_device()], rows)[0])
        if given.on_device:
            return give_unchanged(self._key.context, _core.take([column], rows)[0])
        return give_values_at(given, rows)

    def rank(self, values: Values, method: str = "average", descending: bool = False) -> Answer:
        """For each row, its value's rank in its group, from 1, as ``float64``.

        A null or a NaN has no rank.

        Parameters
        ----------
        values : column
        method : {"average", "min", "max", "first", "dense"}
            What equal values get: the mean, the least or the greatest of their ranks; each its own,
            in input order; or the least, with no gap before the next value's.
        descending : bool

        Examples
        --------
        >>> copse.group_by(["a", "a", "a", "b"]).rank([5, 1, 5, 9])
        array([2.5, 1. , 2.5, 1. ])
        """
        check_choice("method", method, RankMethod.__members__)
        if not isinstance(descending, bool | np.bool_):
            raise WrongTypeError(f"descending is {descending!r}, but must be True or False")
        (given,) = self._values(values)
        check_order(given.columns)
        ranks = self._by_row.ranks(
            given.only_column("values"), RankMethod[method], bool(descending)
        )
        return give(self._key, ranks)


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
        It has ``keys``, ``codes``, ``count()`` and ``head(k)``. Its methods ``count``, ``sum``,
        ``min``, ``max``, ``mean``, ``var``, ``std``, ``median``, ``quantile``, ``nunique``,
        ``first``, ``last`` and ``corr`` take a column of values. ``cumsum``, ``cummin``,
        ``cummax``, ``cumcount``, ``shift`` and ``rank`` give an answer for each row.

    Examples
    --------
    >>> cities = copse.group_by(["Oslo", "Lima", "Oslo"])
    >>> cities.keys, cities.sum([1.5, 9, 4])
    (array(['Oslo', 'Lima'], dtype=object), array([5.5, 9. ]))
    """
    return Groups(Call(context, keys).key(keys, "keys"))
