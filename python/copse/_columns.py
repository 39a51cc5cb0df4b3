"""Columns with a type and nulls, and the steps that many calls take on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Context, Data, Rounding, Scalar
from ._deferred import Chunks, Coded
from ._types import UNKNOWN, Type, stored

NO_ROW = 2**32 - 1


@dataclass(slots=True)
class Column:
    held: Data | Chunks | Coded
    type: Type
    #: A byte for each row, which is not zero for a null; the data there are unspecified.
    nulls: Data | None = None
    #: The array that it was made from, if its values cannot be had back from the data alone.
    source: NDArray[Any] | None = None

    @property
    def data(self) -> Data:
        if not isinstance(self.held, Data):
            self.held = self.held.resolve()
        return self.held

    @property
    def lies_on_host(self) -> bool:
        """In one piece."""
        return isinstance(self.held, Data) and not self.held.on_device

    def __len__(self) -> int:
        return len(self.held)

    def slice(self, first: int, count: int) -> "Column":
        nulls = None if self.nulls is None else self.nulls.slice(first, count)
        return Column(self.held.slice(first, count), self.type, nulls)

    def take(self, device: Context, rows: Data) -> "Column":
        nulls = None if self.nulls is None else _core.gather(device, self.nulls, rows)
        if isinstance(self.held, Coded):
            taken = replace(self.held, rows=_core.gather(device, self.held.rows, rows))
            return Column(taken, self.type, nulls)
        return Column(_core.gather(device, self.data, rows), self.type, nulls)

    def on(self, device: Context) -> "Column":
        """For a call that reads it more than once."""
        if not self.lies_on_host:
            return self
        return replace(self, held=_core.concatenate(device, [self.data]))

    def has_nulls(self, device: Context) -> bool:
        return self.nulls is not None and _core.largest(device, self.nulls) != 0

    def with_nulls(self, device: Context, more: Data | None) -> "Column":
        return replace(self, nulls=either(device, [self.nulls, more]))

    def blanked(self, device: Context) -> "Column":
        """With zero, or an empty string, in place of each null."""
        if self.nulls is None:
            return self
        if not self.type.is_text:
            return Column(fill(device, self.data, self.nulls, 0), self.type)
        rows = fill(device, _core.iota(device, len(self)), self.nulls, NO_ROW)
        return Column(_core.gather(device, self.data, rows), self.type)


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.view(np.uint8)


def mask_of(flags: NDArray[np.bool_]) -> Data | None:
    if not flags.any():
        return None
    return Data.of_numbers(bytes_of(np.ascontiguousarray(flags)), Scalar.uint8)


def only_nulls(size: int) -> Column:
    ones = Data.of_numbers(np.ones(size, np.uint8), Scalar.uint8)
    return Column(ones, UNKNOWN, ones if size else None)


def fill(device: Context, numbers: Data, mask: Data | None, bits: int) -> Data:
    return numbers if mask is None else _core.overwrite(device, numbers, mask, 0, bits)


def either(device: Context, masks: Iterable[Data | None]) -> Data | None:
    result = None
    for mask in masks:
        result = mask if result is None else fill(device, result, mask, 1)
    return result


def flag_column(device: Context, size: int, masks: Iterable[tuple[Data | None, int]]) -> Data:
    """A key column in which each mask sets its bit."""
    flags = _core.zeros(device, size, Scalar.uint32)
    for mask, bit in masks:
        if mask is not None:
            flags = _core.overwrite(device, flags, mask, NO_ROW, 1 << bit)
    return flags


def as_rows(device: Context, integers: Data) -> tuple[Data, Data]:
    """With a mask of those that 32 bits do not hold."""
    return _core.convert(device, [(integers, Scalar.uint32, False, False, (1, 1))], Rounding.exact)


def chained(device: Context, columns: Sequence[Column]) -> Column:
    """They have one type, and stay where they lie."""
    nulls = None
    if any(column.nulls is not None for column in columns):
        masks = [
            _core.zeros(device, len(column), Scalar.uint8) if column.nulls is None else column.nulls
            for column in columns
        ]
        nulls = _core.concatenate(device, masks)
    return Column(Chunks(device, [column.data for column in columns]), columns[0].type, nulls)


def concatenate(device: Context, columns: Sequence[Column]) -> Column:
    """The same, as a copy on the device."""
    data = _core.concatenate(device, [column.data for column in columns])
    return replace(chained(device, columns), held=data)


def decoded(device: Context, values: Column, codes: Column) -> Column:
    """The column that a categorical stands for."""
    rows, _ = as_rows(device, codes.data)
    if values.type.is_text:
        strings = values.on(device).data
        values = replace(values, held=Coded(device, strings, _core.iota(device, len(strings))))
    return values.take(device, rows).with_nulls(device, codes.nulls)


def given_type(device: Context, column: Column, type_: Type) -> Column:
    """A column without values can have any type."""
    if column.type != UNKNOWN:
        return column
    return Column(_core.zeros(device, len(column), stored(type_)), type_, column.nulls)


class Remainder:
    """The rows that a mask leaves."""

    def __init__(self, device: Context, dropped: Data | None) -> None:
        self._device = device
        self._dropped = dropped
        self._kept = None if dropped is None else _core.flag_equal(device, dropped, 0)
        #: None if all are left.
        self.rows = None if self._kept is None else _core.where(device, self._kept)

    def of(self, data: Data) -> Data:
        return data if self.rows is None else _core.gather(self._device, data, self.rows)

    def spread(self, answers: Data) -> Data:
        """Gives each dropped row the answer "none"."""
        if self._ranks is None:
            return answers
        spread = _core.gather(self._device, answers, self._ranks.slice(0, len(self._ranks) - 1))
        return fill(self._device, spread, self._dropped, NO_ROW)

    def spread_offsets(self, offsets: Data) -> Data:
        """Gives each dropped row an empty range."""
        return offsets if self._ranks is None else _core.gather(self._device, offsets, self._ranks)

    @cached_property
    def _ranks(self) -> Data | None:
        if self._kept is None:
            return None
        return as_rows(self._device, _core.prefix_sums(self._device, self._kept))[0]
