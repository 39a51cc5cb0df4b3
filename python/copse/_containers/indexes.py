"""The four indexes from keys to rows."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from .. import _core
from .._columns import numpy_arrays
from .._columns.answers import Answer, give
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.array import Array
from .._columns.source import ON_HOST
from .._context import Context
from .._core import Column, Edit, Query, Saved
from .._errors import count_of
from .._files import Path
from .container import Container

_Listing: TypeAlias = Callable[[Sequence[Column], _core.Place], Sequence[Column]]


class Searchable(Container[_core.Index]):
    """What the indexes and the intervals share."""

    def _answer(self, query: Query, key: Key) -> Answer:
        return give(key, self._inner.answer(query, key.columns, key.place), key.shape)

    def _ask(self, query: Query, keys: Values) -> Answer:
        if type(keys) is not np.ndarray or keys.ndim != 1 or keys.dtype.kind not in "iuf":
            return self._answer(query, self._read(keys))
        # The general way would add a tenth to the time of a GPU's search of a short batch.
        column = numpy_arrays.read(self._context._handle, keys)
        return numpy_arrays.numbers(self._inner.answer(query, [column], ON_HOST))

    @staticmethod
    def _list(search: _Listing, key: Key) -> tuple[Answer, Answer]:
        offsets, rows = search(key.columns, key.place)
        return give(key, offsets), give(key, rows)


class _Index(Searchable):
    _saved_as: ClassVar[tuple[Saved, ...]] = (Saved.entries,)
    _layout: str

    def __init__(
        self, keys: Values, rows: Values = None, *, context: Context | None = None
    ) -> None:
        call = Call(context, keys, rows)
        key = call.kept_key(keys, "keys")
        self._context, self._kinds = call.context, [source.decoded_kind for source in key.sources]
        numbers = None if rows is None else self._read_rows(key, rows)
        self._inner = _core.Index.of_keys(self._layout, key.columns, numbers)

    def _read_rows(self, key: Key, rows: Values) -> Column:
        numbers = Call(self._context).key(rows, "rows", any_shape=True)
        check_paired(key.indexes + numbers.indexes)
        return numbers.only_column("rows")

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        rows = columns[1][0] if len(columns) == 2 else None
        self._inner = _core.Index.of_keys(self._layout, columns[0], rows)

    def find(self, keys: Values) -> Answer:
        """For each query, the row of the first key that equals it, or -1."""
        return self._ask(Query.find, keys)

    def contains(self, keys: Values) -> Answer:
        """For each query, whether the index has a key that equals it."""
        return self._ask(Query.contains, keys)

    def __contains__(self, key: Values) -> bool:
        return bool(self._answer(Query.contains, self._read_single(key)))

    def entries(self) -> tuple[Answer, Answer]:
        """The keys in order, as a tuple if they have several columns, and their rows."""
        *columns, rows = self._open.entries()
        keys = tuple(self._own_keys(column, place) for place, column in enumerate(columns))
        return keys if len(keys) > 1 else keys[0], numpy_arrays.numbers(
            _core.positions(rows, ON_HOST)
        )

    def device_entries(self) -> tuple[Answer, Array]:
        """The keys and rows that `entries` gives, but on the device, as `Array`."""
        *columns, rows = self._open.entries()
        keys = tuple(Array._of(self._context, column) for column in columns)
        wide = _core.positions(rows, _core.Place(True, None))
        return keys if len(keys) > 1 else keys[0], Array._of(self._context, wide)


class _OrderedIndex(_Index):
    def floor(self, keys: Values) -> Answer:
        """For each query, the row of the greatest ``key <= query``, or -1.

        Of equal keys, it takes the last.
        """
        return self._ask(Query.floor, keys)

    def ceiling(self, keys: Values) -> Answer:
        """For each query, the row of the least ``key >= query``, or -1.

        Of equal keys, it takes the first.
        """
        return self._ask(Query.ceiling, keys)

    def count_range(self, lows: Values, highs: Values) -> Answer:
        """For each pair of bounds, the number of keys with ``low <= key <= high``."""
        return self._answer(Query.count_range, self._read_bounds(lows, highs))

    def range(self, lows: Values, highs: Values) -> tuple[Answer, Answer]:
        """The rows of the keys with ``low <= key <= high``, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``, in key order.
        """
        return self._list(self._inner.list, self._read_bounds(lows, highs))


class _EditableIndex(_Index):
    def _store(self, edit: Edit, keys: Values, rows: Values) -> int:
        key = self._read(keys)
        added = self._inner.apply(edit, key.columns, self._read_rows(key, rows))
        return added if key.shape else bool(added)

    def insert(self, keys: Values, rows: Values) -> int:
        """Add the keys that are absent, each with its row, and give how many were added."""
        return self._store(Edit.insert, keys, rows)

    def insert_or_assign(self, keys: Values, rows: Values) -> int:
        """As `insert`, but a key that is already present gets the new row."""
        return self._store(Edit.insert_or_assign, keys, rows)

    def erase(self, keys: Values) -> int:
        """Remove the keys, and give the number that were present."""
        return self._inner.apply(Edit.erase, self._read(keys).columns, None)


class SortedIndex(_OrderedIndex):
    """The fastest ordered index, for keys that do not change. Duplicates are kept.

    Parameters
    ----------
    keys : column, or a tuple of up to 16 columns
        Of any types, and in any order. Strings go by their bytes, ordered categories by their
        categories, and a tuple by its first column, then by its second, and so on. A row with a
        null is left out.
    rows : column of integers, optional
        The number that searches give for each key, from 0 to 2^32 - 2. By default, its position.
    compact : bool
        Whether to use less memory, at the cost of slower searches.
    context : Context, optional

    Examples
    --------
    >>> index = copse.SortedIndex([30, 10, 20, 10])
    >>> index.floor([25.5, 5])
    array([ 2, -1])
    >>> index.find_all([10, 15])
    (array([0, 2, 2]), array([1, 3]))
    >>> quotes = copse.SortedIndex((["IBM", "AMD", "IBM"], [5, 7, 9]))
    >>> quotes.range((["IBM"], [0]), (["IBM"], [8]))
    (array([0, 1]), array([0]))
    """

    _layout = "sorted_index"
    _saved_as = (Saved.entries, Saved.column_entries)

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

    def lower_bound(self, keys: Values) -> Answer:
        """For each query, the number of keys that are less than it; -1 for a null."""
        return self._ask(Query.lower_bound, keys)

    def upper_bound(self, keys: Values) -> Answer:
        """For each query, the number of keys that are less than or equal to it; -1 for a null."""
        return self._ask(Query.upper_bound, keys)

    def count(self, keys: Values) -> Answer:
        """For each query, the number of keys that equal it."""
        return self._ask(Query.count_equal, keys)

    def find_all(self, keys: Values) -> tuple[Answer, Answer]:
        """For each query, the rows of all keys that equal it, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``, in input order.
        """
        return self._list(self._inner.list_equal, self._read(keys))

    def count_prefix(self, prefixes: Values) -> Answer:
        """For each prefix, the number of keys that start with it.

        The key must be one column of strings or bytes.

        Examples
        --------
        >>> copse.SortedIndex(["oak", "ash", "aspen"]).count_prefix(["as", "b", ""])
        array([2, 0, 3])
        """
        key = self._read(prefixes, "prefixes")
        return give(key, self._inner.count_prefix(key.columns, key.place), key.shape)

    def with_prefix(self, prefixes: Values) -> tuple[Answer, Answer]:
        """For each prefix, the rows of the keys that start with it, as ``(offsets, rows)``.

        Prefix ``i`` has ``rows[offsets[i]:offsets[i + 1]]``, in key order. The key must be one
        column of strings or bytes.

        Examples
        --------
        >>> copse.SortedIndex(["oak", "aspen", "ash"]).with_prefix(["as", "o"])
        (array([0, 2, 3]), array([2, 1, 0]))
        """
        return self._list(self._inner.with_prefix, self._read(prefixes, "prefixes"))


class HashTable(_EditableIndex):
    """The fastest index for exact matches, which you can edit. Of equal keys, it keeps the first.

    Parameters
    ----------
    keys : column of numbers, decimals or times, or a tuple of two
        They set the type; an empty list stands for ``int64``. Nulls are left out. A decimal of
        more than 18 digits must be the only column.
    rows, context
        As for `SortedIndex`.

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
    """An ordered index that you can edit. Only the first of equal keys is kept.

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
    """A binary search tree with the methods of `BTree`. For large batches, `BTree` is quicker.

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
