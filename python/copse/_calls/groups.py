"""The calls that find a column's distinct values."""

import math
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from .. import _core
from .._columns.answers import Answer, give, give_rows, give_unchanged, give_values_at
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import Kind, Source, check_order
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


#: The statistics that are one of a group's own values.
PICKS = frozenset({Statistic.min, Statistic.max, Statistic.first, Statistic.last})


def check_values(source: Source, wanted: Statistic) -> None:
    if wanted in (Statistic.min, Statistic.max):
        check_order([source.column], by_categories=source.kind.is_categorical)


def number_for(name: str, given: Any) -> float:
    if not isinstance(given, Real):
        raise WrongTypeError(f"{name} must be one number, and not {given!r}")
    return float(given)


def kind_of_result(source: Source, wanted: Statistic, results: _core.Column) -> Kind | None:
    """None for plain numbers, and for sums of durations, which NumPy holds as they are."""
    if wanted in PICKS:
        return source.kind
    is_plain = results.type.startswith(("int", "uint", "float"))
    if is_plain or (wanted is Statistic.sum and not results.type.startswith("decimal")):
        return None
    return source.kind._replace(widens=True)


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

    def _reduce(
        self, wanted: Statistic, values: Values, other: Values = None, number: float | None = None
    ) -> Answer:
        call = Call(self._key.context)
        given = [
            call.key(one, "values") for one in ([values] if other is None else [values, other])
        ]
        check_paired(self._indexes + [index for one in given for index in one.indexes])
        first, *others = [one.only_column("values") for one in given]
        (source,) = given[0].sources
        check_values(source, wanted)
        results = self._open.reduce(_core.Request(wanted, first, next(iter(others), None), number))
        kind = kind_of_result(source, wanted, results)
        if kind is not None and given[0].on_device and not self._key.on_device:
            return give_unchanged(self._key.context, results)
        return give(self._key, results, kind=kind)

    def count(self, values: Values = None) -> Answer:
        """The number of rows, or of the values that are not null."""
        if values is None:
            return give(self._key, self._open.counts())
        return self._reduce(Statistic.count, values)

    def sum(self, values: Values) -> Answer:
        """Integers and ``bool`` sum in 64 bits, and decimals in 38 digits, or it is an
        `OverflowError`. Floats and durations keep their type."""
        return self._reduce(Statistic.sum, values)

    def min(self, values: Values) -> Answer:
        """The least value; NaN if there is one; null for only nulls."""
        return self._reduce(Statistic.min, values)

    def max(self, values: Values) -> Answer:
        """The greatest, likewise."""
        return self._reduce(Statistic.max, values)

    def mean(self, values: Values) -> Answer:
        """As ``float64``, or ``float32`` for that; NaN for only nulls. Times keep their type."""
        return self._reduce(Statistic.mean, values)

    def var(self, values: Values, ddof: int = 1) -> Answer:
        """The variance, whose divisor is the number of values less `ddof`; NaN if that is 0."""
        return self._reduce(Statistic.var, values, number=number_for("ddof", ddof))

    def std(self, values: Values, ddof: int = 1) -> Answer:
        """The standard deviation, which is the root of `var`."""
        return self._reduce(Statistic.std, values, number=number_for("ddof", ddof))

    def median(self, values: Values) -> Answer:
        """The middle value, or the mean of the two in the middle, in the type of `mean`."""
        return self._reduce(Statistic.median, values)

    def quantile(self, values: Values, q: float) -> Answer:
        """Likewise at the share `q`, from 0 to 1, on the line between the two nearest values."""
        return self._reduce(Statistic.quantile, values, number=number_for("q", q))

    def nunique(self, values: Values) -> Answer:
        """The number of distinct values that are not null."""
        return self._reduce(Statistic.nunique, values)

    def first(self, values: Values) -> Answer:
        """The first value that is not null."""
        return self._reduce(Statistic.first, values)

    def last(self, values: Values) -> Answer:
        """The last, likewise."""
        return self._reduce(Statistic.last, values)

    def corr(self, values: Values, others: Values) -> Answer:
        """Pearson's correlation, over the rows that have both values; NaN if one is constant."""
        return self._reduce(Statistic.corr, values, others)

    def head(self, k: int, by: Values = None, descending: bool = False) -> Answer:
        """The rows of each group's first `k`: by group, and then in order.

        Parameters
        ----------
        k : int
        by : column, or tuple of columns, optional
            The order, which is otherwise that of the input. Rows with a null in it are left out.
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
        ``first``, ``last`` and ``corr`` take a column of values.

    Examples
    --------
    >>> cities = copse.group_by(["Oslo", "Lima", "Oslo"])
    >>> cities.keys, cities.sum([1.5, 9, 4])
    (array(['Oslo', 'Lima'], dtype=object), array([5.5, 9. ]))
    """
    return Groups(Call(context, keys).key(keys, "keys"))
