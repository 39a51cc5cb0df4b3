import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import copse

KINDS = {
    "table": (copse.Table, lambda table: table.to_polars()),
    "polars": (lambda frame: frame, lambda frame: frame),
    "arrow": (pl.DataFrame.to_arrow, pl.from_arrow),
}
NUMBERS = [pl.Int8, pl.UInt16, pl.Int32, pl.Int64, pl.UInt64, pl.Float32, pl.Float64]
TYPES = [
    *NUMBERS,
    pl.Boolean,
    pl.String,
    pl.Decimal(9, 2),
    pl.Decimal(30, 4),
    pl.Date,
    pl.Datetime("us", "Asia/Tokyo"),
    pl.Duration("ms"),
    pl.Enum([str(number) for number in range(99, -1, -1)]),
]


def drawn(random, dtypes, size, kinds):
    """Whole numbers as one of the types, and by chance with nulls."""
    dtype = dtypes[random.integers(len(dtypes))]
    values = pl.Series(random.integers(0, kinds, size))
    values = values.set(pl.Series(random.random(size) < random.choice([0, 0.3])), None)
    return (values.cast(pl.String) if dtype == pl.Enum else values).cast(dtype)


def tables(seed, dtypes):
    random = np.random.default_rng(seed)
    size = random.choice([0, 1, 30, 3000])
    columns = {name: drawn(random, TYPES, size, 5) for name in "ab"[: random.integers(3)]}
    return list(columns), pl.DataFrame(
        columns | {name: drawn(random, dtypes, size, 100) for name in "xy"}
    )


def by_polars(frame, by, **named):
    return frame.group_by(by, maintain_order=True).agg(**named) if by else frame.select(**named)


@pytest.mark.posed
@pytest.mark.parametrize("kind", KINDS)
def test_picks_and_counts_are_those_of_polars(kind):
    there, back = KINDS[kind]
    values = pl.col("x").drop_nulls()
    for seed in range(30):
        by, frame = tables(seed, TYPES)
        operations = "min", "max", "first", "last", "count", "nunique"
        named = {operation: ("x", operation) for operation in operations}
        found = back(copse.aggregate(there(frame), by, **named, rows="count"))
        expected = by_polars(
            frame,
            by,
            min=values.sort().first(),
            max=values.sort().last(),
            first=values.first(),
            last=values.last(),
            count=values.len().cast(pl.Int64),
            nunique=values.n_unique().cast(pl.Int64),
            rows=pl.len().cast(pl.Int64),
        )
        assert found.rows() == expected.rows(), seed
        assert kind == "arrow" or found.schema == expected.schema, seed


@pytest.mark.posed
@pytest.mark.parametrize("kind", KINDS)
def test_computed_statistics_are_those_of_polars(kind):
    there, back = KINDS[kind]
    x, y = pl.col("x").cast(pl.Float64), pl.col("y").cast(pl.Float64)
    for seed in range(30):
        by, frame = tables(seed, [*NUMBERS, pl.Decimal(9, 2), pl.Decimal(30, 4)])
        named = {name: ("x", name) for name in ("sum", "mean", "var", "median")}
        named |= {"std": ("x", "std", 0), "q": ("x", "quantile", 0.3), "r": ("x", "corr", "y")}
        found = back(copse.aggregate(there(frame), by, **named))
        expected = by_polars(
            frame,
            by,
            sum=x.sum(),
            mean=x.mean(),
            var=x.var(),
            median=x.median(),
            std=x.std(0),
            q=x.quantile(0.3, "linear"),
            r=pl.corr(x, y),
        )
        numbers = pl.col(*named).cast(pl.Float64)
        # Polars has NaN for the correlation of no rows.
        no_nans = pl.col("r").fill_nan(None)
        found, expected = (one.select(numbers).with_columns(no_nans) for one in (found, expected))
        assert_frame_equal(found, expected)


