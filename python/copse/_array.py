"""Columns that stay on the device, and the choice between them and NumPy's for an answer."""

import math
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dlpack, _jax, _keys, _to_numpy
from ._columns import Column, bytes_of, concatenate, given_type
from ._context import Context
from ._core import Data
from ._errors import ExportError, UsageError, WrongTypeError
from ._keys import Key, OnDevice, Values
from ._pickles import OpenedOnUse
from ._types import BOOL, FLOAT64, INT64, UNKNOWN, parse

#: An `Array` for an `Array` or a CUDA tensor, one of NumPy's for any other column, and a scalar
#: for a scalar.
Answer: TypeAlias = Any


class Array(OnDevice, OpenedOnUse):
    """A copy of a column, on the device.

    A call whose first column is an `Array` or a CUDA tensor gives its answers as `Array`, so a
    chain of calls does not cross the bus. `numpy.asarray` copies one back; `torch.from_dlpack` and
    `cupy.from_dlpack` take it where it lies. Kernels of a `Program` may change it.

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

    #: The context's handle, through which the values can still be taken once that is closed.
    _device: _core.Context
    _column: Column | _dlpack.Loan
    _lending = threading.Lock()
    _opened_names = frozenset({"_card", "_column", "_context", "_device"})

    def __init__(self, values: Values, *, context: Context | None = None) -> None:
        self._context = _keys.context_for(context, values)
        self._device = device = self._context._handle
        key = _keys.read(self._context, values, "values")
        column = given_type(device, _keys.only_column(key, "values"), FLOAT64)
        self._column, self._shape, self._card = concatenate(device, [column]), key.shape, key.card

    @classmethod
    def _of(
        cls,
        context: Context,
        column: Column,
        card: int | None = None,
        shape: tuple[int, ...] | None = None,
    ) -> "Array":
        array = cls.__new__(cls)
        array._context, array._column, array._card = context, column, card
        array._device = context._handle
        array._shape = (len(column),) if shape is None else shape
        return array

    def _values(self) -> Column:
        held = self._column
        return held if isinstance(held, Column) else held.read(self._device)

    def _own_values(self) -> Column:
        """For a kernel, whose writes a tensor would see at no certain time."""
        if isinstance(self._column, Column):
            return self._column
        with self._lending:
            self._column = self._values()
            return self._column

    def _lent(self, card: int) -> _dlpack.Loan:
        with self._lending:
            if isinstance(self._column, Column):
                self._column = _dlpack.Loan(self._device, self._column, card, self._shape)
            return self._column

    @property
    def context(self) -> Context:
        return self._context

    @property
    def dtype(self) -> np.dtype[Any]:
        """That of its values in NumPy."""
        return np.dtype(object) if self._column.type.is_text else self._column.type.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """One length, but for the answers to a tensor of another shape."""
        return self._shape

    def __len__(self) -> int:
        if not self._shape:
            raise WrongTypeError("an Array of one value has no length; take numpy.asarray of it")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        """Over a copy on the host. Without it, pandas would take an `Array` for one value."""
        if not self._shape:
            raise WrongTypeError("an Array of one value has no elements; take numpy.asarray of it")
        return iter(np.asarray(self))

    def __bool__(self) -> bool:
        if math.prod(self._shape) != 1:
            raise UsageError("only an Array of one value is true or false; take numpy.asarray")
        return bool(np.asarray(self))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise UsageError("an Array is on the device, so NumPy can only have a copy of it")
        # pandas' iloc asks for this of a mask that is not NumPy's, and would take rows 0 and 1.
        if self.dtype == np.bool_ and dtype is not None and np.dtype(dtype) == np.intp:
            raise WrongTypeError("an Array of bool holds no positions; take numpy.asarray of it")
        if _jax.is_caller() and (dtype is None or np.dtype(dtype).kind in "iu"):
            _jax.check_array(self._device, self.dtype, self._values)
        values = _to_numpy.values(self._device, self._values())
        if type(values) is not np.ndarray:
            # NumPy would drop the mask.
            values = np.array(values.tolist(), object)
        return np.asarray(values, dtype).reshape(self._shape)

    def __dlpack_device__(self) -> tuple[int, int]:
        card = _core.card_of(self._device) if self._card is None else self._card
        return (_dlpack.CPU, 0) if card is None else (_dlpack.CUDA, card)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # All work on the values ends first, so any stream may use them.
        device, column = self._device, self._column
        if column.type.kind not in "biuf" or (
            isinstance(column, Column) and column.has_nulls(device)
        ):
            raise ExportError("a tensor holds no strings, times or nulls; take numpy.asarray")
        if _jax.is_caller():
            _jax.check_array(device, self.dtype, self._values)
        own, host = self.__dlpack_device__(), (_dlpack.CPU, 0)
        kind, card = wanted = own if dl_device is None else dl_device
        if wanted not in (own, host):
            raise ExportError(f"the Array is on DLPack's device {own}, and not on {wanted}")
        shared = kind == _dlpack.CUDA and _dlpack.check_sharing(device, card)
        if copy is False and not shared:
            raise ExportError("the Array's memory cannot be shared there; allow a copy")
        if shared and not copy:
            return self._lent(card).tensor.__dlpack__(max_version=max_version)
        if wanted == host:
            tensor = np.asarray(self)
        else:
            values = concatenate(device, [self._values()]) if shared else self._values()
            tensor = _dlpack.Loan(device, values, card, self._shape).tensor
        return _core.marked_as_copy(tensor.__dlpack__(max_version=max_version))

    def __eq__(self, other: object) -> NoReturn:
        raise WrongTypeError("an Array cannot be compared; take numpy.asarray of it first")

    def __copy__(self) -> "Array":
        if state := self._pickled:
            twin = Array.__new__(Array)
            twin.__setstate__(state)
            return twin
        column = concatenate(self._context._handle, [self._values()])
        return Array._of(self._context, column, self._card, self._shape)

    def __deepcopy__(self, memo: object) -> "Array":
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        return self._pickled or {
            "values": _to_numpy.masked(self._device, self._values()),
            "type": str(self._column.type),
            "shape": self._shape,
        }

    def __setstate__(self, state: dict[str, Any] | tuple[str, tuple[int, ...]]) -> None:
        if isinstance(state, dict):
            # The values may show a buffer that the pickle's reader goes on to reuse.
            self._pickled = {**state, "values": state["values"].copy()}
            self._shape = state["shape"]
        else:
            # An older pickle has called the constructor.
            self._restore(*state)

    def _unpickle(self, state: dict[str, Any]) -> None:
        Array.__init__(self, state["values"])
        self._restore(state["type"], state["shape"])

    def __sizeof__(self) -> int:
        """With its memory on the device, by which Dask decides what to move or spill."""
        if state := self._pickled:
            values = state["values"]
            held = values.nbytes + (
                sum(map(sys.getsizeof, values)) if values.dtype == object else 0
            )
        elif self._column.type.is_text:
            offsets, characters = self._values().data.text_parts()
            held = 8 * len(offsets) + len(characters)
        else:
            held = math.prod(self._shape) * self.dtype.itemsize
        return super().__sizeof__() + int(held)

    def _restore(self, name: str, shape: tuple[int, ...]) -> None:
        """NumPy has kept neither a zone, nor the type of strings that are all null."""
        self._shape = shape
        type_ = parse(name) or self._column.type
        if type_.is_text and not self._column.type.is_text:
            untyped = replace(self._values(), type=UNKNOWN)
            self._column = given_type(self._device, untyped, type_)
        self._column.type = type_

    def __repr__(self) -> str:
        size = " x ".join(f"{length:,}" for length in self._shape) or "one"
        if self._pickled:
            return f"<copse.Array of {size} {self._pickled['type']} from a pickle>"
        return f"<copse.Array of {size} {self._column.type} on {self._context.device.name}>"


def _on_host(key: Key, array: NDArray[Any], shape: tuple[int, ...] | None = None) -> Answer:
    if key.from_jax:
        _jax.check_answer(array)
    return array if shape is None or len(shape) == 1 else array.reshape(shape)[()]


def give_rows(key: Key, rows: Data, shape: tuple[int, ...] | None = None) -> Answer:
    device = key.context._handle
    if key.on_device:
        wide = Column(_core.widen_rows(device, rows, key.card), INT64)
        return Array._of(key.context, wide, key.card, shape)
    return _on_host(key, _to_numpy.rows(device, rows), shape)


def give_values(key: Key, column: Column) -> Answer:
    device = key.context._handle
    if key.on_device:
        return Array._of(key.context, column.on(device), key.card)
    return _on_host(key, _to_numpy.values(device, column))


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
    if key.on_device and flags:
        return Array._of(key.context, Column(answer(key.columns), BOOL), key.card, key.shape)
    if key.on_device:
        return give_rows(key, answer(key.columns), key.shape)
    out = np.empty(len(key), (BOOL if flags else INT64).dtype)
    for first, piece in key.pieces():
        answers = answer(piece)
        _core.copy_out(device, answers, bytes_of(out[first : first + len(answers)]), not flags)
    return _on_host(key, out, key.shape)


def answer_directly(key: Key, fill: Callable[[NDArray[np.uint8]], None], flags: bool) -> Answer:
    """The same for a key on the host, where the library streams it."""
    out = np.empty(len(key), (BOOL if flags else INT64).dtype)
    fill(bytes_of(out))
    return _on_host(key, out, key.shape)
