import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import copse
from samples import (
    FAMILIES,
    NAN,
    NULL,
    ORDERED,
    arrays,
    check_intervals,
    keys,
    listed,
    plain,
    present,
    ranges,
    shapes,
)

INDEXES = [copse.SortedIndex, copse.HashTable, copse.BTree, copse.BST]

# Each type of key costs a compilation, so a container's own types are few.
held_shapes = st.sampled_from(
    [[["i8"]], [["u1"]], [["f8"]], [["M8[s]"]], [["m8[ns]"]], [["u4"], ["f8"]], [["?"], ["f8"]]]
)


def comparable(shape):
    return [next(one for one in ORDERED if dtypes[0] in one) for dtypes in shape]


def first_row(entries):
    return entries[0][1] if entries else -1


def matching(entries, queries, test):
    return [[one for one in entries if NULL not in q and test(one[0], q)] for q in queries]


@pytest.mark.posed
@pytest.mark.parametrize("kind", INDEXES)
@given(st.data(), held_shapes)
def test_an_index_answers_queries_of_any_comparable_type(kind, data, shape):
    held, asked = data.draw(keys(shape)), data.draw(keys(comparable(shape)))
    index = kind(held.column)
    entries = sorted(present(held.keys))
    if kind is not copse.SortedIndex:
        entries = sorted(dict(reversed(entries)).items())
    assert len(index) == len(entries)
    assert listed(index.entries()[1]) == [row for _, row in entries]

    equal = matching(entries, asked.keys, tuple.__eq__)
    assert listed(index.find(asked.column)) == list(map(first_row, equal))
    assert listed(index.contains(asked.column)) == list(map(bool, equal))
    if kind is copse.HashTable:
        return
    below = matching(entries, asked.keys, tuple.__le__)
    above = matching(entries, asked.keys, tuple.__ge__)
    assert listed(index.floor(asked.column)) == [first_row(found[::-1]) for found in below]
    assert listed(index.ceiling(asked.column)) == list(map(first_row, above))

    highs = data.draw(keys(comparable(shape), len(asked.keys)))
    inside = [
        [row for key, row in found if NULL not in high and key <= high]
        for found, high in zip(above, highs.keys)
    ]
    assert ranges(*index.range(asked.column, highs.column)) == inside
    assert listed(index.count_range(asked.column, highs.column)) == list(map(len, inside))
    if kind is not copse.SortedIndex:
        return
    assert ranges(*index.find_all(asked.column)) == [[row for _, row in one] for one in equal]
    assert listed(index.count(asked.column)) == list(map(len, equal))
    for rank, counts in [
        (index.lower_bound, [len(entries) - len(found) for found in above]),
        (index.upper_bound, map(len, below)),
    ]:
        expected = [-1 if NULL in key else count for key, count in zip(asked.keys, counts)]
        assert listed(rank(asked.column)) == expected


@pytest.mark.parametrize("kind", INDEXES[1:])
@given(st.lists(st.tuples(st.sampled_from(["insert", "assign", "erase"]), keys([["i8", "u1"]]))))
def test_edits_go_in_step_with_a_dict(kind, edits):
    index, model = kind([]), {}
    for step, (edit, batch) in enumerate(edits[:4]):
        before = len(model)
        for key, row in present(batch.keys):
            if edit == "erase":
                model.pop(key[0], None)
            elif edit == "assign" or key[0] not in model:
                model[key[0]] = 100 * step + row
        rows = 100 * step + np.arange(len(batch.keys))
        store = index.insert if edit == "insert" else index.insert_or_assign
        changed = index.erase(batch.column) if edit == "erase" else store(batch.column, rows)
        assert changed == abs(len(model) - before)
    index.verify()
    found, rows = index.entries()
    assert list(zip(plain(found), rows)) == sorted(model.items())


@pytest.mark.parametrize("kind", INDEXES[1:])
def test_a_refused_edit_changes_nothing(kind):
    index = kind(np.array([1, 2], "u1"))
    for keys_, rows, message in [
        ([3, 300], [0, 1], "no exact value"),
        ([3, 4.5], [0, 1], "no exact value"),
        ([3, 4], [0, -1], "rows must be from 0"),
        ([3, 4], [0, 2**32 - 1], "rows must be from 0"),
        ([3, 4], [0], "2 keys came with 1"),
    ]:
        with pytest.raises(ValueError, match=message):
            index.insert(keys_, rows)
    assert_array_equal(index.entries()[0], np.array([1, 2], "u1"), strict=True)


