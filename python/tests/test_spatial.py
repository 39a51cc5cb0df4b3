"""`copse.spatial.KDTree` against SciPy's."""

import doctest
import inspect
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import copse
from copse import spatial

scipy_spatial = pytest.importorskip("scipy.spatial")

random = np.random.default_rng(1)
DATA, OTHER = random.random((300, 3)), random.random((40, 3))
CALLS = {
    "one point": lambda tree, _: tree.query(OTHER[0]),
    "k = 1": lambda tree, _: tree.query(OTHER),
    "any shape": lambda tree, _: tree.query(OTHER.reshape(4, 10, 3), 3, workers=-1),
    "a float for k": lambda tree, _: tree.query(OTHER, 2.0),
    "tuples": lambda tree, _: type(tree)(((0, 0, 0), (3, 4, 0))).query(((0, 0, 1),) * 3),
    "ranks": lambda tree, _: tree.query(OTHER, [3, 1]),
    "one rank": lambda tree, _: tree.query(OTHER[0], [1]),
    "more than there are": lambda _, other: other.query(DATA[:2], 2000),
    "a bound": lambda tree, _: tree.query(OTHER, 3, distance_upper_bound=0.1),
    "a bound of zero": lambda tree, _: tree.query(DATA, distance_upper_bound=0),
    "no queries": lambda tree, _: tree.query(OTHER[:0], 3),
    "one ball": lambda tree, _: tree.query_ball_point(OTHER[0], 0.2, return_sorted=True),
    "balls": lambda tree, _: tree.query_ball_point(OTHER.reshape(4, 10, 3), OTHER[:10, 0] / 4),
    "lengths": lambda tree, _: tree.query_ball_point(OTHER, 0.2, return_length=True),
    "two trees": lambda tree, other: tree.query_ball_tree(other, 0.2),
    "pairs": lambda tree, _: tree.query_pairs(0.1),
    "an array of pairs": lambda tree, _: np.sort(tree.query_pairs(0.1, output_type="ndarray"), 0),
    "a count": lambda tree, other: tree.count_neighbors(other, 0.2),
    "shells": lambda tree, other: tree.count_neighbors(other, [0.1, 0.3], cumulative=False),
    "a dict": lambda tree, other: tree.sparse_distance_matrix(other, 0.2, output_type="dict"),
    "records": lambda tree, other: np.sort(tree.sparse_distance_matrix(other, 0.2, 2, "ndarray")),
    "a matrix": lambda tree, other: tree.sparse_distance_matrix(
        other, 0.2, 2, "coo_matrix"
    ).toarray(),
    "attributes": lambda tree, _: (tree.n, tree.m, tree.data, tree.mins, tree.maxes),
}


def assert_agree(call, **options):
    own, theirs = [
        call(module.KDTree(DATA, **options), module.KDTree(OTHER, **options))
        for module in (spatial, scipy_spatial)
    ]
    for one, other in zip(own, theirs) if isinstance(own, tuple) else [(own, theirs)]:
        if isinstance(other, np.ndarray):
            assert (one.shape, one.dtype, one.tolist()) == (
                other.shape,
                other.dtype,
                other.tolist(),
            )
        else:
            assert one == other and np.isscalar(one) == np.isscalar(other)


@pytest.mark.parametrize("name", CALLS)
def test_a_call_gives_what_scipy_gives(name):
    assert_agree(CALLS[name])


def test_other_norms_and_periodic_boxes_give_what_scipy_gives():
    assert_agree(lambda tree, _: tree.query(OTHER, 3, p=1))
    assert_agree(lambda tree, _: tree.query(OTHER, 3, p=np.inf), boxsize=[1, 0, 1])
    assert_agree(CALLS["pairs"], boxsize=1)


def test_the_bound_of_a_query_is_exclusive():
    tree = spatial.KDTree([[0, 0, 0]])
    assert tree.query([0, 0, 2], distance_upper_bound=2) == (np.inf, 1)
    assert tree.query_ball_point([0, 0, 2], 2) == [0]


def test_the_parameters_are_those_of_scipy():
    for name, method in vars(spatial.KDTree).items():
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            theirs = getattr(scipy_spatial.KDTree, name)
            assert [*inspect.signature(method).parameters] == [
                *inspect.signature(theirs).parameters
            ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tree: tree.query(OTHER, p=3), "p is 3"),
        (lambda tree: tree.query(OTHER, 0), "k is 0"),
        (lambda tree: tree.query(OTHER, 2.5), "k is 2.5"),
        (lambda tree: tree.query(OTHER, distance_upper_bound=np.nan), "distance_upper_bound"),
        (lambda tree: tree.query_ball_point(OTHER, [1, 2]), "one for each point"),
        (lambda _: spatial.KDTree(DATA, boxsize=[1, 1]), "one for each axis"),
        (lambda tree: tree.query([0, np.nan, 0]), "finite"),
        (lambda tree: tree.query([0, 0]), "last axis"),
        (lambda tree: tree.count_neighbors(tree, 1, weights=DATA[:, 0]), "weights"),
        (lambda tree: tree.query_ball_tree(spatial.KDTree(DATA, boxsize=1), 1), "boxsize"),
        (lambda _: spatial.KDTree(DATA, boxsize=0.5), "outside the periodic box"),
    ],
)
def test_what_it_lacks_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(spatial.KDTree(DATA))


def test_a_tree_of_scipy_is_named_as_such():
    with pytest.raises(TypeError, match="KDTree of scipy"):
        spatial.KDTree(DATA).query_ball_tree(scipy_spatial.KDTree(DATA), 1)


@pytest.mark.parametrize("scale", [2.0**-700, 1, 2.0**700])
def test_a_matrix_has_the_distances_at_any_scale(scale):
    one, other = spatial.KDTree([[0, 0, 0]]), spatial.KDTree([[3 * scale, 4 * scale, 0]])
    for p, length in ((1, 7), (2, 5), (np.inf, 4)):
        assert one.sparse_distance_matrix(other, 8 * scale, p, "dict") == {(0, 0): length * scale}


def test_a_pickle_answers_alike():
    tree = spatial.KDTree(DATA)
    assert pickle.loads(pickle.dumps(tree)).query(OTHER[0]) == tree.query(OTHER[0])


@pytest.mark.parametrize(
    "documented",
    [spatial.KDTree]
    + [
        getattr(copse.PointIndex, one)
        for one in "nearest neighbours within pairs_within in_box".split()
    ],
)
def test_the_examples_of_the_queries_run(documented):
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {"copse": copse}, "", None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert failed == 0 < tried


def test_the_benchmark_of_points_gets_the_answers_of_its_peers():
    script = [sys.executable, "-B", Path(__file__).parents[2] / "bench" / "python" / "points.py"]
    arguments = ["--points", "2000", "--seconds", "0", "--filter", "k = 8|30|great|lattice"]
    assert b"| pairs_within, " in subprocess.check_output([*script, *arguments])
    assert b"| a lattice |" in subprocess.check_output([*script, *arguments, "--hard"])
