"""The four indexes from keys to rows."""

from collections.abc import Sequence
from typing import Any, Self

from . import _core, _keys, _to_numpy
from ._array import Answer, Array, answer_each
from ._columns import NO_ROW, Column, Remainder, as_rows, either, fill
from ._container import Path, count_of, narrowed
from ._context import Context
from ._conversion import without_loss
from ._core import Data, Edit, Query, Rounding, Saved
from ._errors import UsageError, WrongTypeError
from ._keys import Key, Values
from ._searchable import Searchable
from ._types import INT64


def checked_rows(device: _core.Context, rows: Column, count: int, name: str, end: int) -> Data:
    """One for each of `count` keys, all below `end`."""
    if rows.type.kind not in "iu" and len(rows) != 0:
        raise WrongTypeError(f"{name} must be integers, not {rows.type}")
    if len(rows) != count:
        raise UsageError(f"{count} keys came with {len(rows)} in {name}; give one for each")
    data, missed = as_rows(device, rows.data)
    largest = _core.largest(
        device, fill(device, data, either(device, [missed, rows.nulls]), NO_ROW)
    )
    if count != 0 and largest >= end:
        raise UsageError(f"{name} must be from 0 to {end - 1}, without nulls")
    return data


class _Index(Searchable):
    _saved_as = (Saved.entries,)
    _layout: str

    def __init__(
        self, keys: Values, rows: Values = None, *, context: Context | None = None
    ) -> None:
        self._context = _keys.context_for(context, keys, rows)
        self._build(
            _keys.read(self._context, keys, "keys").columns,
            None if rows is None else _keys.read_one(self._context, rows, "rows"),
        )

    @classmethod
    def _of(cls, context: Context, columns: Sequence[Column]) -> Self:
        index = object.__new__(cls)
        index._context = context
        index._build(columns, None)
        return index

    def _build(self, columns: Sequence[Column], rows: Column | None) -> None:
        device = self._context._handle
        self._adopt_types(columns)
        keys, nulls = self._convert(columns)
        present = Remainder(device, nulls)
        numbers = present.rows if rows is None else present.of(self._rows(rows, len(keys)))
        self._inner = _core.Index.of_keys(device, self._layout, present.of(keys), numbers)

    def _rows(self, rows: Column, count: int) -> Data:
        return checked_rows(self._context._handle, rows, count, "rows", NO_ROW)

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        self._build(columns[0], columns[1][0] if len(columns) == 2 else None)

    def _ask(self, query: Query, keys: Values, way: Rounding, otherwise: int) -> Answer:
        if self._is_plain(keys):
            return self._answer_plain(query, keys)
        return self._answer(query, self._read(keys, "keys"), way, otherwise)

    def _answer(self, query: Query, key: Key, way: Rounding, otherwise: int) -> Answer:
        if self._are_ready(key.columns):
            return self._stream(query, key)

        def answer(columns: Sequence[Column]) -> Data:
            data, missed = self._convert(columns, way)
            return fill(self._context._handle, self._open.answer(query, [data]), missed, otherwise)

        return answer_each(key, answer, query is Query.contains)

    def find(self, keys: Values) -> Answer:
        """For each key, the row of the first equal one, or -1."""
        return self._ask(Query.find, keys, Rounding.exact, NO_ROW)

    def contains(self, keys: Values) -> Answer:
        """For each key, whether an equal one is present."""
        return self._ask(Query.contains, keys, Rounding.exact, 0)

    def __contains__(self, key: Values) -> bool:
        return bool(self._answer(Query.contains, self._read_single(key), Rounding.exact, 0))

    def _entries(self) -> tuple[list[Column], Data]:
        device = self._context._handle
        keys, rows = self._open.entries()
        parts = _core.split_pairs(device, keys) if len(self._types) == 2 else (keys,)
        return [narrowed(device, *one) for one in zip(parts, self._types)], rows

    def entries(self) -> tuple[Answer, Answer]:
        """The keys in order, as a tuple if they are pairs, and their rows."""
        device = self._context._handle
        columns, rows = self._entries()
        keys = tuple(_to_numpy.values(device, column) for column in columns)
        return keys if len(keys) == 2 else keys[0], _to_numpy.rows(device, rows)

    def device_entries(self) -> tuple[Answer, Array]:
        """The same, as `Array`."""
        columns, rows = self._entries()
        keys = tuple(Array._of(self._context, column) for column in columns)
        wide = Column(_core.widen_rows(self._context._handle, rows, None), INT64)
        return keys if len(keys) == 2 else keys[0], Array._of(self._context, wide)


