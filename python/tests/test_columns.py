"""How columns come in, whatever the call."""

import copy
import datetime
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import copse
from samples import FAMILIES, NULL, listed, nan_as_null, plain, samples

LONG = "longer than the twelve bytes of a view"
WORDS = ["b", None, LONG, "", "b", LONG + "!"]


@pytest.mark.posed
@given(st.sampled_from(FAMILIES).flatmap(samples))
def test_an_array_keeps_its_values_also_in_a_pickle(sample):
    array = copse.Array(sample.column)
    for one in (array, pickle.loads(pickle.dumps(array))):
        assert one.shape == sample.array.shape
        assert nan_as_null(plain(one)) == nan_as_null(sample.values)
        assert listed(copse.join(one, one, "anti")) == [
            row for row, key in enumerate(sample.keys) if key == NULL
        ]


@pytest.mark.parametrize("values", [[], [None]])
def test_a_pickled_array_without_strings_keeps_their_type(values):
    array = copse.Array(pa.array(values, pa.binary()))
    copy = pickle.loads(pickle.dumps(array))
    assert copy.context is array.context and repr(copy) == repr(array)


def test_chunks_are_searched_in_pieces_that_cut_across_them():
    numbers = np.arange(2**24 + 9, dtype="i4")
    chunks = pa.chunked_array(np.split(numbers, [5, 2**21, 2**24 - 3, 2**24 + 1]))
    assert_array_equal(copse.SortedIndex(numbers[::4096]).floor(chunks), numbers // 4096)


class OnlyArrowArray:
    def __arrow_c_array__(self, requested_schema=None):
        return pa.array(WORDS).__arrow_c_array__()


@pytest.mark.posed
@pytest.mark.parametrize(
    "column",
    [
        pa.array(WORDS, pa.large_string()),
        pa.array(["x", *WORDS, "y"], pa.string_view())[1:-1],
        pa.array([*WORDS, LONG * 9], pa.string_view())[:-1],
        pa.chunked_array([[], WORDS[:3], [], WORDS[3:]], pa.string()),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (WORDS[:3], WORDS[3:])]),
        pa.array(WORDS).dictionary_encode(null_encoding="encode"),
        OnlyArrowArray(),
        pl.concat([pl.Series(WORDS[:3]), pl.Series(WORDS[3:])], rechunk=False),
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(WORDS, dtype=pl.Enum([LONG + "!", "unused", "b", "", LONG])),
        pd.Series(WORDS, dtype="string[python]"),
        pd.Series(WORDS, dtype="string[pyarrow]"),
        pd.Series(WORDS, dtype="category"),
        pd.Index(["b", np.nan, *WORDS[2:]], object),
        np.array(WORDS, np.dtypes.StringDType(na_object=None)),
        tuple(WORDS),
    ],
    ids=lambda column: type(column).__name__,
)
def test_strings_are_the_same_however_they_are_held(column):
    assert listed(copse.Array(column)) == WORDS
    assert listed(copse.join(column, ["", LONG, "b"], "left")[1]) == [2, -1, 1, 0, 2, -1]


@pytest.mark.parametrize(
    "column",
    [
        [datetime.date(2024, 1, 2), None],
        [datetime.datetime(2024, 1, 2), pd.NaT],
        [pd.Timestamp("2024-01-02"), np.nan],
        pa.array([datetime.date(2024, 1, 2), None], pa.date32()),
        pa.array([datetime.date(2024, 1, 2), None], pa.date64()),
        pl.Series([datetime.datetime(2024, 1, 2), None]),
        np.array(["2024-01-02", "NaT"], ">M8[12h]"),
    ],
    ids=lambda column: type(column).__name__,
)
def test_days_are_the_same_however_they_are_held(column):
    days = np.array(["NaT", "2024-01-02"], "M8[ns]")
    assert listed(copse.join(column, days, "left")[1]) == [1, -1]
    assert listed(copse.join(column, days, "left", nulls_equal=True)[1]) == [1, 0]


@pytest.mark.parametrize("zone", ["Europe/Oslo", "dateutil/Europe/Oslo", "dateutil/UTC", "+05:30"])
def test_a_time_in_any_kind_of_zone_is_a_key(zone):
    times = pd.date_range("2024", periods=3, tz=zone)
    index = pickle.loads(pickle.dumps(copse.SortedIndex(times)))
    assert index.find(times[1]) == index.find(times[1].to_pydatetime()) == 1
    assert listed(index.find([times[2], times[0].tz_convert("Asia/Tokyo"), None])) == [2, 0, -1]


