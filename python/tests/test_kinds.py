"""A column's own values come back in the kind that went in, with their type, zone and nulls."""

import datetime
import pickle
import uuid
import zoneinfo
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import copse
from samples import listed

TOKYO = zoneinfo.ZoneInfo("Asia/Tokyo")
#: Two values in order.
VALUES = {
    pa.int64(): [2**60 + 1, 2**60 + 2],
    pa.uint8(): [1, 255],
    pa.bool_(): [False, True],
    pa.float32(): [0.5, 2.0],
    pa.timestamp("us", "Asia/Tokyo"): [
        datetime.datetime(2024, 3, day, tzinfo=TOKYO) for day in (1, 2)
    ],
    pa.date32(): [datetime.date(2024, 3, day) for day in (1, 2)],
    pa.date64(): [datetime.date(2024, 3, day) for day in (1, 2)],
    pa.time32("s"): [datetime.time(1), datetime.time(2)],
    pa.duration("ms"): [datetime.timedelta(1), datetime.timedelta(2)],
    pa.decimal128(15, 2): [Decimal("-1.10"), Decimal("0.20")],
    pa.decimal128(38, 2): [Decimal("-1.10"), Decimal(10**30)],
    pa.string(): ["a", "longer than twelve bytes"],
    pa.binary(2): [b"a\0", b"b\0"],
    pa.dictionary(pa.int8(), pa.string()): ["a", "b"],
}


def check_values(column, expect):
    """The column is (high, null, low, high). `expect` compares an answer with some of its rows."""
    groups = copse.group_by(column)
    expect(groups.keys, [0, 1, 2])
    expect(copse.unique(column), [2, 0, 1])
    expect(copse.take(column, [2, -1, 0]), [2, 1, 0])
    expect(copse.group_by((column, [0] * 4)).keys[0], [0, 1, 2])
    seen = copse.Dictionary()
    seen.insert(column)
    is_coded = copse.Array(column)._values().categories is not None
    if not is_coded:
        expect(pickle.loads(pickle.dumps(seen)).keys(), [0, 2])
    if is_coded or not any(name in repr(seen) for name in ("str", "bytes")):
        halves = copse.group_by([0, 1, 0, 0])
        expect(halves.min(column), [2, 1])
        expect(halves.max(column), [0, 1])
        if not is_coded:
            expect(copse.SortedIndex(column).entries()[0], [2, 0, 3])


def arrow_of(type_):
    low, high = VALUES[type_]
    return pa.array([high, None, low, high], type_)


@pytest.mark.parametrize("type_", VALUES, ids=str)
def test_arrow_gets_arrays(type_):
    column = arrow_of(type_)

    def expect(answer, rows):
        assert isinstance(answer, pa.Array) and answer.type == type_
        assert answer.to_pylist() == column.take(rows).to_pylist()

    check_values(pa.chunked_array([column[:1], column[1:]]), expect)


@pytest.mark.parametrize("type_", VALUES, ids=str)
def test_polars_gets_series(type_):
    column = pl.Series("name", arrow_of(type_))

    def expect(answer, rows):
        assert answer.equals(column.gather(rows), check_dtypes=True, check_names=True)

    check_values(column, expect)


def pandas_columns():
    yield from (pd.Series(pd.arrays.ArrowExtensionArray(arrow_of(type_))) for type_ in VALUES)
    for dtype, (low, high) in [
        ("Int64", VALUES[pa.int64()]),
        ("boolean", [False, True]),
        ("Float32", [0.5, 2]),
        ("float64", [0.5, 2]),
        ("datetime64[ms]", ["2024-03-01", "2024-03-02"]),
        ("datetime64[ns, Asia/Tokyo]", ["2024-03-01", "2024-03-02 00:00:00.000000001"]),
        ("datetime64[s, dateutil/Europe/Oslo]", ["2024-03-01", "2024-07-02"]),
        ("timedelta64[s]", ["1D", "2D"]),
        ("period[M]", ["2024-03", "2024-04"]),
        ("string[python]", "ab"),
        ("string[pyarrow]", "ab"),
        (pd.CategoricalDtype(["unused", "b", "a"]), "ab"),
        (object, VALUES[pa.decimal128(15, 2)]),
        (object, VALUES[pa.timestamp("us", "Asia/Tokyo")]),
        (object, VALUES[pa.date32()]),
    ]:
        yield pd.Series([high, None, low, high], dtype=dtype)


@pytest.mark.parametrize("column", list(pandas_columns()), ids=lambda column: str(column.dtype))
def test_pandas_gets_what_unique_gives(column):
    def expect(answer, rows):
        assert type(answer) is type(column.unique()) and answer.dtype == column.dtype
        ours, theirs = (
            pd.Series(answer, dtype=column.dtype),
            column.iloc[rows].reset_index(drop=True),
        )
        assert ours.equals(theirs) and list(map(str, ours.dropna())) == list(
            map(str, theirs.dropna())
        )

    check_values(column, expect)


@pytest.mark.parametrize(
    "type_",
    [pa.timestamp("us", "Asia/Tokyo"), pa.time32("s"), pa.decimal128(15, 2), pa.int64()],
    ids=str,
)
def test_a_list_gets_objects_where_numpy_would_change_them(type_):
    column = arrow_of(type_).to_pylist()

    def expect(answer, rows):
        assert type(answer) is np.ndarray
        assert list(map(str, answer.tolist())) == [str(column[row]) for row in rows]

    check_values(column, expect)


