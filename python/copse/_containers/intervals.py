"""The index of intervals."""

from .. import _core
from .._columns.answers import Answer
from .._columns.arguments import Values, check_paired
from .._context import Context
from .._core import Column, Query, Saved
from .._errors import UsageError
from .container import BoundsCall
from .indexes import Searchable

_HALF_OPEN = (Saved.half_open_intervals, Saved.half_open_column_intervals)


class IntervalIndex(Searchable):
    """An index of intervals, for finding overlaps. They may nest, overlap and repeat.

    It cannot be edited. Searches give rows, which are positions in `lows` and `highs`.

    Parameters
    ----------
    lows, highs : columns, or tuples of up to 16 columns
        The ends, which are keys as for `SortedIndex`. None may be null, nor any
        interval reversed.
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
    >>> chromosomes = ["chr1", "chrX"]
    >>> genes = copse.IntervalIndex((chromosomes, [100, 100]), (chromosomes, [900, 500]))
    >>> genes.innermost((["chrX", "chr7"], [200, 200]))
    array([ 1, -1])
    """

    _saved_as = (Saved.closed_intervals, Saved.closed_column_intervals, *_HALF_OPEN)

    def __init__(
        self,
        lows: Values,
        highs: Values,
        half_open: bool = False,
        *,
        context: Context | None = None,
    ) -> None:
        call = BoundsCall(context, lows, highs)
        low, high = call.kept_key(lows, "lows"), call.kept_key(highs, "highs")
        check_paired(low.indexes + high.indexes)
        self._context = call.context
        saved = Saved.half_open_intervals if half_open else Saved.closed_intervals
        self._restore(saved, [low.columns, high.columns])

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        if len(columns) != 2 or len(columns[0]) != len(columns[1]):
            raise UsageError("lows and highs must have the same number of columns")
        self._inner = _core.Index.of_intervals(columns[0] + columns[1], saved in _HALF_OPEN)

    def _noun(self) -> str:
        return "half-open intervals" if self._inner.half_open else "intervals"

    def count_overlaps(self, lows: Values, highs: Values) -> Answer:
        """For each query, the number of intervals that overlap it; 0 if ``high < low``."""
        return self._answer(Query.count_range, self._read_bounds(lows, highs))

    def overlaps(self, lows: Values, highs: Values) -> tuple[Answer, Answer]:
        """The rows of the intervals that overlap each query, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``, by low end and then by row.
        """
        return self._list(self._inner.list, self._read_bounds(lows, highs))

    def innermost(self, points: Values) -> Answer:
        """For each point, the row of the interval that contains it and starts last, or -1.

        Ties go to the one that ends first, and then to the lowest row.
        """
        return self._answer(Query.find, self._read(points, "points"))

    def __contains__(self, point: Values) -> bool:
        return bool(self._answer(Query.find, self._read_single(point)) != -1)
