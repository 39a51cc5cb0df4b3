"""The merges' keys beyond columns, their kinds of join, and what their results share."""

import datetime
import decimal
import uuid
import warnings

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


@st.composite
def two_frames(draw, with_nulls=False):
    """Their keys are `a` and `b`, and `l` and `r` number their rows."""
    key = st.tuples(st.integers(0, 3), st.sampled_from(["x", "y"] + [None] * with_nulls))
    frames = []
    for name in "lr":
        keys = draw(st.lists(key, min_size=1, max_size=7))
        frame = pd.DataFrame(keys, columns=["a", "b"]).astype({"b": pd.StringDtype("python")})
        frames.append(frame.assign(**{name: range(len(keys))}))
    return frames


def in_order_of_join(frame, how):
    return frame.sort_values(["r", "l"] if how == "right" else ["l", "r"])


@given(two_frames(with_nulls=True), hows, st.sampled_from([True, "origin"]))
def test_sort_and_indicator_are_pandas(frames, how, indicator):
    options = {"sort": True, "indicator": indicator}
    expected = in_order_of_join(pd.merge(*frames, how, **options), how)
    expected = expected.sort_values(["a", "b"], kind="stable", ignore_index=True)
    assert_frame_equal(copse.merge(*frames, how, **options), expected)


@pytest.mark.parametrize(
    "keys", [pd.Categorical(["z", "a", "m"], ["z", "m", "a"]), pd.Series([3, "a", 1])], ids=str
)
def test_categories_and_mixed_objects_are_sorted_as_in_pandas(keys):
    left, right = pd.DataFrame({"k": keys[1:]}), pd.DataFrame({"k": keys[:2], "v": [1.0, 2.0]})
    expected = pd.merge(left, right, "outer", sort=True)
    assert_frame_equal(copse.merge(left, right, "outer", sort=True), expected)


@given(
    two_frames(),
    hows,
    st.sampled_from(
        [
            ("a", "a", {"left_index": True, "right_index": True}),
            ("ab", "ab", {"left_index": True, "right_index": True}),
            ("ab", "ba", {"left_index": True, "right_index": True}),
            ("", "a", {"left_on": "a", "right_index": True}),
            ("a", "", {"left_index": True, "right_on": "a"}),
            ("a", "a", {"on": ["a", "b"]}),
            ("ab", "ab", {"on": ["b", "a"]}),
            ("ab", "b", {"on": ["a", "b"]}),
            ("", "ab", {"on": ["a", "b"]}),
        ]
    ),
)
def test_indexes_and_their_levels_are_keys_as_in_pandas(frames, how, case):
    *levels, options = case
    frames = [one.set_index(list(own)) if own else one for one, own in zip(frames, levels)]
    expected = pd.merge(*frames, how, **options)
    is_numbered = "on" in options and expected.index.names == [None]
    expected = in_order_of_join(expected, how)
    expected = expected.reset_index(drop=True) if is_numbered else expected
    merged = copse.merge(*frames, how, **options)
    assert_frame_equal(merged, expected, check_index_type=False)


def test_two_indexes_are_joined_on_the_levels_that_they_share():
    left = pd.DataFrame({"a": [1, 2], "b": ["x", "y"], "l": [0, 1]}).set_index(["a", "b"])
    right = pd.DataFrame({"c": [7, 8], "b": ["y", "x"], "r": [0, 1]}).set_index(["c", "b"])
    merged = copse.merge(left, right, left_index=True, right_index=True)
    assert merged.index.names == ["a", "b", "c"]
    assert merged.reset_index().to_numpy().tolist() == [[1, "x", 8, 0, 1], [2, "y", 7, 1, 0]]


@given(two_frames(), hows, st.booleans())
def test_arrays_are_keys_as_in_pandas(frames, how, on_both_sides):
    left, right = frames[0][["l"]], frames[1][["a", "r"]]
    right_on = right["a"].to_numpy() if on_both_sides else "a"
    options = {"left_on": frames[0]["a"].to_numpy(), "right_on": right_on}
    expected = in_order_of_join(pd.merge(left, right, how, **options), how)
    assert_frame_equal(copse.merge(left, right, how, **options), expected.reset_index(drop=True))
    for make in (pl.from_pandas, pa.table):
        merged = pl.DataFrame(copse.merge(make(left), make(right), how, **options))
        assert merged.to_dicts() == pl.from_pandas(expected).to_dicts()


