"""What an Array computes and selects, against NumPy, Polars and plain Python."""

import copy
import datetime as dt
import itertools
import operator as op
import pickle
import random
import uuid
from decimal import Decimal, localcontext
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import copse
from copse import Array

NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
ARITHMETIC = [op.add, op.sub, op.mul, op.truediv, op.floordiv, op.mod, op.and_, op.or_, op.xor]
RELATIONS = [op.lt, op.le, op.eq, op.ne, op.ge, op.gt]


def numbers(rng, dtype, size=70):
    """Not zero, and so small that nothing overflows."""
    values = rng.integers(1, 11, size) * rng.choice([1] if dtype[0] in "u?" else [1, -1], size)
    return (values * (rng.random(size) + 0.5 if dtype[0] == "f" else 1)).astype(dtype)


def assert_same(ours, theirs):
    assert isinstance(ours, Array)
    np.testing.assert_array_equal(np.asarray(ours), theirs, strict=True)


def assert_like_numpy(function, *given):
    try:
        with np.errstate(all="ignore"):
            expected = function(*given)
    except (TypeError, OverflowError) as refusal:
        kind = TypeError if isinstance(refusal, TypeError) else OverflowError
        with pytest.raises(kind):
            function(*[Array(one) if np.ndim(one) else one for one in given])
    else:
        assert_same(function(*[Array(one) if np.ndim(one) else one for one in given]), expected)


def decimals(values, precision, scale):
    given = [None if one is None else Decimal(one) for one in values]
    return Array(pa.array(given, pa.decimal128(precision, scale)))


@pytest.mark.parametrize("function", ARITHMETIC + RELATIONS)
def test_types_and_values_are_numpys(function):
    rng = np.random.default_rng(1)
    for left, right in itertools.product(NUMBERS, NUMBERS):
        assert_like_numpy(function, numbers(rng, left), numbers(rng, right))


@pytest.mark.parametrize("function", ARITHMETIC + RELATIONS)
def test_pythons_numbers_are_weak_and_numpys_are_not(function):
    rng = np.random.default_rng(2)
    for dtype, scalar in itertools.product(
        NUMBERS, [True, 3, -2, 300, 2.5, np.int16(3), np.float32(2.5), np.float64(2.5), np.array(7)]
    ):
        assert_like_numpy(function, numbers(rng, dtype), scalar)
        assert_like_numpy(function, scalar, numbers(rng, dtype))


def test_floats_at_their_ends_are_numpys():
    ends = [0.0, -0.0, 1.0, -1.0, 0.1, -7.5, 3.0, 1e30, np.inf, -np.inf, np.nan]
    for dtype, function in itertools.product(["f4", "f8"], ARITHMETIC[:6]):
        a, b = np.array(list(itertools.product(ends, ends)), dtype).T
        with np.errstate(all="ignore"):
            expected = function(a, b)
        ours = np.asarray(function(Array(a), Array(b)))
        np.testing.assert_allclose(ours, expected, rtol=2 * np.finfo(dtype).eps)
        zero = expected == 0
        assert (np.signbit(ours[zero]) == np.signbit(expected[zero])).all()


def test_unary_operators_casts_and_where_are_numpys():
    rng = np.random.default_rng(3)
    mask = rng.random(70) < 0.5
    for dtype in NUMBERS:
        values = numbers(rng, dtype)
        for function in (op.neg, abs, op.invert):
            assert_like_numpy(function, values)
        for other in NUMBERS:
            given = abs(values) if other[0] == "u" else values
            assert_same(Array(given).astype(other), given.astype(other))
            second = numbers(rng, other)
            assert_same(copse.where(mask, Array(values), second), np.where(mask, values, second))
        for scalar in (1, 0.5):
            assert_same(copse.where(Array(mask), values, scalar), np.where(mask, values, scalar))
    assert_same(copse.where(mask, 1, 0), np.where(mask, 1, 0))


