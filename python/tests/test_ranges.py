import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copse
from samples import NAN, NULL, ORDERED, keys, listed, plain, samples, shapes


def draw_side(data, family, shape, tame):
    """The three arguments, and each row's key and ends, or None if it has a null or a NaN."""
    lows = data.draw(samples(family, tame=tame))
    highs = data.draw(samples(family, len(lows.values), tame=tame))
    key = data.draw(keys(shape, len(lows.values), tame=True))
    rows = [
        None if NULL in own or {low, high} & {NULL, NAN} else (own, low[1], high[1])
        for own, low, high in zip(key.keys, lows.values, highs.values)
    ]
    return (lows.column, highs.column, key.column), rows


def draw_points(data, family, shape, tame):
    places = data.draw(samples(family, tame=tame))
    key = data.draw(keys(shape, len(places.values), tame=True))
    rows = [
        None if NULL in own or place in (NULL, NAN) else (own, place[1], place[1])
        for own, place in zip(key.keys, places.values)
    ]
    return (places.column, key.column), rows


@pytest.mark.posed
@given(st.data(), st.sampled_from(ORDERED), shapes(most=2), st.booleans(), st.booleans())
def test_intervals_of_any_forms_meet_the_points_that_they_hold(
    data, family, shape, tame, half_open
):
    (lows, highs, key), lefts = draw_side(data, family, shape, tame)
    (places, right_key), rights = draw_points(data, family, shape, tame)

    def holds(interval, point):
        is_known = interval and point and interval[0] == point[0]
        return is_known and interval[1] <= point[1] <= interval[2]

    partners = [
        sorted(
            (j for j, point in enumerate(rights) if holds(one, point)), key=lambda j: rights[j][1]
        )
        for one in lefts
    ]
    arguments = lows, highs, places, places, key, right_key
    padded = [(i, j) for i, rows in enumerate(partners) for j in rows or [-1]]
    lonely = [(-1, j) for j in range(len(rights)) if not any(j in rows for rows in partners)]
    assert list(zip(*map(listed, copse.overlap_join(*arguments, "outer")))) == padded + lonely
    anti = copse.overlap_join(*arguments, "anti")
    assert listed(anti) == [i for i, rows in enumerate(partners) if not rows]

    reversed_rows = [i for i, one in enumerate(lefts) if one and one[2] < one[1]]
    if reversed_rows:
        with pytest.raises(ValueError, match=f"row {reversed_rows[0]} is reversed"):
            copse.count_overlaps(places, None, lows, highs, right_key, key)
    else:
        counts = copse.count_overlaps(places, None, lows, highs, right_key, key, half_open)
        assert listed(counts) == [
            sum(bool(holds(one, point) and not (half_open and one[2] == point[1])) for one in lefts)
            for point in rights
        ]


@pytest.mark.posed
@given(st.data(), st.sampled_from(ORDERED), shapes(most=1))
def test_the_nearest_of_any_forms_has_the_exact_distance(data, family, shape):
    (lows, highs, key), lefts = draw_side(data, family, shape, True)
    (places, right_key), rights = draw_points(data, family, shape, True)
    expected = [
        min(
            (
                (max(one[1] - point[1], point[1] - one[2], 0), point[1], j)
                for j, point in enumerate(rights)
                if one and point and one[0] == point[0] and one[1] <= one[2]
            ),
            default=None,
        )
        for one in lefts
    ]
    rows, distances = copse.nearest_join(lows, highs, places, places, key, right_key)
    assert listed(rows) == [best[2] if best else -1 for best in expected]
    if isinstance(distances, copse.Array):
        distances = np.asanyarray(distances)
    found = [NULL if one == NAN else one for one in plain(distances)]
    assert found == [(0, best[0]) if best else NULL for best in expected]


def test_answers_stay_on_the_device_of_the_left_low_ends():
    lows = copse.Array([5, 20])
    pairs = copse.overlap_join(lows, [9, 30], [7, 1], [8, 5], how="left")
    others = (
        copse.overlap_join(lows, [9, 30], [7, 1], [8, 5], how="semi"),
        copse.count_overlaps(lows, [9, 30], [7, 1], [8, 5]),
        *copse.nearest_join(lows, [9, 30], [7, 1], [8, 5]),
        copse.cluster_intervals(lows, [9, 30]),
    )
    assert all(isinstance(one, copse.Array) for one in (*pairs, *others))
    assert [one.tolist() for one in pairs] == [[0, 0, 1], [1, 0, -1]]
    assert [one.tolist() for one in others] == [[0], [2, 0], [1, 0], [0, 12], [0, 1]]
    assert isinstance(copse.count_overlaps([5], None, lows, lows), np.ndarray)


