"""The types that NumPy lacks or holds in ways of its own."""

import datetime
import hashlib
import pickle
import uuid
from bisect import bisect_left
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copse
from samples import listed

SIZES = ["small", "medium", "large"]
DECIMALS = [
    "0",
    "1",
    "-1",
    "0.5",
    "0.1",
    "-0.25",
    "2",
    "100",
    "9999999",
    "0.000001",
    "1e17",
    "-1e30",
]


@st.composite
def exact_numbers(draw):
    """A column of decimals or of other numbers, and its values, which Python compares exactly."""
    if draw(st.integers(0, 3)) == 0:
        pool = draw(st.sampled_from([[0, 1, -1, 100, 10**17], [0.5, 0.1, 1e17, -1e30, 1e300]]))
        values = draw(st.lists(st.sampled_from(pool), min_size=1, max_size=8))
        return np.array(values), values
    precision, scale = draw(st.sampled_from([(9, 2), (18, 0), (18, 6), (25, 6), (38, 2), (38, 30)]))
    pool = [
        one
        for one in map(Decimal, DECIMALS)
        if one.as_tuple().exponent >= -scale and abs(one) < 10 ** (precision - scale)
    ]
    values = draw(st.lists(st.sampled_from(pool), min_size=1, max_size=8))
    arrow = pa.array(values, pa.decimal128(precision, scale))
    forms = [lambda: arrow, lambda: pl.Series(arrow), lambda: values, lambda: copse.Array(arrow)]
    return draw(st.sampled_from(forms))(), values


@pytest.mark.posed
@given(exact_numbers(), exact_numbers())
def test_decimals_compare_exactly_with_all_numbers(left, right):
    (column, values), (other, others) = left, right
    assert listed(copse.argsort(column)) == sorted(range(len(values)), key=values.__getitem__)
    assert listed(copse.isin(column, other)) == [one in others for one in values]
    assert listed(copse.searchsorted(other, column)) == [
        bisect_left(sorted(others), one) for one in values
    ]
    assert list(zip(*map(listed, copse.join(column, other)))) == [
        (i, j) for i, one in enumerate(values) for j, partner in enumerate(others) if one == partner
    ]


@pytest.mark.parametrize("precision", [15, 38])
@pytest.mark.parametrize(
    "wrap", [pa.array, pl.Series, pa.Array.to_pylist, pd.arrays.ArrowExtensionArray]
)
def test_decimals_sum_exactly_in_the_kind_that_came(wrap, precision):
    amounts = [Decimal("9999999999999.99"), Decimal("0.10"), None, Decimal("0.02")]
    column = wrap(pa.array(amounts, pa.decimal128(precision, 2)))
    groups = copse.group_by([0, 1, 1, 0])
    sums = groups.sum(column)
    assert isinstance(sums, np.ndarray if isinstance(column, list) else type(column))
    assert [str(one) for one in sums] == ["10000000000000.01", "0.10"]
    assert [str(one) for one in groups.min(column)] == ["0.02", "0.10"]
    assert listed(groups.mean(column)) == [5000000000000.005, 0.1]


@pytest.mark.parametrize(
    "values",
    [
        np.full(10**6, np.timedelta64(3, "h")).astype("m8[ns]"),
        [2**62] * 2,
        [-(2**63), -1],
        np.array([2**63] * 2, "u8"),
        [Decimal(9 * 10**37)] * 2,
    ],
    ids=["durations", "up", "down", "unsigned", "decimals"],
)
def test_a_sum_that_its_type_cannot_hold_is_an_error(values):
    with pytest.raises(OverflowError):
        copse.group_by(np.zeros(len(values), "i1")).sum(values)


def test_a_sum_may_pass_its_type_on_the_way():
    assert listed(copse.group_by([0] * 3).sum([2**62, 2**62, -1])) == [2**63 - 1]


