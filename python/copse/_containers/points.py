"""The index of points."""

import math
import os
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import _context, _core
from .._columns import coordinates
from .._columns.answers import Answer, give
from .._columns.arguments import Call, Key, Values, check_paired
from .._columns.coordinates import Coordinates
from .._context import Context
from .._core import Column, Saved
from .._errors import UsageError, WrongTypeError, check_choice, count_of
from .container import Container

Metric: TypeAlias = Literal["euclidean", "manhattan", "chebyshev", "great_circle"]
_Extent: TypeAlias = float | Column | tuple[list[Column], int]

#: The core finds no more.
_MOST_NEIGHBOURS = 1024
_LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


def _length(value: Any, name: str) -> float:
    if not isinstance(value, Real) and getattr(value, "shape", None) != ():
        raise WrongTypeError(f"{name} is a {type(value).__name__}; give a number")
    return float(value)


def _neighbour_count(k: Any) -> int:
    if isinstance(k, Integral) and not 1 <= int(k) <= _MOST_NEIGHBOURS:
        raise UsageError(
            f"k is {k}, but must be from 1 to {_MOST_NEIGHBOURS:,}; for more, search a radius"
        )
    return count_of(k, "k")


def _periods(period: Any) -> list[float]:
    given = [] if period is None else list(period) if np.ndim(period) else [period]
    return [_length(one, "a period") for one in given]


