import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copse
from samples import FAMILIES, NULL, NUMBERS, ORDERED, keys, listed, nan_as_null, samples, shapes

directions = st.sampled_from(["backward", "forward", "nearest"])


@pytest.mark.posed
@given(st.data(), shapes(), st.booleans(), st.booleans())
def test_join_pairs_equal_keys_in_order(data, shape, tame, nulls_equal):
    left, right = data.draw(keys(shape, tame=tame)), data.draw(keys(shape, tame=tame))
    partners = [
        [
            j
            for j, other in enumerate(right.keys)
            if one == other and (nulls_equal or NULL not in one)
        ]
        for one in left.keys
    ]
    padded = [(i, j) for i, rows in enumerate(partners) for j in rows or [-1]]
    lonely = [(-1, j) for j in range(len(right.keys)) if not any(j in rows for rows in partners)]

    def join(how):
        return copse.join(left.column, right.column, how, nulls_equal)

    def pairs(how):
        return list(zip(*map(listed, join(how)), strict=True))

    assert pairs("inner") == [pair for pair in padded if pair[1] != -1]
    assert pairs("left") == padded
    assert pairs("outer") == padded + lonely
    assert listed(join("semi")) == [i for i, rows in enumerate(partners) if rows]
    assert listed(join("anti")) == [i for i, rows in enumerate(partners) if not rows]


def test_columns_do_not_run_together():
    assert listed(copse.join((["ab"], ["c"]), (["a", "ab"], ["bc", "c"]))[1]) == [1]
    assert listed(copse.join(([1], [2]), ([2, 1], [1, 2]))[1]) == [1]


def asof_row(time, candidates, direction, exact, tolerance):
    """The candidates are plain times, each with its row."""
    if time == NULL:
        return -1
    known = [(own[1], row) for own, row in candidates if own != NULL and (exact or own != time)]
    before = max((one for one in known if one[0] <= time[1]), default=None)
    after = min((one for one in known if one[0] >= time[1]), default=None)
    choices = {"backward": [before], "forward": [after], "nearest": [before, after]}[direction]
    best = min(filter(None, choices), key=lambda one: abs(one[0] - time[1]), default=None)
    too_far = best and tolerance is not None and abs(best[0] - time[1]) > tolerance
    return best[1] if best and not too_far else -1


@pytest.mark.posed
@given(st.data(), st.sampled_from(ORDERED), st.sampled_from(["backward", "forward"]), st.booleans())
def test_asof_join_compares_any_two_types_by_exact_value(data, family, direction, exact):
    left, right = data.draw(samples(family)), data.draw(samples(family))
    candidates = [(time, row) for row, time in enumerate(nan_as_null(right.values))]
    expected = [asof_row(t, candidates, direction, exact, None) for t in nan_as_null(left.values)]
    found = copse.asof_join(
        left.column, right.column, direction=direction, allow_exact_matches=exact
    )
    assert listed(found) == expected


@given(st.data(), st.sampled_from(ORDERED), st.sampled_from(FAMILIES), directions, st.booleans())
def test_asof_join_heeds_groups_and_tolerance(data, family, by_family, direction, exact):
    left, right = [data.draw(keys([family, by_family], tame=True)).parts for _ in range(2)]
    limit = data.draw(st.sampled_from([None, 0, 1, 1.5, 86400]))
    tolerance = limit
    if family is not NUMBERS and limit is not None:
        tolerance, limit = datetime.timedelta(seconds=limit), limit * 10**9
    rights = list(enumerate(zip(nan_as_null(right[0].values), right[1].keys)))
    expected = [
        asof_row(
            time,
            [(own, row) for row, (own, other) in rights if other == group != NULL],
            direction,
            exact,
            limit,
        )
        for time, group in zip(nan_as_null(left[0].values), left[1].keys)
    ]
    found = copse.asof_join(
        left[0].column,
        right[0].column,
        left[1].column,
        right[1].column,
        direction,
        exact,
        tolerance,
    )
    assert listed(found) == expected


def test_distances_between_the_ends_of_a_type_do_not_overflow():
    least, greatest = -(2**63), 2**63 - 1
    assert listed(copse.asof_join([0, -1], [least, greatest], direction="nearest")) == [1, 0]
    assert listed(copse.asof_join([greatest], [least], tolerance=2**64 - 1)) == [0]
    assert listed(copse.asof_join([greatest], [least], tolerance=2**64 - 2)) == [-1]
    assert listed(copse.asof_join([1.0], [-1e300], tolerance=10**400)) == [0]


@pytest.mark.parametrize("tolerance", [-1, np.nan])
def test_a_tolerance_must_be_a_distance(tolerance):
    with pytest.raises(ValueError, match="tolerance"):
        copse.asof_join([1], [1], tolerance=tolerance)


def test_a_result_too_large_for_the_device_names_its_size():
    zeros = np.zeros(10**6, "i8")
    with pytest.raises(MemoryError, match="1000000000000"):
        copse.join(zeros, zeros)


def test_a_nan_time_matches_nothing_among_integers_that_no_float_holds():
    assert listed(copse.asof_join([np.nan, 0.5], [2**53 + 1, 0])) == [-1, 1]


def test_the_longest_timedelta_is_a_tolerance():
    times = np.array([0, 2**62], "M8[us]")
    assert listed(copse.asof_join(times, times[:1], tolerance=datetime.timedelta.max)) == [0, 0]
    assert listed(copse.asof_join([], [], tolerance=datetime.timedelta(1))) == []


@pytest.mark.parametrize(
    ("unit", "tolerance", "row"),
    [
        ("s", np.timedelta64(2**62, "4s"), 0),
        ("s", np.timedelta64(3, "4s"), 0),
        ("s", np.timedelta64(2, "4s"), -1),
        ("M", np.timedelta64(1, "Y"), 0),
    ],
)
def test_a_tolerance_in_a_multiple_of_a_unit_is_exact(unit, tolerance, row):
    left, right = np.array([[12], [0]], f"m8[{unit}]")
    assert copse.asof_join(left, right, tolerance=tolerance).tolist() == [row]


@pytest.mark.posed
@given(st.data(), shapes(), st.booleans())
def test_a_joiner_gives_each_probe_what_join_would(data, shape, nulls_equal):
    right = data.draw(keys(shape, tame=True)).column
    joiner = copse.Joiner(right, nulls_equal)
    for how in ("inner", "left", "outer", "semi", "anti"):
        left = data.draw(keys(shape, tame=True)).column
        assert listed(joiner.probe(left, how)) == listed(copse.join(left, right, how, nulls_equal))


@pytest.mark.parametrize("place", [np.array, copse.Array])
def test_joiners_keep_their_answers_when_their_columns_change(place):
    right = place([30, 10, 20])
    joiner, asof = copse.Joiner(right), copse.AsofJoiner(right, [0, 0, 1])
    if place is np.array:
        right[:] = 0
    else:
        copse.Program("kernel void clear(global long* v) { v[get_global_id(0)] = 0; }").clear(
            3, right
        )
    assert listed(joiner.probe([20, 0])[1]) == [2]
    assert listed(asof.probe([25, 25.5], [0, 1])) == [1, 2]
    assert listed(asof.probe([25, 24.5], [0, 0], "nearest", tolerance=5)) == [0, -1]