def test_any_byte_but_zero_is_true():
    flags = np.array([255, 0, 1, 2], "u1").view(bool)
    written = copse.Array(np.zeros(4, bool))
    source = "kernel void copy(global uchar* to, global uchar* from) { to[ID] = from[ID]; }"
    copse.Program(source, {"ID": "get_global_id(0)"}).copy(
        4, written, copse.Array(flags.view("u1"))
    )
    for column in (flags, flags.repeat(2)[::2], copse.Array(flags), written):
        assert listed(copse.group_by([0] * 4).sum(column)) == [3]
        assert listed(copse.isin(column, [True])) == [True, False, True, True]
        assert listed(copse.factorize(column)[0]) == [0, 1, 0, 0]


DIGESTS = [one for one in (hashlib.md5(bytes([i])).digest() for i in range(256)) if one[0] < 9]
DIGESTS += [b"\1" * 15 + b"\0", b"\1" * 14 + b"\0\0", bytes(16)]


@pytest.mark.parametrize("wrap", [list, pa.array, lambda one: pa.array(one, pa.binary(16))])
def test_bytes_of_a_fixed_width_equal_the_same_with_their_last_zeros(wrap):
    fixed, whole, rows = np.array(DIGESTS, "S16"), wrap(DIGESTS), list(range(len(DIGESTS)))
    for one, other in [(fixed, whole), (whole, fixed)]:
        assert copse.isin(one, other).all()
        assert (
            listed(copse.join(one, other)[1]) == listed(copse.Joiner(other).probe(one)[1]) == rows
        )
        assert listed(copse.join((one, rows), (other, rows))[1]) == rows
        assert listed(copse.searchsorted(one, other)) == list(map(sorted(DIGESTS).index, DIGESTS))
        seen = copse.Dictionary()
        seen.insert(one)
        seen = pickle.loads(pickle.dumps(seen))
        assert listed(seen.find(other)) == listed(seen.insert(other)) == rows


def test_uuids_are_keys_however_they_are_held():
    ids = [uuid.UUID(int=256 * one) for one in (3, 1, 3)]
    arrow = pa.array([one.bytes for one in ids], pa.uuid())
    assert listed(copse.join(ids, arrow[1:])[1]) == [1, 0, 1]
    assert copse.unique(arrow).equals(arrow[1:]) and listed(copse.unique(ids)) == ids[1:]


def test_times_of_day_compare_in_any_unit():
    times = [datetime.time(21, 30), datetime.time(5, 40), None]
    starts = pa.array([0, 7 * 3600], pa.time32("s"))
    for column in (times, pl.Series(times), pa.array(times), copse.Array(times)):
        assert listed(copse.asof_join(column, starts)) == [1, 0, -1]
        assert listed(copse.asof_join(column, starts, tolerance="5h40m")) == [-1, 0, -1]
    assert list(copse.Array(times)) == times
    with pytest.raises(TypeError, match="cannot be compared"):
        copse.isin(times, [datetime.timedelta(0)])


def test_periods_are_keys_among_those_of_one_frequency():
    months = pd.PeriodIndex(["2024-03", None, "2024-01"], freq="M")
    assert listed(copse.join(months, [pd.Period("2024-01", "M")], "left")[1]) == [-1, -1, 0]
    assert copse.SortedIndex(months).entries()[0].equals(months.array[[2, 0]])
    with pytest.raises(TypeError, match=r"period\[M\].* cannot be compared with .*period\[D\]"):
        copse.join(months, months.asfreq("D"))


def test_the_bins_of_pandas_cut_are_keys():
    bands, others = pd.cut([30, 5, 99, 27], [0, 18, 65]), pd.cut([70, 20], [18, 65, 80])
    assert listed(copse.join(bands, others, "left")[1]) == [1, -1, -1, 1]
    assert listed(copse.Joiner(others).probe(bands, "left")[1]) == [1, -1, -1, 1]
    assert listed(copse.isin(bands, [pd.Interval(0, 18)])) == [False, True, False, False]
    assert listed(copse.argsort(bands)) == [1, 0, 3, 2]
    assert copse.group_by(bands).keys.equals(bands[:3])


