"""Statistics of the rows that lie shortly before each row in time."""

from .. import _core
from .._columns.answers import Answer, give
from .._columns.arguments import Call, Values, check_paired
from .._context import Context
from .._core import Closed, Statistic
from .._errors import check_choice
from .statistics import OfRows, number_for
from .tolerances import distance_of

#: pandas has "neither" where Polars has "none".
_ENDS = {**Closed.__members__, "neither": Closed.none}


class Windows(OfRows[_core.Windows]):
    """What `rolling` gives. Each answer has one element for each row, in input order.

    Null values are skipped. A window without values has a sum and a count of zero, and a null for
    the other statistics.
    """

    def __init__(self, call: Call, times: Values, window: object, by: Values, closed: str) -> None:
        check_choice("closed", closed, _ENDS)
        length = distance_of(window, "the window")
        own = call.key(times, "times")
        keys = [] if by is None else [call.key(by, "by")]
        indexes = [index for one in (own, *keys) for index in one.indexes]
        check_paired(indexes)
        columns = [column for one in keys for column in one.columns]
        inner = _core.Windows.of(columns, own.only_column("times"), length, _ENDS[closed])
        super().__init__(inner, own, indexes)

    def __len__(self) -> int:
        return self._key.shape[0]

    def __repr__(self) -> str:
        return f"<copse: the windows of {len(self):,} rows>"

    def count(self, values: Values = None) -> Answer:
        """Each window's number of rows, or with `values`, of values that are not null."""
        if values is None:
            return give(self._key, self._open.reduce(_core.Request(Statistic.count)))
        return self._statistic(self._open.reduce, Statistic.count, values)

    def sum(self, values: Values) -> Answer:
        """Each window's sum, which is 0 if it has no values.

        Integers and ``bool`` sum in 64 bits, and decimals in 38 digits. Floats and durations keep
        their type. An exact sum that does not fit is an `OverflowError`.
        """
        return self._statistic(self._open.reduce, Statistic.sum, values)

    def mean(self, values: Values) -> Answer:
        """Each window's mean, as ``float64``, except that ``float32`` and times keep their type."""
        return self._statistic(self._open.reduce, Statistic.mean, values)

    def min(self, values: Values) -> Answer:
        """The least value, or NaN if the window has one."""
        return self._statistic(self._open.reduce, Statistic.min, values)

    def max(self, values: Values) -> Answer:
        """The greatest value, or NaN if the window has one."""
        return self._statistic(self._open.reduce, Statistic.max, values)

    def std(self, values: Values, ddof: int = 1) -> Answer:
        """Each window's standard deviation. The divisor is the number of values minus `ddof`."""
        number = number_for("ddof", ddof)
        return self._statistic(self._open.reduce, Statistic.std, values, number=number)


def rolling(
    times: Values,
    window: object,
    by: Values = None,
    closed: str = "right",
    *,
    context: Context | None = None,
) -> Windows:
    """Give each row a window: the rows of its group with a time in (t - window, t].

    Rows of equal time share their window, and nothing need be sorted. A row with a null time or key
    is in no window, and its answers are null.

    Parameters
    ----------
    times : column of numbers or times
    window : number, timedelta or str
        Its length: a number if `times` holds numbers, or else a duration such as "5m" or "1h30m".
    by : column, or tuple of columns, optional
        The key of each row's group.
    closed : {"right", "left", "both", "none"}
        Which ends of that span belong to the window. "neither" is the same as "none".
    context : Context, optional

    Returns
    -------
    object
        Its methods ``count``, ``sum``, ``mean``, ``min``, ``max`` and ``std`` take a column of
        values, and give an answer for each row.

    Examples
    --------
    >>> last_ten = copse.rolling([1, 5, 5, 12], 10, by=["a", "a", "b", "a"])
    >>> last_ten.count(), last_ten.sum([100, 20, 7, 3])
    (array([1, 2, 1, 2]), array([100, 120,   7,  23]))
    """
    return Windows(Call(context, times, by), times, window, by, closed)
