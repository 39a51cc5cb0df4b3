"""The calls that find a column's distinct values."""

import sys
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from . import _core, _from_numpy, _keys, _to_numpy
from ._array import Answer, give_rows, give_values, give_values_at
from ._columns import NO_ROW, Column, Remainder, either, fill, given_type
from ._context import Context
from ._conversion import convert, to_key
from ._core import Data, Operation
from ._errors import UsageError, WrongTypeError
from ._keys import Key, Values
from ._numbering import Numbering, check_room, for_equality, ranked
from ._types import FLOAT64, INT64, Type


def _on_device(key: Key) -> Key:
    return replace(key, columns=[column.on(key.context._handle) for column in key.columns])


def _distinct_nans(device: _core.Context, columns: list[Column]) -> list[Data]:
    """A column that differs for each row with a NaN or a NaT."""
    masks = [
        _from_numpy.with_missing(device, one, True).nulls
        for one in columns
        if one.type.kind in "fMm"
    ]
    missing = either(device, masks)
    if missing is None:
        return []
    others = _core.flag_equal(device, missing, 0)
    return [fill(device, _core.iota(device, len(missing)), others, NO_ROW)]


def unique(
    ar: Values,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
    context: Context | None = None,
) -> Answer:
    """Find the distinct values in order, as `numpy.unique` does. Nulls are one value, the last.

    Parameters
    ----------
    ar : array of any shape, column, or tuple of columns
    return_index, return_inverse, return_counts : bool
        Whether also to give each value's first position, each element's value, and how often each
        value occurs.
    equal_nan : bool
        Whether all NaNs, or all NaTs, are one value.
    context : Context, optional

    Returns
    -------
    array, or a tuple of it and those asked for

    Examples
    --------
    >>> copse.unique([3, 1, 3], return_inverse=True, return_counts=True)
    (array([1, 3]), array([1, 0, 1]), array([1, 2]))
    """
    context = _keys.context_for(context, ar)
    device = context._handle
    key = _on_device(_keys.read(context, ar, "ar", any_shape=True, nan_is_null=False))
    apart = [] if equal_nan else _distinct_nans(device, key.columns)
    numbering = Numbering(device, check_room(for_equality(device, key.columns) + apart))
    numbering.sort(key.columns)
    values = give_values_at(key, numbering.firsts)
    if isinstance(ar, list) and key.columns[0].type.is_text and key.columns[0].nulls is None:
        # NumPy's strings cannot end in a NUL.
        strings = values.astype(key.columns[0].type.kind)
        values = strings if np.array_equal(strings.astype(object), values) else values
    answers = [values]
    if return_index:
        answers.append(give_rows(key, numbering.firsts))
    if return_inverse:
        inverse = give_rows(key, numbering.codes, key.shape)
        answers.append(inverse if key.on_device else np.asarray(inverse))
    if return_counts:
        answers.append(give_values(key, Column(numbering.counts(), INT64)))
    return tuple(answers) if len(answers) > 1 else values


