"""The same few steps on the tables of pandas, Polars and Arrow."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _to_numpy
from ._errors import WrongTypeError
from ._rows import Rows

Table: TypeAlias = Any
Named: TypeAlias = list[tuple[Hashable, Any]]


class Library(ABC):
    #: Whether its own joins match a null key with another.
    nulls_equal = False

    def __init__(self, module: Any) -> None:
        self.module = module

    @abstractmethod
    def columns(self, table: Table) -> Named: ...

    @abstractmethod
    def taker(self, rows: Rows) -> Callable[[Any], Any]:
        """What fetches a column by these rows, with a null in each gap."""

    def type_of(self, column: Any) -> object:
        return column.dtype

    @abstractmethod
    def column(self, values: NDArray[Any], zone: str | None) -> Any:
        """Of numbers or times, with a null for each that is masked."""

    @abstractmethod
    def concatenate(self, first: Any, second: Any) -> Any:
        """Of one type, or of strings."""

    @abstractmethod
    def table(self, columns: Named) -> Table: ...


class Pandas(Library):
    nulls_equal = True

    def columns(self, table: Table) -> Named:
        return list(table.reset_index(drop=True).items())

    def taker(self, rows: Rows) -> Callable[[Any], Any]:
        def values_of(column: Any) -> Any:
            if isinstance(column.dtype, np.dtype):
                if (fetched := rows.fetched_on_device(column.values)) is not None:
                    return fetched
                if column.dtype.kind not in "Mm":
                    extensions = self.module.api.extensions
                    return extensions.take(column.values, rows.on_host, allow_fill=rows.has_gaps)
            return column.array.take(rows.on_host, allow_fill=rows.has_gaps)

        def take(column: Any) -> Any:
            values = values_of(column)
            return self.module.Series(values, dtype=values.dtype, copy=False)

        return take

    def column(self, values: NDArray[Any], zone: str | None) -> Any:
        values = _to_numpy.filled(values)
        if isinstance(values, np.ma.MaskedArray):
            return self.module.Series(self.module.array(values.data)).mask(values.mask)
        column = self.module.Series(values)
        return column.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else column

    def concatenate(self, first: Any, second: Any) -> Any:
        return self.module.concat(
            [one for one in (first, second) if len(one)] or [first], ignore_index=True
        )

    def table(self, columns: Named) -> Table:
        table = self.module.concat([column for _, column in columns], axis=1, ignore_index=True)
        table.columns = [name for name, _ in columns]
        return table


class Polars(Library):
    def columns(self, table: Table) -> Named:
        return [(column.name, column) for column in table.get_columns()]

    def taker(self, rows: Rows) -> Callable[[Any], Any]:
        positions = self.module.Series(rows.on_host).cast(
            self.module.get_index_type(), strict=False
        )
        return lambda column: column.gather(positions)

    def column(self, values: NDArray[Any], zone: str | None) -> Any:
        return self.module.Series(Arrow(sys.modules["pyarrow"]).column(values, zone))

    def concatenate(self, first: Any, second: Any) -> Any:
        if first.dtype != second.dtype and self.module.Null not in (first.dtype, second.dtype):
            first, second = first.cast(self.module.String), second.cast(self.module.String)
        frames = [first.to_frame("key"), second.to_frame("key")]
        return self.module.concat(frames, how="vertical_relaxed").to_series()

    def table(self, columns: Named) -> Table:
        return self.module.DataFrame(dict(columns))


class Arrow(Library):
    def columns(self, table: Table) -> Named:
        return list(zip(table.column_names, table.columns))

    def _plain(self, column: Any) -> Any:
        """pyarrow can neither take nor promote views."""
        arrow = self.module
        plain = {
            arrow.string_view(): arrow.large_string(),
            arrow.binary_view(): arrow.large_binary(),
        }
        return column.cast(plain.get(column.type, column.type))

    def taker(self, rows: Rows) -> Callable[[Any], Any]:
        positions = self.module.array(rows.on_host, mask=rows.on_host < 0)
        return lambda column: self._plain(column).take(positions).cast(column.type)

    def type_of(self, column: Any) -> object:
        return column.type

    def column(self, values: NDArray[Any], zone: str | None) -> Any:
        column = self.module.chunked_array([self.module.array(values)])
        return column.cast(self.module.timestamp(column.type.unit, zone)) if zone else column

    def concatenate(self, first: Any, second: Any) -> Any:
        columns = [first, second]
        if first.type != second.type:
            types = [getattr(one.type, "value_type", one.type) for one in columns]
            columns = [self._plain(one.cast(type_)) for one, type_ in zip(columns, types)]
        tables = [self.module.table({"key": one}) for one in columns]
        return self.module.concat_tables(tables, promote_options="permissive")["key"]

    def table(self, columns: Named) -> Table:
        return self.module.table([column for _, column in columns], [name for name, _ in columns])


def library_of(left: Table, right: Table) -> Library:
    for name, class_name, library in [
        ("pandas", "DataFrame", Pandas),
        ("polars", "DataFrame", Polars),
        ("pyarrow", "Table", Arrow),
    ]:
        module = sys.modules.get(name)
        if module and all(
            isinstance(table, getattr(module, class_name)) for table in (left, right)
        ):
            return library(module)
    given = [
        f"{type(one).__module__.partition('.')[0]}.{type(one).__name__}" for one in (left, right)
    ]
    raise WrongTypeError(
        f"left is a {given[0]} and right a {given[1]}; give two of pandas.DataFrame, "
        "polars.DataFrame or pyarrow.Table"
    )
