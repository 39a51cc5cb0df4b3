"""Merges of host tables, whose columns are those of db-benchmark's group-by data."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

import copse
from jobs import Job, Setting, Way, on_polars
from workloads.db_benchmark import group_table, many_of
from workloads.drawing import uniform


@cache
def _column(rows: int, name: str) -> pl.Series:
    return pl.DataFrame(group_table(rows, names=[name])).to_series()


def _table(rows: int, *names: str) -> pl.DataFrame:
    return pl.DataFrame([_column(rows, name) for name in names])


def _right_table(key: str, keys: Any, given: Setting) -> pl.DataFrame:
    keys = pl.Series(given.random.permutation(keys), dtype=pl.Int32)
    label = pl.DataFrame({"key": keys}).select("id" + pl.col("key").cast(pl.String)).to_series()
    return pl.DataFrame({key: keys, "label": label, "v2": given.random.random(len(keys))})


def _digest(table: Any) -> list[int]:
    """The same for the same rows in any order."""
    frame = pl.from_pandas(table) if isinstance(table, pd.DataFrame) else pl.DataFrame(table)
    hashes = frame.lazy().select(pl.struct(pl.all()).hash() // 2**32).sum()
    return [len(frame), hashes.collect().item()]


def _ways(ours: Callable[[], Any], polars: pl.LazyFrame) -> dict[str, Way]:
    return {"Copse": Way(ours, _digest), "Polars": on_polars(polars, _digest)}


def inner_merge(given: Setting, key: str, as_arrow: bool) -> dict[str, Way]:
    """Nine tenths of the left rows match."""
    left = _table(given.rows, "id3", "id4", "id6", "v3")
    count = 100 if key == "id4" else many_of(given.rows)
    keys = np.arange(1, 91) if key == "id4" else np.arange(1, count + 1) + count // 10
    right = _right_table(key, keys, given)
    ours = [one.to_arrow() if as_arrow else one for one in (left, right)]
    return _ways(
        lambda: copse.merge(ours[0], ours[1], on=key),
        left.lazy().join(right.lazy(), on=key),
    )


def large_merge(given: Setting) -> dict[str, Way]:
    keys = np.arange(given.rows, dtype=np.int32)
    left = _table(given.rows, "id3", "id4", "v3").with_columns(key=given.random.permutation(keys))
    right = _right_table("key", keys + given.rows // 10, given)
    return _ways(
        lambda: copse.merge(left, right, on="key"),
        left.lazy().join(right.lazy(), on="key"),
    )


def left_merge(given: Setting, as_pandas: bool) -> dict[str, Way]:
    left = _table(given.rows, "id3", "id6", "v3")
    count = many_of(given.rows)
    right = _right_table("id6", np.arange(1, count + 1) + count // 10, given)
    if as_pandas:
        frames = left.to_pandas(), right.to_pandas()
        return {
            "Copse": Way(lambda: copse.merge(*frames, "left", "id6"), _digest),
            "pandas": Way(lambda: pd.merge(*frames, "left", "id6"), _digest),
        }
    return _ways(
        lambda: copse.merge(left, right, "left", "id6"),
        left.lazy().join(right.lazy(), "id6", "left"),
    )


def merge_asof(given: Setting) -> dict[str, Way]:
    left, right = [
        _table(rows, name, "v3").with_columns(
            time=np.cumsum(given.random.integers(1, 2**50 // rows, rows)),
            symbol=uniform(rows, min(5000, many_of(given.rows)), name),
        )
        for rows, name in [(given.rows, "id1"), (given.rows // 3, "id2")]
    ]
    peer = left.lazy().join_asof(right.lazy(), on="time", by="symbol", check_sortedness=False)
    return _ways(
        lambda: copse.merge_asof(left, right, on="time", by="symbol", suffixes=("", "_right")),
        peer,
    )


TABLE_JOBS = {
    **{
        f"inner merge of {kind} with {size}": Job(
            partial(inner_merge, key=key, as_arrow=kind == "Arrow"), 10**8
        )
        for kind in ("Polars", "Arrow")
        for key, size in [("id4", "90 rows"), ("id6", "a hundredth")]
    },
    "inner merge of Polars with as many": Job(large_merge, 10**8),
    "left merge of Polars": Job(partial(left_merge, as_pandas=False), 3 * 10**7),
    "left merge of pandas": Job(partial(left_merge, as_pandas=True), 3 * 10**7),
    "merge_asof of Polars": Job(merge_asof, 3 * 10**7),
}
