"""Times searches of points, with the build, beside SciPy, pykdtree and jztree.

Every row has as many queries as points, and checks Copse's distances against its peers'. A peer
that is not installed is left out. Both peers on the host use all cores.
"""

import argparse
import importlib
import importlib.util
import math
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import copse
from run import figure, median_seconds, print_header, print_row, timed

EARTH_RADIUS = 6_371_008.8
Shape = Callable[[np.random.Generator, int], Any]


def surface(random: np.random.Generator, size: int) -> Any:
    x, y = random.random((2, size))
    return np.stack([x, y, np.sin(10 * x) * np.cos(7 * y) / 10], axis=1)


def clusters(random: np.random.Generator, size: int) -> Any:
    # Points and queries share their clusters.
    same = np.random.default_rng(0)
    centres, widths = same.random((1000, 3)), np.geomspace(0.0005, 0.03, 1000)
    own = random.integers(1000, size=size)
    return centres[own] + widths[own, None] * random.standard_normal((size, 3))


def globe(random: np.random.Generator, size: int) -> Any:
    latitudes = np.degrees(np.arcsin(random.uniform(-1, 1, size)))
    return np.stack([latitudes, random.uniform(-180, 180, size)], axis=1)


def uniform(random: np.random.Generator, size: int, axes: int = 3) -> Any:
    return random.random((size, axes))


def lattice(random: np.random.Generator, size: int) -> Any:
    side = math.ceil(size ** (1 / 3))
    return np.stack(np.unravel_index(np.arange(size), [side] * 3), axis=1) / side


def with_stray(random: np.random.Generator, size: int) -> Any:
    return np.concatenate([uniform(random, size - 1), [[1e30] * 3]])


def magnitudes(random: np.random.Generator, size: int) -> Any:
    return 10 ** random.uniform(-10, 10, (size, 3))


SHAPES: dict[str, Shape] = {"uniform": uniform, "surface": surface, "clusters": clusters}
#: The points and the queries of each.
HARD_SHAPES: dict[str, tuple[Shape, Shape]] = {
    "uniform": (uniform, uniform),
    "equal points": (lambda _, size: np.full((size, 3), 0.5), uniform),
    "a lattice": (lattice, lambda random, size: lattice(random, size) + 0.5 / size ** (1 / 3)),
    "a line": (lambda random, size: random.random((size, 1)) * [1, 2, 3],) * 2,
    "one point at 1e30": (with_stray, uniform),
    "queries far outside": (uniform, lambda random, size: 1000 * random.standard_normal((size, 3))),
    "twenty orders of magnitude": (magnitudes, magnitudes),
}


@dataclass
class Race:
    name: str
    #: Each gives distances or a count, which `normal` brings to NumPy.
    ways: dict[str, Callable[[], Any]]
    normal: Callable[[Any], Any] = field(default=np.asarray)
    tolerance: float = 1e-5


def optional(module: str) -> Any:
    is_there = importlib.util.find_spec(module.partition(".")[0])
    return importlib.import_module(module) if is_there else None


def drawn(shape: Shape, size: int, dtype: str, seed: int) -> Any:
    return np.ascontiguousarray(shape(np.random.default_rng(seed), size), dtype)


def scipy_tree(points: Any) -> Any:
    """With the options under which it builds and searches soonest."""
    return optional("scipy.spatial").cKDTree(points, balanced_tree=False, compact_nodes=False)


def host_peers(points: Any, queries: Any, k: int) -> dict[str, Callable[[], Any]]:
    ways: dict[str, Callable[[], Any]] = {}
    if optional("scipy"):
        ways["SciPy"] = lambda: scipy_tree(points).query(queries, k, workers=-1)[0]
    if pykdtree := optional("pykdtree.kdtree"):
        ways["pykdtree"] = lambda: pykdtree.KDTree(points).query(queries, k)[0]
    return ways


def nearest_race(name: str, shape: Shape, size: int, dtype: str, k: int) -> Race:
    points, queries = drawn(shape, size, dtype, 1), drawn(shape, size, dtype, 2)
    ways = {"Copse": lambda: copse.PointIndex(points).nearest(queries, k)[1]}
    return Race(f"{name}, {dtype}, k = {k}", ways | host_peers(points, queries, k))


def great_circle_race(size: int) -> Race:
    points, queries = drawn(globe, size, "float64", 1), drawn(globe, size, "float64", 2)

    def on_unit_sphere(places: Any) -> Any:
        north, east = np.radians(places.T)
        width = np.cos(north)
        return np.stack([width * np.cos(east), width * np.sin(east), np.sin(north)], axis=1)

    def metres(chords: Callable[[], Any]) -> Any:
        return 2 * EARTH_RADIUS * np.arcsin(chords() / 2)

    # The peers know no sphere, and get their vectors for nothing.
    peers = host_peers(on_unit_sphere(points), on_unit_sphere(queries), 1)
    ways = {"Copse": lambda: copse.PointIndex(points, "great_circle").nearest(queries)[1]}
    ways |= {name: partial(metres, way) for name, way in peers.items()}
    return Race("great_circle, float64, k = 1", ways)


def radius_races(size: int) -> Iterator[Race]:
    points = drawn(uniform, size, "float64", 1)
    radius = (30 / size / (4 / 3 * math.pi)) ** (1 / 3)
    peers = {}
    if optional("scipy"):
        peers["SciPy"] = lambda: len(scipy_tree(points).query_pairs(radius, output_type="ndarray"))
    ways = {
        "pairs_within": lambda: len(copse.PointIndex(points).pairs_within(radius)[0]),
        "within": lambda: (len(copse.PointIndex(points).within(points, radius)[1]) - size) // 2,
    }
    for name, way in ways.items():
        yield Race(f"{name}, about 30 each", {"Copse": way} | peers, tolerance=0)


