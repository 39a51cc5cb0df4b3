from bisect import bisect_left, bisect_right

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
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
    ORDERED,
    arrays,
    keys,
    listed,
    samples,
    shapes,
)

sides = st.sampled_from(["left", "right"])


@pytest.mark.posed
@given(st.data(), st.sampled_from(ORDERED), sides)
def test_searchsorted_compares_any_two_types_by_exact_value(data, family, side):
    a, v = data.draw(samples(family)), data.draw(samples(family))
    search = bisect_left if side == "left" else bisect_right
    expected = [search(sorted(a.values), value) for value in v.values]
    assert listed(copse.searchsorted(a.column, v.column, side)) == expected


@given(st.data(), shapes(), sides)
def test_searchsorted_takes_strings_and_several_columns(data, shape, side):
    a, v = data.draw(keys(shape, tame=True)), data.draw(keys(shape, tame=True))
    search = bisect_left if side == "left" else bisect_right
    expected = [search(sorted(a.values), value) for value in v.values]
    assert listed(copse.searchsorted(a.column, v.column, side)) == expected


@given(st.data(), st.sampled_from(NUMBERS + INSTANTS), st.sampled_from([(), (6,), (2, 3), (0, 2)]))
def test_shapes_and_types_are_numpys(data, dtype, shape):
    a = data.draw(arrays([dtype]))
    v = data.draw(arrays([dtype], int(np.prod(shape)))).reshape(shape[::-1]).T
    sorter = np.argsort(a)
    for ours, theirs in [
        (copse.searchsorted(a, v, sorter=sorter), np.searchsorted(a, v, sorter=sorter)),
        (copse.isin(v, a), np.isin(v, a)),
        (copse.isin(a, v, invert=True), np.isin(a, v, invert=True)),
        (copse.argsort(v), np.argsort(v, stable=True)),
    ]:
        assert type(ours) is type(theirs)
        assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        (np.array([2.0**53]), np.array([2**53 + 1])),
        (np.array([-1]), np.array([2**64 - 1], "u8")),
        (np.array([0.1]), np.array([0.1], "f4")),
        (np.array([44], "u1"), [300]),
        (np.array(["2262-01-01"], "M8[ns]"), np.array(["3000-01-01"], "M8[s]")),
        (np.array([2**63 - 1], "m8[as]"), np.array([1], "m8[W]")),
        (np.array(["2020-01-31"], "M8[D]"), np.array(["2020-02"], "M8[M]")),
    ],
)
def test_values_that_numpy_would_round_together_stay_apart(smaller, larger):
    for side in ("left", "right"):
        assert listed(copse.searchsorted(smaller, larger, side)) == [1]
        assert listed(copse.searchsorted(larger, smaller, side)) == [0]
    assert not copse.isin(smaller, larger)[0] and not copse.isin(larger, smaller)[0]


@pytest.mark.parametrize("sorter", [[0, 1], [0, 1, 3], [0, -1, 1], [0, None, 1]])
def test_a_sorter_must_have_a_row_for_each_element(sorter):
    with pytest.raises(ValueError, match="sorter"):
        copse.searchsorted([1, 2, 3], 2, sorter=sorter)


@pytest.mark.posed
@given(st.data(), shapes(), st.booleans())
def test_isin_finds_equal_values_of_any_comparable_type(data, shape, invert):
    asked, known = data.draw(keys(shape)), data.draw(keys(shape))
    found = listed(copse.isin(asked.column, known.column, invert=invert))
    assert len(found) == len(asked.values)
    for key, flag in zip(asked.values, found):
        if not {NULL, NAN} & set(key):
            assert flag == ((key in known.values) != invert)
        elif not any({NULL, NAN} & set(other) for other in known.values):
            assert flag == invert


def polars_is_in(column, values):
    return column.is_in(values.implode()).fill_null(False)


@pytest.mark.parametrize("rows", [1, 2**18], ids=["short", "long"])
@pytest.mark.parametrize(
    ("make", "own_isin"),
    [
        (lambda values: np.array(values, float), np.isin),
        (lambda values: np.array(values, object), np.isin),
        (lambda values: np.array(values, float).astype("M8[s]"), np.isin),
        (lambda values: pd.Series(values, dtype=float), pd.Series.isin),
        (lambda values: pd.Series(values, dtype=float).astype("category"), pd.Series.isin),
        (lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))), pd.Series.isin),
        (pa.array, pc.is_in),
        (pl.Series, polars_is_in),
    ],
)
def test_isin_finds_a_null_or_a_nan_if_the_columns_library_does(make, own_isin, rows):
    column = make([1.0, None, float("nan"), 2.0] * rows)
    for known in map(make, [[1.0, None], [2.0, float("nan")], [1.0]]):
        expected = np.asarray(own_isin(column[:4], known))
        assert_array_equal(copse.isin(column, known), np.tile(expected, rows))
        assert_array_equal(copse.isin(column, known, invert=True), np.tile(~expected, rows))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@pytest.mark.parametrize("null", [None, np.nan, pd.NA])
def test_isin_finds_pandas_missing_string_however_it_is_written(dtype, null):
    assert listed(copse.isin(pd.Series(["a", None], dtype=dtype), [null])) == [False, True]


def test_numpys_tuning_arguments_change_nothing():
    assert listed(copse.isin([1, 2], [2], kind="table")) == [False, True]
    assert listed(copse.argsort([2, 1, 2], kind="quicksort", stable=True)) == [1, 0, 2]
    assert listed(copse.argsort([[3, 1], [2, 0]], axis=None)) == [3, 1, 2, 0]


@pytest.mark.parametrize("rows", [2**19 - 1, 2**19])
@pytest.mark.parametrize("place", [np.asarray, copse.Array])
def test_isin_of_long_columns_is_numpys(rows, place):
    asked, known = np.random.default_rng(rows).integers(rows, size=(2, rows))
    for invert in (False, True):
        found = copse.isin(place(asked), known, invert=invert)
        assert_array_equal(found, np.isin(asked, known, invert=invert))


@pytest.mark.posed
@given(shapes().flatmap(keys))
def test_argsort_is_stable_with_nulls_last(key):
    values = key.values
    assert listed(copse.argsort(key.column)) == sorted(range(len(values)), key=values.__getitem__)


def test_nat_comes_last_as_in_numpy():
    times = np.array(["NaT", "2001", "1960", "NaT"], "M8[s]")
    assert_array_equal(copse.argsort(times), np.argsort(times, stable=True))
    for side in ("left", "right"):
        expected = np.searchsorted(np.sort(times), times, side)
        assert_array_equal(copse.searchsorted(np.sort(times), times, side), expected)


def test_zones_compare_by_the_instant():
    noon = pd.DatetimeIndex(["2024-06-01 12:00"], tz="Europe/Oslo")
    assert copse.isin(noon, noon.tz_convert("Asia/Tokyo").as_unit("s"))[0]
    assert not copse.isin(noon, noon.tz_localize(None).tz_localize("UTC"))[0]
    assert copse.searchsorted(noon, noon[0], "right") == 1


@pytest.mark.posed
@pytest.mark.parametrize("dtype", ["i8", "i4", "f8"])
def test_batches_of_many_pieces_match_numpy(dtype):
    random = np.random.default_rng(1)
    a, v = np.arange(0, 3000, 3), random.integers(-5, 3005, 2**21 + 77).astype(dtype)
    assert_array_equal(copse.searchsorted(a, v), np.searchsorted(a, v), strict=True)
    assert_array_equal(copse.isin(v, a), np.isin(v, a), strict=True)
