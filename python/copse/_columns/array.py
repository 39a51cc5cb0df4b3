"""Columns that stay on the device."""

import copy
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .. import _core
from .._context import Context
from .._core import Column
from .._errors import ExportError, UsageError, WrongTypeError, count_of
from .._pickles import OpenedOnUse
from . import items, jax_guard, numpy_arrays, tensors
from .arguments import Call, Values
from .arithmetic import Arithmetic
from .operands import type_name
from .selections import column_slice, is_one_row, selected, values_in_row
from .source import Kind


def shown_type(column: Column) -> str:
    return column.type if column.categories is None else f"category[{column.type}]"


def _state_of(column: Column) -> dict[str, Any]:
    """Its memory as the device has it."""
    categories = column.categories
    return {
        "type": column.type,
        "elements": column.elements(),
        "nulls": column.nulls(),
        "categories": None if categories is None else _state_of(categories),
        "ordered": column.ordered,
    }


def _column_in(device: _core.Context, state: dict[str, Any]) -> Column:
    type_, categories = state["type"], state["categories"]
    own = Column.of_elements(
        device, "uint32" if categories else type_, state["elements"], state["nulls"]
    )
    return own.as_codes(_column_in(device, categories), state["ordered"]) if categories else own


def _bytes_in(state: Any) -> int:
    if isinstance(state, np.ndarray):
        return state.nbytes
    parts = state.values() if isinstance(state, dict) else state if isinstance(state, list) else []
    return sum(map(_bytes_in, parts))


