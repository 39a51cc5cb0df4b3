"""pandas' frames. Importing this imports pandas."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .._columns.arguments import Call
from .._columns.pandas_arrays import write_any
from .._columns.source import OBJECT_TYPE, Kind, Source
from .._core import Column
from .._errors import UsageError
from .frames import Frame, Key, Named

# pandas warns of a frame of over 100 blocks. So many leave room for the user's own.
_MOST_BLOCKS = 64


def _series(values: Any) -> Any:
    """Without the dtype, pandas would take objects for strings or times."""
    if isinstance(values, pd.Series):
        return values
    return pd.Series(values, dtype=values.dtype, copy=False)


def _dtype_of_values(column: Any) -> Any:
    return getattr(column.dtype, "categories", column).dtype


def _with_nans(values: Any, dtype: Any) -> Any:
    """As pandas gives those of this dtype if it has to put a gap among them."""
    if not isinstance(dtype, np.dtype) or dtype.kind not in "biu":
        return values
    wide = object if dtype.kind == "b" else np.float64
    if isinstance(values.dtype, np.dtype):
        return _series(values).astype(wide)
    return values.to_numpy(wide, na_value=np.nan)


def data_frame(columns: Sequence[Any], size: int) -> Any:
    """With numbers for the columns' names."""
    columns = [_series(one) if one.dtype.kind == "O" else one for one in columns]
    is_wide = sum(isinstance(column.dtype, np.dtype) for column in columns) > _MOST_BLOCKS
    return pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(size), copy=is_wide)


class PandasFrame(Frame):
    nulls_equal = True

    def __init__(self, call: Call, side: str, table: Any) -> None:
        self.index, self.labels, self.depth = table.index, table.columns, table.columns.nlevels
        table = table.copy(deep=False)
        table.index = pd.RangeIndex(len(table))
        super().__init__(call, side, table, table.columns)

    @cached_property
    def columns(self) -> list[Any]:
        return [column for _, column in self.table.items()]

    def column_at(self, place: int) -> Any:
        return self.table.iloc[:, place]

    def write(self, column: Column, kind: Kind | None) -> Any:
        return write_any(column, kind)

    def key(self, name: Any) -> Key:
        if not pd.api.types.is_hashable(name) or name not in self.index.names:
            is_stem = isinstance(name, str) and self.depth > 1
            return super().key(self._padded(name) if is_stem else name)
        if name in self.names or self.index.names.count(name) > 1:
            raise UsageError(f"{self.side} has a level {name!r}, and another level or column too")
        level: int = self.index.names.index(name)
        return self.index_keys()[level]._replace(name=name)

    def with_labels(self) -> Named:
        # A level that a column repeats, as `set_index(drop=False)` leaves it, is left out.
        levels: Named = []
        for number, name in enumerate(self.index.names):
            if name is not None:
                level = _series(self.index.get_level_values(number))
                if name not in self.names or not level.equals(self.table[name]):
                    levels.append((name, level))
        return levels + super().with_labels()

    def _padded(self, name: Any) -> Any:
        return name if isinstance(name, tuple) else (name, *[""] * (self.depth - 1))

    def index_keys(self) -> list[Key]:
        levels = map(self.index.get_level_values, range(self.index.nlevels))
        return [Key(self.call.source(_series(one)), level=i) for i, one in enumerate(levels)]

    def fetch(self, columns: Sequence[Any], rows: Column | None, gaps: bool) -> list[Any]:
        if rows is None:
            shares = int(pd.__version__[0]) > 2 or pd.options.mode.copy_on_write is True
            return [_series(column).copy(deep=not shares) for column in columns]
        if not gaps:
            return self.take(columns, rows)
        if self.size <= len(rows):
            return self.take([_with_nans(one, one.dtype) for one in columns], rows)
        fetched = self.take(columns, rows)
        return [_with_nans(one, column.dtype) for one, column in zip(fetched, columns)]

    def fetch_index(self, rows: Column | None, gaps: bool) -> Any:
        index = self.index
        if rows is None:
            return index.copy()
        if not isinstance(index, pd.MultiIndex):
            return self.index_of([(index.name, *self.fetch([index], rows, gaps))])
        coded = [pd.Categorical.from_codes(*pair) for pair in zip(index.codes, index.levels)]
        codes = [level.codes for level in self.take(coded, rows)]
        return pd.MultiIndex(index.levels, codes, names=index.names, verify_integrity=False)

    def index_of(self, levels: Named) -> Any:
        made = [pd.Index(one, one.dtype, False, name, False) for name, one in levels]
        return pd.MultiIndex.from_arrays(made) if len(made) > 1 else made[0]

    def sortable(self, values: Any) -> Column:
        if values.dtype == "category":
            return super().sortable(pd.Categorical(values, ordered=True))
        column = super().sortable(values)
        if column.type != OBJECT_TYPE:
            return column
        return super().sortable(pd.Categorical.from_codes(*pd.factorize(values, True), True))

    def both(self, left: Source, right: Source) -> Any:
        pair = left.values, right.values
        dtypes, types = list(map(_dtype_of_values, pair)), {left.column.type, right.column.type}
        # The core copies plain numbers on all threads.
        is_plain = isinstance(pair[0].dtype, np.dtype) and types == {pair[0].dtype.name}
        if pair[0].dtype == pair[1].dtype and not is_plain:
            return self.concatenate(*pair)
        # A side without values has no say.
        with_values = [dtype for dtype, one in zip(dtypes, pair) if one.count()] or dtypes
        has_only_text = types <= {"str", "bytes", "null"}
        stay_objects = (any if has_only_text else all)(dtype == "O" for dtype in with_values)
        if stay_objects or OBJECT_TYPE in types:
            dtype = dtypes[0] if dtypes[0] == dtypes[1] else object
            return self.concatenate(*[one.astype(dtype) for one in pair])
        return _series(self._in_one_type(left, right))

    def kind_for(self, column: Column, *sources: Source) -> Kind:
        """Arrow's dtypes go first, then a zone or a mask."""
        dtypes = [_dtype_of_values(source.values) for source in sources]
        if arrows := [dtype for dtype in dtypes if isinstance(dtype, pd.ArrowDtype)]:
            own = super().kind_for(column, *sources)
            return own if own.dtype in arrows else Kind(own.module, arrows[0], widens=True)
        if zone := sources[0].kind.zone:
            dtypes[0] = pd.DatetimeTZDtype(tz=zone)
        return Kind("pandas_arrays", next((t for t in dtypes if not isinstance(t, np.dtype)), None))

    def column_of(self, values: Any) -> Any:
        dtype = object if getattr(values, "dtype", None) == "object" else None
        return pd.Series(getattr(values, "array", values), dtype=dtype, copy=True)

    def categories(self, names: list[str]) -> Any:
        return pd.Categorical(names, names)

    def concatenate(self, first: Any, second: Any) -> Any:
        return pd.concat([one for one in (first, second) if len(one)] or [first], ignore_index=True)

    def assemble(self, named: Named, index: Any = None) -> Any:
        table = data_frame([one for _, one in named], len(named[0][1] if named else index))
        names, labels = [name for name, _ in named], self.labels
        if names == self.names:
            table.columns = labels.copy()
        elif self.depth > 1 and {len(self._padded(name)) for name in names} == {self.depth}:
            table.columns = pd.MultiIndex.from_tuples(map(self._padded, names), names=labels.names)
        else:
            table.columns = pd.Index(names, name=labels.name, tupleize_cols=False)
        if index is not None:
            table.index = index
        return table
