"""Tables that stay on the device."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from .. import _core
from .._columns.arguments import Call
from .._columns.source import Kind, Source
from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .frames import Frame, host_frame


class Table:
    """Named columns of one length, on the device."""

    _context: Context
    _inner: _core.Table
    #: How its columns came, for those that came from a library.
    _kinds: Mapping[str, Kind]

    def __init__(self, data: Any, *, context: Context | None = None) -> None:
        frame = frame_of(data, context)
        sources = {name: frame.source(name) for name in frame.names}
        columns = [source.key_column for source in sources.values()]
        self._context = frame.call.context
        self._inner = _core.Table.of(
            frame.call.device, list(map(str, sources)), columns
        ).to_device()
        self._kinds = {str(name): source.kind for name, source in sources.items()}

    @classmethod
    def _of(cls, context: Context, inner: _core.Table, kinds: Mapping[str, Kind]) -> "Table":
        table = cls.__new__(cls)
        table._context, table._inner, table._kinds = context, inner, kinds
        return table

    @property
    def columns(self) -> list[str]:
        return self._inner.names

    def __len__(self) -> int:
        return len(self._inner)

    def to_polars(self) -> Any:
        import polars

        from .._columns.polars_series import write_any

        return polars.DataFrame(
            [
                write_any(self._inner[name], self._kinds.get(name)).alias(name)
                for name in self.columns
            ]
        )


class TableSource(Source):
    """A column of a `Table`."""

    def __init__(self, call: Call, column: Column, kind: Kind | None) -> None:
        super().__init__(call, column)
        self._column, self._kind = column, kind

    def _read(self) -> Column:
        return self.values  # type: ignore[no-any-return]

    @property
    def kind(self) -> Kind:
        return self._kind or Kind("array")


class DeviceFrame:
    """A `Table` as one call sees it, with those members of a `Frame` that go by names."""

    def __init__(self, call: Call, table: Table) -> None:
        if table._context is not call.context:
            raise UsageError("this Table belongs to another Context; copy it with to_arrow")
        self.call, self.table, self.size = call, table, len(table)

    @property
    def names(self) -> list[Hashable]:
        return [*self.table.columns]

    def source(self, name: Hashable) -> Source:
        name = checked_name(name)
        return TableSource(self.call, self.table._inner[name], self.table._kinds.get(name))

    def result(
        self, names: Sequence[Hashable], columns: Sequence[Column], kinds: Sequence[Kind | None]
    ) -> Table:
        own = list(map(checked_name, names))
        inner = _core.Table.of(self.call.device, own, columns).to_device()
        return Table._of(self.call.context, inner, {n: k for n, k in zip(own, kinds) if k})


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise WrongTypeError(f"a Table's columns have strings for names, and not {name!r}")
    return name


def frame_of(table: Any, context: Context | None, side: str = "the table") -> Frame | DeviceFrame:
    """Any kind of table, for a call that reads some columns and gives a table of the same kind.

    ``source(name)`` has a column's ``key_column`` for the core, and the ``kind`` for ``result``.
    """
    if isinstance(table, Table):
        return DeviceFrame(Call(context or table._context), table)
    call = Call(context)
    call.takes_objects = True
    if frame := host_frame(call, side, table):
        return frame
    raise WrongTypeError(
        f"{side} is a {type(table).__name__}; give a copse.Table, a pandas.DataFrame, a "
        "polars.DataFrame or a pyarrow.Table"
    )
