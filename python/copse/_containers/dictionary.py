"""The dictionary, which numbers keys of any types."""

import builtins
import threading
from typing import Any

import numpy as np

from .. import _context, _core
from .._columns import numpy_arrays
from .._columns.answers import Answer, give, give_rows
from .._columns.arguments import Call, Key, Values
from .._context import Context
from .._core import Column, Saved
from .._errors import UsageError, count_of
from .._files import Path
from .container import Container


class Dictionary(Container[_core.Dictionary]):
    """Gives each distinct key a code, from 0, in order of first appearance. Codes never change.

    A key has up to 16 columns of any types, strings included. The first `insert` fixes the types.
    If no context is given, it also chooses the context, as any other call does.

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
    _is_typed = True
    _reserved = 0
    _typing = threading.Lock()

    def __init__(self, *, context: Context | None = None) -> None:
        self._given, self._context, self._is_typed = context, _context.chosen(context), False
        # It stands in until the types are known.
        self._inner = _core.Dictionary.like([Column.of_nulls(self._context._handle, 0, "uint32")])

    @property
    def _types(self) -> list[str]:
        types = self._inner.types
        return types if self._is_typed else []

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        parts = [part for column in columns for part in column]
        self._inner = _core.Dictionary.like(parts)
        self._inner.insert(parts)
        if len(self) != len(parts[0]):
            raise UsageError("a dictionary has each key once, but it repeats one")

    def save(self, path: Path) -> None:
        """Write a file that C++ can load too. An old one is replaced atomically."""
        if not self._types:
            raise UsageError("a Dictionary has no types to save before its first insert")
        super().save(path)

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
        return Call(self._given, values).kept_key(values, "the key", any_shape=True, width=width)

    def insert(self, *columns: Values) -> Answer:
        """Give each key's code, and add those that are new. A key with a null gets -1.

        The columns may also come as one tuple.
        """
        key = self._read_columns(columns)
        if not self._types:
            if any(column.type == "null" for column in key.columns):
                return self._find(key)
            inner, kinds = (
                _core.Dictionary.like(key.columns),
                [one.decoded_kind for one in key.sources],
            )
            inner.reserve(self._reserved)
            with self._typing:
                if not self._is_typed:
                    self._context, self._inner, self._kinds = key.context, inner, kinds
                    self._is_typed = True
        return give_rows(key, self._inner.insert(key.columns), key.shape)

    def _find(self, key: Key) -> Answer:
        if self._types:
            return give(key, self._inner.find(key.columns, key.place), key.shape)
        none = numpy_arrays.read(key.context._handle, np.full(len(key.columns[0]), -1))
        return give(key, none, key.shape)

    def find(self, *columns: Values) -> Answer:
        """Give each key's code, or -1."""
        return self._find(self._read_columns(columns))

    def __contains__(self, key: Values) -> bool:
        return bool(self._types) and bool(self._find(self._read_single(key)) != -1)

    def keys(self, column: int | None = None) -> Answer:
        """The keys by code: one column, or by default all, as a tuple if there are several."""
        wanted = range(self._open.width) if column is None else [count_of(column, "column")]
        if not self._types:
            return np.empty(0)
        arrays = [self._own_keys(*one) for one in zip(self._inner.keys(list(wanted)), wanted)]
        return arrays[0] if len(arrays) == 1 else tuple(arrays)

    def reserve(self, keys: int) -> None:
        """Make room for this many keys. This reserves no room for the characters of strings."""
        self._open.reserve(count_of(keys, "keys"))
        self._reserved = keys