def test_a_frame_of_pandas_comes_back_with_its_dtypes():
    frame = pd.DataFrame(
        {
            "bin": pd.cut([1, 7, 2, 9], [0, 5, 10]),
            "id": pd.array([2**60 + 1, None, 2**60 + 2, None], "Int64"),
            "time": pd.to_datetime([1, 2, 5, 4], unit="D", utc=True).tz_convert("Asia/Tokyo"),
            "name": ["d", "c", "b", None],
            "price": [1.0, np.nan, 2.0, np.nan],
        },
        index=[9, 8, 7, 6],
    )
    named = {"id": ("id", "max"), "time": ("time", "mean"), "name": ("name", "last")}
    named |= {"price": ("price", "median"), "n": pd.NamedAgg("price", "count")}
    expected = frame.groupby("bin", observed=True, as_index=False).agg(**named)
    pd.testing.assert_frame_equal(copse.aggregate(frame, "bin", **named), expected)


def test_each_column_of_a_wide_table_gets_its_own_answer():
    table = pa.table({f"c{number}": [number, 0.5] for number in range(600)})
    found = copse.aggregate(table, **{name: (name, "sum") for name in table.column_names})
    assert [column[0].as_py() for column in found.columns] == [n + 0.5 for n in range(600)]


def test_decimals_sum_exactly_and_durations_keep_their_type():
    hour = datetime.timedelta(hours=1)
    table = pa.table({"money": [Decimal("0.10"), Decimal("0.20")], "span": [hour, 2 * hour]})
    found = copse.aggregate(
        table, money=("money", "sum"), span=("span", "sum"), usual=("span", "median")
    )
    assert found.to_pylist() == [{"money": Decimal("0.30"), "span": 3 * hour, "usual": 1.5 * hour}]


def test_the_methods_of_groups_give_what_aggregate_gives():
    frame = pl.DataFrame({"k": [1, 2, 1, 1], "x": [4.0, None, 1, 9], "y": [1, 2, 3, 5]})
    groups = copse.group_by(frame["k"])
    asked = [(name,) for name in ("count", "var", "std", "median", "nunique", "first", "last")]
    for name, *arguments in [*asked, ("var", 0), ("quantile", 0.25), ("corr", "y")]:
        expected = copse.aggregate(frame, "k", one=("x", name, *arguments))["one"]
        given = [frame[one] if isinstance(one, str) else one for one in arguments]
        np.testing.assert_array_equal(getattr(groups, name)(frame["x"], *given), expected)


@pytest.mark.posed
def test_head_gives_the_rows_of_a_stable_sort_within_each_group():
    for seed in range(20):
        by, frame = tables(seed, TYPES)
        groups = copse.group_by(tuple(frame[name] for name in by or "y"))
        frame = frame.with_columns(group=groups.codes).with_row_index()
        descending = seed % 2 == 0
        ordered = frame.drop_nulls("x").sort(
            "group", "x", descending=[False, descending], maintain_order=True
        )
        for rows, found in (
            (ordered, groups.head(3, frame["x"], descending)),
            (frame.sort("group", maintain_order=True), groups.head(3)),
        ):
            expected = rows.filter(pl.int_range(pl.len()).over("group") < 3)["index"]
            assert found.tolist() == expected.to_list(), seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("by", "wanted", "error", "words"),
    [
        ("town", ("big", "min"), KeyError, "'town'"),
        ("city", ("price", "sum"), KeyError, "'price'"),
        ("city", ("big", "corr", "price"), KeyError, "'price'"),
        (["city", "city"], "count", ValueError, "two columns 'city'"),
        ("city", ("city", "mean"), TypeError, "column 'city': there is no mean of str"),
        ("city", ("big", "sum"), OverflowError, "column 'big': a sum overflows"),
        ("city", ("big", "average"), ValueError, "'average'; give one of count, sum"),
        ("city", ("big", "quantile"), ValueError, "q from 0 to 1"),
        ("city", ("big", "quantile", [0.1, 0.9]), TypeError, "one number"),
        ("city", (None, "sum"), ValueError, "needs a column"),
        ("city", "sum", ValueError, r"give \(column, operation\)"),
        ("city", (["big"], "sum"), TypeError, "a column's name"),
    ],
)
def test_what_cannot_be_aggregated_is_refused_by_name(kind, by, wanted, error, words):
    table = KINDS[kind][0](pl.DataFrame({"city": ["a", "a"], "big": [2**62, 2**62]}))
    with pytest.raises(error, match=words):
        copse.aggregate(table, by, result=wanted)