@pytest.mark.parametrize("kind", INDEXES)
def test_one_key_gives_one_answer(kind):
    index = kind([7, 3], rows=[70, 30])
    assert index.find(3) == 30 and isinstance(index.find(3), np.int64)
    assert (3 in index, 3.0 in index, 3.5 in index, None in index) == (True, True, False, False)
    assert listed(index.find([[7, 3], [0, 7]])) == [[70, 30], [-1, 70]]
    assert (1, 2.5) in kind((np.array([1], "u4"), [2.5]))


def test_a_copy_is_independent_of_the_original_and_of_the_input():
    column = np.array([1, 2])
    table = copse.HashTable(column)
    twin = copy.copy(table)
    column[:] = 0
    twin.erase(1)
    assert (listed(table.find([1, 2])), listed(twin.find([1, 2]))) == ([0, 1], [-1, 1])


def test_a_repr_names_the_size_the_type_and_the_device():
    name = copse.Context().device.name
    index = copse.SortedIndex(np.arange(1200).astype("M8[s]"))
    assert repr(index) == f"<copse.SortedIndex of 1,200 datetime64[s] keys on {name}>"
    assert "0 untyped keys" in repr(copse.Dictionary())
    assert "1 int64 half-open intervals" in repr(copse.IntervalIndex([1], [2], half_open=True))


@pytest.mark.posed
@given(st.data(), held_shapes, st.booleans())
def test_intervals_meet_queries_of_any_comparable_type(data, shape, half_open):
    size = data.draw(st.integers(0, 8))
    ends = [data.draw(arrays(dtypes, 2 * size)) for dtypes in shape]
    values = list(zip(*map(plain, ends)))
    rows = np.array([sorted([i, i + size], key=values.__getitem__) for i in range(size)], int)
    rows = rows.reshape(size, 2)
    index = copse.IntervalIndex(*[tuple(end[side] for end in ends) for side in rows.T], half_open)
    lows = data.draw(keys(comparable(shape)))
    highs = data.draw(keys(comparable(shape), len(lows.keys)))
    check_intervals(index, [(values[a], values[b]) for a, b in rows], half_open, lows, highs)


@pytest.mark.parametrize(("lows", "highs"), [([2], [1]), ([None, 1], [1, 1]), ([1], [1, 2])])
def test_an_interval_needs_two_ends_in_order(lows, highs):
    with pytest.raises(ValueError, match="interval|as many"):
        copse.IntervalIndex(lows, highs)


@pytest.mark.posed
@given(st.data(), shapes(FAMILIES))
def test_a_dictionary_numbers_keys_by_first_appearance(data, families):
    shape = [[data.draw(st.sampled_from(dtypes))] for dtypes in families]
    dictionary, codes = copse.Dictionary(), {}
    for _ in range(2):
        batch = data.draw(keys(shape, with_nulls=bool(codes)))
        expected = [-1 if NULL in key else codes.setdefault(key, len(codes)) for key in batch.keys]
        assert listed(dictionary.insert(batch.column)) == expected
    asked = data.draw(keys(families))
    assert listed(dictionary.find(asked.column)) == [codes.get(key, -1) for key in asked.keys]
    assert len(dictionary) == len(codes)
    assert list(zip(*[plain(dictionary.keys(i)) for i in range(len(shape))])) == list(codes)


def test_a_dictionary_takes_its_columns_apart_or_as_a_tuple():
    dictionary = copse.Dictionary()
    assert listed(dictionary.insert(["a", "b"], [1.5, np.nan])) == [0, 1]
    assert dictionary.find("b", np.nan) == 1 and ("a", 1.5) in dictionary
    assert plain(dictionary.keys()[1]) == [(0, 1.5), NAN]
    with pytest.raises(ValueError, match="has 1 column, but that of this Dictionary has 2"):
        dictionary.find(["a"])


def test_the_first_key_of_a_dictionary_may_be_one_tuple():
    dictionary = copse.Dictionary()
    assert dictionary.insert(("a", 1)) == 0 and ("a", 1) in dictionary
