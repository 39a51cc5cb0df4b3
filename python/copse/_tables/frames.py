"""What the calls need of a table, and the tables of Polars and Arrow."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .._columns import arrow_arrays
from .._columns.arguments import Call, check_paired
from .._columns.source import Kind, Rows, Source, taken
from .._core import Column
from .._errors import MissingColumnError, UsageError, WrongTypeError, naming

Named: TypeAlias = list[tuple[Hashable, Any]]

_MOST_LISTED_NAMES = 20


class Key(NamedTuple):
    """A column of a table, a level of its index, or an array beside it."""

    source: Source
    #: None if it was not given by name.
    name: Hashable = None
    #: Its number among the table's columns.
    place: int | None = None
    #: Its number among the levels of the index.
    level: int | None = None


class Frame(ABC):
    """A table of pandas, Polars or Arrow, as one call sees it. A column is read when asked for."""

    #: Whether its library's joins match a null key with another.
    nulls_equal = False
    #: pandas' labels of its rows.
    index: Any = None
    #: The levels that the names of its columns have.
    depth = 1

    def __init__(self, call: Call, side: str, table: Any, names: Sequence[Hashable]) -> None:
        self.call, self.side, self.table = call, side, table
        self.size, self.names = len(table), list(names)

    @cached_property
    def columns(self) -> list[Any]:
        return [self.column_at(place) for place in range(len(self.names))]

    @cached_property
    def _places(self) -> dict[Hashable, int | None]:
        """With None for a name that repeats."""
        places: dict[Hashable, int | None] = {}
        for place, name in enumerate(self.names):
            places[name] = None if name in places else place
        return places

    def source(self, name: Hashable) -> Source:
        return self.key(name).source

    def key_columns(self, names: Sequence[Hashable]) -> list[Column]:
        """Without names, all its columns."""
        pandas_series = getattr(sys.modules.get("pandas"), "Series", ())
        indexes = [one.index for one in names if isinstance(one, pandas_series)]
        check_paired(indexes if self.index is None else [self.index, *indexes])
        sources = map(self.source, names) if names else map(self.call.source, self.columns)
        columns = []
        for name, source in zip(names or self.names, sources):
            with naming(f"column {name!r}"):
                columns.append(source.key_column)
        return columns

    def with_labels(self) -> Named:
        """Its columns, after the levels of its index that have a name."""
        return list(zip(self.names, self.columns))

    def key(self, name: Any) -> Key:
        try:
            hash(name)
        except TypeError:
            if isinstance(name, set | dict) or not hasattr(name, "__len__"):
                raise WrongTypeError("keys are the names of columns, or arrays") from None
            if len(name) != self.size:
                raise UsageError(f"{self.side} has {self.size} rows, its key {len(name)}") from None
            return Key(self.call.source(self.column_of(name)))
        if name not in self._places:
            listed, others = self.names[:_MOST_LISTED_NAMES], len(self.names) - _MOST_LISTED_NAMES
            more = f" and {others} more" if others > 0 else ""
            raise MissingColumnError(f"{self.side} has no column {name!r}; it has {listed}{more}")
        if (place := self._places[name]) is None:
            raise UsageError(f"{self.side} has more than one column {name!r}")
        return Key(self.call.source(self.column_at(place)), name, place)

    def index_keys(self) -> list[Key]:
        raise UsageError(f"only pandas' tables have an index; name columns in {self.side}_on")

    def take(self, columns: Sequence[Any], rows: Column) -> list[Any]:
        return taken([self.call.source(column) for column in columns], Rows(rows))

    def fetch(self, columns: Sequence[Any], rows: Column | None, gaps: bool) -> list[Any]:
        """As its library's joins give them. Without rows, they are all, and may be shared."""
        return list(columns) if rows is None else self.take(columns, rows)

    def fetch_index(self, rows: Column | None, gaps: bool) -> Any:
        return None

    def index_of(self, levels: Named) -> Any:
        return None

    def sortable(self, values: Any) -> Column:
        return self.call.source(values).key_column

    def both(self, left: Source, right: Source) -> Any:
        """End to end. The libraries would round or refuse numbers and times of two types."""
        if left.kind.dtype == right.kind.dtype:
            return self.concatenate(left.values, right.values)
        return self._in_one_type(left, right)

    def _in_one_type(self, left: Source, right: Source) -> Any:
        column = _core.concatenate(_core.in_one_type(left.key_column, right.key_column))
        return self.kind_for(column, left, right).write(column)

    def kind_for(self, column: Column, *sources: Source) -> Kind:
        fitting = (one.kind for one in sources if one.column.type == column.type)
        return next(fitting, sources[0].kind._replace(widens=True))

    @abstractmethod
    def column_at(self, place: int) -> Any: ...

    @abstractmethod
    def write(self, column: Column, kind: Kind | None) -> Any:
        """A column of its library, whatever the `kind`."""

    @abstractmethod
    def column_of(self, values: Any) -> Any: ...

    @abstractmethod
    def categories(self, names: list[str]) -> Any:
        """A categorical column of these."""

    @abstractmethod
    def concatenate(self, first: Any, second: Any) -> Any:
        """Of one type."""

    @abstractmethod
    def assemble(self, named: Named, index: Any = None) -> Any: ...


