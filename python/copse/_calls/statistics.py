"""What groups and windows share: they take values for their rows, and give a statistic back."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Generic, TypeVar

from .. import _core
from .._columns.answers import Answer, give, give_unchanged
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.source import Kind, Source, check_order
from .._core import Statistic
from .._errors import WrongTypeError

#: The statistics that are one of a group's own values.
PICKS = frozenset({Statistic.min, Statistic.max, Statistic.first, Statistic.last})


def check_values(source: Source, wanted: Statistic) -> None:
    if wanted in (Statistic.min, Statistic.max):
        check_order([source.column], by_categories=source.kind.is_categorical)


def number_for(name: str, given: Any) -> float:
    if not isinstance(given, Real):
        raise WrongTypeError(f"{name} must be one number, and not {given!r}")
    return float(given)


def kind_of_result(source: Source, wanted: Statistic, results: _core.Column) -> Kind | None:
    """None for plain numbers, and for sums of durations, which NumPy holds as they are."""
    if wanted in PICKS:
        return source.kind
    is_plain = results.type.startswith(("int", "uint", "float"))
    if is_plain or (wanted is Statistic.sum and not results.type.startswith("decimal")):
        return None
    return source.kind._replace(widens=True)


Inner = TypeVar("Inner")


class OfRows(Generic[Inner]):
    """It remembers where its rows came from, but none of their columns."""

    def __init__(self, inner: Inner, key: Key, indexes: list[Any]) -> None:
        self._inner = inner
        self._indexes = indexes
        self._key = key
        key.sources, key.columns = [], []

    @property
    def _open(self) -> Inner:
        """Raises if the context is closed."""
        self._key.context._handle  # noqa: B018
        return self._inner

    def _values(self, *columns: Values, picked: bool = False) -> list[Key]:
        """They are `picked` if the answer has some of them."""
        call = Call(self._key.context)
        read = call.kept_key if picked and self._key.on_device else call.key
        given = [read(one, "values") for one in columns]
        check_paired(self._indexes + [index for one in given for index in one.indexes])
        return given

    def _statistic(
        self,
        reduce: Callable[[_core.Request], _core.Column],
        wanted: Statistic,
        *columns: Values,
        number: float | None = None,
    ) -> Answer:
        given = self._values(*columns, picked=wanted in PICKS)
        first, *others = [one.only_column("values") for one in given]
        (source,) = given[0].sources
        check_values(source, wanted)
        results = reduce(_core.Request(wanted, first, next(iter(others), None), number))
        kind = kind_of_result(source, wanted, results)
        if kind is not None and given[0].on_device and not self._key.on_device:
            return give_unchanged(self._key.context, results)
        return give(self._key, results, kind=kind)
