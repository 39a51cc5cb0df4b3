"""Brings columns of different types together, by their exact values."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from ._columns import Column, either, given_type
from ._core import Context, Data, Rounding, Scalar
from ._errors import UsageError
from ._types import (
    BOOL,
    FLOAT64,
    INT64,
    UNKNOWN,
    Type,
    check_comparable,
    holds_all,
    stored,
    tick,
    widened,
)


class Converted(NamedTuple):
    data: Data
    #: The nulls, and the rows for which the type has no such key.
    missed: Data | None


def _part(column: Column, type_: Type) -> tuple[Data, Scalar, bool, bool, tuple[int, int]]:
    fine, coarse = sorted([tick(column.type), tick(type_)])
    ratio = coarse // fine
    factors = (ratio, 1) if ratio < 2**64 else (ratio // 10**9, 10**9)
    return column.data, stored(type_), type_ == BOOL, tick(type_) > fine, factors


def is_ready(column: Column, type_: Type) -> bool:
    """Whether its data can be taken for that type as they are."""
    check_comparable(column.type, type_)
    return column.type == type_ or (
        stored(column.type) == stored(type_) and holds_all(type_, column.type)
    )


def convert(
    device: Context,
    columns: Sequence[Column],
    types: Sequence[Type],
    way: Rounding = Rounding.exact,
) -> Converted:
    """One column gives numbers or strings, and two give pairs."""
    columns = [given_type(device, column, type_) for column, type_ in zip(columns, types)]
    nulls = either(device, (column.nulls for column in columns))
    ready = list(map(is_ready, columns, types))
    strict = way in (Rounding.below, Rounding.above)
    if ready == [True] and not strict:
        return Converted(columns[0].data, nulls)
    data, missed = _core.convert(device, list(map(_part, columns, types)), way)
    if not strict and all(holds_all(type_, column.type) for column, type_ in zip(columns, types)):
        return Converted(data, nulls)
    return Converted(data, either(device, [missed, nulls]))


def to_key(device: Context, column: Column) -> Data:
    return convert(device, [column], [widened(column.type)]).data


def exactly(device: Context, column: Column, type_: Type) -> Column | None:
    """None unless the type has every value of the column."""
    data, missed = convert(device, [column], [type_])
    if missed is not None and missed is not column.nulls:
        lost = (
            missed if column.nulls is None else _core.overwrite(device, missed, column.nulls, 0, 0)
        )
        if _core.largest(device, lost) != 0:
            return None
    return Column(data, type_, column.nulls)


def without_loss(device: Context, column: Column, type_: Type) -> Column:
    """For new keys of a container."""
    result = exactly(device, column, type_)
    if result is None:
        raise UsageError(
            f"the container holds {type_}, and one of these keys of {column.type} has no exact "
            "value there; make the container from a type that holds them all"
        )
    return result


def try_common_type(device: Context, one: Column, other: Column) -> tuple[Column, Column] | None:
    """Both in one type that has every value of theirs."""
    check_comparable(one.type, other.type)
    known = [type_ for type_ in (one.type, other.type) if type_ != UNKNOWN]
    spare = [INT64, FLOAT64] if not known or known[0].kind in "biuf" else []
    # The finer unit is the likelier, and a type that is sure to do needs no trial.
    for type_ in sorted(
        known + spare,
        key=lambda it: (not (holds_all(it, one.type) and holds_all(it, other.type)), tick(it)),
    ):
        first = exactly(device, one, type_)
        second = None if first is None else exactly(device, other, type_)
        if first is not None and second is not None:
            return first, second
    return None


def common_type(device: Context, one: Column, other: Column) -> tuple[Column, Column]:
    both = try_common_type(device, one, other)
    if both is None:
        raise UsageError(
            f"this call needs one type for its {one.type} and its {other.type}, but none holds all "
            "their values exactly; convert one of them"
        )
    return both
