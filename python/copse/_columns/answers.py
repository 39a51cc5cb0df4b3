"""Gives a call's answers back: on the device if its key came from there, or else on the host."""

from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._context import Context
from .._core import Column
from . import jax_guard, numpy_arrays, objects
from .arguments import Key
from .array import Array
from .source import Kind, Rows, taken

#: An `Array` for an `Array` or a CUDA tensor, one of NumPy's for any other column, and a scalar
#: for a scalar.
Answer: TypeAlias = Any


def give(
    key: Key, column: Column, shape: tuple[int, ...] | None = None, kind: Kind | None = None
) -> Answer:
    """Without a `kind`, they are numbers for NumPy."""
    if key.on_device:
        return Array._of(key.context, column, key.card, shape)
    array = numpy_arrays.numbers(column) if kind is None else kind.write(column)
    if key.from_jax and isinstance(array, np.ndarray):
        jax_guard.check_answer(array)
    return array if shape is None or len(shape) == 1 else array.reshape(shape)[()]


def give_unchanged(context: Context, column: Column) -> Answer:
    """Values that came from no library: in NumPy if it holds their type, or else as an `Array`."""
    type_ = column.type
    lacks = numpy_arrays.dtype_of(type_) == np.object_ or numpy_arrays.is_zoned(type_)
    if lacks and type_ not in objects.STRINGS:
        return Array._of(context, column)
    return Kind("objects" if lacks else "numpy_arrays").write(column)


def give_rows(key: Key, rows: Column, shape: tuple[int, ...] | None = None) -> Answer:
    return give(key, _core.positions(rows, key.place), shape)


def give_values_at(key: Key, rows: Column) -> Answer:
    """The key's own values there, as a tuple if it was one."""
    if key.on_device:
        answers = [give(key, column) for column in _core.take(key.columns, rows)]
    else:
        answers = [
            give_unchanged(key.context, one) if isinstance(one, Column) else one
            for one in taken(key.sources, Rows(rows))
        ]
    return tuple(answers) if key.is_tuple else answers[0]