class PolarsFrame(Frame):
    def __init__(self, call: Call, side: str, table: Any) -> None:
        self.polars = sys.modules["polars"]
        super().__init__(call, side, table, table.columns)

    def column_at(self, place: int) -> Any:
        return self.table.to_series(place)

    def write(self, column: Column, kind: Kind | None) -> Any:
        from .._columns.polars_series import write_any

        return write_any(column, kind)

    def column_of(self, values: Any) -> Any:
        return self.polars.Series(values)

    def categories(self, names: list[str]) -> Any:
        return self.polars.Series(names, dtype=self.polars.Enum(names))

    def concatenate(self, first: Any, second: Any) -> Any:
        return self.polars.concat([first, second], rechunk=False)

    def assemble(self, named: Named, index: Any = None) -> Any:
        return self.polars.DataFrame([column.alias(name) for name, column in named])


class ArrowFrame(Frame):
    def __init__(self, call: Call, side: str, table: Any) -> None:
        self.arrow = sys.modules["pyarrow"]
        super().__init__(call, side, table, table.column_names)

    def column_at(self, place: int) -> Any:
        return self.table.column(place)

    def write(self, column: Column, kind: Kind | None) -> Any:
        return arrow_arrays.write_any(column, kind)

    def column_of(self, values: Any) -> Any:
        return values if hasattr(values, "chunks") else self.arrow.chunked_array([values])

    def categories(self, names: list[str]) -> Any:
        return self.arrow.array(names, self.arrow.dictionary("int8", "string"))

    def concatenate(self, first: Any, second: Any) -> Any:
        return self.arrow.chunked_array(first.chunks + second.chunks, first.type)

    def assemble(self, named: Named, index: Any = None) -> Any:
        return self.arrow.table([column for _, column in named], [name for name, _ in named])


def host_frame(call: Call, side: str, table: Any) -> Frame | None:
    if isinstance(table, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        from .pandas_frames import PandasFrame

        return PandasFrame(call, side, table)
    if isinstance(table, getattr(sys.modules.get("polars"), "DataFrame", ())):
        return PolarsFrame(call, side, table)
    if isinstance(table, getattr(sys.modules.get("polars"), "LazyFrame", ())):
        raise WrongTypeError(f"{side} is a LazyFrame; call its collect() first")
    if isinstance(table, getattr(sys.modules.get("pyarrow"), "RecordBatch", ())):
        table = sys.modules["pyarrow"].Table.from_batches([table])
    is_arrows = isinstance(table, getattr(sys.modules.get("pyarrow"), "Table", ()))
    return ArrowFrame(call, side, table) if is_arrows else None
