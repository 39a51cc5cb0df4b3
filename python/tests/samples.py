"""Random columns of every type and from every library, each with its values as plain Python.

A plain value is a tuple that compares as Copse should: by exact value, then NaN, then null.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from hypothesis import strategies as st

import copse

NAN, NULL = (1,), (2,)

INTEGERS = ["i8", "u8", "i4", "u4", "i2", "u2", "i1", "u1"]
NUMBERS = [*INTEGERS, "f8", "f4", "f2", "?"]
INSTANTS = ["M8[ns]", "M8[us]", "M8[ms]", "M8[s]", "M8[m]", "M8[D]"]
SPANS = ["m8[ns]", "m8[ms]", "m8[s]", "m8[h]"]
ORDERED = [NUMBERS, NUMBERS, INSTANTS, SPANS]
FAMILIES = [*ORDERED, ["str"], ["bytes"]]

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS |= {unit: n * 10**9 for unit, n in {"m": 60, "h": 3600, "D": 86400}.items()}
_EDGES = [2**bits + step for bits in (7, 8, 15, 24, 31, 32, 53, 63, 64) for step in (-1, 0, 1)]
_FRACTIONS = [0.1, 0.5, 1.5, -0.0, -0.5, 1e300, np.inf, -np.inf, np.nan, 5e-324]
_TEXTS = ["", "a", "ab", "b", "a\0", "a\0b", "é", "\U0001f333", "x" * 12, "x" * 13, "x" * 40 + "y"]


def _exactly(column):
    """In NumPy, which would round the integers beside a null."""
    if not isinstance(column, pa.Array | pl.Series | pd.api.extensions.ExtensionArray):
        return np.asanyarray(column)
    arrow = (
        column.to_arrow() if isinstance(column, pl.Series) else pa.array(column, from_pandas=False)
    )
    if pa.types.is_dictionary(arrow.type):
        arrow = arrow.dictionary_decode()
    if pa.types.is_temporal(arrow.type):
        return arrow.to_numpy(zero_copy_only=False)
    return np.array(arrow.to_pylist(), object)


def plain(column):
    """The values of any library's column."""
    array = _exactly(column).ravel()
    if array.dtype.kind in "Mm":
        unit = _NANOSECONDS[np.datetime_data(array.dtype)[0]]
        items = [None if n in (None, -(2**63)) else n * unit for n in array.astype("i8").tolist()]
    else:
        items = array.tolist()
    return [NULL if item is None else NAN if item != item else (0, item) for item in items]


def listed(answer):
    return np.asarray(answer).tolist()


def ranges(offsets, rows):
    offsets, rows = listed(offsets), listed(rows)
    assert (offsets[0], offsets[-1]) == (0, len(rows))
    return [rows[first:end] for first, end in zip(offsets, offsets[1:])]


def _pool(dtype, tame):
    if dtype in ("str", "bytes"):
        return _TEXTS if dtype == "str" else [text.encode() for text in _TEXTS] + [b"\xff"]
    kind = np.dtype(dtype).kind
    if kind in "Mm":
        unit = _NANOSECONDS[np.datetime_data(dtype)[0]]
        day = 86400 * 10**9 // unit
        return [0, 1, -1, day, -day, day + 1, 2 * day, *([] if tame else [day * 10**5, 2**63 - 1])]
    small = [0, 1, 2, 3, 5, -1, -2, 100]
    numbers = small if tame else small * 4 + _EDGES + [-edge for edge in _EDGES]
    if kind == "f":
        return numbers + ([0.5, 1.5, np.nan] if tame else _FRACTIONS * 2)
    limits = (0, 1) if kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return [number for number in numbers if limits[0] <= number <= limits[1]]


@st.composite
def arrays(draw, dtypes, size=None, tame=False):
    """Tame values are small, so that one type holds those of any two arrays."""
    dtype = draw(st.sampled_from(dtypes))
    size = draw(st.integers(0, 12)) if size is None else size
    items = draw(st.lists(st.sampled_from(_pool(dtype, tame)), min_size=size, max_size=size))
    with np.errstate(over="ignore"):
        return np.array(items, object if dtype in ("str", "bytes") else dtype)


def _unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1)


def _in_chunks(array):
    middle = len(array) // 2
    return pa.chunked_array([array[:middle], array[:0], array[middle:]])


def _with_dictionaries(array):
    return pa.chunked_array([chunk.dictionary_encode() for chunk in _in_chunks(array).chunks])


