"""Searches, joins and groups of columns, on a GPU or a CPU.

A column is a NumPy array, a list, a pandas or Polars series, anything with Arrow's C interface, a
tensor, or an `Array`. A tuple of columns is one key. Searches and joins give rows, which are
positions as ``int64``, with -1 for no match. `take` fetches the values at them.

>>> import copse
>>> copse.SortedIndex([30, 10, 20]).floor([25, 5])
array([ 2, -1])
"""

from . import _core
from . import spatial as spatial
from ._calls.choices import where
from ._calls.groups import factorize, group_by, unique
from ._calls.joins import AsofJoiner, Joiner, asof_join, join
from ._calls.ranges import cluster_intervals, count_overlaps, nearest_join, overlap_join
from ._calls.searches import argsort, isin, searchsorted
from ._calls.windows import rolling
from ._columns.array import Array
from ._containers.dictionary import Dictionary
from ._containers.indexes import BST, BTree, HashTable, SortedIndex
from ._containers.intervals import IntervalIndex
from ._containers.points import PointIndex
from ._context import Context, devices
from ._errors import Error
from ._program import Program
from ._tables.aggregate import aggregate
from ._tables.merges import merge, merge_asof
from ._tables.rows import drop_duplicates, sort
from ._tables.table import Table
from ._tables.take import take

__version__: str = _core.version

__all__ = [
    "BST",
    "Array",
    "AsofJoiner",
    "BTree",
    "Context",
    "Dictionary",
    "Error",
    "HashTable",
    "IntervalIndex",
    "Joiner",
    "PointIndex",
    "Program",
    "SortedIndex",
    "Table",
    "aggregate",
    "argsort",
    "asof_join",
    "cluster_intervals",
    "count_overlaps",
    "devices",
    "drop_duplicates",
    "factorize",
    "group_by",
    "isin",
    "join",
    "merge",
    "merge_asof",
    "nearest_join",
    "overlap_join",
    "rolling",
    "searchsorted",
    "sort",
    "take",
    "unique",
    "where",
]

# Pickles and messages then name these, and not the modules behind them.
for _name in __all__:
    globals()[_name].__module__ = __name__
