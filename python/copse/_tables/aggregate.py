"""Statistics for each group of a table's rows."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any, NamedTuple

from .. import _core
from .._calls.statistics import PICKS, check_values, kind_of_result, number_for
from .._columns.source import Rows, Source, taken
from .._context import Context
from .._core import Column, Statistic
from .._errors import UsageError, WrongTypeError
from .frames import Frame
from .keys import listed
from .table import DeviceFrame, frame_of

_OPERATIONS = dict(Statistic.__members__)


class _Asked(NamedTuple):
    column: Hashable
    wanted: Statistic
    argument: Any


def _hashable(name: Any) -> Hashable:
    try:
        hash(name)
    except TypeError:
        raise WrongTypeError(f"give a column's name, and not a {type(name).__name__}") from None
    return name  # type: ignore[no-any-return]


def _parsed(name: str, given: Any) -> _Asked:
    given = (None, given) if isinstance(given, str) and given == "count" else given
    if hasattr(given, "aggfunc"):
        given = given.column, given.aggfunc
    if not isinstance(given, tuple | list) or len(given) not in (2, 3):
        raise UsageError(f"{name} is {given!r}; give (column, operation), such as ('price', 'sum')")
    column, operation, argument = (*given, None)[:3]
    if not isinstance(operation, str) or operation not in _OPERATIONS:
        raise UsageError(f"{name} asks for {operation!r}; give one of {', '.join(_OPERATIONS)}")
    return _Asked(_hashable(column), _OPERATIONS[operation], argument)


def _read(frame: Frame | DeviceFrame, name: Hashable) -> tuple[Source, Column]:
    source = frame.source(name)
    try:
        return source, source.key_column
    except WrongTypeError as error:
        raise WrongTypeError(f"column {name!r}: {error}") from None


def _request(
    read: Callable[[Hashable], tuple[Source, Column]], name: str, asked: _Asked
) -> _core.Request:
    column, wanted, argument = asked
    if column is None:
        return _core.Request(wanted, name=name)
    source, values = read(column)
    check_values(source, wanted)
    if wanted is Statistic.corr and argument is not None:
        other = read(_hashable(argument))[1]
        return _core.Request(wanted, values, other, name=str(column), other_name=str(argument))
    number = None if argument is None else number_for(f"the argument of {name}", argument)
    return _core.Request(wanted, values, number=number, name=str(column))


def aggregate(
    table: Any, /, by: Any = None, *, context: Context | None = None, **named: Any
) -> Any:
    """Compute statistics for each group of rows that have the same key.

    Null keys form a group, and null values are skipped. A group without values gets a sum and a
    count of 0, and a null for the other statistics.

    Parameters
    ----------
    table : Table, or table of pandas, Polars or Arrow
        One on the host streams through the device, so only its groups must fit there, unless a
        median, a quantile or ``nunique`` is asked for.
    by : name or list of names, optional
        The columns of the key. Without any, all rows are one group.
    context : Context, optional
    **named : tuple
        Each is ``(column, operation)``, where the operation is ``"count"``, ``"sum"``, ``"min"``,
        ``"max"``, ``"mean"``, ``"var"``, ``"std"``, ``"median"``, ``"nunique"``, ``"first"`` or
        ``"last"``; or ``(column, "quantile", q)``, ``(column, "var", ddof)``,
        ``(column, "std", ddof)`` or ``(column, "corr", other_column)``. ``"count"`` alone counts
        the rows.

    Returns
    -------
    table of the same kind
        A row for each group, by first appearance: the keys, and then the named columns.

    Examples
    --------
    >>> sales = copse.Table({"city": ["Oslo", "Lima", "Oslo"], "price": [1.5, 9.0, 4.0]})
    >>> totals = copse.aggregate(sales, "city", total=("price", "sum"), rows="count")
    >>> totals["city"].tolist(), totals["total"].tolist(), totals["rows"].tolist()
    (['Oslo', 'Lima'], [5.5, 9.0], [2, 1])
    """
    frame = frame_of(table, context)
    key_names = [by] if isinstance(by, tuple) and by in frame.names else listed(by)
    names = [*key_names, *named]
    if not names:
        raise UsageError("there is nothing to aggregate; give by, or name=(column, operation)")

    if len(set(map(_hashable, names))) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise UsageError(f"the result would have two columns {repeated!r}; rename one")
    # The core shares work between the requests that have one column.
    read = cache(partial(_read, frame))
    asked = [_parsed(name, given) for name, given in named.items()]
    requests = [_request(read, name, one) for name, one in zip(named, asked)]
    sources = [read(name)[0] for name in key_names]
    key = [read(name)[1] for name in key_names]
    stays = not isinstance(frame, Frame)
    firsts, results = _core.aggregate(frame.call.device, key, frame.size, requests, stays)
    own = [
        None if one.column is None else kind_of_result(read(one.column)[0], one.wanted, result)
        for one, result in zip(asked, results[len(results) - len(asked) :])
    ]
    if not isinstance(frame, Frame):
        return frame.result(names, results, [*(one.kind for one in sources), *own])
    # The keys are fetched where they lie, and so keep their library's layout.
    fetched = [] if firsts is None else taken(sources, Rows(firsts))
    written = [
        kind.write(result) if kind and one.wanted in PICKS else frame.write(result, kind)
        for one, result, kind in zip(asked, results, own)
    ]
    return frame.assemble(list(zip(names, [*fetched, *written])))
