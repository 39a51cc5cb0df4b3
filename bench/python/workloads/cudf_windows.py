"""Rolling and running statistics in cuDF. Its answers stay in the order of the groups."""

import datetime
from typing import Any

import pyarrow as pa
import pylibcudf as plc

from .cudf_engine import Columns

_RISING, _LAST = plc.types.Order.ASCENDING, plc.types.NullOrder.AFTER


def rolling(ticks: Columns, by: str | None, window: datetime.timedelta, statistic: str) -> Any:
    """It needs the rows of each key together. Their times are in order already."""
    times, values, keys = ticks["time"], ticks["value"], []
    if by is not None:
        whole = plc.Table([times, values, ticks[by]])
        times, values, *keys = plc.sorting.stable_sort_by_key(
            whole, plc.Table([ticks[by]]), [_RISING], [_LAST]
        ).columns()
    length = plc.Scalar.from_arrow(pa.scalar(window, pa.duration("ns")))
    return plc.rolling.grouped_range_rolling_window(
        plc.Table(keys),
        times,
        _RISING,
        _LAST,
        plc.rolling.BoundedOpen(length),
        plc.rolling.CurrentRow(),
        [plc.rolling.RollingRequest(values, 1, getattr(plc.aggregation, statistic)())],
    ).columns()[0]


def running(rows: Columns, method: str) -> Any:
    wanted = getattr(plc.aggregation, method.removeprefix("cum"))()
    groups = plc.groupby.GroupBy(plc.Table([rows["key"]]), plc.types.NullPolicy.INCLUDE)
    return groups.scan([plc.groupby.GroupByRequest(rows["value"], [wanted])])[1][0].columns()[0]
