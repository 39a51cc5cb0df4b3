"""Rolling and running statistics, against pandas and Polars."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import copse


def ticks(rows=3000):
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "time": pd.to_datetime(random.integers(600, size=rows), unit="s", utc=True),
            "symbol": random.choice(["AAA", "B", "a long name of a symbol"], rows),
            "price": np.where(
                random.random(rows) < 0.1, np.nan, random.integers(40, size=rows) / 7
            ),
            "shares": random.integers(-5, 1000, rows),
        }
    )


def floats(answer):
    return pl.Series(answer).cast(pl.Float64).to_numpy()


@pytest.mark.parametrize("closed", ["right", "left", "both", "none"])
@pytest.mark.parametrize("by", [None, "symbol"])
def test_rolling_agrees_with_polars(by, closed):
    frame = pl.from_pandas(ticks()).with_row_index()
    windows = copse.rolling(frame["time"], "7s", by and frame[by], closed)
    names = ["count", "sum", "mean", "min", "max", "std"]
    ordered = frame.sort(by or "time", "time") if by else frame.sort("time")
    wanted = ordered.rolling("time", period="7s", closed=closed, group_by=by).agg(
        getattr(pl.col("price"), name)().alias(name) for name in names
    )
    keys = ["time", by] if by else ["time"]
    wanted = frame.join(wanted.unique(keys), on=keys).sort("index")
    for name in names:
        found = floats(getattr(windows, name)(frame["price"]))
        assert_allclose(found, floats(wanted[name]), 1e-9, 1e-6 * (name == "std"), err_msg=name)


def test_rolling_agrees_with_pandas_where_times_differ():
    frame = ticks().drop_duplicates(["time", "symbol"]).sort_values("time")
    windows = copse.rolling(frame.time, pd.offsets.Minute(1), frame.symbol, "neither")
    theirs = frame.groupby("symbol").rolling("1min", on="time", closed="neither")["shares"]
    in_their_order = np.argsort(frame.symbol.to_numpy(), kind="stable")
    assert_allclose(windows.mean(frame.shares)[in_their_order], theirs.mean())


def test_the_answers_for_each_row_of_groups_agree_with_pandas():
    frame = ticks()
    frame.loc[::9, "symbol"] = None
    ours, theirs = copse.group_by(frame.symbol), frame.groupby("symbol", dropna=False)
    assert_array_equal(ours.cumcount(), theirs.cumcount())
    for name in ("price", "shares"):
        for method in ("cumsum", "cummin", "cummax"):
            assert_allclose(getattr(ours, method)(frame[name]), getattr(theirs[name], method)())
    for n in (1, -2):
        assert_array_equal(ours.shift(frame.price, n), theirs.price.shift(n))
        assert pd.Series(ours.shift(frame.time, n)).equals(theirs.time.shift(n))
    for method in ("average", "min", "max", "first", "dense"):
        for descending in (False, True):
            wanted = theirs.price.rank(method, ascending=not descending)
            assert_array_equal(ours.rank(frame.price, method, descending), wanted)


def test_a_null_time_or_key_gets_null_answers():
    times = np.array([1, "NaT", 2, 3], "m8[s]")
    windows = copse.rolling(times, datetime.timedelta(hours=1), ["a", "a", None, "a"])
    assert windows.count().tolist() == [1, None, None, 2]
    assert windows.sum([1, 2, 4, 8]).tolist() == [1, None, None, 9]
    assert_array_equal(windows.mean([1, 2, 4, 8]), [1, np.nan, np.nan, 4.5])
    assert windows.max(pa.array(["x", "z", "z", "w"])).to_pylist() == ["x", None, None, "x"]


def test_values_come_back_in_their_kind_and_arrays_stay_on_the_device():
    windows, groups = copse.rolling([1, 2, 9], 2), copse.group_by([0, 0, 0])
    money = pl.Series([Decimal("0.10"), Decimal("0.20"), Decimal("7.00")])
    assert windows.sum(money).to_list() == [Decimal("0.10"), Decimal("0.30"), Decimal("7.00")]
    sizes = pd.Series(["M", "L", "S"], dtype=pd.CategoricalDtype(["S", "M", "L"], ordered=True))
    assert groups.cummax(sizes).tolist() == ["M", "L", "L"]
    assert groups.rank(sizes).tolist() == [2, 3, 1]
    assert groups.shift(pa.array([2**60 + 1, 2, 3])).to_pylist() == [None, 2**60 + 1, 2]
    on_device = copse.Array([1, 2, 9])
    assert groups.shift(on_device).mask.tolist() == [True, False, False]
    for answer in (
        copse.rolling(on_device, 2).std(on_device),
        copse.group_by(on_device).shift([1] * 3),
    ):
        assert isinstance(answer, copse.Array) and answer.tolist()[0] is None


def test_no_rows_give_no_answers():
    windows, groups = copse.rolling([], "1s", []), copse.group_by([])
    answers = [
        windows.count(),
        windows.sum([]),
        groups.cumsum([]),
        groups.shift([]),
        groups.rank([]),
    ]
    assert [len(one) for one in [windows, *answers]] == [0] * 6


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: copse.rolling([1], -1), ValueError, "negative"),
        (lambda: copse.rolling(ticks(1).time, pd.Timedelta("-1s")), ValueError, "negative"),
        (lambda: copse.rolling([1], "1s"), TypeError, "must be a number"),
        (lambda: copse.rolling(ticks(1).time, 5), TypeError, "must be a timedelta"),
        (lambda: copse.rolling(ticks(1).time, "1mo"), ValueError, "units"),
        (lambda: copse.rolling([1], None), TypeError, "the window is None"),
        (lambda: copse.rolling([1], 1, closed="up"), ValueError, "closed"),
        (lambda: copse.rolling([1], 1).sum(["a"]), TypeError, "sum"),
        (lambda: copse.rolling([1], 1).sum([1, 2]), ValueError, "2 values"),
        (lambda: copse.rolling([1, 1], 1).sum([2**62, 2**62]), OverflowError, "int64"),
        (
            lambda: copse.rolling(ticks(2).time, "1s").sum(ticks(2).price[::-1]),
            ValueError,
            "indexes",
        ),
        (lambda: copse.group_by([1]).rank([1], "mean"), ValueError, "method"),
        (lambda: copse.rolling([1], 1, by="symbol"), ValueError, "not its name"),
        (lambda: copse.rolling(ticks(1).time, pd.offsets.MonthEnd()), ValueError, "non-fixed"),
        (lambda: copse.group_by(copse.Array([1])).shift(pd.cut([1], 2)), TypeError, "categories"),
        (lambda: copse.group_by(copse.Array([1])).max(pd.cut([1], 2)), TypeError, "categories"),
        (lambda: copse.group_by([1]).shift([1], 0.5), TypeError, "whole number"),
    ],
)
def test_misuse_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