def ordered(values, categories=SIZES):
    return pd.Categorical(values, categories, ordered=True)


@pytest.mark.parametrize(
    "make",
    [
        ordered,
        lambda values: pl.Series(values, dtype=pl.Enum(SIZES)),
        lambda values: pa.array(ordered(values)),
        lambda values: pa.chunked_array(
            [pa.array(ordered(one)) for one in (values[:2], values[2:])]
        ),
        lambda values: pickle.loads(pickle.dumps(copse.Array(ordered(values)))),
    ],
    ids=["pandas", "Polars", "Arrow", "chunks", "Array"],
)
def test_ordered_categories_go_by_their_own_order(make):
    def values_of(answer):
        return pa.array(answer).to_pylist()

    sizes = make(["large", None, "small", "medium"])
    assert listed(copse.argsort(sizes)) == listed(copse.argsort(([0] * 4, sizes))) == [2, 3, 0, 1]
    assert values_of(copse.unique(sizes)) == [*SIZES, None]
    assert listed(copse.factorize(sizes, sort=True)[0]) == [2, -1, 0, 1]
    assert listed(copse.searchsorted(sizes, ["medium", "large"])) == [1, 2]
    assert listed(copse.searchsorted(sizes, sizes)) == [2, 3, 0, 1]
    groups = copse.group_by([0, 1, 0, 0])
    assert values_of(groups.min(sizes)) == ["small", None]
    assert values_of(groups.max(sizes)) == ["large", None]
    assert listed(copse.join(sizes, ordered(["small"], SIZES[::-1]))[0]) == [2]
    assert listed(copse.searchsorted(sizes, pd.Categorical(["medium", "large"]))) == [1, 2]
    for other in (ordered(["small"], SIZES[::-1]), pd.Categorical(["huge"]), ["huge"]):
        with pytest.raises(TypeError, match="categories"):
            copse.searchsorted(sizes, other)


def test_what_goes_by_value_refuses_categories_in_another_order():
    falling = ordered([1, 2], [2, 1])
    for call in [copse.BTree, lambda times: copse.asof_join(times, times)]:
        with pytest.raises(TypeError, match="ordered categories"):
            call(falling)
    assert (
        copse.HashTable(falling).find(2) == copse.SortedIndex(ordered([1, 2], [1, 2])).find(2) == 1
    )


def test_few_rows_of_long_categories_stay_coded():
    """Written out, these strings would be 40 GB."""
    column = pa.DictionaryArray.from_arrays([0, 1] * 2000, [one * 10**7 for one in "ab"])
    assert listed(copse.group_by(column).count()) == [2000, 2000]
    assert len(copse.join(column, column[:1])[0]) == 2000


def test_categories_stay_coded():
    """Written out, these strings would be 400 GB."""
    texts = [letter * 10**6 for letter in "abc"]
    codes = pa.array(np.tile(np.array([0, 1], "i1"), 10**5))
    column = pa.chunked_array(
        pa.DictionaryArray.from_arrays(codes, one) for one in (texts[:2], texts[1:])
    )
    assert listed(copse.group_by((column, np.zeros(len(column)))).count()) == [
        10**5,
        2 * 10**5,
        10**5,
    ]
    assert copse.isin(column, texts[2:]).sum() == len(copse.join(column, texts[:1])[0]) == 10**5
    assert copse.argsort(column)[-1] == len(column) - 1
    assert (
        copse.searchsorted(texts, column).sum()
        == copse.Dictionary().insert(column).sum()
        == 4 * 10**5
    )


@pytest.mark.parametrize(
    "empty",
    [
        np.array([]),
        pd.Series([np.nan]),
        pl.Series([None]),
        np.array([None], np.dtypes.StringDType(na_object=None)),
    ],
    ids=repr,
)
def test_a_column_without_values_meets_strings(empty):
    assert listed(copse.join(["a"], empty, "left")[1]) == [-1]
    assert listed(copse.join(empty, ["a"] * 3, "anti")) == list(range(len(empty)))
    assert listed(copse.isin(["a"], empty)) == [False]
    assert listed(copse.asof_join([1], [1] * len(empty), ["a"], empty)) == [-1]


