import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import copse

hows = st.sampled_from(["inner", "left", "right", "outer"])
# pandas 2 cannot read every zone file through dateutil.
DATEUTIL = "dateutil/" if pd.__version__ >= "3" else ""
KEYS = {
    "int64": [1, 2, 3],
    "float64": [0.5, 2.0, np.nan],
    "Int32": [1, 2, None],
    "str": ["a", "b", None],
    "datetime64[ms, UTC]": [0, 5, None],
    pd.CategoricalDtype(["y", "x"]): ["x", "y", None],
}


@st.composite
def frames(draw, key_types, row_name, least=0):
    size = draw(st.integers(least, 8))

    def column(values):
        return draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))

    keys = {f"k{i}": pd.Series(column(KEYS[one]), dtype=one) for i, one in enumerate(key_types)}
    others = {row_name: np.arange(size), "v": pd.Series(column(["p", "q"]), dtype="str")}
    return pd.DataFrame(keys | others).set_axis(np.arange(size)[::-1] + 50)


key_types = st.lists(st.sampled_from(list(KEYS)), min_size=1, max_size=2)


@given(st.data(), key_types, hows)
def test_merge_is_pandas_in_the_order_of_join(data, types, how):
    left, right = data.draw(frames(types, "l")), data.draw(frames(types, "r"))
    on = [f"k{i}" for i in range(len(types))]
    expected = pd.merge(left, right, how, on)
    expected = expected.sort_values(["r", "l"] if how == "right" else ["l", "r"], ignore_index=True)
    assert_frame_equal(copse.merge(left, right, how, on), expected)


@given(st.data(), key_types, hows)
def test_merge_of_polars_and_arrow_tables_is_polars_join(data, types, how):
    left, right = [pl.from_pandas(data.draw(frames(types, name))) for name in "lr"]
    on = [f"k{i}" for i in range(len(types))]
    expected = left.join(right, on, {"outer": "full"}.get(how, how), suffix="_y", coalesce=True)
    expected = expected.sort(["r", "l"] if how == "right" else ["l", "r"], nulls_last=True)
    merged = copse.merge(left, right, how, on, suffixes=("", "_y"))
    assert merged.equals(expected.select(merged.columns)) and merged.width == expected.width
    table = copse.merge(left.to_arrow(), right.to_arrow(), how, on, suffixes=("", "_y"))
    assert isinstance(table, pa.Table) and table.to_pylist() == merged.to_dicts()


@pytest.mark.parametrize(
    "to_table", [pa.table, pl.DataFrame, lambda columns: pa.table(columns).to_pandas()]
)
@pytest.mark.parametrize(
    ("left", "right", "type_"),
    [
        (pa.array([1], "timestamp[ms]"), pa.array([10**6 + 1, None], "timestamp[ns]"), None),
        (
            pa.array([1], pa.timestamp("ms", "Asia/Tokyo")),
            pa.array([2], pa.timestamp("ms", "CET")),
            pa.timestamp("ms", "Asia/Tokyo"),
        ),
        (pa.array([1], pa.date32()), pa.array([5], "timestamp[us]"), None),
        (pa.array([True]), pa.array([7]), None),
        (pa.array([1]), pa.array([2**64 - 1], pa.uint64()), None),
        (pa.array([1]), pa.array([2.0, None]), None),
    ],
)
def test_an_outer_merge_has_the_exact_keys_of_both_types(left, right, type_, to_table):
    type_ = type_ or right.type
    merged = copse.merge(to_table({"k": left}), to_table({"k": right}), "outer")
    assert pa.table(merged)["k"].equals(pa.chunked_array([left.cast(type_), right.cast(type_)]))


def test_an_outer_merge_refuses_to_round_its_keys():
    with pytest.raises(ValueError, match="exactly"):
        copse.merge(pl.DataFrame({"k": [2**53 + 1]}), pl.DataFrame({"k": [0.5]}), "outer")


def test_an_outer_merge_of_two_enums_has_strings():
    left, right = [pl.DataFrame({"k": [one]}, {"k": pl.Enum([one])}) for one in "ab"]
    assert copse.merge(left, right, "outer")["k"].to_list() == ["a", "b"]