class PointIndex(Container[_core.Points]):
    """A k-d tree, for exact searches for the nearest neighbours, or in a radius or a box.

    It cannot be edited. Searches give rows, which are positions in `points`. They equal those of a
    brute-force search, and distances have the same bits on every device. Queries take the same
    forms as `points`, or are one point. A query with a NaN, an infinity or a null finds nothing.

    Parameters
    ----------
    points : n x D array or tensor, tuple of D columns, or table
        D is from 1 to 16. ``float16`` and ``float32`` give ``float32``, and other numbers
        ``float64``.
    metric : {"euclidean", "manhattan", "chebyshev", "great_circle"}
        ``"great_circle"`` takes latitudes and longitudes in degrees, and gives metres.
    period : float or sequence of D floats, optional
        The length at which the axes wrap around. Give infinity for an axis that does not wrap.
    context : Context, optional

    Examples
    --------
    >>> index = copse.PointIndex([[0, 0], [3, 4], [9, 9]])
    >>> index.nearest([[3, 0]], k=2)
    (array([[0, 1]]), array([[3., 4.]]))
    >>> index.within([[0, 0], [9, 8]], 5)
    (array([0, 2, 3]), array([0, 1, 2]))
    """

    _saved_as = (Saved.points,)
    #: Where answers about its own points go: whether on the device, to which card, and for JAX.
    _origin: tuple[bool, int | None, bool] = (False, None, False)
    #: Those of its axes, if the points were a table. A file does not tell.
    _names: tuple[str, ...] = ()

    def __init__(
        self,
        points: Values,
        metric: Metric = "euclidean",
        period: float | Sequence[float] | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        check_choice("metric", metric, _core.metric_names)
        read = coordinates.read(context, points, "points")
        if len(read.shape) != 1:
            raise UsageError(
                f"points has the shape {read.key.shape}; give an n x D array, or a tuple of columns"
            )
        self._context, self._names = read.key.context, read.names
        self._origin = (read.key.on_device, read.key.card, read.key.from_jax)
        self._inner = _core.Points.of(
            read.given, _core.metric_names.index(metric), _periods(period)
        )

    def _load(self, path: str | os.PathLike[str], context: Context | None) -> None:
        file = self._read_file(path)
        self._context = _context.chosen(context)
        self._inner = file.points(self._context._handle, os.fsencode(path))

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"names": self._names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._names = state.get("names", ())

    def _noun(self) -> str:
        return f"points in {self.dimensions}-D"

    @property
    def dimensions(self) -> int:
        """The number of coordinates of each point."""
        return self._open.width

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of its coordinates and distances."""
        return np.dtype(self._open.types[0])

    @property
    def metric(self) -> str:
        """The name of its metric."""
        return _core.metric_names[self._open.metric]

    @property
    def period(self) -> tuple[float, ...] | None:
        """The period of each axis, or None if no axis wraps."""
        return tuple(self._open.period) or None

    def _own_key(self) -> Key:
        return Key(self._context, [], [], (len(self),), False, *self._origin)

    def _places(self, values: Values, name: str) -> Coordinates:
        inner = self._inner
        places = coordinates.read(self._context, values, name, inner.types[0], inner.width)
        places.check_order(name, self._names, "points")
        return places

    def _reach(self, value: Any, name: str) -> float:
        """Python's own float is rounded as a coordinate is. NumPy's is exact."""
        if type(value) is float and 0 < value <= _LARGEST_FLOAT32:
            return float(self.dtype.type(value))
        return _length(value, name)

    def _balls(self, queries: Values, radius: Values) -> tuple[Coordinates, _Extent]:
        centres = self._places(queries, "queries")
        if isinstance(radius, Real):
            return centres, self._reach(radius, "radius")
        radius = coordinates.rounded(radius, "radii", self._inner.types[0])
        radii = Call(self._context).key(radius, "radius", any_shape=True, ordered=True)
        if not radii.shape:
            return centres, _length(radius, "radius")
        if radii.shape != centres.shape:
            raise UsageError(
                f"queries of the shape {centres.shape} came with radii of {radii.shape}; give one "
                "radius for all, or one for each"
            )
        check_paired(centres.key.indexes + radii.indexes)
        return centres, radii.only_column("radius")

    def _boxes(self, lows: Values, highs: Values) -> tuple[Coordinates, _Extent]:
        low, high = self._places(lows, "lows"), self._places(highs, "highs")
        if low.shape != high.shape:
            raise UsageError(
                f"low corners of the shape {low.shape} came with high ones of {high.shape}; give "
                "both one shape"
            )
        high.check_order("highs", low.names, "lows")
        check_paired(low.key.indexes + high.key.indexes)
        return low, high.given

    def _count(self, places: Coordinates, extent: _Extent) -> Answer:
        (counts,) = self._inner.count(places.given, extent, places.key.place)
        return give(places.key, counts, places.shape)

    def _list(self, places: Coordinates, extent: _Extent) -> tuple[Answer, Answer]:
        offsets, rows = self._inner.matches(places.given, extent, places.key.place)
        return give(places.key, offsets), give(places.key, rows)

    def nearest(
        self, queries: Values, k: int = 1, max_distance: float = math.inf
    ) -> tuple[Answer, Answer]:
        """For each query, its `k` nearest points, as ``(rows, distances)`` of the shape m x k.

        The nearest comes first, and of equal distances the lower row. Where fewer lie within
        `max_distance`, the rest are -1 and infinity. `k` is from 1 to 1,024.

        Examples
        --------
        >>> copse.PointIndex([[0.0], [10.0]]).nearest([[4.0], [30.0]], k=2, max_distance=6)
        (array([[ 0,  1],
               [-1, -1]]), array([[ 4.,  6.],
               [inf, inf]]))
        """
        asked, k = self._places(queries, "queries"), _neighbour_count(k)
        key, shape = asked.key, (*asked.shape, k)
        limit = self._reach(max_distance, "max_distance")
        rows, distances = self._inner.nearest(asked.given, k, limit, key.place)
        return give(key, rows, shape), give(key, distances, shape)

    def neighbours(self, k: int) -> tuple[Answer, Answer]:
        """As `nearest` for each of its own points, without the point itself.

        The answers stay on the device if the points came from there.

        Examples
        --------
        >>> copse.PointIndex([[0], [10], [11]]).neighbours(1)[0].ravel()
        array([1, 2, 1])
        """
        key, k = self._own_key(), _neighbour_count(k)
        rows, distances = self._inner.nearest(None, k, math.inf, key.place)
        return give(key, rows, (len(self), k)), give(key, distances, (len(self), k))

    def within(self, queries: Values, radius: Values) -> tuple[Answer, Answer]:
        """For each query, the rows of the points up to `radius` away, as ``(offsets, rows)``.

        Query ``i`` has ``rows[offsets[i]:offsets[i + 1]]``, sorted by row and not by distance.
        `radius` is one number, or one for each query.

        Examples
        --------
        >>> copse.PointIndex([[0], [10], [11]]).within([[9], [9]], [1, 9])
        (array([0, 1, 4]), array([1, 0, 1, 2]))
        """
        return self._list(*self._balls(queries, radius))

    def count_within(self, queries: Values, radius: Values) -> Answer:
        """For each query, the number of points that `within` gives."""
        return self._count(*self._balls(queries, radius))

    def pairs_within(self, radius: float) -> tuple[Answer, Answer]:
        """Each pair of its own points up to `radius` apart, as ``(left, right)``.

        The left row is the lower. Pairs go by left row, and then by right row. They stay on the
        device if the points came from there.

        Examples
        --------
        >>> copse.PointIndex([[0], [10], [11], [1]]).pairs_within(1)
        (array([0, 1]), array([3, 2]))
        """
        key = self._own_key()
        left, right = self._inner.pairs(self._reach(radius, "radius"), key.place)
        return give(key, left), give(key, right)

    def in_box(self, lows: Values, highs: Values) -> tuple[Answer, Answer]:
        """As `within`, for closed boxes with these corners, which may be infinite.

        A box with a low above its high is empty. On an axis that wraps, a box may run past the
        end, as from 170 to 190 degrees east.

        Examples
        --------
        >>> copse.PointIndex([[0, 0], [3, 4], [9, 9]]).in_box([[0, 1]], [[9, 9]])
        (array([0, 2]), array([1, 2]))
        """
        return self._list(*self._boxes(lows, highs))

    def count_in_box(self, lows: Values, highs: Values) -> Answer:
        """For each box, the number of points that `in_box` gives."""
        return self._count(*self._boxes(lows, highs))

    def __contains__(self, point: Values) -> bool:
        place = self._places(point, "queries")
        if place.shape:
            raise WrongTypeError("`in` takes one point, and no batch")
        place.key.on_device = False
        return bool(self._count(place, 0.0))