@pytest.mark.parametrize("function", ARITHMETIC + RELATIONS)
def test_nulls_are_polars(function):
    rng = np.random.default_rng(4)
    for dtype in ["i8", "i4"] + (["?"] if function in ARITHMETIC[6:] + RELATIONS else ["f8"]):
        a, b = (
            pl.Series(pa.array(rng.integers(0, 2, 300).astype(dtype), mask=rng.random(300) < 0.3))
            for _ in "ab"
        )
        if function in (op.truediv, op.floordiv, op.mod):
            # A null over a zero is no division by it.
            b = b.set(b == 0, None)
        assert function(Array(a), Array(b)).tolist() == function(a, b).to_list()


def test_logic_with_one_value_is_three_valued():
    flags = Array([True, False, None])
    assert (flags & None).tolist() == [None, False, None]
    assert (flags | None).tolist() == [True, None, None]
    assert (flags & False).tolist() == [False] * 3
    assert (True | flags).tolist() == [True] * 3
    assert (~flags).tolist() == [False, True, None]
    assert (Array([1, 2]) + None).tolist() == (Array([1, 2]) < None).tolist() == [None, None]


def test_comparisons_are_exact():
    assert (Array([2**53 + 1]) > float(2**53)).tolist() == [True]
    assert (Array([2**53 + 1]) > Array([float(2**53)])).tolist() == [True]
    assert (Array(np.array([2**64 - 1], "u8")) > Array([-1])).tolist() == [True]
    assert (Array(np.array([0.1], "f4")) > 0.1).tolist() == [True]
    assert (Array([0.1]) > Decimal("0.1")).tolist() == [True]
    assert (Array([2**63 - 1]) < 10**30).tolist() == [True]
    assert (Array([np.nan, np.inf]) == np.nan).tolist() == [True, False]
    assert (Array([np.nan, -0.0]) > 0).tolist() == [True, False]