def test_a_masked_array_gets_masked_arrays():
    column = np.ma.MaskedArray([2**60 + 2, 0, 2**60 + 1, 2**60 + 2], [False, True, False, False])

    def expect(answer, rows):
        assert isinstance(answer, np.ma.MaskedArray) and answer.tolist() == column[rows].tolist()

    check_values(column, expect)


@pytest.mark.parametrize("type_", VALUES, ids=str)
def test_an_array_keeps_any_type_also_in_a_pickle(type_):
    column = arrow_of(type_)
    for array in (copse.Array(column), pickle.loads(pickle.dumps(copse.Array(column)))):
        assert pa.array(array).cast(type_).to_pylist() == column.to_pylist()
        assert listed(copse.join(copse.unique(array), column, "left")[1]) == [2, 0, 3, -1]


@pytest.mark.parametrize("type_", [pa.timestamp("us", "Asia/Tokyo"), pa.decimal128(38, 2)], ids=str)
def test_the_keys_of_a_file_stay_on_the_device_if_numpy_would_change_them(type_, tmp_path):
    copse.BTree(arrow_of(type_)).save(tmp_path / "file")
    keys = copse.BTree.load(tmp_path / "file").entries()[0]
    assert isinstance(keys, copse.Array) and pa.array(keys).equals(pa.array(VALUES[type_], type_))


def test_sums_and_counts_are_numpys():
    groups = copse.group_by(pl.Series(["a", "a"]))
    assert_array_equal(groups.sum(pl.Series([1, None])), np.array([1]), strict=True)
    assert_array_equal(groups.mean(pa.array([1, 2])), np.array([1.5]), strict=True)


def test_answers_share_no_memory_with_their_columns():
    column = np.arange(3.0)
    for answer in (
        copse.unique(column),
        copse.take(column, [0, 1, 2]),
        copse.group_by(column).keys,
    ):
        answer[:] = 7
    assert listed(column) == [0, 1, 2]


def test_polars_needs_no_pyarrow(run_python):
    run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import polars as pl, copse

        table = pl.DataFrame({"k": list("bab"), "c": pl.Series(list("xyx"), dtype=pl.Categorical)})
        distinct = copse.unique((table["k"], table["c"]))
        assert [one.to_list() for one in distinct] == [["a", "b"], ["y", "x"]]
        assert copse.merge(table, table[:2], on="k")["c_y"].to_list() == ["x", "y", "x"]
    """)


def test_views_that_pyarrow_has_cast_go_in_and_can_be_exported_again():
    views = pa.array(["x", "b", None, "a"]).cast(pa.string_view())[1:]
    assert pl.Series(copse.unique(views)).to_list() == ["a", "b", None]
    nested = pa.array([[{"v": "a"}], None], pa.list_(pa.struct({"v": pa.string_view()})))
    assert pl.Series(copse.take(nested, [1, 0])).to_list() == [None, [{"v": "a"}]]


def test_a_time_of_day_is_not_cut_to_fit_dates():
    times = [datetime.datetime(2020, 1, 1), datetime.datetime(2020, 1, 1, 5)]
    dates = pa.table({"k": pa.array([times[0].date()], pa.date64())})
    merged = copse.merge(dates, pa.table({"k": pa.array(times[1:], pa.timestamp("ms"))}), "outer")
    assert merged["k"].to_pylist() == times


def test_the_greatest_of_an_array_keeps_its_zone_beside_keys_on_the_host():
    column = arrow_of(pa.timestamp("us", "Asia/Tokyo"))
    assert pa.array(copse.group_by([0] * 4).max(copse.Array(column))).equals(column[:1])


@pytest.mark.parametrize("time", [datetime.datetime.max, datetime.datetime.min], ids=str)
@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_the_ends_of_pythons_years_come_back_in_any_zone(time, zone):
    time = time.replace(tzinfo=zoneinfo.ZoneInfo(zone))
    assert list(map(repr, copse.group_by([1]).max([time]))) == [repr(time)]


def test_uuids_come_back_as_uuids():
    ids, seen = [uuid.UUID(int=1), uuid.UUID(int=2)], copse.Dictionary()
    seen.insert([None, *ids])
    assert seen.keys().tolist() == ids
    merged = copse.merge(pd.DataFrame({"k": []}), pd.DataFrame({"k": ids}), "outer")
    assert merged["k"].tolist() == ids


def test_the_values_of_a_list_are_objects_only_if_they_must_be():
    assert copse.factorize([1, None])[1].dtype == np.int64


@pytest.mark.parametrize(
    "make", [pd.Categorical, lambda names: pl.Series(names, dtype=pl.Categorical)]
)
def test_a_pickle_has_no_categories_that_its_keys_lack(make):
    seen = copse.Dictionary()
    seen.insert(make([f"name{number}" for number in range(9000)])[:2])
    saved = pickle.dumps(seen)
    assert len(saved) < 1000 and list(pickle.loads(saved).keys()) == ["name0", "name1"]
