"""The merges of which one side or both are a `Table`. Each is one call of the core."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._columns.arguments import Call
from .._context import Context
from .._errors import UsageError
from .frames import Frame, host_frame
from .keys import Names, check_widths, checked_suffixes, each_side, listed, one_table
from .table import Table, checked_name


def has_table(left: Any, right: Any) -> bool:
    return isinstance(left, Table) or isinstance(right, Table)


def _side(call: Call, side: str, given: Any) -> Table | Frame:
    given = one_table(side, given)
    return host_frame(call, side, given) or Table(given, context=call.context)


def _on_device(side: Table | Frame, key: Sequence[str], only_key: bool = False) -> Table:
    """As in pandas, the levels of an index are left out unless they are in the key."""
    if isinstance(side, Table):
        return side
    named = side.with_labels()
    for name in key:
        if all(name != own for own, _ in named):
            side.key(name)  # It raises the error for a missing name.
    first_kept = len(named) if only_key else len(named) - len(side.names)
    kept = [one for place, one in enumerate(named) if place >= first_kept or one[0] in key]
    return Table._of_host(side.call, kept)


def _result(left: Table, right: Table, inner: _core.Table, origins: Sequence[int | None]) -> Table:
    if not (left._given_kinds or right._given_kinds):
        return Table._of(left.context, inner, {})
    kinds = [side._kinds.get(name) for side in (left, right) for name in side.columns]
    own = [None if origin is None else kinds[origin] for origin in origins]
    return Table._of(left.context, inner, {n: k for n, k in zip(inner.names, own) if k})


class DeviceMerge:
    """Both sides. One on the host goes to the device of the `Table` once the key is known."""

    def __init__(self, left: Any, right: Any, by_index: bool, context: Context | None) -> None:
        if by_index:
            raise UsageError("a Table has no index; name the columns of the key on both sides")
        call = (left if isinstance(left, Table) else right)._call(context)
        self.left, self.right = _side(call, "left", left), _side(call, "right", right)
        sides = self.left, self.right
        self.names = [one.columns if isinstance(one, Table) else one.names for one in sides]

    def merge(self, on: list[str], options: _core.MergeOptions, has_both_sides: bool) -> Table:
        left = _on_device(self.left, on)
        right = _on_device(self.right, options.right_on, only_key=not has_both_sides)
        merged = _core.merge(left._inner, right._inner, on, options, has_both_sides)
        return _result(left, right, *merged)

    def merge_asof(
        self,
        times: tuple[list[str], list[str]],
        by: tuple[list[str], list[str]],
        suffixes: Sequence[str | None],
        rules: _core.AsofRules,
    ) -> Table:
        left, right = (
            _on_device(self.left, times[0] + by[0]),
            _on_device(self.right, times[1] + by[1]),
        )
        (on,), (right_on,) = times
        merged = _core.merge_asof(
            left._inner, right._inner, on, right_on, *by, texts_of(suffixes), rules
        )
        return _result(left, right, *merged)


def texts_of(suffixes: Sequence[str | None]) -> tuple[str, str]:
    first, second = checked_suffixes(suffixes)
    return checked_name(f"{first or ''}"), checked_name(f"{second or ''}")


def key_names(word: str, both: Names, each: Sequence[Names]) -> tuple[list[str], list[str]]:
    left, right = [list(map(checked_name, listed(names))) for names in each_side(word, both, each)]
    check_widths(word, left, right)
    return left, right
