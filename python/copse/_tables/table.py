"""Tables that stay on the device."""

import pickle
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn, Self, overload

import numpy as np

from .. import _context, _core
from .._columns import arrow_arrays
from .._columns.arguments import Call, DeviceSource, Values, check_paired
from .._columns.array import Array
from .._columns.selections import is_one_row, selected, values_in_row
from .._columns.source import Kind, Source
from .._context import Context
from .._core import Column
from .._errors import UsageError, WrongTypeError, naming
from .._files import Path, as_file, path_of, saved_by
from .._pickles import OpenedOnUse
from .display import SHOWN_ROWS, shown
from .frames import Frame, host_frame

Kinds = Mapping[str, Kind]


def _is_text(name: str) -> bool:
    return name.isascii() or not any("\ud800" <= letter <= "\udfff" for letter in name)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise WrongTypeError(f"a Table's columns have strings for names, and not {name!r}")
    if not _is_text(name):
        raise UsageError(f"the name {name!r} has a lone surrogate, which is no text; rename it")
    return name


def _names_in(selection: Values) -> list[str] | None:
    """If it is a list, an array or an index of them, and so selects no rows."""
    if isinstance(selection, list | tuple):
        has_names = bool(selection) and isinstance(selection[0], str)
    else:
        kind = getattr(getattr(selection, "dtype", None), "kind", None)
        has_text = kind in ("O", "U", "T") and getattr(selection, "ndim", None) == 1
        has_names = has_text and isinstance(next(iter(selection), ""), str)
    return list(map(checked_name, selection)) if has_names else None


def _opened(kinds: Kinds | bytes) -> Kinds:
    if not isinstance(kinds, bytes):
        return kinds
    # Without the library that a column came from, it cannot go back there either.
    try:
        fields = pickle.loads(kinds) if kinds else {}
    except ImportError:
        return {}
    return {name: Kind(*one) for name, one in fields.items()}


def _kind_in(kinds: Kinds | bytes, name: str) -> Kind | None:
    return _opened(kinds).get(name)


def _uploaded(
    call: Call, named: Sequence[tuple[Any, Values]], size: int | None = None
) -> tuple[_core.Table, Kinds]:
    """With a `size`, one value stands for a column of that many."""
    names, columns, kinds, indexes = [], [], {}, []
    for name, values in named:
        names.append(checked_name(name))
        if isinstance(values, Array) and values._context is call.context and len(values.shape) == 1:
            columns.append(values._values())
            if kind := values._origin and values._origin():
                kinds[name] = kind
            continue
        with naming(f"column {name!r}"):
            key = call.kept_key(values, "it", any_shape=size is not None)
            column, source = key.only_column("it"), key.sources[0]
            if size is not None and len(key.shape) != 1:
                if key.shape:
                    raise UsageError(f"it has {len(key.shape)} dimensions, but a column has one")
                first_row = Array.zeros(size, np.uint32, context=call.context)._values()
                column = _core.take([column.to_device()], first_row)[0]
            elif not isinstance(source, DeviceSource):
                kinds[name] = source.kind
        columns.append(column)
        indexes += key.indexes
    check_paired(indexes)
    return _core.Table.of(call.device, names, columns).to_device(), kinds


def _is_one_column(data: Any) -> bool:
    """Series and chunked arrays have Arrow's streams too, but only one of structs is a table."""
    type_ = getattr(data, "dtype", getattr(data, "type", None))
    return type_ is not None and not str(type_).lower().startswith("struct")


