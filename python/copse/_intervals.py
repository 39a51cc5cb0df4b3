"""The index of intervals."""

from collections.abc import Sequence

from . import _core, _keys
from ._array import Answer, answer_each
from ._columns import NO_ROW, Column, either, fill
from ._context import Context
from ._conversion import common_type, convert
from ._core import Data, Query, Rounding, Saved
from ._errors import UsageError
from ._keys import Key, Values
from ._searchable import Searchable
from ._types import UNKNOWN, widened


class IntervalIndex(Searchable):
    """Intervals that do not change, and may nest, overlap and repeat. A row is a position.

    Parameters
    ----------
    lows, highs : columns of numbers or times, or tuples of two
        The ends. None may be null, nor any interval reversed.
    half_open : bool
        Whether the intervals and the queries exclude their high ends.
    context : Context, optional

    Examples
    --------
    >>> index = copse.IntervalIndex([0, 10], [100, 20])
    >>> index.innermost([15, 50, 200])
    array([ 1,  0, -1])
    >>> index.overlaps([18], [30])
    (array([0, 2]), array([0, 1]))
    """

    _saved_as = (Saved.closed_intervals, Saved.half_open_intervals)

    def __init__(
        self,
        lows: Values,
        highs: Values,
        half_open: bool = False,
        *,
        context: Context | None = None,
    ) -> None:
        self._context = _keys.context_for(context, lows, highs)
        ends = [
            _keys.read(self._context, *one).columns for one in [(lows, "lows"), (highs, "highs")]
        ]
        self._restore(self._saved_as[bool(half_open)], ends)

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        device = self._context._handle
        if len(columns) != 2 or len(columns[0]) != len(columns[1]):
            raise UsageError("lows and highs must have the same number of columns")
        lows, highs = zip(*[common_type(device, *ends) for ends in zip(*columns)])
        self._adopt_types(lows)
        self._half_open = saved == Saved.half_open_intervals
        low, high = self._convert(lows), self._convert(highs)
        if any(end.missed is not None and _core.largest(device, end.missed) for end in (low, high)):
            raise UsageError("an interval has a null for an end; leave it out, or give it one")
        self._inner = _core.Index.of_intervals(device, low.data, high.data, self._half_open)

    def _noun(self) -> str:
        return "half-open intervals" if self._half_open else "intervals"

    def _first(self, columns: Sequence[Column]) -> tuple[Data, Data | None]:
        """A key that the intervals which reach these points hold or pass, and where none can."""
        if not self._half_open:
            return self._convert(columns, Rounding.ceiling)
        # Below all keys, the conversion gives the least, which does as well.
        nulls = either(self._context._handle, (column.nulls for column in columns))
        return self._convert(columns, Rounding.floor).data, nulls

    def _bounds(self, columns: Sequence[Column]) -> tuple[Data, Data, Data | None]:
        device = self._context._handle
        lows, highs = columns[: len(self._types)], columns[len(self._types) :]
        inwards = Rounding.below if self._half_open else Rounding.floor
        first, past_all = self._first(lows)
        last, before_all = self._convert(highs, inwards)
        # Both may lie between the same two keys, so only their own type can tell their order.
        types = [
            own if low.type == UNKNOWN else widened(low.type)
            for low, own in zip(lows, self._key_types)
        ]
        end, no_end = convert(device, highs, types, inwards)
        reversed_ = _core.flag_greater(device, convert(device, lows, types).data, end)
        return first, last, either(device, [reversed_, no_end, past_all, before_all])

    def count_overlaps(self, lows: Values, highs: Values) -> Answer:
        """For each query, the number of intervals that meet it. A reversed one meets none."""
        key = self._read_bounds(lows, highs)
        if self._are_ready(key.columns):
            return self._stream(Query.count_range, key)

        def answer(columns: Sequence[Column]) -> Data:
            first, last, missed = self._bounds(columns)
            counts = self._open.answer_between(Query.count_range, first, last)
            return fill(self._context._handle, counts, missed, 0)

        return answer_each(key, answer)

    def overlaps(self, lows: Values, highs: Values) -> tuple[Answer, Answer]:
        """Their rows, by low end and then by row, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``.
        """
        key = self._read_bounds(lows, highs)
        if self._are_ready(key.columns):
            return self._list(key, key.columns[0].data, key.columns[1].data, None)
        return self._list(key, *self._bounds(key.columns), between=True)

    def _innermost(self, key: Key) -> Answer:
        if self._are_ready(key.columns):
            return self._stream(Query.find, key)
        device = self._context._handle

        def answer(columns: Sequence[Column]) -> Data:
            first, past_all = self._first(columns)
            last, before_all = self._convert(columns, Rounding.floor)
            rows = self._open.answer_between(Query.find, first, last)
            return fill(device, rows, either(device, [past_all, before_all]), NO_ROW)

        return answer_each(key, answer)

    def innermost(self, points: Values) -> Answer:
        """Of the intervals that hold each point, the one that starts last, or -1.

        Ties go to the one that ends first, and then to the lowest row.
        """
        return self._innermost(self._read(points, "points"))

    def __contains__(self, point: Values) -> bool:
        return bool(self._innermost(self._read_single(point)) != -1)
