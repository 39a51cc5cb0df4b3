"""Takes a call's arguments in, from whichever library they come."""

import datetime
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .. import _context, _core
from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError
from . import jax_guard, tensors
from .arrow_arrays import ArrowSource
from .numpy_arrays import NumpySource
from .objects import ListSource, ObjectSource
from .source import OBJECT_TYPE, ON_HOST, Kind, Reading, Source

#: A column, or a tuple of columns; where the call allows it, also one value.
Values: TypeAlias = Any

_SCALARS = (int, float, str, bytes, np.generic, datetime.date, datetime.time, datetime.timedelta)
_SCALAR_NAMES = ("NoneType", "NAType", "Decimal", "UUID", "Period", "Interval")


class OnDevice(ABC):
    """What `Array` shows the rest of the package."""

    _context: Context
    _shape: tuple[int, ...]
    #: The CUDA card that its values came from.
    _card: int | None

    @abstractmethod
    def _values(self) -> Column:
        """For reading."""


class DeviceSource(Source):
    """An `Array`, or the copy of a CUDA tensor. Its values stay on the device."""

    #: It has no `write`, since `give_unchanged` needs the context.
    kind = Kind("array")

    def __init__(self, reading: Reading, values: Values, card: int | None) -> None:
        super().__init__(reading, values)
        self.card = card
        if isinstance(values, OnDevice):
            self._own, self._shape = values._values(), values._shape
        else:
            self._own, self._shape = tensors.read(reading.device, values, card or 0)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def _read(self) -> Column:
        return self._own

    def unpack(self, fetched: Column) -> Column:
        return fetched


@dataclass(slots=True)
class Key:
    """One argument, of one or more columns. The first decides where answers go."""

    context: Context
    sources: list[Source]
    columns: list[Column]
    shape: tuple[int, ...]
    is_tuple: bool
    on_device: bool
    #: The CUDA card that it came from, and that answers go back to.
    card: int | None
    from_jax: bool

    @property
    def place(self) -> _core.Place:
        return _core.Place(True, self.card) if self.on_device else ON_HOST

    @property
    def indexes(self) -> list[Any]:
        """Those of its series of pandas'."""
        return [source.index for source in self.sources if source.index is not None]

    def only_column(self, name: str) -> Column:
        if len(self.columns) != 1:
            raise UsageError(f"{name} has {len(self.columns)} columns, but must be one")
        return self.columns[0]


def check_paired(indexes: list[Any]) -> None:
    """For columns that describe the same rows, which are paired by position."""
    if not all(len(one) != len(indexes[0]) or one.equals(indexes[0]) for one in indexes[1:]):
        raise UsageError(
            "these series have different indexes; align them, as with b.reindex(a.index), or to "
            "pair their rows by position, give b.to_numpy() or b.array"
        )


def _is_scalar(value: Values) -> bool:
    return isinstance(value, _SCALARS) or type(value).__name__ in _SCALAR_NAMES


