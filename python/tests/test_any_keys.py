"""`SortedIndex` and `IntervalIndex` on keys that are not one or two numbers."""

import bisect
import pickle
import struct
import subprocess
import sys
import uuid
import zlib
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copse
from samples import FAMILIES, NULL, arrays, check_intervals, keys, listed, plain, present, ranges

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
SIZES = pd.CategoricalDtype(["small", "medium", "large"], ordered=True)

held_shapes = st.sampled_from(
    [
        [["str"]],
        [["bytes"]],
        [["str"], ["M8[s]"]],
        [["f8"], ["str"]],
        [["?"], ["u1"], ["f8"]],
        [["str"], ["?"], ["bytes"], ["i8"]],
    ]
)


def comparable(shape):
    return [next(one for one in FAMILIES if dtypes[0] in one) for dtypes in shape]


def has_types(key):
    return all(any(value != NULL for value in part.keys) for part in key.parts)


def again(index):
    return pickle.loads(pickle.dumps(index))


@pytest.mark.posed
@given(st.data(), held_shapes, st.booleans())
def test_a_sorted_index_of_any_key_answers_as_a_sorted_list(data, shape, pickled):
    held = data.draw(keys(shape).filter(has_types))
    lows = data.draw(keys(comparable(shape)))
    highs = data.draw(keys(comparable(shape), len(lows.keys)))
    index = copse.SortedIndex(held.column)
    index = again(index) if pickled else index
    index.verify()
    entries = sorted(present(held.keys))
    known, rows = [key for key, _ in entries], [row for _, row in entries]
    found, found_rows = index.entries()
    assert list(zip(*map(plain, found if len(shape) > 1 else [found]))) == known
    assert listed(found_rows) == rows

    for asked in (lows, held):
        firsts = [-1 if NULL in key else bisect.bisect_left(known, key) for key in asked.keys]
        ends = [-1 if NULL in key else bisect.bisect_right(known, key) for key in asked.keys]
        equal = [rows[first:end] for first, end in zip(firsts, ends)]
        assert listed(index.lower_bound(asked.column)) == firsts
        assert listed(index.upper_bound(asked.column)) == ends
        assert ranges(*index.find_all(asked.column)) == equal
        assert listed(index.count(asked.column)) == list(map(len, equal))
        assert listed(index.contains(asked.column)) == list(map(bool, equal))
        assert listed(index.find(asked.column)) == [[*one, -1][0] for one in equal]
        assert listed(index.ceiling(asked.column)) == [[*rows, -1][first] for first in firsts]
        assert listed(index.floor(asked.column)) == [[-1, *rows][max(end, 0)] for end in ends]

    inside = [
        [row for key, row in entries if NULL not in low + high and low <= key <= high]
        for low, high in zip(lows.keys, highs.keys)
    ]
    assert ranges(*index.range(lows.column, highs.column)) == inside
    assert listed(index.count_range(lows.column, highs.column)) == list(map(len, inside))


@pytest.mark.posed
@given(st.data(), held_shapes, st.booleans(), st.booleans())
def test_intervals_of_any_key_meet_the_queries_that_they_overlap(data, shape, half_open, pickled):
    size = data.draw(st.integers(1, 8))
    ends = [data.draw(arrays(dtypes, 2 * size)) for dtypes in shape]
    if data.draw(st.booleans()):
        ends[0][size:] = ends[0][:size]
    values = list(zip(*map(plain, ends)))
    rows = np.array([sorted([i, i + size], key=values.__getitem__) for i in range(size)])
    index = copse.IntervalIndex(*[tuple(end[side] for end in ends) for side in rows.T], half_open)
    index = again(index) if pickled else index.clone()
    index.verify()
    lows = data.draw(keys(comparable(shape)))
    for highs in (lows, data.draw(keys(comparable(shape), len(lows.keys)))):
        check_intervals(index, [(values[a], values[b]) for a, b in rows], half_open, lows, highs)