def test_missing_strings_are_no_floats():
    missing = np.array([np.nan], np.dtypes.StringDType(na_object=np.nan))
    assert "str" in repr(copse.Array(missing))
    assert listed(copse.join(missing, ["a", None], nulls_equal=True)[1]) == [1]


@pytest.mark.parametrize(
    "call",
    [
        lambda a, b: copse.group_by(a).sum(b),
        lambda a, b: copse.argsort((a, b)),
        lambda a, b: copse.asof_join(a, [1], b, [1]),
        copse.HashTable,
        copse.IntervalIndex,
        lambda a, b: copse.BTree([1]).range(a, b),
        lambda a, b: copse.BTree([1]).insert(a, b),
    ],
)
def test_series_with_different_indexes_are_not_paired_by_position(call):
    table = pd.DataFrame({"k": [1, 2], "v": [9, 8]})
    call(table["k"], table["v"].copy())
    call(table["k"], table["v"].sort_values().array)
    with pytest.raises(ValueError, match="different indexes.*reindex"):
        call(table["k"], table["v"].sort_values())


@pytest.mark.parametrize(
    ("tolerance", "row"),
    [("90s", 0), ("1m30s", 0), ("1.5 min", 0), ("89999ms", -1), ("1d", 0), ("0ns", -1)],
)
def test_a_tolerance_may_be_text(tolerance, row):
    left, right = np.array([[90], [0]], "M8[s]")
    assert copse.asof_join(left, right, tolerance=tolerance).tolist() == [row]


def test_decimals_are_times_of_an_as_of_join():
    left, right = pl.Series([Decimal("1.30"), Decimal("1.31")]), [Decimal("1.0")]
    assert listed(copse.asof_join(left, right, tolerance=Decimal("0.3"))) == [0, -1]


MIXED = pd.DataFrame({"t": [5, "n/a", 1]})
BINS = pd.IntervalIndex.from_breaks([0, 2, 4])
PAIRS = pd.Categorical([(2,), (1,)], [(2,), (1,)])


@pytest.mark.parametrize(
    "call",
    [
        lambda: copse.merge_asof(MIXED, pd.DataFrame({"t": [0, 5]}), on="t"),
        lambda: copse.asof_join(pd.cut([5], [2, 6]), pd.cut([1], [0, 2])),
        lambda: copse.searchsorted(BINS, pd.Interval(2, 3)),
        lambda: copse.group_by([0, 0]).max(BINS),
        lambda: copse.argsort(PAIRS),
        lambda: copse.unique(PAIRS),
    ],
)
def test_objects_without_an_order_are_not_ordered_by_their_first_appearance(call):
    with pytest.raises(TypeError, match="cannot order"):
        call()


def test_intervals_are_sorted_and_joined_from_either_side():
    assert copse.argsort(BINS[::-1]).tolist() == [1, 0]
    assert copse.join([pd.Interval(2, 4)], pd.cut([1, 3], BINS))[1].tolist() == [1]


@pytest.mark.parametrize("place", [pa.chunked_array, copse.Array])
def test_ordered_chunks_that_start_with_other_categories_have_no_order(place):
    lists = [["mid", "high"], ["low", "mid", "high"]]
    chunks = [pa.DictionaryArray.from_arrays([0, 1], one, ordered=True) for one in lists]
    with pytest.raises(TypeError, match="no one order"):
        copse.unique(place(pa.chunked_array(chunks)))


def test_any_value_has_a_place_among_ordered_categories_that_rise():
    assert copse.searchsorted(pd.Categorical([1, 3], ordered=True), [2]).tolist() == [1]
    assert copse.searchsorted(pl.Series(["a", "c"], dtype=pl.Enum(["a", "c"])), "b") == 1