def _is_of(values: Values, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return any(isinstance(values, getattr(loaded, name, ())) for name in classes)


def _has_categories(values: Values) -> bool:
    """pandas' may be any objects, which the other columns of a call can then name."""
    if isinstance(values, tuple):
        return any(map(_has_categories, values))
    return type(getattr(values, "dtype", None)).__name__ in ("CategoricalDtype", "IntervalDtype")


def _card_of(values: Values) -> int | None:
    if isinstance(values, np.ndarray) or not tensors.is_tensor(values):
        return None
    return tensors.card_of(values)


def _listed(values: Values) -> np.ndarray[Any, np.dtype[np.object_]]:
    if isinstance(values, list) and values and isinstance(values[0], list):
        try:
            return np.array(values, object)
        except ValueError:
            raise UsageError("the items of this list differ in shape; give them one") from None
    items = [values] if _is_scalar(values) else values
    return np.fromiter(items, object, len(items)).reshape(() if _is_scalar(values) else -1)


class Call(Reading):
    """Its context is the one given, or that of the first `Array` or CUDA tensor, or the default."""

    def __init__(self, context: Context | None, *arguments: Values) -> None:
        card = None
        for argument in arguments if context is None else ():
            for values in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(values, OnDevice):
                    context = context or values._context
                card = _card_of(values) if card is None else card
        number = None if card is None or context else tensors.device_number_of(card)
        self.context = _context.chosen(context, number)
        super().__init__(self.context._handle, takes_objects=any(map(_has_categories, arguments)))

    def source(self, values: Values) -> Source:
        if isinstance(values, np.ndarray):
            return (ObjectSource if values.dtype.kind in "OT" else NumpySource)(self, values)
        if isinstance(values, OnDevice):
            if values._context is not self.context:
                raise UsageError(
                    "this Array belongs to another Context; copy it with numpy.asarray"
                )
            return DeviceSource(self, values, values._card)
        if _is_of(values, "pandas", "Series", "Index") or _is_of(
            values, "pandas.api.extensions", "ExtensionArray"
        ):
            from .pandas_arrays import PandasSource

            return PandasSource(self, values)
        if _is_of(values, "polars", "Series"):
            from .polars_series import PolarsSource

            return PolarsSource(self, values)
        name = type(values).__name__
        if hasattr(type(values), "columns"):
            raise WrongTypeError(
                f"a {name} is no column; give one of a table's, or a tuple of them"
            )
        if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
            return ArrowSource(self, values)
        if (
            isinstance(values, range)
            and max(map(abs, [values.start, values.stop, values.step])) < 2**62
        ):
            return NumpySource(self, np.arange(values.start, values.stop, values.step))
        if (isinstance(values, list | tuple | range) or _is_scalar(values)) and not isinstance(
            values, np.generic
        ):
            return ListSource(self, _listed(values))
        if tensors.is_tensor(values):
            card = tensors.card_of(values)
            return (
                self.source(tensors.on_host(values))
                if card is None
                else DeviceSource(self, values, card)
            )
        if hasattr(values, "__array__"):
            return self.source(np.asarray(values))
        raise WrongTypeError(f"a {name} is no column; give an array, a list or a series")

    def key(
        self,
        values: Values,
        name: str,
        *,
        any_shape: bool = False,
        width: int = 1,
        ordered: bool = False,
    ) -> Key:
        """A tuple of values is one key if a `width` of several is expected, or else a column.

        Where keys are `ordered`, a NaN is never a null.
        """
        is_tuple = isinstance(values, tuple) and (width > 1 or not all(map(_is_scalar, values)))
        parts = values if is_tuple and values else (values,)
        sources = list(map(self.source, parts))
        first, shape = sources[0], sources[0].shape
        if len(sources) > 1:
            _core.check_key_width(len(sources))
            if any(source.shape != shape for source in sources):
                if not all(source.shape for source in sources):
                    raise UsageError(
                        f"{name} has both columns and single values; make each a column, as with "
                        "numpy.full"
                    )
                lengths = " and ".join("x".join(map(str, source.shape)) for source in sources)
                raise UsageError(f"the columns of {name} have the lengths {lengths}; give them one")
        if isinstance(values, str) and not any_shape:
            raise UsageError(f"{name} is the string {values!r}; give a column, and not its name")
        if len(shape) != 1 and not any_shape:
            raise UsageError(f"{name} has {len(shape)} dimensions, but a column has one")
        columns = [source.column if ordered else source.key_column for source in sources]
        on_device, card = (True, first.card) if isinstance(first, DeviceSource) else (False, None)
        from_jax = jax_guard.is_array(parts[0])
        key = Key(self.context, sources, columns, shape, is_tuple, on_device, card, from_jax)
        if is_tuple:
            check_paired(key.indexes)
        return key

    def kept_key(
        self, values: Values, name: str, *, any_shape: bool = False, width: int = 1
    ) -> Key:
        """One that is to outlive the call."""
        key = self.key(values, name, any_shape=any_shape, width=width)
        if any(column.type == OBJECT_TYPE for column in key.columns):
            raise WrongTypeError(
                f"{name} has categories of a type that cannot stay on the device; give their codes"
            )
        return key