def test_a_key_never_replaces_another_column_of_its_name():
    left, right = (
        pd.DataFrame({"key_0": [0.5], "k": [1.5]}),
        pd.DataFrame(index=pd.Index([2], name="k")),
    )
    merged = copse.merge(left, right, "left", left_on=np.ones(1), right_index=True)
    assert merged.to_dict("list") == {"key_1": [1], "key_0": [0.5], "k": [1.5]}
    assert_frame_equal(copse.merge(left, right, "left", left_on=np.ones(1), right_on="k"), left)


@given(two_frames(with_nulls=True), st.sampled_from(["cross", "semi", "anti", "full"]))
def test_the_other_joins_are_polars(frames, how):
    left, right = map(pl.from_pandas, frames)
    on = None if how == "cross" else ["a", "b"]
    expected = left.join(right, on, how, coalesce=how == "full" or None)
    expected = expected.sort(pl.col("^[lr]$"), nulls_last=True)
    assert copse.merge(left, right, how, on, suffixes=("", "_right")).equals(expected)
    table = copse.merge(left.to_arrow(), right.to_arrow(), how, on, suffixes=("", "_right"))
    assert table.to_pylist() == expected.to_dicts()


@given(two_frames(with_nulls=True), st.sampled_from(["left", "right"]))
def test_pandas_anti_joins_are_the_lone_rows_with_all_columns(frames, side):
    merged = copse.merge(*frames, f"{side}_anti", indicator=True)
    expected = pd.merge(*frames, side, indicator=True).query(f"_merge == '{side}_only'")
    assert_frame_equal(merged, expected.reset_index(drop=True), check_dtype=len(expected) > 0)


def test_a_semi_or_anti_join_keeps_the_labels_of_the_left_rows():
    left, right = pd.DataFrame({"k": [1, 2, 1]}, list("pqr")), pd.DataFrame({"k": [1, 1]})
    assert_frame_equal(copse.merge(left, right, "semi"), left.loc[["p", "r"]])
    assert_frame_equal(copse.merge(left, right, "anti"), left.loc[["q"]])


@given(two_frames(with_nulls=True), st.sampled_from(["1:1", "1:m", "many_to_one", "m:m"]))
def test_validate_refuses_keys_that_repeat_and_can_match(frames, claim):
    sides = [claim.startswith("1"), claim.endswith(("1", "one"))]
    for make, matchable in [(pd.DataFrame, pd.DataFrame), (pl.from_pandas, pd.DataFrame.dropna)]:
        repeats = [matchable(one).duplicated(["a", "b"]).any() for one in frames]
        if any(np.logical_and(sides, repeats)):
            with pytest.raises(ValueError, match="repeat"):
                copse.merge(*map(make, frames), validate=claim)
        else:
            merged = copse.merge(*map(make, frames), validate=claim)
            assert merged.equals(copse.merge(*map(make, frames)))


def test_a_named_series_is_a_table():
    left, right = pd.DataFrame({"k": [2, 1]}), pd.Series([0.5, 1.5], [1, 2], name="v")
    merged = copse.merge(left, right, left_on="k", right_index=True)
    assert_frame_equal(merged, left.assign(v=[1.5, 0.5]))
    assert copse.merge(pl.from_pandas(left), pl.Series("k", [1]))["k"].to_list() == [1]


def test_nested_names_of_columns_stay_nested():
    labels = pd.MultiIndex.from_tuples([("k", ""), ("v", "sum")])
    left, right = pd.DataFrame([[1, 2]], columns=labels), pd.DataFrame([[1, 3]], columns=labels)
    assert_frame_equal(copse.merge(left, right, on="k"), pd.merge(left, right, on="k"))


@pytest.mark.parametrize(
    "keys",
    [
        pd.Series([decimal.Decimal("1.50"), decimal.Decimal(2), decimal.Decimal("-0.1")]),
        pd.Series([uuid.UUID(int=number) for number in range(3)]),
        pd.Series([datetime.time(hour) for hour in range(3)]),
        pd.Series(pd.cut([1, 30, 70], [0, 18, 65, 99])),
        pd.Series(pd.interval_range(0, 3)),
        pd.Series(pd.period_range("2024-01", periods=3, freq="M")),
        pd.Series([1, "a", (2, 3)]),
        pd.Series(pd.arrays.FloatingArray(np.array([np.nan, 1, 0]), np.array([0, 0, 1], bool))),
    ],
    ids=lambda keys: type(keys[0]).__name__,
)
def test_an_outer_merge_keeps_keys_of_any_type(keys):
    left, right = pd.DataFrame({"k": keys[:2]}), pd.DataFrame({"k": keys[1:], "v": [1.0, 2.0]})
    merged = copse.merge(left, right, "outer")
    assert_frame_equal(merged, pd.DataFrame({"k": keys, "v": [np.nan, 1, 2]}))
    assert list(map(repr, merged["k"])) == list(map(repr, keys))


