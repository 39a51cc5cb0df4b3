import math
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import copse
from samples import (
    INSTANTS,
    NAN,
    NULL,
    NUMBERS,
    SPANS,
    arrays,
    keys,
    listed,
    nan_as_null,
    plain,
    samples,
    shapes,
)


def rows_of(answer):
    """NumPy shows a null float as NaN, so the two are alike here."""
    columns = answer if isinstance(answer, tuple) else (answer,)
    return list(zip(*[nan_as_null(plain(column)) for column in columns]))


def alike(values):
    return [tuple(nan_as_null(value)) for value in values]


@pytest.mark.posed
@given(shapes().flatmap(keys))
def test_unique_gives_each_value_once_in_order(key):
    values = key.values
    distinct = sorted(set(values))
    found, firsts, inverse, counts = copse.unique(key.column, True, True, True)
    assert rows_of(found) == alike(distinct)
    assert listed(firsts) == [values.index(value) for value in distinct]
    assert listed(inverse) == [distinct.index(value) for value in values]
    assert listed(counts) == [values.count(value) for value in distinct]


@given(arrays(NUMBERS + INSTANTS + SPANS, 6), st.sampled_from([(6,), (3, 2)]), st.booleans())
def test_unique_has_numpys_shapes_and_types(array, shape, equal_nan):
    array = array.reshape(shape).T
    ours = copse.unique(array, True, True, True, equal_nan=equal_nan)
    for one, other in zip(ours, np.unique(array, True, True, True, equal_nan=equal_nan)):
        assert_array_equal(one, other, strict=True)


@pytest.mark.parametrize("equal_nan", [True, False])
@pytest.mark.parametrize(
    "array",
    [
        [],
        5,
        ["b", "a", "b"],
        np.array([b"b", b"", b"b"]),
        np.array(["b", "é", "b"], np.dtypes.StringDType()),
        np.array([np.nan, 1, np.nan], ">f4"),
        np.array(["NaT", "2001", "NaT"], "M8[Y]"),
        np.array([3, 1, 3], "m8[10s]"),
        np.zeros((0, 3), "i2"),
    ],
    ids=repr,
)
def test_unique_matches_numpy_on_odd_arrays(array, equal_nan):
    ours = copse.unique(array, True, True, True, equal_nan=equal_nan)
    for one, other in zip(ours, np.unique(array, True, True, True, equal_nan=equal_nan)):
        assert_array_equal(one, other, strict=True)


@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("shape", [(40, 2), (6, 20), (5, 3, 2), (0, 2)])
def test_unique_along_an_axis_is_numpys(shape, axis):
    array = np.random.default_rng(4).choice([0, 1.5, 1.5, 1.5, np.nan], shape)
    array = np.concatenate([array, array], axis)
    ours = copse.unique(array, True, True, True, axis)
    for one, other in zip(ours, np.unique(array, True, True, True, axis), strict=True):
        assert_array_equal(one, other, strict=True)


def test_unique_without_sorting_goes_by_first_appearance():
    assert listed(copse.unique([3, 1, 3, 2], sorted=False)) == [3, 1, 2]


@given(shapes().flatmap(keys), st.booleans())
def test_factorize_leaves_out_nulls_and_nans(key, sort):
    # pandas keeps a NaN in a column that has a mask.
    masked = [part.form in ("pandas on arrow", "pandas nullable") for part in key.parts]
    values = list(
        zip(
            *[
                part.values if keeps else nan_as_null(part.values)
                for part, keeps in zip(key.parts, masked)
            ]
        )
    )
    distinct = [value for value in dict.fromkeys(values) if NULL not in value]
    distinct = sorted(distinct) if sort else distinct
    codes, uniques = copse.factorize(key.column, sort)
    assert listed(codes) == [-1 if NULL in value else distinct.index(value) for value in values]
    assert rows_of(uniques) == alike(distinct)


@pytest.mark.parametrize("sort", [False, True])
@pytest.mark.parametrize(
    "values",
    [
        pd.Series([2.5, np.nan, -0.0, 0.0, 2.5]),
        pd.Series(["b", None, "a", "b"]),
        pd.Series(["b", np.nan, "a", pd.NA], dtype=object),
        pd.Series([True, None, False], dtype="boolean"),
        pd.Series(pd.Categorical(["a", None, "c"], ["c", "b", "a"], ordered=True)),
        pd.DatetimeIndex(["2024-02-02", None, "2024-01-01"], tz="Asia/Tokyo"),
        pd.array([3, None, 1, 3], "UInt8"),
        pd.RangeIndex(9, 0, -3),
        np.array([3, 1, 3], "i1"),
    ],
    ids=lambda values: str(values.dtype),
)
def test_factorize_gives_what_pandas_does(values, sort):
    (codes, uniques), expected = copse.factorize(values, sort), pd.factorize(values, sort)
    assert_array_equal(codes, expected[0], strict=True)
    assert isinstance(expected[1], type(uniques)) and uniques.dtype == expected[1].dtype
    assert list(uniques) == list(expected[1])