def test_decimals_compute_exactly():
    rng = np.random.default_rng(5)
    price, discount, tax = (
        [Decimal(int(one)).scaleb(-2) for one in rng.integers(-most, most, 300)]
        for most in (10**15, 11, 9)
    )
    p, d, t = (decimals(one, 15, 2) for one in (price, discount, tax))
    with localcontext(prec=60):
        charge = [a * (1 - b) * (1 + c) for a, b, c in zip(price, discount, tax)]
        ours = p * (1 - d) * (1 + t)
        assert (ours.tolist(), ours.sum()) == (charge, sum(charge))
        assert (ours - p + Decimal("0.001")).tolist() == [
            a - b + Decimal("0.001") for a, b in zip(charge, price)
        ]
    types = [pa.array(one).type for one in (1 - d, p * 100, p * d, ours, p / 2, p * 0.5)]
    assert types == [
        *(pa.decimal128(*one) for one in [(16, 2), (18, 2), (30, 4), (38, 6)]),
        *[pa.float64()] * 2,
    ]
    assert (p / 4).tolist() == [float(one) / 4 for one in price]
    assert (decimals(["0.30", "-0.25"], 5, 2) % Decimal("0.1")).tolist() == [0, Decimal("0.05")]
    assert (decimals(["0.30", "-0.25"], 5, 2) // Decimal("0.1")).tolist() == [3.0, -3.0]


@pytest.mark.parametrize("precision", [15, 30])
def test_a_float_beside_decimals_is_the_number_as_written(precision):
    values = [Decimal(one).scaleb(-2) for one in range(-11, 11)]
    for function, text in itertools.product(RELATIONS, ["0.05", "-0.07", "0.055", "1e-300", "inf"]):
        ours = function(decimals(values, precision, 2), float(text))
        assert ours.tolist() == [function(one, Decimal(text)) for one in values]


def test_casts_round_and_refuse_what_does_not_fit():
    halves = decimals(["0.125", "0.135", "-2.999", None], 9, 3)
    assert halves.astype("decimal(4,2)").tolist() == [*map(Decimal, ["0.12", "0.14", "-3"]), None]
    assert halves.astype(int).tolist() == [0, 0, -2, None]
    assert halves.astype(float).tolist() == [0.125, 0.135, -2.999, None]
    assert Array([0.29, -1e20]).astype("decimal(30, 2)").tolist() == [Decimal("0.29"), -(10**20)]
    times = np.array(["1969-12-31T23:59:59", "2024-05-06T07:08:09", "NaT"], "M8[s]")
    for dtype in ("M8[D]", "M8[ns]"):
        assert_same(Array(times).astype(dtype), times.astype(dtype))
    assert_same(Array(times[:2]).astype("i8").astype("M8[s]"), times[:2])
    assert Array(pd.Categorical([3, 1, 3])).astype("i1").tolist() == [3, 1, 3]
    assert Array(["é"]).astype(bytes).tolist() == ["é".encode()]


def test_times_are_numpys():
    rng = np.random.default_rng(6)

    def drawn(dtype):
        return (rng.integers(1, 5000, 50) * rng.choice([1, -1], 50)).astype(dtype)

    for one, other in itertools.product(["D", "s", "ms", "ns"], repeat=2):
        for left, right in itertools.product("Mm", repeat=2):
            for function in ARITHMETIC[:6] + (RELATIONS if left == right else []):
                a, b = drawn(f"{left}8[{one}]"), drawn(f"{right}8[{other}]")
                assert_like_numpy(function, a, b)
                assert_like_numpy(function, a, b[0])
    spans = drawn("m8[s]")
    for function, factor in itertools.product([op.mul, op.truediv], [3, -7, 2.5]):
        assert_like_numpy(function, spans, factor)
    assert_like_numpy(op.mul, numbers(rng, "i2", 50), spans)
    assert_like_numpy(abs, spans)
    assert_same(Array(spans) // 7, (spans.astype("i8") // 7).astype("m8[s]"))


def test_times_meet_the_scalars_of_each_library():
    days = Array(pa.array([dt.date(1998, 9, 1), dt.date(1998, 9, 2), None]))
    for limit in (
        dt.date(1998, 9, 2),
        dt.datetime(1998, 9, 1, 12),
        np.datetime64("1998-09-02"),
        pd.Timestamp("1998-09-01 00:00:00.000000001"),
    ):
        assert (days < limit).tolist() == (limit > days).tolist() == [True, False, None]
    assert (days - dt.timedelta(days=1)).tolist()[0] == dt.date(1998, 8, 31)
    assert (dt.timedelta(hours=1) + days).tolist()[0] == dt.datetime(1998, 9, 1, 1)
    assert (days - dt.date(1998, 1, 1)).dtype == "m8[D]"
    assert days.fill_null(dt.date(2000, 1, 1)).tolist()[2] == dt.date(2000, 1, 1)
    for unknown in (days == pd.NaT, days + pd.NaT, days - None):
        assert unknown.tolist() == [None] * 3
    assert Array([None]).fill_null(dt.date(2000, 1, 1)).tolist() == [dt.date(2000, 1, 1)]
    assert (Array([dt.time(9), dt.time(17)]) > dt.time(12)).tolist() == [False, True]

    series = pd.Series(
        pd.date_range("1969-12-31 23:00", periods=40, freq="433s", tz="Asia/Kolkata")
    )
    zoned = Array(series)
    assert (zoned + pd.Timedelta("1h")).tolist() == (series + pd.Timedelta("1h")).tolist()
    assert (zoned >= series[7].tz_convert("UTC")).tolist() == (series >= series[7]).tolist()
    assert zoned[3].tzinfo == ZoneInfo("Asia/Kolkata")
    for length in ("5min", pd.Timedelta("15min"), np.timedelta64(1, "s"), dt.timedelta(seconds=90)):
        assert zoned.floor(length).tolist() == series.dt.floor(pd.Timedelta(length)).tolist()


@pytest.mark.parametrize("coded", list(itertools.product([False, True], repeat=2)))
def test_strings_and_categories_are_pythons(coded):
    rng = np.random.default_rng(7)
    pool = [None, "", "a", "a\0", "ab", "b", "é", "x" * 17, "x" * 17 + "y", "x" * 16 + "z"]
    a, b = ([pool[i] for i in rng.integers(0, len(pool), 200)] for _ in "ab")
    left, right = (
        Array(pa.array(one).dictionary_encode() if is_coded else one)
        for one, is_coded in zip((a, b), coded)
    )

    def plain(function, others):
        return [None if None in pair else function(*pair) for pair in zip(a, others)]

    for function in [*RELATIONS, lambda text, prefix: text.startswith(prefix)]:
        assert function(left, right).tolist() == plain(function, b)
        for text in pool[1:]:
            assert function(left, text).tolist() == plain(function, [text] * len(a))
    mask = [[None, True, False][i] for i in rng.integers(0, 3, 200)]
    for other, others in [(right, b), *[(one, [one] * len(a)) for one in ("a", "new", None)]]:
        assert left.fill_null(other).tolist() == [y if x is None else x for x, y in zip(a, others)]
        assert copse.where(mask, other, left).tolist() == [
            None if m is None else y if m else x for m, x, y in zip(mask, a, others)
        ]
    assert pa.types.is_dictionary(pa.array(left.fill_null("new")).type) == coded[0]


def test_ordered_categories_in_chunks_compare_by_their_one_order():
    def chunks(*lists):
        return copse.Array(
            pa.chunked_array(
                pa.DictionaryArray.from_arrays(range(len(one)), one, ordered=True) for one in lists
            )
        )

    levels = chunks(["lo", "hi"], ["lo", "hi", "top"])
    assert (levels <= "hi").tolist() == [True, True, True, True, False]
    assert (levels[:2] < levels[2:4]).tolist() == [False, False]
    apart = chunks(["a", "b"], ["c", "d"])
    for call in (lambda: apart < "c", lambda: pickle.dumps(copse.Table({"k": apart}))):
        with pytest.raises(TypeError, match="no one order"):
            call()


def test_a_long_integer_is_rounded_once_to_a_short_float():
    assert copse.Array([2**60 + 2**36 + 1]).astype("float32").tolist() == [2**60 + 2**37]


def test_bytes_and_ordered_categories_keep_their_rules():
    assert (Array(np.array([b"ab", b"abc"], "S4")) == b"ab\0").tolist() == [True, False]
    ids = [uuid.UUID(int=1), uuid.UUID(int=2)]
    assert (Array(ids) == ids[1]).tolist() == [False, True]
    kind = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)
    sizes, others = (pd.Series(one, dtype=kind) for one in (["large", "small"], ["medium"] * 2))
    assert (Array(sizes) > "medium").tolist() == (Array(sizes) > others).tolist() == [True, False]
    assert (Array(sizes) == "huge").tolist() == [False, False]
    assert Array(sizes).max() == "large"
    with pytest.raises(ValueError, match="none of the ordered categories"):
        _ = Array(sizes) > "huge"
    with pytest.raises(TypeError, match="ordered category"):
        _ = Array(sizes) > others.cat.reorder_categories(["large", "medium", "small"])


@pytest.mark.posed
@pytest.mark.parametrize(
    "make",
    [
        lambda n: pa.array(n.astype("i1")),
        lambda n: pa.array(n.astype("u2"), mask=n % 7 == 0),
        lambda n: pa.array(n.astype("f4")),
        lambda n: pa.array(n, pa.timestamp("us", "+02:00"), mask=n % 5 == 0),
        lambda n: pa.array(map(Decimal, n.tolist()), pa.decimal128(30, 2)),
        lambda n: pa.array(n.astype(str), mask=n % 3 == 0),
        lambda n: pa.array((n % 9).astype(str), mask=n % 4 == 0).dictionary_encode(),
    ],
)
def test_selections_are_those_of_a_list(make):
    rng = np.random.default_rng(8)
    given = make(np.arange(1100))
    ours, plain = Array(given)[3:], given.to_pylist()[3:]
    for part in np.s_[:, 5:700, ::-1, 900:3:-7, -5:, 4:2, ::2000, 10**30 :]:
        assert ours[part].tolist() == plain[part]
    assert [ours[i] for i in (0, 7, np.int8(-1))] == [plain[i] for i in (0, 7, -1)]
    for share in (0, 0.02, 0.5, 1):
        mask = pa.array(rng.random(len(plain)) < share, mask=rng.random(len(plain)) < share % 1)
        expected = list(itertools.compress(plain, mask.to_pylist()))
        assert ours[mask].tolist() == ours[Array(mask)].tolist() == expected
    assert ours[[9, None, 0, 9]].tolist() == [plain[9], None, plain[0], plain[9]]
    assert ours[np.array([len(plain) - 1, 0], "u8")].tolist() == [plain[-1], plain[0]]
    assert ours[[]].tolist() == []
    assert pa.array(ours[::2]).type == pa.array(ours).type


def test_reductions_skip_nulls():
    rng = np.random.default_rng(9)
    for dtype in NUMBERS:
        values = np.ma.masked_where(rng.random(3000) < 0.2, numbers(rng, dtype, 3000))
        ours, kept = Array(values), values.compressed()
        for name in ("sum", "min", "max", "mean"):
            assert getattr(ours, name)() == pytest.approx(getattr(kept, name)(), rel=1e-4)
            assert getattr(ours, name)().dtype == getattr(kept, name)().dtype
        sums = ours.cumsum()
        assert sums.is_null().tolist() == values.mask.tolist()
        assert sums[~sums.is_null()].tolist() == pytest.approx(kept.cumsum(), abs=1e-2)
    for flags in ([], [None], [True, None], [False, None], [False, True], [0.0, 2.0]):
        known = [one for one in flags if one is not None]
        assert (Array(flags).any(), Array(flags).all()) == (any(known), all(known))
    assert Array([1e308, None, 1e308]).mean() == 1e308
    nothing = Array([1, None])[1:]
    assert (nothing.sum(), nothing.min(), np.isnan(nothing.mean())) == (0, None, True)


def test_arrays_are_made_on_the_device():
    for dtype in [*NUMBERS, "M8[s]", "m8[ns]"]:
        assert_same(Array.zeros(300, dtype), np.zeros(300, dtype))
    assert Array.zeros(2, "decimal(30, 2)").tolist() == [0, 0]
    assert Array.zeros(2, str).tolist() == ["", ""]
    for bounds in [(0,), (1025,), (5, -900, -7)]:
        assert_same(Array.arange(*bounds), np.arange(*bounds))
    fine = np.array([1000, 1, "NaT"], "M8[ns]")
    assert Array(fine).tolist() == [dt.datetime(1970, 1, 1, microsecond=1), fine[1], None]


def test_host_columns_and_numpys_functions_work_with_an_array():
    ours, host = Array([1, 2, 3]), np.array([10, 20, 30])
    for other in (host, [10, 20, 30], pd.Series(host), pl.Series(host), pa.array(host)):
        assert_same(ours + other, host + [1, 2, 3])
    assert_same(host - ours, host - [1, 2, 3])
    assert (np.ma.masked_equal(host, 20) * ours).tolist() == [10, None, 90]
    assert (pd.Series(host) + ours).tolist() == [11, 22, 33]
    assert (ours + pd.Series([1, np.nan, 1])).tolist() == [2, None, 4]
    assert np.sqrt(ours).tolist() == np.sqrt([1, 2, 3]).tolist()
    assert (np.sum(ours), np.mean(ours, axis=0), np.max(ours, keepdims=True)) == (6, 2, [3])
    view = host[:]
    view += ours
    assert host.tolist() == [11, 22, 33]


@pytest.mark.posed
def test_a_kernel_changes_only_the_array_that_it_is_given():
    clear = copse.Program("kernel void clear(global long* a) { a[get_global_id(0)] = 0; }").clear
    for derive in (
        lambda a: a[:],
        lambda a: a[1:],
        lambda a: a[a > 0],
        lambda a: a.astype("i8"),
        lambda a: a.astype("m8[s]").astype("i8"),
        copy.copy,
    ):
        for written in (0, 1):
            first = Array([1, 2, 3])
            both = first, derive(first)
            before = both[1 - written].tolist()
            clear(len(both[written]), both[written])
            assert (both[written].any(), both[1 - written].tolist()) == (False, before)


def ends():
    return Array([2**63 - 1, -(2**63)])


def far_day():
    return Array(np.array(["3000-01-01"], "M8[D]"))


def zoned_day():
    return Array(pd.to_datetime(["2024-01-01"], utc=True))


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: ends() + 1, OverflowError, "does not fit int64"),
        (lambda: ends() * ends(), OverflowError, "does not fit int64"),
        (lambda: ends() // -1, OverflowError, "does not fit int64"),
        (lambda: abs(ends()), OverflowError, "does not fit int64"),
        (lambda: ends() + 2**63, OverflowError, "9223372036854775808 is out of the range of int64"),
        (lambda: ends().astype("u8"), OverflowError, "does not fit uint64"),
        (lambda: Array([np.nan]).astype(int), OverflowError, "does not fit int64"),
        (lambda: decimals(["1e37"], 38, 0) * 10, OverflowError, r"decimal\(38, 0\)"),
        (lambda: far_day() + np.timedelta64(1, "ns"), OverflowError, "coarser unit"),
        (lambda: ends() % 0, ZeroDivisionError, "division by zero"),
        (lambda: ends() + Array([1]), ValueError, "lengths 2 and 1"),
        (lambda: ends() + "a", TypeError, r"no int64 \+ str"),
        (lambda: ends() == "a", TypeError, "int64 cannot be compared with str"),
        (lambda: ends() == object(), TypeError, "no column"),
        (lambda: Array(["a"]) == b"a", TypeError, "str cannot be compared with bytes"),
        (lambda: zoned_day() - far_day(), TypeError, "time zone"),
        (lambda: zoned_day().astype("M8[D]"), TypeError, "time zone"),
        (lambda: far_day().astype("M8[M]"), TypeError, "cannot have the type"),
        (lambda: zoned_day().astype("datetime64[s, +05:30]").floor("1h"), ValueError, r"s, UTC\]"),
        (lambda: zoned_day().astype("datetime64[s, Mars/Base]"), ValueError, "zone 'Mars/Base'"),
        (lambda: Array([86400]).astype("time[s]"), OverflowError, "one day"),
        (lambda: Array([-1]).astype("time[ns]"), OverflowError, "one day"),
        (lambda: ends().astype("M8[s]"), OverflowError, "does not fit"),
        (lambda: decimals(["1"], 5, 2) // 0, ZeroDivisionError, "division by zero"),
        (lambda: np.maximum(Array([1, None]), 2), TypeError, "fill_null"),
        (lambda: np.cumsum(Array([1, None]), dtype="f8"), ValueError, "fill_null"),
        (lambda: copse.where(True, ends(), 0), ValueError, "is one value"),
        (lambda: far_day().floor("36h"), ValueError, "no whole number"),
        (lambda: far_day().floor("0s"), ValueError, "positive"),
        (lambda: ends().startswith("a"), TypeError, "prefix"),
        (lambda: ends().fill_null("a"), TypeError, "no type in common"),
        (lambda: copse.where(ends(), 1, 2), TypeError, "a mask must be of bool"),
        (lambda: 0 < ends() < 5, ValueError, r"any\(\) or all\(\)"),
        (lambda: ends()[2], IndexError, "row 2"),
        (lambda: ends()[[0, 2]], IndexError, "row 2"),
        (lambda: ends()[Array([0, -1])], IndexError, "copse.take"),
        (lambda: ends()[[True]], IndexError, "the mask has 1 rows"),
        (lambda: ends()[0, 1], TypeError, "slice"),
        (lambda: ends()[0.5], TypeError, "slice"),
        (lambda: ends()[::0], ValueError, "zero"),
        (lambda: np.add(1, 2, out=ends()), TypeError, "cannot write"),
    ],
)
def test_misuse_is_refused(action, error, message):
    with pytest.raises(error, match=message) as raised:
        action()
    assert isinstance(raised.value, copse.Error)