@given(st.data(), st.sampled_from(["str", "bytes"]))
def test_a_prefix_finds_the_keys_that_start_with_it(data, dtype):
    held, asked = data.draw(keys([[dtype]]).filter(has_types)), data.draw(keys([[dtype]]))
    index = copse.SortedIndex(held.column)
    entries = sorted(present(held.keys))
    found = [
        [row for (key,), row in entries if prefix != NULL and key[1].startswith(prefix[1])]
        for (prefix,) in asked.keys
    ]
    assert ranges(*index.with_prefix(asked.column)) == found
    assert listed(index.count_prefix(asked.column)) == list(map(len, found))


def test_one_key_gives_one_answer_and_queries_keep_their_shape():
    names = copse.SortedIndex(["b", "d"], rows=[20, 40])
    assert (names.floor("c"), names.count_prefix(""), "d" in names, None in names) == (20, 2, 1, 0)
    assert listed(names.find([["b", "x"], ["d", "b"]])) == [[20, -1], [40, 20]]
    assert ("X", 3) in copse.IntervalIndex((["X"], [1]), (["X"], [5]))
    assert isinstance(names.lower_bound(copse.Array(["c"])), copse.Array)
    assert "2 (str, int64, float64) keys" in repr(copse.SortedIndex((["a", "b"], [1, 2], [0.5, 1])))


def test_an_index_without_entries_keeps_its_types_and_finds_nothing():
    key = pa.array([], pa.string()), np.arange(0), np.arange(0)
    asked = ["a"], [1], [2]
    assert listed(again(copse.SortedIndex(key)).upper_bound(asked)) == [0]
    assert listed(again(copse.IntervalIndex(key, key)).count_overlaps(asked, asked)) == [0]
    only_nulls = again(copse.SortedIndex(pa.array([None], pa.string())))
    assert ranges(*only_nulls.with_prefix([""])) == [[]]


def test_a_null_among_the_categories_is_a_null():
    coded = pa.DictionaryArray.from_arrays([1, 0, 2], ["b", None, "a"])
    for column in (coded, copse.Array(coded)):
        index = copse.SortedIndex(column)
        assert (len(index), listed(index.lower_bound(column))) == (2, [-1, 1, 0])


def test_a_key_has_up_to_sixteen_columns():
    columns = tuple(np.eye(16, dtype="i1"))
    assert listed(copse.SortedIndex(columns).lower_bound(columns)) == list(range(15, -1, -1))


@pytest.mark.parametrize(
    "form",
    [
        lambda values: pd.Series(values, dtype=SIZES),
        lambda values: pl.Series(values, dtype=pl.Enum(list(SIZES.categories))),
        lambda values: copse.Array(pd.Series(values, dtype=SIZES)),
    ],
)
def test_ordered_categories_go_by_their_categories(form):
    built = copse.SortedIndex(form(["large", None, "small", "large"]))
    for index in (built, again(built)):
        assert listed(index.entries()[0]) == ["small", "large", "large"]
        assert listed(index.lower_bound(["medium", None, "large"])) == [1, -1, 1]
        assert listed(index.floor(form(["medium"]))) == [2]
        assert listed(index.find(["huge", "large"])) == [-1, 0]
        assert ranges(*index.find_all(pd.Categorical(["large", "huge"]))) == [[0, 3], []]
    with pytest.raises(TypeError, match=r"row 2 is none .* no place in their order"):
        built.lower_bound(["small", None, "huge"])
    with pytest.raises(TypeError, match="against other categories"):
        built.floor(pd.Categorical(["large"], ["large", "medium", "small"], ordered=True))
    with pytest.raises(TypeError, match="in their own order"):
        built.count_prefix(["s"])

    spans = again(copse.IntervalIndex(form(["small", "medium"]), form(["medium", "large"])))
    assert listed(spans.count_overlaps(["small", "large"], ["large", "small"])) == [2, 0]
    with pytest.raises(ValueError, match="row 0 is reversed"):
        copse.IntervalIndex(form(["large"]), form(["small"]))


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.Categorical,
        lambda names: pl.Series(names, dtype=pl.Categorical),
        lambda names: pl.Series(names, dtype=pl.Enum(["chr2", "chr10", "chrUn"])),
    ],
)
def test_a_value_that_is_none_of_the_ordered_categories_meets_no_interval(form):
    known = pl.Series(["chr1", "chr2", "chr10"], dtype=pl.Enum(["chr1", "chr2", "chr10"]))
    genes = copse.IntervalIndex((known, [1, 1, 1]), (known, [9, 9, 9]))
    names = ["chr2", "chrUn", None, "chr10"]
    lows, highs = (form(names), [1] * 4), (form(names), [2] * 4)
    assert listed(genes.count_overlaps(lows, highs)) == [1, 0, 0, 1]
    assert ranges(*genes.overlaps(lows, highs)) == [[1], [], [], [2]]
    assert listed(genes.innermost(highs)) == [1, -1, -1, 2]
    assert listed(genes.count_overlaps(lows, (form(["chr10"] * 4), [2] * 4))) == [2, 0, 0, 1]
    assert ("chrUn", 2) not in genes


