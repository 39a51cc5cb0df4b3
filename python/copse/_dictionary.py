"""The dictionary, which numbers keys of any types."""

import builtins
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from . import _context, _core, _keys, _to_numpy
from ._array import Answer, answer_each, give_rows
from ._columns import NO_ROW, Column, Remainder, either, fill
from ._container import Container, count_of, narrowed, note_on
from ._context import Context
from ._conversion import convert, to_key, without_loss
from ._core import Data, Saved, Scalar
from ._errors import UsageError
from ._keys import Key, Values
from ._types import UNKNOWN, Type, stored, widened


class Dictionary(Container[_core.Dictionary]):
    """Numbers keys from 0 on, by first appearance. Codes never change.

    A key has up to 16 columns of any types, strings included. The first `insert` fixes them, and
    if no context is given, chooses that as any other call does.

    Parameters
    ----------
    context : Context, optional

    Examples
    --------
    >>> seen = copse.Dictionary()
    >>> seen.insert((["Oslo", "Lima", "Oslo"], [2024, 2024, 2024]))
    array([0, 1, 0])
    >>> seen.find((["Lima", "Rome"], [2024, 2024]))
    array([ 1, -1])
    >>> seen.keys(0)
    array(['Oslo', 'Lima'], dtype=object)
    """

    _saved_as = (Saved.dictionary,)
    _reserved = 0
    _typing = threading.Lock()

    def __init__(self, *, context: Context | None = None) -> None:
        self._given, self._context = context, _context.chosen(context)
        self._types = ()
        # It stands in until the types are known.
        self._inner = _core.Dictionary.of_types(self._context._handle, [Scalar.uint32])

    @classmethod
    def _of(cls, context: Context, columns: Sequence[Column]) -> Self:
        dictionary = object.__new__(cls)
        dictionary._types = ()
        dictionary._adopt_types(context, [column.type for column in columns])
        dictionary._insert(columns)
        return dictionary

    def _adopt_types(self, context: Context, types: Sequence[Type]) -> None:
        scalars = [stored(widened(type_)) for type_ in types]
        inner = _core.Dictionary.of_types(context._handle, scalars)
        inner.reserve(self._reserved)
        with self._typing:
            if not self._types:
                self._context, self._inner, self._types = context, inner, types

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        parts = [part for column in columns for part in column]
        self._types = ()
        self._adopt_types(self._context, [part.type for part in parts])
        self._insert(parts)
        if len(self) != len(parts[0]):
            raise UsageError("a dictionary has each key once, but it repeats one")

    def _save(self, path: builtins.bytes) -> None:
        if not self._types:
            raise UsageError("a Dictionary has no types to save before its first insert")
        self._open.save(path, [note_on([type_]) for type_ in self._types])

    def _file(self) -> builtins.bytes | None:
        return super()._file() if self._types else None

    def _unpickle(self, state: dict[str, Any]) -> None:
        if state["file"] is None:
            Dictionary.__init__(self)
        else:
            super()._unpickle(state)

    def _read_columns(self, columns: tuple[Values, ...]) -> Key:
        if not columns:
            raise UsageError("give at least one column")
        values = columns[0] if len(columns) == 1 else columns
        if self._types:
            return self._read(values, "the key")
        width = len(values) if isinstance(values, tuple) else 1
        context = _keys.context_for(self._given, values)
        return _keys.read(context, values, "the key", any_shape=True, width=width)

    def _insert(self, columns: Sequence[Column]) -> Data:
        device = self._context._handle
        exact = [without_loss(device, *one) for one in zip(columns, self._types)]
        present = Remainder(device, either(device, (column.nulls for column in exact)))
        return present.spread(self._open.insert([present.of(to_key(device, one)) for one in exact]))

    def insert(self, *columns: Values) -> Answer:
        """Give each key's code, and add those that are new. A key with a null gets -1.

        The columns may also come as one tuple.
        """
        key = self._read_columns(columns)
        types = [column.type for column in key.columns]
        if not self._types and UNKNOWN in types:
            return self._find(key)
        if not self._types:
            self._adopt_types(key.context, types)
        _keys.check_width(key, "the key", len(self._types), "the Dictionary's key")
        return give_rows(key, self._insert(key.columns), key.shape)

    def _codes(self, columns: Sequence[Column]) -> Data:
        if not self._types:
            return Data.of_numbers(np.full(4 * len(columns[0]), 255, np.uint8), Scalar.uint32)
        device = self._context._handle
        parts = [convert(device, [one], [widened(own)]) for one, own in zip(columns, self._types)]
        codes = self._open.find([part.data for part in parts])
        return fill(device, codes, either(device, (part.missed for part in parts)), NO_ROW)

    def _find(self, key: Key) -> Answer:
        return answer_each(key, self._codes)

    def find(self, *columns: Values) -> Answer:
        """Give each key's code, or -1."""
        return self._find(self._read_columns(columns))

    def __contains__(self, key: Values) -> bool:
        return bool(self._types) and bool(self._find(self._read_single(key)) != -1)

    def keys(self, column: int | None = None) -> Answer:
        """The keys by code: one column, or by default all, as a tuple if there are several."""
        device = self._context._handle
        types = self._types
        wanted = range(len(types)) if column is None else [count_of(column, "column")]
        if not types:
            return np.empty(0)
        if wanted[-1] >= len(types):
            raise UsageError(
                f"column {column} asked for, but the Dictionary's key has {len(types)}"
            )
        found = self._open.keys([(i, stored(widened(types[i]))) for i in wanted])
        arrays = [
            _to_numpy.values(device, narrowed(device, data, types[i]))
            for i, data in zip(wanted, found)
        ]
        return arrays[0] if len(arrays) == 1 else tuple(arrays)

    def reserve(self, keys: int) -> None:
        """Make room for this many keys, but for the bytes of their strings."""
        self._open.reserve(count_of(keys, "keys"))
        self._reserved = keys
