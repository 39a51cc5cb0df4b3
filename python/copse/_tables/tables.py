"""What the calls need of a table, and the tables of Polars and Arrow."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .. import _core
from .._columns.arguments import Call
from .._columns.source import Kind, Rows, Source, taken
from .._core import Column
from .._errors import MissingColumnError, UsageError, WrongTypeError

Named: TypeAlias = list[tuple[Hashable, Any]]


class Key(NamedTuple):
    """A column of a table, a level of its index, or an array beside it."""

    source: Source
    #: None if it was not given by name.
    name: Hashable = None
    #: Its number among the table's columns.
    place: int | None = None
    #: Its number among the levels of the index.
    level: int | None = None


class Table(ABC):
    #: Whether its library's joins match a null key with another.
    nulls_equal = False
    #: pandas' labels of its rows.
    index: Any = None
    #: The levels that the names of its columns have.
    depth = 1

    def __init__(self, call: Call, side: str, table: Any, named: Named) -> None:
        self.call, self.side, self.size = call, side, len(table)
        self.names, self.columns = [name for name, _ in named], [column for _, column in named]

    def key(self, name: Any) -> Key:
        try:
            hash(name)
        except TypeError:
            if isinstance(name, set | dict) or not hasattr(name, "__len__"):
                raise WrongTypeError("keys are the names of columns, or arrays") from None
            if len(name) != self.size:
                raise UsageError(f"{self.side} has {self.size} rows, its key {len(name)}") from None
            return Key(self.call.source(self.column_of(name)))
        if name not in self.names:
            raise MissingColumnError(f"{self.side} has no column {name!r}; it has {self.names}")
        if self.names.count(name) > 1:
            raise UsageError(f"{self.side} has more than one column {name!r}")
        place = self.names.index(name)
        return Key(self.call.source(self.columns[place]), name, place)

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
    def column_of(self, values: Any) -> Any: ...

    @abstractmethod
    def categories(self, names: list[str]) -> Any:
        """A categorical column of these."""

    @abstractmethod
    def concatenate(self, first: Any, second: Any) -> Any:
        """Of one type."""

    @abstractmethod
    def assemble(self, named: Named, index: Any = None) -> Any: ...


class PolarsTable(Table):
    def __init__(self, call: Call, side: str, table: Any) -> None:
        self.polars = sys.modules["polars"]
        super().__init__(call, side, table, [(one.name, one) for one in table.get_columns()])

    def column_of(self, values: Any) -> Any:
        return self.polars.Series(values)

    def categories(self, names: list[str]) -> Any:
        return self.polars.Series(names, dtype=self.polars.Enum(names))

    def concatenate(self, first: Any, second: Any) -> Any:
        return self.polars.concat([first, second], rechunk=False)

    def assemble(self, named: Named, index: Any = None) -> Any:
        return self.polars.DataFrame([column.alias(name) for name, column in named])


class ArrowTable(Table):
    def __init__(self, call: Call, side: str, table: Any) -> None:
        self.arrow = sys.modules["pyarrow"]
        super().__init__(call, side, table, list(zip(table.column_names, table.columns)))

    def column_of(self, values: Any) -> Any:
        return values if hasattr(values, "chunks") else self.arrow.chunked_array([values])

    def categories(self, names: list[str]) -> Any:
        return self.arrow.array(names, self.arrow.dictionary("int8", "string"))

    def concatenate(self, first: Any, second: Any) -> Any:
        return self.arrow.chunked_array(first.chunks + second.chunks, first.type)

    def assemble(self, named: Named, index: Any = None) -> Any:
        return self.arrow.table([column for _, column in named], [name for name, _ in named])


def table_of(call: Call, side: str, table: Any) -> Table | None:
    if isinstance(table, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        from .pandas_tables import PandasTable

        return PandasTable(call, side, table)
    if isinstance(table, getattr(sys.modules.get("polars"), "DataFrame", ())):
        return PolarsTable(call, side, table)
    is_arrows = isinstance(table, getattr(sys.modules.get("pyarrow"), "Table", ()))
    return ArrowTable(call, side, table) if is_arrows else None
