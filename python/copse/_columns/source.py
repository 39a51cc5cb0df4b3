"""What the calls need to know of a column, whichever library holds it."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Column
from .._errors import WrongTypeError

ON_HOST = _core.Place(False, None)
#: That of objects which only their own equality tells apart. Their numbers hold within one call.
OBJECT_TYPE = "tagged[object]"


@dataclass
class Reading:
    """What the columns of one call share."""

    device: _core.Context
    #: The number of each object of `OBJECT_TYPE`.
    objects: dict[Hashable, int] = field(default_factory=dict)
    #: Whether a column of any objects may be read so, and not only categories.
    takes_objects: bool = False


def check_order(columns: Iterable[Column], by_categories: bool = True) -> None:
    """The numbers of `OBJECT_TYPE` say nothing of the objects' order."""
    if any(one.type == OBJECT_TYPE and not (by_categories and one.ordered) for one in columns):
        raise WrongTypeError(
            "these objects are of mixed types, or of one that Copse cannot order; give numbers, "
            "times or strings, such as the codes of categories"
        )


class Kind(NamedTuple):
    """How values come back: by the `write` of a module in this folder, which gets the rest."""

    module: str
    #: Its library's own.
    dtype: Any = None
    name: str = ""
    #: The `tzinfo` of objects.
    zone: Any = None
    #: Whether the values may have a wider type than `dtype`, as sums do.
    widens: bool = False
    is_masked: bool = False
    #: Whether bytes stand for Python's UUIDs.
    has_uuids: bool = False

    @property
    def is_categorical(self) -> bool:
        return type(self.dtype).__name__ == "CategoricalDtype"

    def write(self, column: Column) -> Any:
        return importlib.import_module(f"{__package__}.{self.module}").write(column, self)


@dataclass
class Rows:
    """Those by which columns are fetched: integers, with "none" for a gap."""

    column: Column

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        """With -1 for a gap."""
        rows = self.column
        if "int" not in rows.type:
            # The core takes no other type unless all are null.
            return np.full(len(rows), -1, np.int64)
        if rows.type == "uint32":
            rows = _core.positions(rows, ON_HOST)
        numbers = rows.elements()[0].view(rows.type).astype(np.int64, copy=False)
        nulls = self.column.nulls()
        return numbers if nulls is None else np.where(nulls, -1, numbers)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.positions.min(initial=0) < 0)


class Source(ABC):
    """A user's column. Nothing is read before it is needed."""

    #: What its library's own `isin` finds.
    finds_nulls = finds_nans = False
    #: Whether its library takes a NaN for a missing value.
    nan_is_null = False
    #: Whether it has a mask of its own, so that a NaN in it is never a missing value.
    keeps_nans = False
    #: pandas' labels of its rows.
    index: Any = None

    def __init__(self, reading: Reading, values: Any) -> None:
        self.reading, self.values = reading, values
        self._column: Column | None = None

    @abstractmethod
    def _read(self) -> Column: ...

    @property
    def column(self) -> Column:
        if self._column is None:
            self._column = self._read()
        return self._column

    @property
    def key_column(self) -> Column:
        """With the nulls that its library sees."""
        return self.column.nans_as_nulls() if self.nan_is_null else self.column

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.column),)

    @property
    @abstractmethod
    def kind(self) -> Kind: ...

    @property
    def decoded_kind(self) -> Kind:
        """For its values without their categories, which a container must not keep."""
        return self.kind

    def carrier(self) -> Column | None:
        """What the core is to fetch for `unpack`, or None to leave it to `take_itself`."""
        return self.column

    def unpack(self, fetched: Column) -> Any:
        return self.kind.write(fetched)

    def take_itself(self, rows: Rows) -> Any:
        """As its library does it."""
        return self.unpack(*_core.take([self.column], rows.column))


def taken(sources: Sequence[Source], rows: Rows) -> list[Any]:
    """Each one's values at the rows, in its own kind. It may have a type that Copse lacks."""
    carriers: dict[int, Column] = {}
    for place, source in enumerate(sources):
        with suppress(WrongTypeError):
            if (carrier := source.carrier()) is not None:
                carriers[place] = carrier
    columns = [*carriers.values()]
    if others := len(sources) - len(carriers):
        device, values = sources[0].reading.device, sources[0].values
        # Their library needs the positions, and about as much for each of them.
        _core.require_host_room(device, 8 * len(rows.column) * (others + 1))
        # The core checks the rows only against a column.
        size = values.size if isinstance(values, np.ndarray) else len(values)
        columns = columns or [Column.of_nulls(device, size, "null")]
    fetched = dict(zip(carriers, _core.take(columns, rows.column)))
    return [
        source.unpack(fetched[place]) if place in fetched else source.take_itself(rows)
        for place, source in enumerate(sources)
    ]
