"""Compares the answers of two libraries. Of a long one, it fetches the length and a sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

import copse

from .engines import Engine

_SAMPLED_ROWS = 50_000


def assert_same(ours: pl.DataFrame, theirs: pl.DataFrame, tolerance: float = 1e-9) -> None:
    """Fractions may differ by that share. A NaN counts as a null, as for the spread of one row."""
    assert ours.columns == theirs.columns, f"the columns {ours.columns} and {theirs.columns}"
    assert len(ours) == len(theirs), f"{len(ours)} and {len(theirs)} rows"
    for one, other in zip(ours, theirs):
        if other.dtype.is_float() or (tolerance and other.dtype.is_decimal()):
            numbers = [column.cast(pl.Float64).to_numpy() for column in (one, other)]
            same = np.allclose(numbers[0], numbers[1], tolerance + 1e-12, 1e-11, equal_nan=True)
        else:
            same = one.eq_missing(other).all()
        assert same, f"other values in {one.name!r}"


@dataclass(frozen=True)
class Check:
    #: The column that chooses the sample, if the rows may come in any order.
    by: str | None = None
    #: Whether that has strings like those of id3, and not integers.
    by_strings: bool = False
    tolerance: float = 1e-9

    def sample(self, engine: Engine, answer: Any) -> tuple[int, pl.DataFrame]:
        """With the length of the whole."""
        if isinstance(answer, float):
            return 1, pl.DataFrame({"value": [answer]})
        if isinstance(answer, copse.Array | pl.Series):
            return len(answer), pl.DataFrame({"value": pl.Series(answer)})
        size = engine.size(answer)
        step = size // _SAMPLED_ROWS | 1
        if self.by is None:
            return size, engine.download(engine.every(answer, step))
        if step > 1 and self.by_strings:
            answer = engine.below(answer, self.by, f"id{_SAMPLED_ROWS:010}")
        elif step > 1:
            answer = engine.multiples(answer, self.by, step)
        rows = engine.download(answer)
        # The sum of a group that has only nulls is zero in some libraries, and null in others.
        rows = rows.with_columns(pl.col("^(total|v1)$").fill_null(0))
        # cuDF leaves out a group that has no pair of values to correlate.
        if "r2" in rows.columns and step == 1:
            size = len(rows := rows.filter(pl.col("r2").is_not_nan()))
        return size, rows.sort(rows.columns)

    def compare(self, ours: tuple[int, pl.DataFrame], theirs: tuple[int, pl.DataFrame]) -> None:
        assert ours[0] == theirs[0], f"{ours[0]} and {theirs[0]} rows"
        assert len(ours[1]) > 0, "no row to compare"
        assert_same(ours[1], theirs[1], self.tolerance)