def test_a_range_needs_no_place_for_a_value_that_both_bounds_start_with():
    sizes = pd.Series(["large", "small"], dtype=SIZES)
    index = copse.SortedIndex((sizes, [1, 1]))
    lows, highs = (["huge", "small"], [0, 0]), (["huge", "large"], [5, 5])
    assert listed(index.count_range(lows, highs)) == [0, 2]
    assert ranges(*index.range(lows, highs)) == [[], [1, 0]]
    with pytest.raises(TypeError, match="row 1 is none"):
        index.range(lows, (["huge", "tiny"], [5, 5]))
    with pytest.raises(TypeError, match="row 0 is none"):
        copse.SortedIndex(([1, 2], sizes)).range(([0], ["huge"]), ([5], ["huge"]))


def test_an_unordered_category_is_placed_among_ordered_ones_by_its_values():
    index = copse.SortedIndex(pd.Series(["large", "small"], dtype=SIZES))
    asked = pd.Categorical(["medium", None, "large"], ["huge", "large", "medium"])
    assert listed(index.floor(asked)) == [1, -1, 0]


def test_interval_queries_leave_ordered_categories_coded():
    # As strings, each bound would take 100 GB.
    names = ["a" * 10**6, "z" * 10**6]
    lows = pd.Categorical.from_codes(np.arange(10**5) % 2, names, ordered=True)
    highs = pd.Categorical.from_codes(1 - lows.codes, names, ordered=True)
    counts = copse.IntervalIndex(["b"], ["y"]).count_overlaps(lows, highs)
    assert np.array_equal(counts, highs.codes)


@pytest.mark.parametrize("nothing", [[], [None], pd.Series([], dtype=object), pd.Categorical([])])
def test_an_index_without_a_typed_key_finds_nothing(nothing):
    built = copse.SortedIndex(nothing)
    for index in (built, again(built)):
        assert listed(index.find(["a"])) == listed(index.floor([b"a"])) == [-1]
        assert listed(index.lower_bound(["a", None])) == [0, -1]
        assert listed(index.count_prefix(["a"])) == listed(index.count_range(["a"], ["b"])) == [0]
        assert ranges(*index.with_prefix(["a"])) == ranges(*index.find_all(["a"])) == [[]]
    assert ("a", 1, "b") not in copse.SortedIndex((nothing, nothing, nothing))
    assert "a" not in copse.HashTable(nothing)
    assert ranges(*copse.IntervalIndex(nothing[:0], nothing[:0]).overlaps(["a"], ["b"])) == [[]]


def test_ordered_categories_that_rise_give_any_value_its_place():
    index = copse.SortedIndex(pd.Categorical(["d", "b"], ["b", "c", "d"], ordered=True))
    assert listed(index.lower_bound(["a", "bb", "z"])) == [0, 1, 2]


def test_long_decimals_compare_exactly_beside_other_columns():
    big = Decimal(10**25)
    prices = pa.array([big, Decimal("0.10"), -big], pa.decimal128(30, 2))
    index = again(copse.SortedIndex((prices, ["a", "b", "c"])))
    assert listed(index.lower_bound(([0.1, 0.0, 1e30], ["a", "z", "a"]))) == [2, 1, 3]
    assert index.find((Decimal("0.1"), "b")) == 1
    assert index.entries()[0][0].equals(prices[::-1])