@pytest.mark.parametrize(
    "zone",
    [f"{DATEUTIL}Europe/Oslo", datetime.timezone(datetime.timedelta(hours=1), "CET")],
    ids=str,
)
@pytest.mark.parametrize("dtype", [None, "category", object])
def test_an_outer_merge_keeps_the_zone_of_two_units(zone, dtype):
    times = pd.DataFrame({"k": pd.date_range("2024-07", periods=3, tz=zone, unit="ns")})
    left = pd.DataFrame({"k": times["k"][:2].dt.as_unit("s")})
    merged = copse.merge(left.astype(dtype) if dtype else left, times[1:], "outer")
    assert_frame_equal(merged, times)
    assert merged["k"].dt.hour.tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("left", "right", "both"),
    [
        ("Int64", "int64", "Int64"),
        ("int32", "Float64", "Float64"),
        ("int32[pyarrow]", "int64[pyarrow]", "int64[pyarrow]"),
    ],
)
def test_an_outer_merge_keeps_pandas_nullable_types(left, right, both):
    table = pd.DataFrame({"k": [1, 2, 3]})
    merged = copse.merge(table[:2].astype(left), table[1:].astype(right), "outer")
    assert_frame_equal(merged, table.astype(both))


@pytest.mark.parametrize("untyped", [object, "null[pyarrow]"])
@pytest.mark.parametrize(
    "keys", [[2**60 + 1, 2**60 + 2], pd.date_range("2024", periods=2, tz=f"{DATEUTIL}Asia/Tokyo")]
)
def test_an_outer_merge_with_only_nulls_keeps_the_other_keys(untyped, keys):
    left = pd.DataFrame({"k": pd.Series([None], dtype=untyped)})
    right = pd.DataFrame({"k": pd.Categorical([*keys, None])})
    merged = copse.merge(left, right, "outer")["k"]
    assert merged.isna().tolist() == [True, False, False]
    assert list(map(str, merged[1:])) == list(map(str, keys))


def coded(values, type_=None):
    codes = np.arange(len(values), dtype="i1")
    return pa.DictionaryArray.from_arrays(codes, pa.array(values, type_))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (coded([f"a{i}" for i in range(100)]), coded([f"b{i}" for i in range(100)])),
        (coded(range(100)), coded(range(100, 200))),
        (coded(["a", None]), coded(["b"])),
        (coded(["a"], pa.string_view()), pa.array(["b"])),
        (coded(["a"], pa.string_view()), coded(["b"], pa.string_view())),
    ],
)
def test_an_outer_merge_has_the_keys_of_both_dictionaries(left, right):
    merged = copse.merge(pa.table({"k": left}), pa.table({"k": right}), "outer")
    assert merged["k"].to_pylist() == left.to_pylist() + right.to_pylist()
    if left.type == right.type:
        table = pa.table({"k": range(len(merged)), "v": pa.chunked_array([left, right])})
        assert copse.merge(table.select(["k"]), table)["v"].to_pylist() == merged["k"].to_pylist()


@pytest.mark.parametrize(
    "column",
    [
        pa.array([{"a": 1}, {"a": 2}], pa.struct([pa.field("a", pa.int64(), nullable=False)])),
        pa.array([[None] * 3, [None]]),
        pa.array([[{"a": 1, "n": None}] * 3, []]),
    ],
    ids=lambda column: str(column.type),
)
def test_a_nested_column_is_fetched_as_pyarrow_takes_it(column):
    merged = copse.merge(pa.table({"k": [1, 5, 0]}), pa.table({"k": [0, 1], "v": column}), "left")
    assert merged["v"].equals(pa.chunked_array([column.take([1, None, 0])]))


def test_nested_columns_of_views_are_fetched():
    frame = pl.DataFrame({"k": [1, 2], "l": [["a"], []], "s": [{"t": [b"x"]}, {"t": None}]})
    frame = frame.with_columns(
        a=pl.Series([["p"], ["q"]], dtype=pl.Array(pl.String, 1)),
        c=pl.Series(["u", "v"], dtype=pl.Categorical),
    )
    left, right = pa.table({"k": [2, 5, 1]}), pa.table(frame)
    merged = copse.merge(left, right, "left")
    assert merged.schema.types == right.schema.types
    assert merged.to_pylist() == copse.merge(pl.DataFrame(left), frame, "left").to_dicts()


@pytest.mark.parametrize("keys", [[4, 0, 4], [4, -1, 0]], ids=["matched", "gaps"])
@pytest.mark.parametrize("size", [5, 500], ids=["most of the rows", "few of the rows"])
def test_columns_of_every_dtype_are_fetched_as_pandas_does(keys, size):
    dtypes = "? i1 u2 i4 u8 f2 f4 f8 g c8 M8[s] m8[ns] O".split()
    right = pd.DataFrame({dtype: np.arange(size).astype(dtype) for dtype in dtypes})
    right = right.assign(k=np.arange(size), odd=2**53 + np.arange(size)).iloc[::-1]
    left = pd.DataFrame({"k": keys})
    expected = pd.merge(left, right, "left")
    assert_frame_equal(copse.merge(left, right, "left"), expected, check_exact=True)