class _OrderedIndex(_Index):
    def floor(self, keys: Values) -> Answer:
        """For each key, the row of the last one that is not greater, or -1."""
        return self._ask(Query.floor, keys, Rounding.floor, NO_ROW)

    def ceiling(self, keys: Values) -> Answer:
        """For each key, the row of the first one that is not less, or -1."""
        return self._ask(Query.ceiling, keys, Rounding.ceiling, NO_ROW)

    def _bounds(self, columns: Sequence[Column]) -> tuple[Data, Data, Data | None]:
        low = self._convert(columns[: len(self._types)], Rounding.ceiling)
        high = self._convert(columns[len(self._types) :], Rounding.floor)
        return low.data, high.data, either(self._context._handle, [low.missed, high.missed])

    def count_range(self, lows: Values, highs: Values) -> Answer:
        """For each pair of bounds, the number of keys with ``low <= key <= high``."""
        key = self._read_bounds(lows, highs)
        if self._are_ready(key.columns):
            return self._stream(Query.count_range, key)

        def answer(columns: Sequence[Column]) -> Data:
            low, high, missed = self._bounds(columns)
            counts = self._open.answer(Query.count_range, [low, high])
            return fill(self._context._handle, counts, missed, 0)

        return answer_each(key, answer)

    def range(self, lows: Values, highs: Values) -> tuple[Answer, Answer]:
        """The rows of those keys, in key order, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``.
        """
        key = self._read_bounds(lows, highs)
        return self._list(key, *self._bounds(key.columns))


class _EditableIndex(_Index):
    def _store(self, edit: Edit, keys: Values, rows: Values) -> int:
        device = self._context._handle
        key = self._read(keys, "keys")
        numbers = _keys.read(self._context, rows, "rows", any_shape=True)
        _keys.check_width(numbers, "rows", 1, "a column")
        exact = [without_loss(device, *one) for one in zip(key.columns, self._types)]
        data, nulls = self._convert(exact)
        present = Remainder(device, nulls)
        values = self._rows(numbers.columns[0], len(key))
        added = self._open.apply(edit, present.of(data), present.of(values))
        return added if key.shape else bool(added)

    def insert(self, keys: Values, rows: Values) -> int:
        """Add the keys that are absent, and give their number."""
        return self._store(Edit.insert, keys, rows)

    def insert_or_assign(self, keys: Values, rows: Values) -> int:
        """The same, but a key that is present gets its new row."""
        return self._store(Edit.insert_or_assign, keys, rows)

    def erase(self, keys: Values) -> int:
        """Remove the keys, and give the number that were present."""
        data, missed = self._convert(self._read(keys, "keys").columns)
        possible = Remainder(self._context._handle, missed).of(data)
        return self._open.apply(Edit.erase, possible, possible)


