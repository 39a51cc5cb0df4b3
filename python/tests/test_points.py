"""`PointIndex` against comparing every point in NumPy."""

import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import copse
from cards import CuPy, PyTorch, StandIn, opened

random = np.random.default_rng(1)
POINTS = random.random((2000, 3), np.float32)
QUERIES = random.random((50, 3), np.float32)


def distances_between(queries, points):
    return np.sqrt(((queries[:, None] - points) ** 2).sum(axis=2))


def plain_nearest(queries, points, k):
    distances = distances_between(queries, points)
    rows = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return rows, np.take_along_axis(distances, rows, axis=1)


def as_matches(flags):
    return np.r_[0, flags.sum(axis=1).cumsum()], np.nonzero(flags)[1]


def assert_same(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(np.asarray(one), other, strict=True)


@pytest.mark.posed
@given(st.integers(0, 2**32), st.integers(4, 600), st.sampled_from([2, 5, 1000]), st.integers(2, 4))
def test_searches_have_the_bits_of_numpy_also_among_ties(seed, size, steps, k):
    random = np.random.default_rng(seed)
    points, queries = (random.integers(steps, size=(2, size, 3)) / 7).astype(np.float32)
    index, distances = copse.PointIndex(points), distances_between(queries, points)
    radii = distances[:, 0]
    assert_same(index.nearest(queries, k), plain_nearest(queries, points, k))
    assert_same(index.within(queries, radii), as_matches(distances <= radii[:, None]))
    near = distances_between(points, points) <= radii[0]
    assert_same(index.pairs_within(radii[0]), np.nonzero(np.triu(near, 1)))
    assert_same([index.count_within(points, radii[0])], [near.sum(axis=1)])


def test_boxes_and_own_neighbours_are_those_of_numpy():
    index, lows, highs = copse.PointIndex(POINTS), QUERIES / 2, QUERIES
    inside = ((lows[:, None] <= POINTS) & (POINTS <= highs[:, None])).all(axis=2)
    assert_same(index.in_box(lows, highs), as_matches(inside))
    assert_same([index.count_in_box(lows, highs)], [inside.sum(axis=1)])
    assert_same(index.neighbours(3), [one[:, 1:] for one in plain_nearest(POINTS, POINTS, 4)])


FORMS = {
    "Fortran's order": np.asfortranarray,
    "a stride": lambda points: np.repeat(points, 2, axis=1)[:, ::2],
    "swapped bytes": lambda points: points.astype(">f4"),
    "columns": lambda points: tuple(points.T),
    "Arrays": lambda points: tuple(map(copse.Array, points.T)),
    "series": lambda points: tuple(map(pl.Series, points.T.copy())),
    "pandas": pd.DataFrame,
    "Polars": lambda points: pl.DataFrame(points, orient="row"),
    "Arrow": lambda points: pa.table(list(points.T.copy()), names=["x", "y", "z"]),
    "one name in pandas": lambda points: pd.DataFrame(points, columns=["x"] * 3),
    "one name in Arrow": lambda points: pa.table(list(points.T.copy()), names=["x"] * 3),
    "a dict": lambda points: dict(zip("xyz", points.T)),
    "a Table": lambda points: copse.Table(dict(zip("xyz", points.T))),
    "records": lambda points: np.rec.fromarrays(points.T),
    "a matrix": lambda points: np.asfortranarray(points).view(np.matrix),
    "Arrow's lists": lambda points: pa.FixedSizeListArray.from_arrays(points.ravel(), 3),
    "Polars' arrays": pl.Series,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_points_gives_the_same_answers(form):
    found = copse.PointIndex(FORMS[form](POINTS)).nearest(FORMS[form](QUERIES), 3)
    assert isinstance(found[0], copse.Array) == (form in ("Arrays", "a Table"))
    assert_same(found, plain_nearest(QUERIES, POINTS, 3))


def test_answers_take_the_shape_of_the_queries():
    index, (rows, _) = copse.PointIndex(POINTS), plain_nearest(QUERIES, POINTS, 2)
    assert_same(index.nearest(QUERIES.reshape(5, 10, 3), 2)[:1], [rows.reshape(5, 10, 2)])
    for one in (QUERIES[0], QUERIES[0].tolist(), tuple(QUERIES[0])):
        assert_same(index.nearest(one, 2)[:1], rows[:1])
        assert index.count_within(one, np.array(2)) == len(POINTS)
    assert POINTS[5] in index and QUERIES[5] not in index
    assert index.nearest(QUERIES[:0], 2)[0].shape == index.nearest([], 2)[0].shape == (0, 2)
    assert copse.PointIndex(POINTS[:0]).nearest(QUERIES[0], 2)[0].tolist() == [-1, -1]


def test_only_float32_stays_so_and_no_array_is_narrowed():
    assert copse.PointIndex(np.eye(3, dtype=np.int8)).dtype == np.float64
    assert copse.PointIndex((POINTS[:, 0], np.arange(2000), POINTS[:, 1])).dtype == np.float64
    index = copse.PointIndex(np.float32([[0.1, 0, 0]]))
    assert index.nearest([0.1, 0, 0])[1] == 0 < index.nearest(np.float64([0.5, 0, 0]))[1]
    with pytest.raises(ValueError, match="float32.*no exact value"):
        index.nearest(np.float64([0.1, 0, 0]))
    # As a float32, a tenth is a little more.
    assert index.count_in_box(np.zeros(3), np.full(3, 0.1)) == 0
    assert index.count_in_box(np.float64([0.1, 0, 0]), np.ones(3)) == 1


def test_floats_of_python_are_rounded_wherever_they_stand():
    index = copse.PointIndex(np.float32([[0, 0, 0], [0.1, 0, 0]]))
    assert index.count_within([0, 0, 0], 0.1) == 2
    assert index.count_within([[0, 0, 0]], [0.1]).tolist() == [2]
    assert index.nearest([0, 0, 0], 2, max_distance=0.1)[0].tolist() == [0, 1]
    assert_same(index.pairs_within(0.1), [np.array([0]), np.array([1])])
    assert index.count_within([0, 0, 0], np.float64(0.1)) == 1
    assert index.count_within([[0, 0, 0]], np.array([0.1])).tolist() == [1]
    for queries in ([[0.1, 0, 0], [None, 0.2, 0]], ([0.1, None], [0, 0.2], [0, 0])):
        assert index.count_within(queries, 0).tolist() == [1, 0]
    assert index.count_within((0.1, None, 0), 1) == 0


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pa.table, copse.Table])
def test_the_same_columns_in_another_order_are_refused(table):
    x, y, z = POINTS.T.copy()
    own, swapped = table({"x": x, "y": y, "z": z}), table({"y": y, "x": x, "z": z})
    index = copse.PointIndex(own)
    for twin in (index, pickle.loads(pickle.dumps(index)), copy.copy(index)):
        with pytest.raises(ValueError, match=r"\['y', 'x', 'z'\], but the points had \['x', 'y'"):
            twin.nearest(swapped)
    with pytest.raises(ValueError, match="but the lows had"):
        copse.PointIndex(POINTS).in_box(own, swapped)
    assert np.asarray(index.count_within(table({"a": x, "b": y, "c": z}), 0)).all()


