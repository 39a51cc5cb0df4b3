"""The merges of which one side or both are a `Table`. Each is one call of the core."""

from collections.abc import Sequence
from typing import Any

from .. import _core
from .._context import Context
from .._errors import UsageError
from .keys import Names, check_widths, checked_suffixes, each_side, listed, one_table
from .table import Table, checked_name


def has_table(left: Any, right: Any) -> bool:
    return isinstance(left, Table) or isinstance(right, Table)


class DeviceMerge:
    """Both sides, on the device of the `Table` among them."""

    def __init__(self, left: Any, right: Any, by_index: bool, context: Context | None) -> None:
        if by_index:
            raise UsageError("a Table has no index; name the columns of the key on both sides")
        self.context = (left if isinstance(left, Table) else right)._call(context).context
        self.left = Table(one_table("left", left), context=self.context)
        self.right = Table(one_table("right", right), context=self.context)

    def shared_names(self) -> list[str]:
        return [name for name in self.left.columns if name in self.right]

    def _result(self, inner: _core.Table, origins: Sequence[int | None]) -> Table:
        if not (self.left._given_kinds or self.right._given_kinds):
            return Table._of(self.context, inner, {})
        kinds = [side._kinds.get(name) for side in (self.left, self.right) for name in side.columns]
        own = [None if origin is None else kinds[origin] for origin in origins]
        return Table._of(self.context, inner, {n: k for n, k in zip(inner.names, own) if k})

    def merge(self, on: list[str], options: _core.MergeOptions, has_both_sides: bool) -> Table:
        sides = [self.left._inner, self.right._inner]
        if has_both_sides and options.how == _core.How.anti:
            # The rows without a partner get the other side's columns from a merge with no rows.
            indicator, options.indicator = options.indicator, ""
            lonely = _core.merge(sides[0], sides[1], on, options)[0]
            sides = [side[:0]._inner for side in (self.left, self.right)]
            sides[options.by_right] = lonely
            options.how, options.indicator = _core.How.left, indicator
        return self._result(*_core.merge(sides[0], sides[1], on, options))

    def merge_asof(
        self,
        times: tuple[list[str], list[str]],
        by: tuple[list[str], list[str]],
        suffixes: Sequence[str | None],
        rules: _core.AsofRules,
    ) -> Table:
        sides = self.left._inner, self.right._inner
        (on,), (right_on,) = times
        return self._result(*_core.merge_asof(*sides, on, right_on, *by, texts_of(suffixes), rules))


def texts_of(suffixes: Sequence[str | None]) -> tuple[str, str]:
    first, second = checked_suffixes(suffixes)
    return f"{first or ''}", f"{second or ''}"


def key_names(word: str, both: Names, each: Sequence[Names]) -> tuple[list[str], list[str]]:
    left, right = [list(map(checked_name, listed(names))) for names in each_side(word, both, each)]
    check_widths(word, left, right)
    return left, right