def test_a_distance_is_missing_where_no_row_is_near():
    keyed = ["a", "b"], ["a"]
    rows, whole = copse.nearest_join([1, 1], None, [2**63 - 1], [2**63 - 1], *keyed)
    assert (rows.tolist(), whole.tolist(), whole.dtype) == ([0, -1], [2**63 - 2, None], "u8")
    halves = copse.nearest_join([0.5, 1], None, [2], [3], *keyed)[1]
    np.testing.assert_array_equal(halves, [1.5, np.nan])
    noon = pd.Series(pd.to_datetime(["2030-01-01 12:00"] * 2)).dt.tz_localize("Europe/Oslo")
    midnight = pd.Series(pd.to_datetime(["2030-01-01"], utc=True))
    spans = copse.nearest_join(noon, None, midnight, midnight, *keyed)[1]
    np.testing.assert_array_equal(spans, np.array([11, "NaT"], "m8[h]"))


@pytest.mark.parametrize("make", [list, pl.Series, pa.array, pd.Series])
def test_distances_between_decimals_come_in_the_kind_of_the_left_ends(make):
    left = make([Decimal("0.10"), None])
    distances = copse.nearest_join(left, None, [Decimal("0.305")], [1])[1]
    kinds = {list: np.ndarray, pd.Series: np.ndarray, pa.array: pa.Array, pl.Series: pl.Series}
    assert isinstance(distances, kinds[make])
    assert pa.array(distances).to_pylist() == [Decimal("0.205"), None]


@pytest.mark.parametrize("nothing", [[], np.array([]), pa.nulls(0), [None], pa.nulls(2)])
def test_a_side_without_values_meets_ends_of_any_type(nothing):
    days = np.array([1, 2], "M8[D]")
    assert listed(copse.count_overlaps(days, days, nothing, nothing)) == [0, 0]
    assert listed(copse.count_overlaps(nothing, nothing, days, days)) == [0] * len(nothing)
    rows, distances = copse.nearest_join(days, None, nothing, nothing)
    assert listed(rows) == [-1, -1] and np.isnat(distances).all()
    assert listed(copse.cluster_intervals(nothing, nothing, gap="1h")) == [-1] * len(nothing)


@pytest.mark.parametrize("gap", ["30m", datetime.timedelta(minutes=30), np.timedelta64(1800, "s")])
def test_visits_cluster_into_sessions(gap):
    starts = np.array([100, 0, 40, 40, "NaT"], "M8[m]")
    users = ["ann", "ann", "ann", "bo", "ann"]
    ends = starts + np.timedelta64(10, "m")
    assert listed(copse.cluster_intervals(starts, ends, users, gap)) == [0, 1, 1, 2, -1]
    assert listed(copse.cluster_intervals(starts, ends, users)) == [0, 1, 2, 3, -1]


def test_a_gap_is_compared_exactly():
    prices = [Decimal("0.1"), Decimal("0.4")]
    assert listed(copse.cluster_intervals(prices, prices, gap=Decimal("0.3"))) == [0, 0]
    assert listed(copse.cluster_intervals(prices, prices, gap=Decimal("0.299"))) == [0, 1]
    lows = [Decimal("0.10"), Decimal("5.00"), Decimal("9.99"), Decimal("12")]
    assert listed(copse.cluster_intervals(lows, [5.0, 9.98, np.inf, 13.0])) == [0, 0, 1, 1]
    padded = pa.array(lows, pa.decimal128(38, 18))
    assert listed(copse.cluster_intervals(padded, padded, gap=Decimal("4.9"))) == [0, 0, 1, 1]
    assert listed(copse.cluster_intervals([0, 3], [0.5, 3], gap=2.5)) == [0, 0]
    assert listed(copse.cluster_intervals([0, 3], [0, 3], gap=2.9)) == [0, 1]


SERIES = pd.Series([1, 2])


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda: copse.overlap_join([1], [1], [1], [1], how="cross"), ValueError, "how"),
        (lambda: copse.overlap_join([1], [1], [1], [1], ["a"]), ValueError, "both left_by and"),
        (lambda: copse.overlap_join([1], [1], [1], None), TypeError, "right_highs is None"),
        (lambda: copse.overlap_join([1], [1, 2], [1], [1]), ValueError, "2 high ends"),
        (lambda: copse.overlap_join(([1], [1]), None, [1], [1]), ValueError, "must be one"),
        (lambda: copse.count_overlaps(["a"], None, ["a"], ["b"]), TypeError, "numbers or times"),
        (lambda: copse.count_overlaps([1], None, [1], [1], ["a"], [1]), TypeError, "compared"),
        (lambda: copse.nearest_join(SERIES, SERIES[::-1], [1], [1]), ValueError, "indexes"),
        (lambda: copse.cluster_intervals([1], [1], gap=-1), ValueError, "gap is negative"),
        (lambda: copse.cluster_intervals([1], [1], gap="1s"), TypeError, "gap must be a number"),
        (lambda: copse.cluster_intervals([1], [1], gap=None), TypeError, "the gap is None"),
        (lambda: copse.overlap_join(*[np.zeros(10**6, "i4")] * 4), MemoryError, f"{10**12} pairs"),
    ],
)
def test_misuse_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()