@pytest.mark.parametrize("value", ["a", 2**60 + 1, datetime.date(2024, 1, 2)])
@pytest.mark.parametrize("first", [0, 1], ids=["with a value", "alone"])
def test_a_nan_among_objects_does_not_decide_their_type(value, first):
    column = pd.Series([value, np.nan], dtype=object)[first:]
    for one in (column, column.to_numpy(), column.tolist()):
        assert listed(copse.isin(one, [value])) == [True, False][first:]
        assert listed(copse.isin(one, [value], invert=True)) == [False, True][first:]
    assert listed(copse.searchsorted([value], column)) == [0, 1][first:]


def test_unique_keeps_the_nul_that_ends_a_string():
    assert listed(copse.unique(["a\0", "a"])) == ["a", "a\0"]


def test_a_series_of_float16_is_factorized_as_in_pandas():
    column = pd.Series([1, 0, 1], dtype="float16")
    pd.testing.assert_index_equal(copse.factorize(column)[1], pd.factorize(column)[1])


@pytest.mark.parametrize("values", [[3, 1, 2], WORDS[:3]])
def test_other_libraries_take_an_array_for_a_column(values):
    array = copse.Array(values)
    assert list(array) == pa.array(array).to_pylist() == values
    assert pd.DataFrame({"k": [7, 8, 9]}).assign(v=array)["v"].dropna().tolist() == [
        value for value in values if value is not None
    ]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_of_an_array_is_apart_from_it_in_the_same_context(duplicate):
    array = copse.Array([3, 1], context=copse.Context())
    twin = duplicate(array)
    source = "kernel void clear(global long* values) { values[get_global_id(0)] = 0; }"
    copse.Program(source, context=array.context).clear(2, twin)
    assert (listed(array), listed(twin)) == ([3, 1], [0, 0])


def test_a_list_keeps_what_numpy_would_round():
    assert listed(copse.argsort([2**64 - 1, 2**64 - 2, 0])) == [2, 1, 0]
    assert listed(copse.argsort([pd.Timestamp(2), pd.Timestamp(1)])) == [1, 0]
    for numbers in ([2**53 + 1, 0.5], [-1, 2**64 - 1], [10**400]):
        with pytest.raises(ValueError, match="exactly"):
            copse.argsort(numbers)


def test_a_lone_surrogate_is_a_character_like_any_other():
    texts = ["\ue000", "\udc80", "\ud7ff"]
    assert listed(copse.Array(texts)) == texts and listed(copse.argsort(texts)) == [2, 1, 0]


@pytest.mark.parametrize("wrap", [np.asarray, pd.Series, pl.Series, pa.array])
def test_a_native_column_is_read_where_it_lies(wrap):
    index, column = copse.HashTable([5]), wrap(np.arange(10**6))
    index.contains(column)
    tracemalloc.start()
    found = index.contains(column)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.sum() == 1 and peak < 2 * found.nbytes


def test_a_read_only_mapped_file_is_a_column(tmp_path):
    np.save(tmp_path / "keys.npy", [3, 1, 2])
    assert listed(copse.argsort(np.load(tmp_path / "keys.npy", mmap_mode="r"))) == [1, 2, 0]


class Tensor:
    """It has DLPack's interface alone."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def test_a_tensor_on_the_host_is_a_column():
    assert listed(copse.argsort(Tensor(np.array([3, 0, 1, 0, 2])[::2]))) == [1, 2, 0]
    with pytest.raises(TypeError, match="Tensor cannot be read as a column"):
        copse.argsort(Tensor(np.array([3], ">i8")))


def test_answers_for_an_array_stay_on_the_device():
    keys = copse.Array([3, 1, 3])
    index, groups = copse.SortedIndex(keys), copse.group_by(keys)
    for answer, expected in [
        (index.find(keys), [0, 1, 0]),
        (index.contains(keys), [True] * 3),
        (index.find_all(keys)[0], [0, 2, 3, 5]),
        (index.device_entries()[1], [1, 0, 2]),
        (copse.isin(keys, [1], invert=True), [True, False, True]),
        (copse.unique(keys), [1, 3]),
        (copse.join(keys, [1], "left")[1], [-1, 0, -1]),
        (copse.asof_join(keys, [2]), [0, -1, 0]),
        (groups.mean(keys), [3.0, 1.0]),
    ]:
        assert isinstance(answer, copse.Array)
        assert_array_equal(np.asarray(answer), np.array(expected), strict=True)