def _forms(array, nulls):
    """The ways in which libraries hold these values."""
    kind = array.dtype.kind
    masked = np.ma.MaskedArray(array, nulls)
    forms = {"masked": lambda: masked}
    # Without any string, an Array would be of floats.
    if kind != "O" or not nulls.all():
        forms["device"] = lambda: copse.Array(masked)
    if not nulls.any():
        forms["array"] = lambda: array
        forms["strided"] = lambda: array[::-1].repeat(2)[::-2]
        if kind != "O":
            forms["swapped"] = lambda: array.astype(array.dtype.newbyteorder())
            forms["unaligned"] = lambda: _unaligned(array)
    if kind in "Mm" and np.datetime_data(array.dtype)[0] not in ("s", "ms", "us", "ns"):
        return forms
    if not nulls.any():
        forms["pandas series"] = lambda: pd.Series(array)
    if array.dtype == "f2" or (kind == "O" and len(array) == 0):
        return forms

    def arrow():
        return pa.array(np.concatenate([array, array]), mask=np.tile(nulls, 2))[len(array) :]

    forms["arrow"] = arrow
    forms["chunks"] = lambda: _in_chunks(arrow())
    forms["dictionaries"] = lambda: _with_dictionaries(arrow())
    forms["dictionary"] = lambda: arrow().dictionary_encode()
    forms["pandas on arrow"] = lambda: pd.Series(pd.arrays.ArrowExtensionArray(arrow()))
    if kind not in "Mm":
        forms["polars"] = lambda: pl.Series(arrow())
    if kind in "iu":
        forms["pandas nullable"] = lambda: pd.Index(pd.arrays.IntegerArray(array, nulls))
    if kind == "f":
        forms["pandas nullable"] = lambda: pd.arrays.FloatingArray(array, nulls)
    if not nulls.all():
        forms["list"] = lambda: [None if null else item for item, null in zip(array, nulls)]
    return forms


@dataclass
class Sample:
    form: str
    array: np.ndarray
    values: list
    column: object = field(repr=False)

    @property
    def keys(self):
        """Its values, for the calls in which a NaN is a null in pandas' NumPy columns."""
        return nan_as_null(self.values) if self.form == "pandas series" else self.values


def nan_as_null(values):
    return [NULL if value == NAN else value for value in values]


@st.composite
def samples(draw, dtypes, size=None, tame=False, with_nulls=True):
    array = draw(arrays(dtypes, size, tame))
    nulls = np.zeros(len(array), bool)
    if with_nulls and draw(st.booleans()):
        nulls = draw(arrays(["?"], len(array))) & draw(arrays(["?"], len(array)))
    forms = _forms(array, nulls)
    form = draw(st.sampled_from(list(forms)))
    return Sample(form, array, plain(np.ma.MaskedArray(array, nulls)), forms[form]())


@dataclass
class Key:
    """One column, or a tuple of them. Its values are tuples."""

    parts: list

    @property
    def column(self):
        columns = tuple(part.column for part in self.parts)
        return columns if len(columns) > 1 else columns[0]

    @property
    def values(self):
        return list(zip(*[part.values for part in self.parts]))

    @property
    def keys(self):
        return list(zip(*[part.keys for part in self.parts]))


@st.composite
def keys(draw, families, size=None, **options):
    size = draw(st.integers(0, 12)) if size is None else size
    return Key([draw(samples(dtypes, size, **options)) for dtypes in families])


def shapes(families=FAMILIES, most=3):
    """A family of types for each column of a key."""
    return st.lists(st.sampled_from(families), min_size=1, max_size=most)


def present(keys):
    """The keys without a null, each with its row."""
    return [(key, row) for row, key in enumerate(keys) if NULL not in key]


def check_intervals(index, ends, half_open, lows, highs):
    """`ends` has each interval's plain low and high end, and the queries are two `Key`s."""
    intervals = sorted((low, row, high) for row, (low, high) in enumerate(ends))
    before = tuple.__lt__ if half_open else tuple.__le__
    met = [
        [
            row
            for first, row, last in intervals
            if NULL not in low + high
            and all(before(a, b) for a in (first, low) for b in (last, high))
        ]
        for low, high in zip(lows.keys, highs.keys)
    ]
    assert ranges(*index.overlaps(lows.column, highs.column)) == met
    assert listed(index.count_overlaps(lows.column, highs.column)) == list(map(len, met))

    def innermost(point):
        around = [one for one in intervals if one[0] <= point and before(point, one[2])]
        latest = [(last, row) for first, row, last in around if first == around[-1][0]]
        return min(latest)[1] if latest and NULL not in point else -1

    assert listed(index.innermost(lows.column)) == list(map(innermost, lows.keys))