class SortedIndex(_OrderedIndex):
    """The fastest ordered search, over keys that do not change. Equal keys all stay.

    Parameters
    ----------
    keys : column of numbers or times, or a tuple of two
        In any order. Nulls are left out.
    rows : column of integers, optional
        What each key stands for, from 0 to 2^32 - 2. By default, its position.
    compact : bool
        Whether to give up speed for memory.
    context : Context, optional

    Examples
    --------
    >>> index = copse.SortedIndex([30, 10, 20, 10])
    >>> index.floor([25.5, 5])
    array([ 2, -1])
    >>> index.find_all([10, 15])
    (array([0, 2, 2]), array([1, 3]))
    """

    _layout = "sorted_index"

    def __init__(
        self,
        keys: Values,
        rows: Values = None,
        *,
        compact: bool = False,
        context: Context | None = None,
    ) -> None:
        self._choose_layout(compact)
        super().__init__(keys, rows, context=context)

    def _choose_layout(self, compact: bool) -> None:
        self._layout = "compact_index" if compact else "sorted_index"

    @classmethod
    def load(cls, path: Path, *, compact: bool = False, context: Context | None = None) -> Self:
        """Read a file that any index has saved, in Python or C++."""
        index = object.__new__(cls)
        index._choose_layout(compact)
        index._load(path, context)
        return index

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "compact": self._layout == "compact_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._choose_layout(state["compact"])
        super().__setstate__(state)

    def _rank(self, key: Key, upper: bool, of_null: int) -> Answer:
        query = Query.upper_bound if upper else Query.lower_bound
        if self._are_ready(key.columns):
            return self._stream(query, key)
        device = self._context._handle

        def answer(columns: Sequence[Column]) -> Data:
            data, beyond = self._convert(columns, Rounding.floor if upper else Rounding.ceiling)
            ranks = fill(
                device, self._open.answer(query, [data]), beyond, 0 if upper else len(self)
            )
            return fill(device, ranks, either(device, (one.nulls for one in columns)), of_null)

        return answer_each(key, answer)

    def _bound(self, keys: Values, upper: bool) -> Answer:
        if self._is_plain(keys):
            return self._answer_plain(Query.upper_bound if upper else Query.lower_bound, keys)
        return self._rank(self._read(keys, "keys"), upper, NO_ROW)

    def lower_bound(self, keys: Values) -> Answer:
        """For each key, the number of those that are less; -1 for a null."""
        return self._bound(keys, False)

    def upper_bound(self, keys: Values) -> Answer:
        """For each key, the number of those that are not greater; -1 for a null."""
        return self._bound(keys, True)

    def count(self, keys: Values) -> Answer:
        """For each key, the number of equal ones."""
        return self._ask(Query.count_equal, keys, Rounding.exact, 0)

    def find_all(self, keys: Values) -> tuple[Answer, Answer]:
        """The rows of all equal keys, in input order, as `range` gives them."""
        key = self._read(keys, "keys")
        data, missed = self._convert(key.columns)
        return self._list(key, data, data, missed)


class HashTable(_EditableIndex):
    """The fastest exact search, with edits. Of equal keys, the first stays.

    Parameters
    ----------
    keys, rows, context
        As for `SortedIndex`. The keys set the type; an empty list stands for ``int64``.

    Examples
    --------
    >>> table = copse.HashTable([7, 3])
    >>> table.insert([3, 9], [5, 6])
    1
    >>> table.find([3, 9, 4])
    array([ 1,  6, -1])
    """

    _layout = "hash_table"

    def reserve(self, entries: int) -> None:
        """Make room, so that the table need not grow up to this size."""
        self._open.reserve(count_of(entries, "entries"))


class BTree(_OrderedIndex, _EditableIndex):
    """An ordered search, with edits. Of equal keys, the first stays.

    Parameters
    ----------
    keys, rows, context
        As for `HashTable`.

    Examples
    --------
    >>> tree = copse.BTree([10, 20, 30])
    >>> tree.erase(20)
    1
    >>> tree.ceiling([15])
    array([2])
    """

    _layout = "btree"


class BST(_OrderedIndex, _EditableIndex):
    """A binary tree with the calls of `BTree`, which is quicker at large batches.

    Parameters
    ----------
    keys, rows, context
        As for `HashTable`.

    Examples
    --------
    >>> 20 in copse.BST([10, 20, 30])
    True
    """

    _layout = "bst"