def test_arrays_of_two_contexts_or_a_closed_one_are_refused():
    with copse.Context() as context:
        other = Array([1, 2], context=context)
        with pytest.raises(ValueError, match="another Context"):
            _ = ends() + other
    for action in (lambda: other + 1, lambda: -other, other.sum, lambda: other[:1]):
        with pytest.raises(ValueError, match="closed"):
            action()


def test_where_pairs_only_series_with_one_index():
    mask, values = pd.Series([True, False]), pd.Series([1, 2])
    assert copse.where(mask, values, 0).tolist() == [1, 0]
    for given in [(mask, values[::-1], 0), (mask.to_numpy(), values, values[::-1])]:
        with pytest.raises(ValueError, match="different indexes"):
            copse.where(*given)


def test_numpys_options_keep_the_rules_of_reductions():
    for values in (Array([1, None, 4]), Array([1.0, None, 4.0])):
        assert np.sum(values, axis=0) == values.sum(keepdims=False) == 5
        assert np.sum(values, dtype="f4") == np.float32(5)
        assert np.max(values, axis=-1, keepdims=True).tolist() == [4]
        assert np.sum(values, where=[False, True, True], initial=10) == 14
        assert (np.min(values, initial=2), np.mean(values, dtype="f8")) == (1, 2.5)
        assert np.cumsum(values, axis=0).tolist() == [1, None, 5]
    out = np.zeros(2, "i8")
    assert np.cumsum(Array([1, 2]), out=out).tolist() == out.tolist() == [1, 3]
    assert np.sum(Array([200, 100]), dtype="u1") == 44
    large = Array([2**62, 2**62])
    assert np.sum(large, where=[True, False]) == 2**62
    for options in ({"axis": 0}, {"keepdims": True}, {"dtype": "i8"}, {"initial": 1}):
        with pytest.raises(OverflowError):
            np.sum(large, **options)
    for action in (
        lambda: large.astype("m8[s]").sum(where=[True] * 2),
        lambda: large.cumsum(out=out),
    ):
        with pytest.raises(OverflowError):
            action()