def test_mixed_objects_match_a_column_of_one_type():
    left, right = pd.DataFrame({"k": ["a", 2, None]}), pd.DataFrame({"k": [2, 3]})
    assert copse.merge(left, right, "outer")["k"].tolist() == ["a", 2, None, 3]


def test_an_outer_merge_of_categorical_dates_has_dates():
    days = [datetime.date(2024, 1, 1), datetime.date(2024, 1, 2)]
    left, right = [pd.DataFrame({"k": pd.Categorical([day])}) for day in days]
    assert list(map(repr, copse.merge(left, right, "outer")["k"])) == list(map(repr, days))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("step", [1, -1])
def test_an_empty_key_without_a_type_takes_the_others(make, step):
    tables = [make({"k": ["Oslo", "Lima"]}), make({"k": []})][::step]
    assert np.asarray(copse.merge(*tables, "outer")["k"]).tolist() == ["Oslo", "Lima"]


@pytest.mark.parametrize("first_time", [0, 3], ids=["all match", "a gap"])
def test_merge_asof_on_the_left_index_has_the_time_column_of_pandas(first_time):
    left, right = pd.DataFrame({"l": [0, 1]}, [2, 8]), pd.DataFrame({"t": [first_time, 4]})
    options = {"left_index": True, "right_on": "t"}
    expected = pd.merge_asof(left, right, **options)
    assert_frame_equal(copse.merge_asof(left, right, **options), expected)


def test_merge_asof_takes_levels_and_a_tolerance_in_words():
    times = pd.DatetimeIndex(["2024-01-01 09:00:01", "2024-01-01 09:00:05"], name="t")
    left, right = pd.DataFrame({"l": [0, 1]}, times), pd.DataFrame({"r": [7]}, times[:1])
    expected = pd.merge_asof(left, right, on="t", tolerance=pd.Timedelta("1s"))
    assert_frame_equal(copse.merge_asof(left, right, on="t", tolerance="1s"), expected)


@pytest.mark.parametrize("make", [pl.DataFrame, pa.table])
def test_left_columns_that_stay_as_they_are_are_not_copied(make):
    left, right = make({"k": np.arange(9)}), make({"k": [3], "v": [1]})
    for merged in (copse.merge(left, right, "left"), copse.merge_asof(left, right, on="k")):
        assert np.shares_memory(merged["k"].to_numpy(), left["k"].to_numpy())


@pytest.mark.parametrize("width", [1, 300])
def test_a_merged_frame_and_its_inputs_can_be_changed_apart(width):
    keys, left = np.arange(3), pd.DataFrame(np.zeros((3, width)))
    right = pd.DataFrame({"v": pd.array([4, None, 6]), "c": pd.Categorical(list("aba"))})
    merged = copse.merge(left, right, "left", left_on=keys, right_index=True)
    merged.loc[0], left.loc[1] = merged.loc[2].replace(0.0, 9.0), 5.0
    assert keys.tolist() == [0, 1, 2] and left[0].tolist() == [0, 5, 0]
    assert merged[0].tolist() == [9, 0, 0] and right.loc[0, "v"] == 4
    with warnings.catch_warnings(action="error"):
        merged["more"] = 1


def test_polars_tables_need_no_pyarrow(run_python):
    run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import polars as pl, copse

        left = pl.DataFrame({"k": [1], "c": pl.Series(["a"], dtype=pl.Categorical), "n": [[1]]})
        merged = copse.merge(left, pl.DataFrame({"k": [0.5]}), "full", sort=True, indicator=True)
        assert merged.rows() == [(0.5, None, None, "right_only"), (1.0, "a", [1], "left_only")]
    """)


def test_numbers_that_no_type_holds_are_keys_as_objects():
    left, right = pd.DataFrame({"k": [2**70, 1]}), pd.DataFrame({"k": [1, 2**70 + 1]})
    assert copse.merge(left, right, "outer")["k"].tolist() == [2**70, 1, 2**70 + 1]


def test_a_cross_merge_of_tables_without_columns_has_their_rows():
    assert copse.merge(pd.DataFrame(index=[1, 2]), pd.DataFrame(index=[1]), "cross").shape == (2, 0)


def test_a_set_is_no_key():
    table = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    with pytest.raises(copse.Error, match="names of columns"):
        copse.merge(table, table, on={"a", "b"})