class Array(Arithmetic, OpenedOnUse):
    """A copy of a column, on the device.

    If a call's queries, left side or keys are an `Array` or a CUDA tensor, it gives its answers as
    `Array`, so a chain of calls stays on the device. `numpy.asarray` copies one to the host, and
    `torch.from_dlpack` and `cupy.from_dlpack` take it without a copy. A kernel of a `Program` may
    write to it, which never changes any other `Array`.

    Its operators and methods compute on the device, with another `Array`, a host column or one
    value. Result types are NumPy's, a null gives a null, and an overflow is an error.

    Parameters
    ----------
    values : column
    context : Context, optional

    Examples
    --------
    >>> rows = copse.argsort(copse.Array([30, 10, 20]))
    >>> np.asarray(rows)
    array([1, 2, 0])
    >>> prices = copse.Array([30, None, 20, 5])
    >>> (2 * prices[prices > 10]).tolist()
    [60, 40]
    """

    #: The context's handle, through which the values can still be taken once that is closed.
    _device: _core.Context
    _column: Column | tensors.Loan
    #: For the values of a table's column, gives the kind in which they came to that table.
    _origin: Callable[[], Kind | None] | None = None
    _lending = threading.Lock()
    _opened_names = frozenset({"_card", "_column", "_context", "_device"})

    def __init__(self, values: Values, *, context: Context | None = None) -> None:
        call = Call(context, values)
        key = call.kept_key(values, "values")
        column = key.only_column("values")
        if column.type == "null":
            column = Column.of_nulls(call.device, len(column), "float64")
        self._adopt(call.context, column.copy(), key.card, key.shape)

    def _adopt(self, context: Context, column: Column, card: int | None, shape: Any) -> Self:
        self._context, self._device, self._column, self._card = (
            context,
            context._handle,
            column,
            card,
        )
        self._shape = (len(column),) if shape is None else shape
        return self

    @classmethod
    def _of(
        cls, context: Context, column: Column, card: int | None = None, shape: Any = None
    ) -> Self:
        """It may share the column's memory, which is copied before anything writes to it."""
        return cls.__new__(cls)._adopt(context, column.to_device(), card, shape)

    def _like(self, column: Column, flat: bool = False) -> Self:
        return self._of(self._context, column, self._card, None if flat else self._shape)

    @classmethod
    def zeros(
        cls, n: int, dtype: DTypeLike = np.float64, *, context: Context | None = None
    ) -> "Array":
        """Make `n` zeros on the device.

        Parameters
        ----------
        n : int
        dtype : dtype or str, optional
            One of NumPy's, or the name of one of Copse's types, such as ``"decimal(15, 2)"``.
        context : Context, optional

        Examples
        --------
        >>> copse.Array.zeros(3, "int32").tolist()
        [0, 0, 0]
        """
        call = Call(context)
        return cls._of(call.context, _core.zeros(call.device, count_of(n, "n"), type_name(dtype)))

    @classmethod
    def arange(cls, *bounds: int, context: Context | None = None) -> "Array":
        """Make the numbers of ``range(*bounds)`` on the device, as ``int64``.

        Examples
        --------
        >>> copse.Array.arange(4).tolist(), copse.Array.arange(10, 0, -4).tolist()
        ([0, 1, 2, 3], [10, 6, 2])
        """
        try:
            numbers = range(*bounds)
            count, first, step = len(numbers), *np.array([numbers.start, numbers.step], np.int64)
        except TypeError:
            raise WrongTypeError(f"arange takes one to three integers, not {bounds}") from None
        except (OverflowError, ValueError):
            raise UsageError(f"{bounds} is no range of int64 with a step other than 0") from None
        call = Call(context)
        return cls._of(call.context, _core.arange(call.device, count, int(first), int(step)))

    def _values(self) -> Column:
        held = self._column
        # With a handle of its own, whoever keeps it counts as sharing the memory.
        return _core.share(held) if isinstance(held, Column) else held.read(self._device)

    def _unshared(self) -> Column:
        held = self._column if isinstance(self._column, Column) else self._values()
        copied = _core.unshared(held)
        return held if copied is None else copied

    def _own_values(self) -> Column:
        """For a kernel, whose writes no tensor and no other holder of the memory may see."""
        with self._lending:
            self._column = self._unshared()
            return self._column

    def _lent(self, card: int) -> tensors.Loan:
        with self._lending:
            if isinstance(self._column, Column):
                self._column = tensors.Loan(self._unshared(), card, self._shape)
            return self._column

    @property
    def context(self) -> Context:
        """The `Context` on whose device it lies."""
        return self._context

    @property
    def dtype(self) -> np.dtype[Any]:
        """The nearest NumPy dtype. It is ``object`` for decimals, and has no time zone."""
        return numpy_arrays.dtype_of(self._column.type)

    @property
    def shape(self) -> tuple[int, ...]:
        """``(length,)``, or more dimensions for an answer such as that of `PointIndex.nearest`."""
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
            raise UsageError(
                "only an Array of one value is true or false; use any() or all(), and & and | "
                "in place of 'and', 'or' and a < b < c; or take numpy.asarray"
            )
        return bool(np.asarray(self))

    def __getitem__(self, selection: int | slice | Values) -> Any:
        """One value, or an `Array` of the rows that a slice, a mask or a column of rows selects.

        Of two dimensions, as `PointIndex.nearest` gives them, ``a[:, j]`` is one column.
        """
        size, columns = math.prod(self._shape), [self._values()]
        if len(self._shape) != 1:
            selection = column_slice(self._shape, selection)
        if is_one_row(selection):
            return values_in_row(self._context, columns, size, selection, "Array")[0]
        rows = self._like(selected(self._context, columns, size, selection)[0], flat=True)
        rows._origin = self._origin
        return rows

    def tolist(self) -> Any:
        """Copy its values to a list of Python's objects, with None for a null.

        Examples
        --------
        >>> copse.Array(["a", None]).tolist()
        ['a', None]
        """
        return items.objects_of(self._values()).reshape(self._shape).tolist()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise UsageError("an Array is on the device, so NumPy can only have a copy of it")
        # pandas' iloc asks for this of a mask that is not NumPy's, and would take rows 0 and 1.
        if self.dtype == np.bool_ and dtype is not None and np.dtype(dtype) == np.intp:
            raise WrongTypeError("an Array of bool holds no positions; take numpy.asarray of it")
        if jax_guard.is_caller() and (dtype is None or np.dtype(dtype).kind in "iu"):
            jax_guard.check_array(self.dtype, self._values)
        values = Kind("objects").write(self._values())
        return np.asarray(values, dtype).reshape(self._shape)

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._values().__arrow_c_array__()

    def __dlpack_device__(self) -> tuple[int, int]:
        card = _core.card_of(self._device) if self._card is None else self._card
        return (tensors.CPU, 0) if card is None else (tensors.CUDA, card)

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
        if self.dtype.kind not in "biuf" or (isinstance(column, Column) and column.null_count()):
            raise ExportError("a tensor holds no strings, times or nulls; take numpy.asarray")
        if jax_guard.is_caller():
            jax_guard.check_array(self.dtype, self._values)
        own, host = self.__dlpack_device__(), (tensors.CPU, 0)
        kind, card = wanted = own if dl_device is None else dl_device
        if wanted not in (own, host):
            raise ExportError(f"the Array is on DLPack's device {own}, and not on {wanted}")
        shared = kind == tensors.CUDA and tensors.check_sharing(device, card)
        if copy is False and not shared:
            raise ExportError("the Array's memory cannot be shared there; allow a copy")
        if shared and not copy:
            return self._lent(card).tensor.__dlpack__(max_version=max_version)
        if wanted == host:
            tensor = np.asarray(self)
        else:
            values = self._values().decoded()
            tensor = tensors.Loan(values.copy() if shared else values, card, self._shape).tensor
        return _core.marked_as_copy(tensor.__dlpack__(max_version=max_version))

    def __copy__(self) -> "Array":
        if state := self._pickled:
            twin = Array.__new__(Array)
            twin.__setstate__(state)
            return twin
        return self._like(self._values())

    def __deepcopy__(self, memo: object) -> "Array":
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        return self._pickled or {**_state_of(self._values()), "shape": self._shape}

    def __setstate__(self, state: dict[str, Any] | tuple[str, tuple[int, ...]]) -> None:
        if isinstance(state, dict):
            # The values may show a buffer that the pickle's reader goes on to reuse.
            self._pickled, self._shape = copy.deepcopy(state), state["shape"]
            return
        # A pickle of version 1.1 has called the constructor with a NumPy array, which has kept
        # neither a zone nor the type of strings that are all null.
        (type_, self._shape), own = state, self._values()
        if numpy_arrays.is_zoned(type_):
            own = Column.of_elements(self._device, type_, own.elements(), own.nulls())
        elif own.null_count() == len(own):
            own = Column.of_nulls(self._device, len(own), type_)
        self._column = own.to_device()

    def _unpickle(self, state: dict[str, Any]) -> None:
        call = Call(None)
        self._adopt(call.context, _column_in(call.device, state).to_device(), None, state["shape"])

    def __sizeof__(self) -> int:
        """With its memory on the device, by which Dask decides what to move or spill."""
        if self._pickled:
            held = _bytes_in(self._pickled)
        elif isinstance(self._column, Column):
            held = self._column.device_bytes
        else:
            held = math.prod(self._shape) * self.dtype.itemsize
        return super().__sizeof__() + held

    def __repr__(self) -> str:
        size = " x ".join(f"{length:,}" for length in self._shape) or "one"
        if self._pickled:
            return f"<copse.Array of {size} {self._pickled['type']} from a pickle>"
        held = self._column
        type_ = shown_type(held) if isinstance(held, Column) else held.type
        return f"<copse.Array of {size} {type_} on {self._context.device.name}>"