def test_a_query_with_a_null_or_a_nan_meets_nothing():
    index = copse.PointIndex(POINTS)
    masked = np.ma.MaskedArray(np.float32([[0, 0, 0], [0, np.nan, 0]]), [[0, 1, 0], [0, 0, 0]])
    for queries in (masked, [[0, None, 0], [0, np.inf, 0]], (pl.Series([None, None]),) * 3):
        assert index.nearest(queries)[0].tolist() == [[-1], [-1]]
        assert index.count_within(queries, np.inf).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda _: copse.PointIndex([[0, 0], [1, None]]), ValueError, "row 1 has"),
        (lambda _: copse.PointIndex([[0, 0], [1]]), ValueError, "number of coordinates"),
        (lambda _: copse.PointIndex([1.0, 2.0]), ValueError, "n x D"),
        (lambda _: copse.PointIndex(np.zeros((2, 17))), ValueError, "17 dimensions"),
        (lambda _: copse.PointIndex(np.zeros((2, 0))), ValueError, "0 dimensions"),
        (lambda _: copse.PointIndex([["a"]]), TypeError, "must be numbers"),
        (lambda _: copse.PointIndex([[2**60 + 1]]), ValueError, "no exact value"),
        (lambda _: copse.PointIndex(POINTS, "cosine"), ValueError, "'euclidean'"),
        (lambda _: copse.PointIndex(POINTS, period="a"), TypeError, "a period"),
        (lambda _: copse.PointIndex([[91, 0]], "great_circle"), ValueError, "latitude of row 0"),
        (lambda index: index.nearest([[1, 2]]), ValueError, "2 dimensions, but the index has 3"),
        (lambda index: index.nearest({}), ValueError, "0 dimensions"),
        (lambda index: index.nearest(1), ValueError, "one number"),
        (lambda index: index.nearest(QUERIES, 1025), ValueError, "k is 1025"),
        (lambda index: index.nearest(QUERIES, 1.5), TypeError, "k is 1.5"),
        (lambda index: index.within(QUERIES, -1), ValueError, "radius is -1"),
        (lambda index: index.within(QUERIES, [1, 2]), ValueError, "radii of"),
        (lambda index: index.within(QUERIES, "far"), TypeError, "radius"),
        (lambda index: index.pairs_within([1]), TypeError, "radius"),
        (lambda index: index.in_box(QUERIES, QUERIES[1:]), ValueError, r"high ones of \(49,\)"),
        (lambda index: index.in_box(np.zeros((2, 4, 3)), np.ones((4, 2, 3))), ValueError, "shape"),
        (lambda _: copse.PointIndex(((0, 0), (3, 4), (9, 9))), ValueError, "tuple of tuples"),
        (lambda index: index.nearest(((0, 0, 0),) * 3), ValueError, "tuple of tuples"),
        (lambda _: copse.PointIndex([*QUERIES.T]), ValueError, "50 dimensions.*as a tuple"),
        (lambda index: index.nearest([*QUERIES.T]), ValueError, "50 dimensions.*as a tuple"),
        (lambda index: index.nearest((QUERIES[:, 0], 1.0, 1.0)), ValueError, "single values"),
        (lambda index: index.nearest(pl.LazyFrame({"x": [1]})), TypeError, "collect"),
        (lambda index: index.nearest(QUERIES, -1), ValueError, "k is -1.*1 to 1,024"),
        (lambda index: index.neighbours(2**70), ValueError, "1 to 1,024"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, error, message):
    with pytest.raises(error, match=message) as raised:
        call(copse.PointIndex(POINTS))
    assert isinstance(raised.value, copse.Error)