def _pandas_values_at(values: Any, rows: Answer) -> Answer:
    pandas = sys.modules["pandas"]
    if not isinstance(values, pandas.Series | pandas.Index):
        return values.take(rows)
    # pandas has no index of float16.
    dtype = np.float32 if values.dtype == np.float16 else values.dtype
    return pandas.Index(values.array.take(rows), dtype=dtype)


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
    uniques : array, or tuple of arrays
        For a column of pandas', what pandas gives.

    Examples
    --------
    >>> copse.factorize(["b", None, "a", "b"])
    (array([ 0, -1,  1,  0]), array(['b', 'a'], dtype=object))
    """
    context = _keys.context_for(context, values)
    device = context._handle
    is_pandas = _keys.is_pandas(values)
    if is_pandas and values.dtype == "category":
        from ._from_pandas import codes_of

        # They have the order of the categories.
        codes = codes_of(getattr(values, "array", values))
        key = Key(context, [codes], (len(codes),), False, False)
    else:
        key = _keys.read(context, values, "values", nan_is_null=True)
    key = _on_device(key)
    present = Remainder(device, either(device, (column.nulls for column in key.columns)))
    columns = [ranked(device, column) for column in key.columns]
    columns = [Column(present.of(column.data), column.type) for column in columns]
    numbering = Numbering(device, [to_key(device, column) for column in columns])
    if sort:
        numbering.sort(columns)
    firsts = numbering.firsts
    if present.rows is not None:
        firsts = _core.gather(device, present.rows, firsts)
    uniques = (
        _pandas_values_at(values, give_rows(key, firsts))
        if is_pandas
        else give_values_at(key, firsts)
    )
    return give_rows(key, present.spread(numbering.codes)), uniques


class Groups:
    """What `group_by` gives. Each answer has one element for each group."""

    def __init__(self, key: Key) -> None:
        self._key = _on_device(key)
        self._numbering = Numbering(self._device, for_equality(self._device, self._key.columns))
        #: Each group's key, as a tuple if a tuple was given.
        self.keys: Answer = give_values_at(self._key, self._numbering.firsts)
        self._key.columns = []

    @property
    def _device(self) -> _core.Context:
        return self._key.context._handle

    @cached_property
    def codes(self) -> Answer:
        """Each row's group."""
        return give_rows(self._key, self._numbering.codes)

    def __len__(self) -> int:
        return self._numbering.size

    def __repr__(self) -> str:
        return f"<copse: {len(self._numbering.codes):,} rows in {len(self):,} groups>"

    def count(self) -> Answer:
        """The number of rows."""
        return give_values(self._key, Column(self._numbering.counts(), INT64))

    def _read(self, values: Values, name: str, kinds: str) -> tuple[Column, Data]:
        """With the codes, which leave out the nulls."""
        column = given_type(
            self._device, _keys.read_one(self._key.context, values, "values"), FLOAT64
        )
        codes = self._numbering.codes
        if column.type.kind not in kinds:
            raise WrongTypeError(f"there is no {name} of {column.type} here")
        if len(column) != len(codes):
            raise UsageError(f"{len(codes)} keys came with {len(column)} values; give one for each")
        return column, fill(self._device, codes, column.nulls, NO_ROW)

    def _reduce(self, codes: Data, values: Data, operation: Operation) -> Data:
        return _core.reduce_by(self._device, codes, len(self), values, operation)

    def sum(self, values: Values) -> Answer:
        """Integers and ``bool`` sum in 64 bits, and wrap. Floats and durations keep their type."""
        column, codes = self._read(values, "sum", "biufm")
        type_ = {"b": INT64, "i": INT64, "u": Type(np.dtype(np.uint64))}.get(
            column.type.kind, column.type
        )
        sums = self._reduce(codes, column.data, Operation.sum)
        if column.type.kind == "b":
            sums = convert(self._device, [Column(sums, Type(np.dtype(np.uint64)))], [INT64]).data
        return give_values(self._key, Column(sums, type_))

    def _extreme(self, values: Values, operation: Operation) -> Answer:
        column, codes = self._read(values, operation.name, "biufMm")
        nulls = None
        if column.nulls is not None:
            nulls = _core.flag_equal(
                self._device, _core.count_by(self._device, codes, len(self)), 0
            )
        return give_values(
            self._key, Column(self._reduce(codes, column.data, operation), column.type, nulls)
        )

    def min(self, values: Values) -> Answer:
        """The least number or time; NaN if there is one; null for a group of only nulls."""
        return self._extreme(values, Operation.min)

    def max(self, values: Values) -> Answer:
        """The greatest, likewise."""
        return self._extreme(values, Operation.max)

    def mean(self, values: Values) -> Answer:
        """As ``float64``, or ``float32`` for that; NaN for a group that has only nulls."""
        device = self._device
        column, codes = self._read(values, "mean", "biuf")
        floats = convert(device, [column], [FLOAT64]).data
        sums = _to_numpy.numbers(device, self._reduce(codes, floats, Operation.sum), np.float64)
        counts = _to_numpy.numbers(device, _core.count_by(device, codes, len(self)), np.int64)
        with np.errstate(invalid="ignore"):
            means = (sums / counts).astype(
                column.type.dtype if column.type.kind == "f" else np.float64
            )
        return give_values(self._key, _from_numpy.numbers(means)) if self._key.on_device else means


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
    context = _keys.context_for(context, keys)
    return Groups(_keys.read(context, keys, "keys"))