@pytest.mark.posed
def test_a_merged_column_may_be_larger_than_the_device_s_largest_allocation():
    # The lesser device has 128 MiB, which the rows fit, and the values do not.
    keys = np.zeros(4100, "i1")
    values = np.arange(4100.0)
    merged = copse.merge(pd.DataFrame({"k": keys}), pd.DataFrame({"k": keys, "v": values}))
    assert (merged["v"].to_numpy().reshape(4100, -1) == values).all()


def test_a_sparse_column_stays_one():
    table = pd.DataFrame({"k": [1, 2], "v": pd.arrays.SparseArray([0, 7])})
    assert_frame_equal(copse.merge(table[["k"]], table), table)


def test_keys_of_two_names_both_stay():
    left, right = pd.DataFrame({"a": [1, 2], 0: [3, 4]}), pd.DataFrame({"b": [2.0, 5.0], 0: [6, 7]})
    arguments = {"how": "outer", "left_on": "a", "right_on": "b", "suffixes": (None, "_r")}
    assert_frame_equal(copse.merge(left, right, **arguments), pd.merge(left, right, **arguments))


@st.composite
def timed_frames(draw, types, dtype, row_name):
    frame = draw(frames(types, row_name))
    times = draw(st.lists(st.integers(0, 9), min_size=len(frame), max_size=len(frame)))
    return frame.assign(t=pd.Series(sorted(times), frame.index, "int64").astype(dtype))


@given(
    st.data(),
    st.lists(st.sampled_from(list(KEYS)), max_size=2),
    st.sampled_from(["int64", "uint8", "float32", "datetime64[s]", "datetime64[ns, Asia/Tokyo]"]),
    st.sampled_from(["backward", "forward", "nearest"]),
    st.booleans(),
    st.sampled_from([None, 0, 2]),
)
def test_merge_asof_is_pandas(data, types, dtype, direction, exact, tolerance):
    left, right = [data.draw(timed_frames(types, dtype, name)) for name in "lr"]
    if tolerance is not None and dtype.startswith("datetime"):
        tolerance = pd.Timedelta(tolerance, left["t"].dt.unit)
    arguments = {
        "on": "t",
        "by": [f"k{i}" for i in range(len(types))] or None,
        "direction": direction,
        "allow_exact_matches": exact,
        "tolerance": tolerance,
    }
    expected = pd.merge_asof(left, right, **arguments)
    assert_frame_equal(copse.merge_asof(left, right, **arguments), expected)


@pytest.mark.parametrize(
    "arguments",
    [
        {"left_index": True, "right_index": True},
        {"left_index": True, "right_on": "u"},
        {"left_on": "t", "right_index": True},
        {"left_on": "t", "right_on": "u", "left_by": "g", "right_by": "h"},
    ],
    ids=str,
)
def test_merge_asof_takes_times_from_the_index_or_two_names(arguments):
    left = pd.DataFrame({"t": [1, 5, 9], "g": [0, 1, 0]}, index=[2, 4, 8])
    right = pd.DataFrame({"u": [0, 4], "h": [0, 1]}, index=[3, 7])
    expected = pd.merge_asof(left, right, **arguments)
    assert_frame_equal(copse.merge_asof(left, right, **arguments), expected)


def test_merge_asof_of_unsorted_tables_is_polars_on_sorted_ones():
    random = np.random.default_rng(3)
    left, right = [
        pl.DataFrame({"t": random.permutation(900), "g": random.choice(["a", "b", "c"], 900)})
        .with_row_index(name)
        .head(size)
        for name, size in [("l", 900), ("r", 70)]
    ]
    expected = left.sort("t").join_asof(right.sort("t"), on="t", by="g", check_sortedness=False)
    assert copse.merge_asof(left, right, on="t", by="g").equals(expected.sort("l"))
    table = copse.merge_asof(left.to_arrow(), right.to_arrow(), on="t", by="g")
    assert table.to_pylist() == expected.sort("l").to_dicts()


def test_a_merged_table_shares_nothing_with_its_inputs():
    left = pd.DataFrame({"t": [1, 2], "v": [3, 4]})
    merged = copse.merge_asof(left, left[["t"]], on="t")
    merged.loc[0, "v"] = 9
    assert left["v"].tolist() == [3, 4]
