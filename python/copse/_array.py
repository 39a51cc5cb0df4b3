"""Columns that stay on the device, and the choice between them and NumPy's for an answer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _keys, _to_numpy
from ._columns import Column, bytes_of, concatenate, given_type
from ._context import Context
from ._core import Data
from ._errors import UsageError, WrongTypeError
from ._keys import Key, OnDevice, Values
from ._types import BOOL, FLOAT64, INT64, UNKNOWN, parse

#: An `Array` for an `Array`, one of NumPy's for any other column, and a scalar for a scalar.
Answer: TypeAlias = Any


class Array(OnDevice):
    """A copy of a column, on the device.

    A call whose first column is an `Array` gives its answers as `Array` too, so a chain of calls
    does not cross the bus. `numpy.asarray` copies one back. Kernels of a `Program` may change it.

    Parameters
    ----------
    values : column
    context : Context, optional

    Examples
    --------
    >>> rows = copse.argsort(copse.Array([30, 10, 20]))
    >>> np.asarray(rows)
    array([1, 2, 0])
    """

    def __init__(self, values: Values, *, context: Context | None = None) -> None:
        self._context = _keys.context_for(context, values)
        device = self._context._handle
        column = given_type(device, _keys.read_one(self._context, values, "values"), FLOAT64)
        self._column = concatenate(device, [column])

    @classmethod
    def _of(cls, context: Context, column: Column) -> "Array":
        array = cls.__new__(cls)
        array._context, array._column = context, column
        return array

    @property
    def context(self) -> Context:
        return self._context

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of its values in NumPy."""
        return np.dtype(object) if self._column.type.is_text else self._column.type.dtype

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self._column)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise UsageError("an Array is on the device, so NumPy can only have a copy of it")
        values = _to_numpy.values(self._context._handle, self._column)
        if type(values) is not np.ndarray:
            # NumPy would drop the mask.
            values = np.array(values.tolist(), object)
        return np.asarray(values, dtype)

    def __eq__(self, other: object) -> NoReturn:
        raise WrongTypeError("an Array cannot be compared; take numpy.asarray of it first")

    def __reduce__(self) -> tuple[Any, ...]:
        values = _to_numpy.masked(self._context._handle, self._column)
        return Array, (values,), str(self._column.type)

    def __setstate__(self, name: str) -> None:
        """NumPy has kept neither a zone, nor the type of strings that are all null."""
        type_ = parse(name) or self._column.type
        if type_.is_text and not self._column.type.is_text:
            untyped = replace(self._column, type=UNKNOWN)
            self._column = given_type(self._context._handle, untyped, type_)
        self._column.type = type_

    def __repr__(self) -> str:
        return f"<copse.Array of {len(self):,} {self._column.type} on {self._context.device.name}>"


def _shaped(array: NDArray[Any], shape: tuple[int, ...]) -> Answer:
    return array.reshape(shape)[()] if len(shape) != 1 else array


def give_rows(key: Key, rows: Data, shape: tuple[int, ...] = (-1,)) -> Answer:
    device = key.context._handle
    if key.on_device:
        return Array._of(key.context, Column(_core.widen_rows(device, rows), INT64))
    return _shaped(_to_numpy.rows(device, rows), shape)


def give_values(key: Key, column: Column) -> Answer:
    device = key.context._handle
    if key.on_device:
        return Array._of(key.context, column.on(device))
    return _to_numpy.values(device, column)


def give_values_at(key: Key, rows: Data) -> Answer:
    """The key's own values there, as a tuple if it was one."""
    device = key.context._handle
    answers = [
        give_values(key, column.take(device, rows))
        if column.source is None or key.on_device
        else column.source[_to_numpy.rows(device, rows)]
        for column in key.columns
    ]
    return tuple(answers) if key.is_tuple else answers[0]


def give_matches(key: Key, offsets: Data, rows: Data) -> tuple[Answer, Answer]:
    return give_values(key, Column(offsets, INT64)), give_rows(key, rows)


def answer_each(
    key: Key, answer: Callable[[Sequence[Column]], Data], flags: bool = False
) -> Answer:
    """A row, or a flag, for each of the key's. `answer` gets a piece at a time."""
    device = key.context._handle
    if key.on_device:
        answers = answer(key.columns)
        return give_values(key, Column(answers, BOOL)) if flags else give_rows(key, answers)
    out = np.empty(len(key), (BOOL if flags else INT64).dtype)
    for first, piece in key.pieces():
        answers = answer(piece)
        _core.copy_out(device, answers, bytes_of(out[first : first + len(answers)]), not flags)
    return _shaped(out, key.shape)


def answer_directly(key: Key, fill: Callable[[NDArray[np.uint8]], None], flags: bool) -> Answer:
    """The same for a key on the host, where the library streams it."""
    out = np.empty(len(key), (BOOL if flags else INT64).dtype)
    fill(bytes_of(out))
    return _shaped(out, key.shape)