def test_the_padding_of_fixed_bytes_does_not_count():
    ids = [uuid.UUID(int=2**120), uuid.UUID(int=1)]
    index = again(copse.SortedIndex(ids))
    assert listed(index.find(np.array([one.bytes for one in ids], "S16"))) == [0, 1]
    assert listed(index.entries()[0]) == ids[::-1]
    assert listed(copse.SortedIndex(np.array([b"ab"], "S4")).find([b"ab\0", b"ab\0c"])) == [0, -1]
    with pytest.raises(ValueError, match="only in the zeros"):
        copse.SortedIndex([b"a", b"a\0"]).find(np.array([b"a"], "S2"))


def test_long_runs_of_zeros_in_keys_are_told_from_padding():
    zeros = bytes(10**5)
    index = copse.SortedIndex([b"b" + zeros, b"cx" + zeros, b"d" + zeros + b"x"])
    assert listed(index.find(np.array([b"a", b"b", b"c", b"d"] * 500))) == [-1, 0, -1, -1] * 500


def test_keys_come_back_in_the_kind_that_went_in():
    times = pl.Series([2, 1], dtype=pl.Datetime("ms", "Asia/Tokyo"))
    (symbols, found), rows = copse.SortedIndex((pl.Series(["x", "x"]), times)).entries()
    assert (symbols.to_list(), listed(rows)) == (["x", "x"], [1, 0])
    assert found.equals(times.reverse(), check_dtypes=True)


def test_categories_stay_coded_in_the_index_and_its_file(tmp_path):
    names = pd.Categorical.from_codes(np.arange(20_000) % 2, ["x" * 10_000, "y" * 10_000])
    index = copse.SortedIndex(names)
    index.save(tmp_path / "file")
    assert max(index.bytes(), (tmp_path / "file").stat().st_size) < 10**6
    assert listed(copse.SortedIndex.load(tmp_path / "file").count(names)) == [10_000] * 20_000


def test_a_file_does_not_repeat_one_long_string_among_many_short_ones():
    codes = np.r_[np.arange(1, 3001), np.zeros(2000, int)]
    names = pd.Categorical.from_codes(codes, ["x" * 50_000, *map(str, range(3000))])
    index = copse.SortedIndex(names)
    assert len(pickle.dumps(index)) < 2 * index.bytes()
    assert len(pickle.dumps(copse.IntervalIndex(names, names))) < 4 * index.bytes()
    assert listed(again(index).count(["x" * 50_000, "7"])) == [2000, 1]


def test_a_file_with_a_code_beyond_its_categories_is_damaged(tmp_path):
    path = tmp_path / "file"
    copse.SortedIndex(["a", "b", "c"] * 2).save(path)
    content = bytearray(path.read_bytes())
    content[content.index(struct.pack("<6I", 0, 0, 1, 1, 2, 2))] = 9
    content[24:28] = struct.pack("<I", zlib.crc32(content[32:]))
    content[28:32] = struct.pack("<I", zlib.crc32(content[:28]))
    path.write_bytes(content)
    with pytest.raises(OSError, match="file': it is damaged: row 9"):
        copse.SortedIndex.load(path)


def test_an_index_keeps_nothing_of_its_input():
    bytes_ = bytearray(b"ba")
    column = pa.Array.from_buffers(
        pa.string(), 2, [None, pa.py_buffer(np.arange(3, dtype="i4")), pa.py_buffer(bytes_)]
    )
    ordered = pa.DictionaryArray.from_arrays([0, 1], column, ordered=True)
    indexes = copse.SortedIndex(column), copse.SortedIndex(ordered)
    bytes_[:] = b"zz"
    assert [listed(index.find(["a", "b"])) for index in indexes] == [[1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: copse.SortedIndex(["a"]).find([1]), TypeError, "int64 cannot be compared"),
        (lambda: copse.SortedIndex(["a"]).find([b"a"]), TypeError, "bytes cannot be compared"),
        (lambda: copse.SortedIndex((["a"], [1])).find(["a"]), ValueError, "has 1 column,"),
        (lambda: copse.SortedIndex([1]).count_prefix(["a"]), TypeError, "one column of strings"),
        (lambda: copse.IntervalIndex(["a"], [1]), TypeError, "cannot be compared"),
        (lambda: copse.IntervalIndex(["a", None], ["b", "c"]), ValueError, "null for an end"),
        (lambda: copse.IntervalIndex(["a"], ["b", "c"]), ValueError, "as many"),
        (lambda: copse.BTree.load(FIXTURES / "v2_names_times.copse"), OSError, "a SortedIndex"),
        (lambda: copse.SortedIndex.load(FIXTURES / "v2_genes.copse"), OSError, "holds intervals"),
        (lambda: copse.Table.load(FIXTURES / "v2_genes.copse"), OSError, "holds no table"),
    ],
)
def test_misuse_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("kind", "name"), [(copse.SortedIndex, "v2_names_times"), (copse.IntervalIndex, "v2_genes")]
)
def test_a_file_of_such_keys_is_the_same_after_loading_and_saving(kind, name, tmp_path):
    original = FIXTURES / f"{name}.copse"
    kind.load(original).save(tmp_path / "file")
    assert (tmp_path / "file").read_bytes() == original.read_bytes()


