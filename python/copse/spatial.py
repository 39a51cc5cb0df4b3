"""`KDTree`, with the signatures and conventions of SciPy's, over `copse.PointIndex`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._containers.points import Metric, PointIndex
from ._errors import UsageError, WrongTypeError, check_choice

__all__ = ["KDTree"]

_METRICS: dict[float, Metric] = {1: "manhattan", 2: "euclidean", math.inf: "chebyshev"}
_SPARSE = ("dok_matrix", "coo_matrix", "dok_array", "coo_array")


def _reals(values: ArrayLike, name: str) -> NDArray[np.float64]:
    if np.iscomplexobj(values):
        raise WrongTypeError(f"{name} is complex; give real numbers")
    return np.asarray(values, np.float64)


def _spread(
    values: NDArray[np.float64], shape: tuple[int, ...], name: str, each: str
) -> NDArray[np.float64]:
    try:
        return np.broadcast_to(values, shape)
    except ValueError:
        raise UsageError(
            f"{name} has the shape {values.shape}; give one number, or one for each {each}, in the "
            f"shape {shape}"
        ) from None


def _ranks(k: ArrayLike) -> NDArray[np.intp]:
    """Those that `query` is asked for, from 0."""
    given = np.asarray(k)
    if given.dtype.kind not in "biuf" or given.ndim > 1 or not np.isfinite(given).all():
        raise WrongTypeError(f"k is {k!r}; give a whole number, or a list of them")
    if given.size == 0 or given.min() < 1 or (given % 1).any():
        raise UsageError(f"k is {k!r}, but must be whole and at least 1")
    return given.astype(np.intp) - 1 if given.ndim else np.arange(int(given))


def _norms(gaps: NDArray[np.float64], p: float) -> NDArray[np.float64]:
    """As the index has them: summed in the order of the axes, and scaled to stay in range."""
    largest: NDArray[np.float64] = gaps.max(axis=1)
    if p == math.inf:
        return largest
    exponents = np.frexp(largest)[1]
    return np.asarray(np.ldexp(sum(np.ldexp(gaps.T, -exponents) ** p) ** (1 / p), exponents))


def _lists(offsets: NDArray[np.int64], rows: NDArray[np.int64]) -> list[list[int]]:
    flat, ends = rows.tolist(), offsets.tolist()
    return [flat[start:end] for start, end in zip(ends, ends[1:])]


class KDTree:
    """A stand-in for `scipy.spatial.KDTree`, which computes in ``float64`` as that does.

    `p` may be 1, 2 or infinity. Answers are always exact and sorted, so the arguments that only
    tune SciPy's search have no effect: `leafsize`, `compact_nodes`, `balanced_tree`, `eps`,
    `workers` and `return_sorted`. `PointIndex` is quicker where SciPy gives lists or sets.

    Parameters
    ----------
    data : n x m array
        m is from 1 to 16.
    copy_data : bool
        Whether `data` is copied. If not, it must not change.
    boxsize : float or m floats, optional
        The length at which the axes wrap. An axis with 0 does not.

    Examples
    --------
    >>> tree = copse.spatial.KDTree([[0, 0], [3, 4], [9, 9]])
    >>> tree.query([[3, 0], [9, 8]])
    (array([3., 1.]), array([0, 2]))
    >>> tree.query_ball_point([0, 0], 5)
    [0, 1]
    """

    def __init__(
        self,
        data: ArrayLike,
        leafsize: int = 10,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: ArrayLike | None = None,
    ) -> None:
        self.data = np.array(_reals(data, "data"), order="C", copy=copy_data or None)
        if self.data.ndim != 2:
            raise UsageError(f"data has the shape {self.data.shape}, but must be n x m")
        if leafsize < 1:
            raise UsageError(f"leafsize is {leafsize}, but must be at least 1")
        self.n, self.m = self.data.shape
        self.leafsize = leafsize
        self.boxsize = self._periods = None
        if boxsize is not None:
            self.boxsize = _spread(_reals(boxsize, "boxsize"), (self.m,), "boxsize", "axis").copy()
            self._periods = np.where(self.boxsize == 0, np.inf, self.boxsize)
            if (
                self.n
                and ((self.boxsize > 0) & ((self.mins < 0) | (self.maxes >= self.boxsize))).any()
            ):
                raise UsageError("some data lie outside the periodic box, from 0 to below boxsize")
        self._indexes: dict[Metric, PointIndex] = {}
        self._index(2)

    def __getstate__(self) -> dict[str, Any]:
        # The indexes are built again when they are needed.
        return vars(self) | {"_indexes": {}}

    @property
    def mins(self) -> NDArray[np.float64]:
        """The least coordinate on each axis."""
        return np.asarray(self.data.min(axis=0) if self.n else np.zeros(self.m))

    @property
    def maxes(self) -> NDArray[np.float64]:
        """The greatest coordinate on each axis."""
        return np.asarray(self.data.max(axis=0) if self.n else np.zeros(self.m))

    def _index(self, p: float) -> PointIndex:
        if p not in _METRICS:
            raise UsageError(f"p is {p}, but must be 1, 2 or infinity")
        if (metric := _METRICS[p]) not in self._indexes:
            period = None if self._periods is None else self._periods.tolist()
            self._indexes[metric] = PointIndex(self.data, metric, period)
        return self._indexes[metric]

    def _queries(self, x: ArrayLike) -> NDArray[np.float64]:
        points = _reals(x, "x")
        if points.shape[-1:] != (self.m,):
            raise UsageError(f"x has the shape {points.shape}, but its last axis must be {self.m}")
        return points

    def _own_points_for(self, other: "KDTree") -> NDArray[np.float64]:
        if not isinstance(other, KDTree):
            kind = type(other)
            raise WrongTypeError(
                f"other is a {kind.__name__} of {kind.__module__.partition('.')[0]}; make a "
                "copse.spatial.KDTree of its points"
            )
        if other.m != self.m or not np.array_equal(other._periods, self._periods):  # type: ignore[arg-type]
            raise UsageError("the two trees differ in their dimensions or their boxsize")
        return self.data

    def query(
        self,
        x: ArrayLike,
        k: int | Sequence[int] = 1,
        eps: float = 0.0,
        p: float = 2.0,
        distance_upper_bound: float = math.inf,
        workers: int = 1,
    ) -> tuple[Any, Any]:
        """The `k` nearest points below the bound, as ``(distances, indices)``.

        A missing one has the distance infinity and the index `n`. `k` may list the ranks that are
        wanted, from 1. Only 1,024 neighbours can be found.
        """
        if k is None:
            raise UsageError("k is None; for all points within a distance, use query_ball_point")
        is_count, ranks = np.ndim(k) == 0, _ranks(k)
        # Past the last point, all are missing.
        found = min(int(ranks.max()), self.n) + 1
        bound = distance_upper_bound
        if math.isnan(bound):
            raise UsageError("distance_upper_bound is NaN; give a number, or infinity for none")
        limit = bound if bound == math.inf else max(math.nextafter(bound, 0), 0.0)
        rows, distances = self._index(p).nearest(self._finite(x), found, limit)
        if bound <= 0:
            rows[...], distances[...] = -1, math.inf
        if found > self.n or bound != math.inf:
            rows[rows < 0] = self.n
        if not is_count or found != len(ranks):
            columns = np.minimum(ranks, found - 1)
            rows, distances = rows[..., columns], distances[..., columns]
        if is_count and k == 1:
            rows, distances = rows[..., 0], distances[..., 0]
        return (distances[()], rows[()]) if rows.ndim == 0 else (distances, rows)

    def _finite(self, x: ArrayLike) -> NDArray[np.float64]:
        points = self._queries(x)
        if not np.isfinite(points).all():
            raise UsageError("x must be finite, but has a NaN or an infinity")
        return points

    def query_ball_point(
        self,
        x: ArrayLike,
        r: ArrayLike,
        p: float = 2.0,
        eps: float = 0.0,
        workers: int = 1,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """The indices of the points up to `r` from `x`: a list, or for many an array of lists."""
        points, radii = self._finite(x), _reals(r, "r")
        shape = points.shape[:-1]
        radius = _spread(radii, shape, "r", "point") if radii.ndim else float(radii)
        if return_length:
            return self._index(p).count_within(points, radius)
        lists = _lists(*self._index(p).within(points, radius))
        return np.fromiter(lists, object, len(lists)).reshape(shape)[()]

    def query_ball_tree(
        self, other: "KDTree", r: float, p: float = 2.0, eps: float = 0.0
    ) -> list[list[int]]:
        """For each of its points, the indices of the other's up to `r` from it."""
        points = self._own_points_for(other)
        return _lists(*other._index(p).within(points, r))

    def query_pairs(
        self, r: float, p: float = 2.0, eps: float = 0.0, output_type: str = "set"
    ) -> Any:
        """The pairs ``(i, j)`` with ``i < j`` up to `r` apart, as a "set" or an "ndarray"."""
        check_choice("output_type", output_type, ("set", "ndarray"))
        left, right = self._index(p).pairs_within(r)
        if output_type == "set":
            return set(zip(left.tolist(), right.tolist()))
        return np.stack([left, right], axis=1)

    def count_neighbors(
        self,
        other: "KDTree",
        r: ArrayLike,
        p: float = 2.0,
        weights: None = None,
        cumulative: bool = True,
    ) -> Any:
        """For each `r`, the number of pairs of a point of each tree that are up to so far apart.

        Unless `cumulative`, each leaves out those of the `r` before it.
        """
        points, radii = self._own_points_for(other), _reals(r, "r")
        if weights is not None:
            raise UsageError("weights are not supported; sum them over PointIndex.within")
        if radii.ndim > 1 or (not cumulative and (np.diff(radii.ravel()) < 0).any()):
            raise UsageError("r must be a number or a list, which rises unless it is cumulative")
        index = other._index(p)
        counts = np.array(
            [0 if one < 0 else index.count_within(points, one).sum() for one in radii.flat], np.intp
        )
        counts = counts if cumulative else np.diff(counts, prepend=0)
        return counts if radii.ndim else int(counts[0])

    def sparse_distance_matrix(
        self, other: "KDTree", max_distance: float, p: float = 2.0, output_type: str = "dok_matrix"
    ) -> Any:
        """The distances up to `max_distance` from its points to the other's.

        `output_type` is "dict", "ndarray" with the fields ``i``, ``j`` and ``v``, or one of SciPy's
        "dok_matrix", "coo_matrix", "dok_array" and "coo_array", which need SciPy.
        """
        check_choice("output_type", output_type, ("dict", "ndarray", *_SPARSE))
        points = self._own_points_for(other)
        offsets, columns = other._index(p).within(points, max_distance)
        rows = np.repeat(np.arange(self.n), np.diff(offsets))
        gaps = np.abs(points[rows] - other.data[columns])
        gaps = gaps if self._periods is None else np.minimum(gaps, self._periods - gaps)
        distances = _norms(gaps, p)
        if output_type == "dict":
            return dict(zip(zip(rows.tolist(), columns.tolist()), distances.tolist()))
        if output_type == "ndarray":
            fields = [("i", np.intp), ("j", np.intp), ("v", np.float64)]
            return np.asarray(np.rec.fromarrays([rows, columns, distances], fields), fields)
        from scipy import sparse

        make = sparse.coo_array if output_type.endswith("array") else sparse.coo_matrix
        matrix = make((distances, (rows, columns)), shape=(self.n, other.n))
        return matrix.todok() if output_type.startswith("dok") else matrix