def short_race(size: int) -> Race:
    points, queries = drawn(uniform, size, "float32", 1), drawn(uniform, 1000, "float32", 2)
    index = copse.PointIndex(points)
    ways = {"Copse": lambda: index.nearest(queries)[1]}
    if optional("scipy"):
        tree = scipy_tree(points)
        ways["SciPy"] = lambda: tree.query(queries)[0]
    if pykdtree := optional("pykdtree.kdtree"):
        other = pykdtree.KDTree(points)
        ways["pykdtree"] = lambda: other.query(queries)[0]
    return Race(f"1,000 queries on a built index of {size:,}", ways)


def host_races(size: int) -> Iterator[Race]:
    for name, shape in SHAPES.items():
        for dtype in ("float32", "float64"):
            for k in (1, 8, 16):
                yield nearest_race(name, shape, size, dtype, k)
    for k in (2, 5, 64):
        yield nearest_race("uniform", uniform, size, "float32", k)
    yield nearest_race("a hundredth as many", uniform, max(size // 100, 1000), "float32", 1000)
    yield nearest_race("2-D", partial(uniform, axes=2), size, "float32", 1)
    yield nearest_race("8-D, a tenth as many", partial(uniform, axes=8), size // 10, "float32", 1)
    yield great_circle_race(size)
    yield from radius_races(size)
    yield short_race(size // 10)


def card_race(name: str, shape: Shape, size: int, k: int, of_own: bool) -> Race:
    cupy, jztree = importlib.import_module("cupy"), optional("jztree")
    points, queries = (cupy.asarray(drawn(shape, size, "float32", seed)) for seed in (1, 2))

    def with_copse() -> Any:
        index = copse.PointIndex(points)
        found = index.neighbours(k) if of_own else index.nearest(queries, k)
        return [cupy.from_dlpack(one) for one in found][1]

    ways = {"Copse": with_copse}
    if jztree:
        jax = importlib.import_module("jax")
        known, asked = jax.numpy.from_dlpack(points), jax.numpy.from_dlpack(queries)
        # It counts a point as its own nearest, which is cut off only for the check.
        options = {"k": k + 1} if of_own else {"k": k, "part_query": asked}
        ways["jztree"] = lambda: jax.block_until_ready(jztree.knn.knn.jit(known, **options))[0]
    title = f"each point's own {k}" if of_own else f"k = {k}"
    return Race(f"{name}, {title}", ways, lambda found: cupy.from_dlpack(found)[:, -k:].get())


def card_races(size: int) -> Iterator[Race]:
    for name, shape in SHAPES.items():
        for k, of_own in [(1, False), (16, False), (30, True)]:
            yield card_race(name, shape, size, k, of_own)


def print_races(races: Iterator[Race], peers: list[str], options: argparse.Namespace) -> None:
    print_header(f"ms on {options.points:,} points", "Copse", *peers, "times the faster")
    for race in races:
        if not options.filter.search(race.name):
            continue
        expected, seconds = race.normal(race.ways["Copse"]()).ravel(), {}
        for name, way in race.ways.items():
            answer, seconds[name] = timed(way)
            if not np.allclose(race.normal(answer).ravel(), expected, race.tolerance, 0):
                sys.exit(f"For {race.name}, the answers of Copse and {name} differ.")
            del answer
            # The peers on the host have nothing to warm up that would show in a call of seconds.
            if name == "jztree" or seconds[name] < 3:
                seconds[name] = median_seconds(way, options.seconds)
        cells = [figure(1000 * seconds[one]) if one in seconds else "" for one in ["Copse", *peers]]
        own = seconds.pop("Copse")
        print_row([race.name, *cells, figure(min(seconds.values()) / own) if seconds else ""])


def print_hard_shapes(options: argparse.Namespace) -> None:
    print_header(f"ms on {options.points:,} points (time over uniform's)", "k = 1", "k = 8")
    plain: dict[int, float] = {}
    for name, (of_points, of_queries) in HARD_SHAPES.items():
        points = drawn(of_points, options.points, "float32", 1)
        queries, cells = drawn(of_queries, options.points, "float32", 2), []
        # In float64, no square of these leaves the range.
        least = [np.linalg.norm(points - one.astype(float), axis=1).min() for one in queries[:10]]
        for k in (1, 8):

            def search() -> Any:
                return copse.PointIndex(points).nearest(queries, k)[1]

            if not np.allclose(search()[:10, 0], least, 1e-5, 0):
                sys.exit(f"For {name}, the distances are not those of comparing every point.")
            seconds = median_seconds(search, options.seconds)
            cells.append(
                f"{figure(1000 * seconds)} ({seconds / plain.setdefault(k, seconds):.1f}x)"
            )
        print_row([name, *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10**7)
    parser.add_argument("--filter", type=re.compile, default="", help="the rows, by a pattern")
    parser.add_argument("--seconds", type=float, default=0.5, help="how long to repeat each call")
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--on-card", action="store_true", help="CuPy's tensors, beside jztree")
    kinds.add_argument("--hard", action="store_true", help="awkward shapes, beside uniform points")
    options = parser.parse_args()
    device = copse.Array([0]).context.device
    print(f"{device.name} ({device.platform})")
    if options.hard:
        print_hard_shapes(options)
    elif options.on_card:
        print_races(card_races(options.points), ["jztree"], options)
    else:
        print_races(host_races(options.points), ["SciPy", "pykdtree"], options)


if __name__ == "__main__":
    main()