class Table(OpenedOnUse):
    """Named columns of one length, on the device. It never changes.

    ``table["a"]`` is a column, as an `Array`, and ``table[["a", "b"]]`` a table of those. A slice,
    a mask or a column of row numbers selects rows, and ``table[i]`` is one row, as a dict.

    Parameters
    ----------
    data : table of pandas, Polars or Arrow, or dict of columns
        Or anything else that has ``__arrow_c_stream__``. The named levels of pandas' index become
        the first columns, and the other levels are left out.
    context : Context, optional

    Examples
    --------
    >>> sales = copse.Table({"item": ["tea", "jam", "oil"], "count": [3, 1, 8]})
    >>> many = sales[sales["count"] > 2]
    >>> many.assign(weight=many["count"] * 0.5).to_pandas()
      item  count  weight
    0  tea      3     1.5
    1  oil      8     4.0
    """

    _opened_names = frozenset({"_context", "_inner"})
    _context: Context
    _inner: _core.Table
    #: How its columns came, or a pickle of that. It may lack some, and have others.
    _given_kinds: Kinds | bytes = b""

    def __init__(self, data: Any, *, context: Context | None = None) -> None:
        if isinstance(data, Table):
            self._adopt(data._call(context).context, data._inner, data._given_kinds)
            return
        call = Call(context, *data.values()) if isinstance(data, Mapping) else Call(context)
        if isinstance(data, Mapping):
            self._adopt(call.context, *_uploaded(call, list(data.items())))
        elif frame := host_frame(call, "data", data):
            self._adopt(call.context, *_uploaded(call, frame.with_labels()))
        elif hasattr(data, "__arrow_c_stream__") and not _is_one_column(data):
            read = _core.Table.of_arrow_stream(call.device, data.__arrow_c_stream__())
            self._adopt(call.context, read.to_device(), {})
        else:
            raise WrongTypeError(
                f"a {type(data).__name__} is no table; give a dict of columns, a pandas.DataFrame, "
                "a polars.DataFrame or a pyarrow.Table"
            )

    def _adopt(self, context: Context, inner: _core.Table, kinds: Kinds | bytes) -> Self:
        self._context, self._inner, self._given_kinds = context, inner, kinds
        return self

    @classmethod
    def _of(cls, context: Context, inner: _core.Table, kinds: Kinds | bytes) -> Self:
        return cls.__new__(cls)._adopt(context, inner, kinds)

    @classmethod
    def _of_host(cls, call: Call, named: Sequence[tuple[Any, Values]]) -> Self:
        return cls._of(call.context, *_uploaded(call, named))

    def _like(self, inner: _core.Table) -> "Table":
        """Each of its columns has the type of this one's with the same name."""
        return Table._of(self._context, inner, self._given_kinds)

    def _with_columns(self, columns: Sequence[Column]) -> "Table":
        return self._like(_core.Table.of(self._context._handle, self._inner.names, columns))

    def _call(self, context: Context | None) -> Call:
        call = Call(self._context if context is None else context)
        if call.context is not self._context:
            raise UsageError("this Table belongs to another Context; copy it with to_arrow")
        return call

    @property
    def _kinds(self) -> Kinds:
        kinds = _opened(self._given_kinds)
        self._given_kinds = kinds or self._given_kinds
        return kinds

    @property
    def context(self) -> Context:
        """The `Context` on whose device it lies."""
        return self._context

    @property
    def columns(self) -> list[str]:
        """The names of its columns, in order."""
        return self._inner.names

    def __len__(self) -> int:
        return len(self._inner)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _is_text(name) and name in self._inner

    def __iter__(self) -> NoReturn:
        raise WrongTypeError("a Table cannot be iterated; take its columns, or to_pandas() of it")

    @overload
    def __getitem__(self, selection: str) -> Array: ...
    @overload
    def __getitem__(self, selection: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(
        self, selection: slice | Array | list[Any] | np.ndarray[Any, Any]
    ) -> "Table": ...
    def __getitem__(self, selection: Values) -> Any:
        inner = self._inner
        if isinstance(selection, str):
            column = Array._of(self._context, inner[checked_name(selection)])
            column._origin = partial(_kind_in, self._given_kinds, selection)
            return column
        if (names := _names_in(selection)) is not None:
            return self._like(inner.select(names))
        if is_one_row(selection):
            values = values_in_row(self._context, inner.columns, len(inner), selection, "table")
            return dict(zip(inner.names, values))
        return self._with_columns(selected(self._context, inner.columns, len(inner), selection))

    def __setitem__(self, name: object, values: object) -> NoReturn:
        raise WrongTypeError("a Table never changes; write table = table.assign(name=values)")

    def assign(self, /, **columns: Values) -> "Table":
        """Give a new table with these columns added. A column of the same name is replaced.

        Parameters
        ----------
        **columns : column, or one value for all rows

        Examples
        --------
        >>> copse.Table({"a": [1, 2]}).assign(b=["x", "y"], a=0).to_pandas()
           a  b
        0  0  x
        1  0  y
        """
        more, kinds = _uploaded(Call(self._context), list(columns.items()), len(self))
        kept = {name: kind for name, kind in self._kinds.items() if name not in columns}
        return Table._of(self._context, self._inner.assign(more), {**kept, **kinds})

    def _written(self, write: Callable[[Column, Kind | None], Any]) -> dict[str, Any]:
        written, kinds = {}, self._kinds
        for name, column in zip(self._inner.names, self._inner.columns):
            with naming(f"column {name!r}"):
                written[name] = write(column, kinds.get(name))
        return written

    def to_pandas(self) -> Any:
        """Give a copy as a `pandas.DataFrame`. Integers with nulls get a nullable dtype."""
        from .._columns.pandas_arrays import write_any
        from .pandas_frames import data_frame

        written = self._written(write_any)
        frame = data_frame(list(written.values()), len(self))
        frame.columns = list(written)
        return frame

    def to_polars(self) -> Any:
        """Give a copy as a `polars.DataFrame`."""
        import polars

        from .._columns.polars_series import write_any

        return polars.DataFrame(self._written(write_any))

    def to_arrow(self) -> Any:
        """Give a copy as a `pyarrow.Table`."""
        import pyarrow

        return pyarrow.table(self._written(arrow_arrays.write_any))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._inner.arrow_stream()

    def save(self, path: Path) -> None:
        """Write a file that C++ can load too. An old one is replaced atomically."""
        self._inner.save(path_of(path))

    @classmethod
    def load(cls, path: Path, *, context: Context | None = None) -> Self:
        """Read a file that Python or C++ has saved."""
        context = _context.chosen(context)
        return cls._of(context, _core.Table.load(context._handle, path_of(path)), {})

    def __copy__(self) -> "Table":
        return self

    def __deepcopy__(self, memo: object) -> "Table":
        return self

    def __getstate__(self) -> dict[str, Any]:
        # Only the columns' way back needs the libraries whose dtypes these name.
        kinds = self._given_kinds
        if not isinstance(kinds, bytes):
            # Polars' dtypes tell only the pool of a Categorical, which belongs to this process.
            kept = [
                name for name in kinds if name in self and kinds[name].module != "polars_series"
            ]
            kinds = pickle.dumps({name: tuple(kinds[name]) for name in kept})
        return {**(self._pickled or {"file": saved_by(self.save)}), "kinds": kinds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Damage shows now, without a device.
        with as_file(state["file"]) as path:
            _core.Table.check_file(path_of(path))
        self._pickled, self._given_kinds = {"file": state["file"]}, state["kinds"]

    def _unpickle(self, state: dict[str, Any]) -> None:
        with as_file(state["file"]) as path:
            loaded = Table.load(path)
        self._context, self._inner = loaded._context, loaded._inner

    def __sizeof__(self) -> int:
        """With its memory on the device, by which Dask decides what to move or spill."""
        if state := self._pickled:
            return super().__sizeof__() + len(state["file"])
        return super().__sizeof__() + sum(one.device_bytes for one in self._inner.columns)

    def __repr__(self) -> str:
        if self._pickled:
            return "<copse.Table from a pickle, not yet on a device>"
        size = f"{len(self):,} rows x {len(self.columns):,} columns"
        if self._context._opened is None:
            return f"<copse.Table of {size}, of a closed context>"
        lines = shown(self.columns, lambda name: self[name][:SHOWN_ROWS], len(self))
        return "\n".join([f"<copse.Table of {size} on {self._context.device.name}>", *lines])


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
    """A `Table` as one call sees it, with those members of a `Frame` that read by names."""

    def __init__(self, call: Call, table: Table) -> None:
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


def frame_of(table: Any, context: Context | None, side: str = "the table") -> Frame | DeviceFrame:
    """Any kind of table, for a call that reads some columns and gives a table of the same kind.

    ``source(name)`` has a column's ``key_column`` for the core, and the ``kind`` of its values.
    """
    if isinstance(table, Table):
        return DeviceFrame(table._call(context), table)
    call = Call(context)
    call.takes_objects = True
    if frame := host_frame(call, side, table):
        return frame
    raise WrongTypeError(
        f"{side} is a {type(table).__name__}; give a copse.Table, a pandas.DataFrame, a "
        "polars.DataFrame or a pyarrow.Table"
    )