@pytest.mark.posed
@given(st.data(), shapes(most=2), st.sampled_from([NUMBERS, SPANS]), st.integers(0, 12))
def test_groups_go_by_first_appearance_and_skip_null_values(data, shape, family, size):
    key, values = data.draw(keys(shape, size)), data.draw(samples(family, size, tame=True))
    distinct = list(dict.fromkeys(key.keys))
    groups = copse.group_by(key.column)
    assert rows_of(groups.keys) == alike(distinct)
    assert listed(groups.codes) == [distinct.index(one) for one in key.keys]
    assert listed(groups.count()) == [key.keys.count(one) for one in distinct]

    members = [
        [value for own, value in zip(key.keys, values.keys) if own == one and value != NULL]
        for one in distinct
    ]
    for name, pick in [("min", min), ("max", max)]:
        expected = [(NAN if NAN in group else pick(group, default=NULL),) for group in members]
        assert rows_of(getattr(groups, name)(values.column)) == alike(expected)
    sums = [sum((*value, math.nan)[1] for value in group) for group in members]
    assert plain(groups.sum(values.column)) == plain(np.array(sums, object))
    if family is NUMBERS:
        means = [total / len(group) if group else math.nan for total, group in zip(sums, members)]
        assert listed(groups.mean(values.column)) == pytest.approx(means, nan_ok=True)


def test_large_groups_match_polars():
    random = np.random.default_rng(2)
    table = pl.DataFrame({"k": random.integers(5000, size=10**5), "v": random.normal(size=10**5)})
    value = pl.col("v")
    expected = table.group_by("k", maintain_order=True).agg(sum=value.sum(), max=value.max())
    groups = copse.group_by(table["k"])
    assert_array_equal(groups.keys, expected["k"])
    assert_array_equal(groups.max(table["v"]), expected["max"])
    np.testing.assert_allclose(groups.sum(table["v"]), expected["sum"], atol=1e-9)


def test_narrow_integers_sum_without_wrapping():
    groups = copse.group_by([0, 0])
    assert_array_equal(groups.sum(np.array([200, 200], "u1")), np.array([400], "u8"), strict=True)
    assert listed(groups.mean([2**63 - 1, 2**63 - 1])) == pytest.approx([2.0**63], rel=1e-15)


def test_values_that_first_occur_in_a_later_piece_get_their_rows():
    values = np.arange(2**21 + 77)[::-1] // 50
    for ours, theirs in zip(copse.unique(values, True), np.unique(values, True), strict=True):
        assert_array_equal(ours, theirs)


@pytest.mark.posed
@pytest.mark.parametrize("longest", [b"abcdefg", b"abcdefgh"])
@pytest.mark.parametrize("place", [pa.array, copse.Array])
def test_many_short_strings_are_told_apart(longest, place):
    words = [b"", b"\0", b"\1", b"a", b"a\0", b"\0a", b"\xff" * 7, longest, longest[:-1] + b"x"]
    words, codes = pa.array([*words, None]), np.arange(270_000) % 10
    column = place(words.take(codes))
    assert np.array_equal(copse.group_by(column).codes, codes)
    other = place(words.take(np.arange(len(codes)) // 10 % 10))
    assert np.array_equal(copse.group_by((column, other)).codes, np.arange(len(codes)) % 100)


@pytest.mark.parametrize(
    "values",
    [
        ["b", None, "a" * 20, "\xe9", "".join(["a"] * 20)],
        [Decimal("1.5"), None, Decimal(2), Decimal(0), Decimal("2.0")],
    ],
)
def test_objects_that_many_rows_share_are_read_by_their_values(values):
    rows = np.arange(270_000) % 5
    codes, uniques = copse.factorize(np.array(values, object)[rows[::-1]][::-1])
    assert uniques.tolist() == [values[0], values[2], values[3]]
    assert np.array_equal(codes, np.array([0, -1, 1, 2, 1])[rows])


@pytest.mark.posed
@pytest.mark.parametrize("dtype", ["i4", "f8"])
@pytest.mark.parametrize("place", [np.asarray, copse.Array])
def test_unique_of_many_distinct_values_gives_the_first_of_each(dtype, place):
    values = np.random.default_rng(1).integers(-(10**6), 10**6, 270_000).astype(dtype)
    values[[5, 9, 70, 800]] = [-0.0, 0, np.nan, -np.nan] if dtype == "f8" else 0
    ours = copse.unique(place(values), return_index=True)
    for one, expected in zip(ours, np.unique(values, return_index=True)):
        assert np.asarray(one).tobytes() == expected.tobytes()