def test_too_many_pairs_are_counted_and_refused():
    with pytest.raises(MemoryError, match="79999800000 matches"):
        copse.PointIndex(np.zeros((400_000, 3), np.float32)).pairs_within(0)


def test_files_pickles_and_copies_keep_the_points_and_options(tmp_path):
    index = copse.PointIndex(POINTS, "manhattan", [1, np.inf, 0.5])
    index.save(tmp_path / "points")
    loaded = copse.PointIndex.load(tmp_path / "points")
    for twin in (loaded, pickle.loads(pickle.dumps(index)), copy.copy(index)):
        assert (twin.metric, twin.period, twin.dimensions) == ("manhattan", (1, np.inf, 0.5), 3)
        assert_same(twin.nearest(QUERIES, 2), index.nearest(QUERIES, 2))
        twin.verify()
    assert "2,000 float32 points in 3-D" in repr(loaded)
    with pytest.raises(OSError, match="it holds points"):
        copse.SortedIndex.load(tmp_path / "points")
    copse.SortedIndex([1]).save(tmp_path / "keys")
    with pytest.raises(OSError, match="another container"):
        copse.PointIndex.load(tmp_path / "keys")


@pytest.mark.posed
@pytest.mark.parametrize("library", [StandIn, CuPy, PyTorch])
def test_tensors_come_and_go_on_the_card(library):
    cards = opened(library)
    index = copse.PointIndex(cards.put(POINTS))

    def fetched(answers):
        return [cards.get(cards.take(one)) for one in answers]

    queries, near = cards.put(QUERIES), distances_between(POINTS, POINTS) <= 0.0625
    for k in (3, 4):
        assert_same(fetched(index.nearest(queries, k)), plain_nearest(QUERIES, POINTS, k))
    assert_same(fetched(index.within(cards.put(POINTS), 0.0625)), as_matches(near))
    assert_same(fetched(index.pairs_within(0.0625)), np.nonzero(np.triu(near, 1)))


def test_a_kernel_takes_the_index():
    program = copse.Program("""
        #include <copse/device.h>
        kernel void snap(global const copse_point_index_f32_3* index, global float* values) {
          global float* own = values + 3 * get_global_id(0);
          const float query[3] = {own[0], own[1], own[2]};
          float distance;
          own[0] = copse_point_index_f32_3_nearest(index, query, INFINITY, &distance);
        }""")
    values = copse.Array(QUERIES.ravel())
    program.snap(len(QUERIES), copse.PointIndex(POINTS), values)
    assert (np.asarray(values)[::3] == plain_nearest(QUERIES, POINTS, 1)[0].ravel()).all()


def test_a_column_of_neighbours_on_the_device_fetches_rows():
    index = copse.PointIndex(np.float32([[0], [5], [9]]))
    rows, distances = index.nearest((copse.Array(np.float32([8, 1])),), k=2)
    assert copse.take(copse.Array(["a", "b", "c"]), rows[:, 0]).tolist() == ["c", "a"]
    assert distances[:, -1].tolist() == [3, 4]
    with pytest.raises(IndexError, match="2 columns"):
        rows[:, 2]
    with pytest.raises(ValueError, match="2 dimensions"):
        rows[0]