def test_numpys_functions_give_nan_for_a_null():
    np.testing.assert_array_equal(np.sqrt(Array([1, None, 4])), [1, np.nan, 2])
    np.testing.assert_array_equal(np.power(Array([3, None]), 0.0), [1, np.nan])


@pytest.mark.parametrize(
    "types",
    [(5, 2, 5, 2), (15, 2, 18, 9), (3, 0, 38, 38), (38, 38, 3, 0), (38, 1, 38, 30)],
    ids=str,
)
def test_decimals_divide_as_fractions_do(types):
    rng = random.Random(10)

    def drawn(precision, scale):
        sizes = [rng.randrange(1, 10 ** rng.randint(1, precision)) for _ in range(300)]
        return [Decimal(f"{rng.choice('+-')}{size}e-{scale}") for size in sizes]

    a, b = drawn(*types[:2]), drawn(*types[2:])
    left, right = decimals(a, *types[:2]), decimals(b, *types[2:])
    pairs = list(zip(map(Fraction, a), map(Fraction, b)))
    assert (left / right).tolist() == [float(x / y) for x, y in pairs]
    for ours, (x, y) in zip((left // right).tolist(), pairs):
        assert ours == float(x // y)
    fits = [abs(x % y) * 10 ** max(types[1::2]) < 10**38 for x, y in pairs]
    assert (left[fits] % right[fits]).tolist() == [
        x % y for x, y in itertools.compress(pairs, fits)
    ]
    if not all(fits):
        with pytest.raises(OverflowError):
            _ = left % right


def test_exact_quotients_of_decimals_are_exact():
    values = Array([Decimal("1.15"), Decimal(0), None])
    assert (values / Decimal("0.05")).tolist() == [23, 0, None]
    assert (23 / values).tolist() == (Array([23] * 3) / values).tolist() == [20, np.inf, None]


def test_times_in_utc_are_floored_to_any_duration():
    series = pd.Series(pd.date_range("2024-03-30 22:10", periods=9, freq="5h", tz="UTC"))
    local = Array(series.dt.tz_convert("Asia/Kolkata"))
    for times in (Array(series), local.astype("datetime64[us, UTC]")):
        assert times.floor(dt.timedelta(1)).tolist() == series.dt.floor("D").tolist()


def test_casts_reach_the_ends_of_their_types():
    assert Array([0, 86399]).astype("time[s]").tolist() == [dt.time(0), dt.time(23, 59, 59)]
    assert Array([1e300]).astype("float32").tolist() == [np.inf]
