"""The same few steps on the tables of pandas, Polars and Arrow."""

import importlib
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _to_numpy
from ._errors import WrongTypeError
from ._rows import Rows

Table: TypeAlias = Any
Named: TypeAlias = list[tuple[Hashable, Any]]

_ROW_BYTES = 8
# So much always fits, or nothing does.
_FEW_BYTES = 2**24


def _has_offsets(type_: Any) -> bool:
    return str(type_) in ("string", "binary", "large_string", "large_binary")


def _least_arrow_bytes(type_: Any) -> int:
    try:
        return int(type_.bit_width) // 8
    except ValueError:
        return (8 if str(type_).startswith("large") else 4) if _has_offsets(type_) else 0


def _check_strings_fit(column: Any, rows: Rows) -> None:
    """Arrow copies a string for each row that takes it, where NumPy and Polars share one."""
    count = len(rows.held)
    if (
        count > len(column)
        and count * column.get_total_buffer_size() > _FEW_BYTES
        and _has_offsets(column.type)
    ):
        lengths = importlib.import_module("pyarrow.compute").binary_length(column)
        rows.check_room(lengths.fill_null(0).to_numpy())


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

    @abstractmethod
    def least_bytes(self, columns: Sequence[Any]) -> int:
        """The host memory that a `taker` and these columns need for each row, at the least."""

    def type_of(self, column: Any) -> object:
        return column.dtype

    @abstractmethod
    def column(self, values: NDArray[Any], zone: str | None, sources: Sequence[Any]) -> Any:
        """Of numbers or times that came from these columns, with a null for each that is masked."""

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
            if isinstance(column.array, self.module.arrays.ArrowExtensionArray):
                _check_strings_fit(column.array.__arrow_array__(), rows)
            return column.array.take(rows.on_host, allow_fill=rows.has_gaps)

        def take(column: Any) -> Any:
            values = values_of(column)
            return self.module.Series(values, dtype=values.dtype, copy=False)

        return take

    def least_bytes(self, columns: Sequence[Any]) -> int:
        total, needs_rows = 0, False
        for column in columns:
            dtype = column.dtype
            plain = isinstance(dtype, np.dtype) and dtype.kind != "O"
            needs_rows = needs_rows or not plain
            if not plain and isinstance(column.array, self.module.arrays.ArrowExtensionArray):
                total += _least_arrow_bytes(column.array.__arrow_array__().type)
            else:
                total += getattr(dtype, "itemsize", 0)
        return total + _ROW_BYTES * needs_rows

    def column(self, values: NDArray[Any], zone: str | None, sources: Sequence[Any]) -> Any:
        pandas = self.module
        dtypes = [getattr(one.array, "categories", one).dtype for one in sources]
        if any(isinstance(dtype, pandas.ArrowDtype) for dtype in dtypes):
            column = Arrow(sys.modules["pyarrow"]).column(values, zone, ())
            return pandas.Series(pandas.arrays.ArrowExtensionArray(column))
        values = _to_numpy.filled(values)
        if np.ma.isMaskedArray(values) or any(hasattr(dtype, "numpy_dtype") for dtype in dtypes):
            return pandas.Series(pandas.array(np.asarray(values))).mask(np.ma.getmaskarray(values))
        column = pandas.Series(values)
        if zone is None:
            return column
        # A zone cannot be had back from its name.
        own = next((one.tz for one in dtypes if zone != "UTC" and hasattr(one, "tz")), "UTC")
        return column.dt.tz_localize("UTC").dt.tz_convert(own)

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

    def least_bytes(self, columns: Sequence[Any]) -> int:
        position_bytes, view_bytes = 4, 16
        total = _ROW_BYTES + position_bytes
        for column in columns:
            dtype = column.dtype
            if dtype.is_numeric() or dtype.is_temporal():
                total += column.estimated_size() // len(column) if len(column) else 0
            elif dtype in (self.module.String, self.module.Binary):
                total += view_bytes
        return total

    def column(self, values: NDArray[Any], zone: str | None, sources: Sequence[Any]) -> Any:
        return self.module.Series(Arrow(sys.modules["pyarrow"]).column(values, zone, ()))

    def concatenate(self, first: Any, second: Any) -> Any:
        if first.dtype != second.dtype and self.module.Null not in (first.dtype, second.dtype):
            first, second = first.cast(self.module.String), second.cast(self.module.String)
        frames = [first.to_frame("key"), second.to_frame("key")]
        return self.module.concat(frames, how="vertical_relaxed").to_series()

    def table(self, columns: Named) -> Table:
        return self.module.DataFrame(dict(columns))


def _cast(column: Any, type_: Any) -> Any:
    """pyarrow spoils some nested columns in a cast to their own type."""
    return column if column.type == type_ else column.cast(type_)


class Arrow(Library):
    def columns(self, table: Table) -> Named:
        return list(zip(table.column_names, table.columns))

    def _without_views(self, type_: Any) -> Any:
        """pyarrow can neither take, decode nor promote views."""
        arrow, types = self.module, self.module.types
        fields = [type_.field(number) for number in range(type_.num_fields)]
        fields = [field.with_type(self._without_views(field.type)) for field in fields]
        if types.is_struct(type_):
            return arrow.struct(fields)
        if types.is_large_list(type_):
            return arrow.large_list(*fields)
        if types.is_list(type_) or types.is_fixed_size_list(type_):
            return arrow.list_(*fields, getattr(type_, "list_size", -1))
        if types.is_dictionary(type_):
            values = self._without_views(type_.value_type)
            return arrow.dictionary(type_.index_type, values, type_.ordered)
        if types.is_string_view(type_):
            return arrow.large_string()
        return arrow.large_binary() if types.is_binary_view(type_) else type_

    def _takeable(self, column: Any) -> Any:
        column = _cast(column, self._without_views(column.type))
        try:
            return column.unify_dictionaries()
        except (self.module.ArrowInvalid, self.module.ArrowNotImplementedError):
            # The chunks' dictionaries hold nulls, or more values than their codes can number.
            return self._decoded(column)

    def _decoded(self, column: Any) -> Any:
        coded = self.module.types.is_dictionary(column.type)
        return column.cast(column.type.value_type) if coded else column

    def taker(self, rows: Rows) -> Callable[[Any], Any]:
        positions = self.module.array(rows.on_host, mask=rows.on_host < 0)

        def take(column: Any) -> Any:
            try:
                takeable = self._takeable(column)
                _check_strings_fit(takeable, rows)
                taken = takeable.take(positions)
                kept = taken.type == self._without_views(column.type)
                return _cast(taken, column.type) if kept else taken
            except (self.module.ArrowInvalid, self.module.ArrowNotImplementedError) as cause:
                raise WrongTypeError(
                    f"pyarrow cannot fetch the rows of a column of {column.type} ({cause}); cast "
                    "it, or leave it out"
                ) from None

        return take

    def least_bytes(self, columns: Sequence[Any]) -> int:
        return _ROW_BYTES + sum(_least_arrow_bytes(column.type) for column in columns)

    def type_of(self, column: Any) -> object:
        return column.type

    def column(self, values: NDArray[Any], zone: str | None, sources: Sequence[Any]) -> Any:
        column = self.module.chunked_array([self.module.array(values)])
        return column.cast(self.module.timestamp(column.type.unit, zone)) if zone else column

    def concatenate(self, first: Any, second: Any) -> Any:
        columns = [first, second]
        if first.type != second.type:
            columns = [self._decoded(self._takeable(one)) for one in columns]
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
