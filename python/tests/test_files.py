import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal

import copse
from samples import listed

# C++'s tests load and save the same files.
FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"
ZONED = pd.DatetimeIndex(["2024-06-01", "1969-01-01"], tz="Europe/Oslo").as_unit("s")


def dictionary_of(*columns):
    dictionary = copse.Dictionary()
    dictionary.insert(*columns)
    return dictionary


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("v1_u32_without_rows", lambda: copse.SortedIndex(np.array([0, 10, 10, 2**32 - 1], "u4"))),
        (
            "v1_u32_f64",
            lambda: copse.HashTable((np.array([2, 1, 1], "u4"), [0.5, 1e300, -0.25])),
        ),
        ("v2_seconds_with_rows", lambda: copse.SortedIndex(ZONED)),
        ("v2_str_int8", lambda: dictionary_of(["Oslo", ""], np.array([-3, 4], "i1"))),
    ],
)
def test_python_saves_the_bytes_that_cpp_reads(name, make, tmp_path):
    make().save(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == (FIXTURES / f"{name}.copse").read_bytes()


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        (copse.SortedIndex, "v1_i64_with_rows"),
        (copse.BTree, "v1_u32_f64"),
        (copse.HashTable, "v2_seconds_with_rows"),
        (copse.Dictionary, "v2_string_i32"),
        (copse.Dictionary, "v2_str_int8"),
        (copse.IntervalIndex, "v2_half_open_i32"),
    ],
)
def test_a_file_is_the_same_after_loading_and_saving(kind, name, tmp_path):
    original = FIXTURES / f"{name}.copse"
    kind.load(original).save(str(tmp_path / "file"))
    assert (tmp_path / "file").read_bytes() == original.read_bytes()


def test_files_of_cpp_answer_as_they_do_there():
    index = copse.SortedIndex.load(FIXTURES / "v1_i64_with_rows.copse")
    assert_equal(index.entries(), ([-(2**63), -1, 5, 5, 2**63 - 1], [7, 2**32 - 2, 3, 0, 42]))
    intervals = copse.IntervalIndex.load(FIXTURES / "v2_half_open_i32.copse")
    assert listed(intervals.innermost([-9, 5, 7, 8])) == [1, 0, 0, -1]
    pairs = copse.Dictionary.load(FIXTURES / "v2_u32_f64.copse")
    assert listed(pairs.find([2**32 - 1, 7], [np.inf, -2.5])) == [1, 0]


@pytest.mark.parametrize("kind", [copse.SortedIndex, copse.HashTable, copse.BTree, copse.BST])
@pytest.mark.parametrize("dtype", ["i8", "?", "m8[ns]"])
def test_a_pickle_keeps_the_type_and_the_rows(kind, dtype):
    copy = pickle.loads(pickle.dumps(kind(np.array([1, 0], dtype), [8, 9])))
    assert type(copy) is kind
    assert_array_equal(copy.entries()[0], np.array([0, 1], dtype), strict=True)
    assert listed(copy.entries()[1]) == [9, 8]


def test_a_pickle_keeps_zones_bytes_and_open_ends():
    made = [
        copse.SortedIndex(ZONED, compact=True),
        dictionary_of([b"\xff", b""], ZONED),
        copse.IntervalIndex([1], [2], half_open=True),
        copse.Dictionary(),
        copse.Array(ZONED),
    ]
    copies = pickle.loads(pickle.dumps(made))
    assert [one.context for one in copies] == [one.context for one in made]
    assert list(map(repr, copies)) == list(map(repr, made))
    assert copies[0].bytes() == made[0].bytes()
    assert listed(copies[1].find([b"", b""], ZONED)) == [-1, 1]
    assert (1 in copies[2], 2 in copies[2]) == (True, False)


def test_the_first_pickles_keep_opening():
    index, dictionary, array = pickle.loads((FIXTURES / "v2_containers.pickle").read_bytes())
    assert listed(index.find(ZONED)) == [0, 1]
    assert listed(dictionary.find(["", "Oslo"], [4, 4])) == [1, -1]
    assert listed(array) == ["a", None]


def test_the_pickles_of_version_1_1_keep_opening():
    *arrays, index, intervals = pickle.loads((FIXTURES / "v2_release_1_1.pickle").read_bytes())
    assert [(repr(one).split(" on ")[0], listed(one)) for one in arrays[:5]] == [
        ("<copse.Array of 3 int64", [2**60 + 1, None, 2]),
        ("<copse.Array of 2 bool", [True, None]),
        ("<copse.Array of 2 float64", [0.5, 2]),
        ("<copse.Array of 2 bytes", [b"\xff", None]),
        ("<copse.Array of 1 str", [None]),
    ]
    assert listed(copse.join(arrays[5], ZONED, "left")[1]) == [0, 1, -1]
    assert listed(index.find(index.entries()[0])) == [1, 0]
    assert listed(intervals.innermost([1, 2])) == [0, -1]


def test_a_wrong_file_is_an_oserror_that_says_why(tmp_path):
    whole = (FIXTURES / "v2_seconds_with_rows.copse").read_bytes()
    for content, message in [
        (b"time,value\n" * 9, "not a Copse file"),
        (whole[:-1], "cut short"),
        (whole.replace(b"Oslo", b"Rome"), "damaged"),
        ((FIXTURES / "v2_string_i32.copse").read_bytes(), "holds a dictionary"),
    ]:
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(OSError, match=message):
            copse.SortedIndex.load(tmp_path / "file")
    with pytest.raises(OSError, match="damaged"):
        copse.IntervalIndex.load(FIXTURES / "v2_closed_reversed.copse")
    with pytest.raises(FileNotFoundError, match="absent"):
        copse.BTree.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        copse.BTree([1]).save(tmp_path / "absent" / "file")