def test_the_first_pickles_of_such_keys_keep_opening():
    sizes, genes = pickle.loads((FIXTURES / "v2_any_keys.pickle").read_bytes())
    assert listed(sizes.lower_bound(["medium", "large"])) == [1, 1]
    assert listed(genes.innermost((["chr1", "chrX", "chrX"], [150, 100, 500]))) == [1, 2, -1]


def test_a_kernel_names_what_it_cannot_search():
    launch = copse.Program(
        "#include <copse/device.h>\nkernel void k(global const copse_dictionary_i32* known) {}"
    ).k
    wide = copse.Dictionary()
    wide.insert([1])
    with pytest.raises(copse.Error, match="the dictionary copse_dictionary_i64"):
        launch(1, wide)
    with pytest.raises(ValueError, match="the order of its categories"):
        launch(1, copse.SortedIndex(pd.Categorical([3, 1], [3, 1], ordered=True)))


VOXELS = """
    #include <copse/device.h>
    kernel void above(global const copse_dictionary_i32_i32_i32* grid, global const int* x,
                      global const int* y, global const int* z, global uint* codes) {
      size_t i = get_global_id(0);
      codes[i] = copse_dictionary_i32_i32_i32_find(grid, x[i], y[i], z[i] + 1);
    }
    kernel void size(global const copse_sorted_index_u32* index, global uint* out) {
      *out = copse_sorted_index_u32_size(index);
    }"""


def test_a_kernel_finds_keys_in_a_dictionary_also_after_an_insert():
    program, grid = copse.Program(VOXELS), copse.Dictionary()
    x, y, z = np.random.default_rng(1).integers(-6, 6, (3, 1000), "i4")
    codes = copse.Array(np.zeros(1000, "u4"))
    for count in (300, 1000):
        grid.insert(x[:count], y[:count], z[:count])
        program.above(1000, grid, *map(copse.Array, (x, y, z)), codes)
        known = {key: code for code, key in enumerate(dict.fromkeys([*zip(x, y, z)][:count]))}
        assert listed(codes) == [known.get(key, 2**32 - 1) for key in zip(x, y, z + 1)]


def test_a_kernel_refuses_containers_that_it_cannot_search():
    program, out = copse.Program(VOXELS), copse.Array(np.zeros(1, "u4"))
    names, numbers = copse.Dictionary(), copse.Dictionary()
    names.insert(["a"])
    numbers.insert([1])
    for container, message in [
        (copse.SortedIndex(["a"]), r"not this SortedIndex of \(str\); query it before"),
        (names, "has strings; call its find"),
        (numbers, "copse_dictionary_i64 given"),
        (copse.Dictionary(), "before its first insert"),
    ]:
        with pytest.raises(ValueError, match=message):
            program.size(1, container, out)


@pytest.mark.parametrize(("flags", "line"), [([], b"| words |"), (["--host"], b"| a list |")])
def test_the_benchmark_of_strings_gets_the_plain_answers(flags, line):
    script = ROOT / "bench" / "python" / "string_bounds.py"
    arguments = [script, "--keys", "500", "--queries", "900", "--seconds", "0", *flags]
    assert line in subprocess.check_output([sys.executable, "-B", *arguments])
