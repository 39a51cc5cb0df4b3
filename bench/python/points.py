"""Times searches of points, with the build, beside SciPy, pykdtree and jztree.

Every row has as many queries as points, and checks Copse's distances against its peers'. A peer
that is not installed is left out. Both peers on the host use all cores. Each builds one tree for
all the rows on the same points, and each of those rows counts the time of that build.
"""

import argparse
import importlib
import importlib.util
import math
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

import copse
from run import figure, median_seconds, print_header, print_row, timed

# Otherwise JAX takes three quarters of the card. It still keeps the memory that it has used.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

EARTH_RADIUS = 6_371_008.8
#: The answers to so many of the first queries are compared.
CHECKED = 100_000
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


def duplicates(random: np.random.Generator, size: int) -> Any:
    return random.integers(10, size=(size, 3))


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
    "queries around a diagonal": (
        lambda random, size: random.random((size, 1)) * [1, 1, 1],
        uniform,
    ),
    "queries around a slanted plane": (
        lambda random, size: random.random((size, 2)) @ [[1, 0, 0.6], [0, 1, -0.5]] + [0, 0, 0.45],
        uniform,
    ),
    "queries around the wavy surface": (surface, uniform),
    "queries between duplicates": (duplicates, lambda random, size: duplicates(random, size) + 0.5),
    "queries 1e6 away": (uniform, lambda random, size: 1e6 * random.standard_normal((size, 3))),
    "queries 1e10 away": (uniform, lambda random, size: 1e10 * random.standard_normal((size, 3))),
}


@dataclass(frozen=True)
class Result:
    #: Distances with a row for each query, or a count.
    answer: Any
    seconds: float


#: By the name of each library, what searches with it. Copse's comes first.
Ways = dict[str, Callable[[], Result]]
Race = tuple[str, Callable[[], Ways]]


def is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def drawn(shape: Shape, size: int, dtype: str, seed: int) -> Any:
    return np.ascontiguousarray(shape(np.random.default_rng(seed), size), dtype)


def on_unit_sphere(places: Any) -> Any:
    north, east = np.radians(places.T)
    width = np.cos(north)
    return np.stack([width * np.cos(east), width * np.sin(east), np.sin(north)], axis=1)


def first_rows(found: Any) -> Any:
    """A copy on the host."""
    if isinstance(found, np.ndarray):
        return found[:CHECKED].reshape(min(len(found), CHECKED), -1).copy()
    return importlib.import_module("cupy").from_dlpack(found)[:CHECKED].get()


def warmed(run: Callable[[], Any], budget: float, keep: Callable[[Any], Any]) -> Result:
    """The first call compiles, and is not timed."""
    return Result(keep(run()), median_seconds(run, budget))


def once_if_slow(run: Callable[[], Any], budget: float) -> Result:
    answer, seconds = timed(run)
    return Result(answer, seconds if seconds > budget else median_seconds(run, budget))


def copse_distances(points: Any, queries: Any, k: int, metric: Any = "euclidean") -> Any:
    """Without queries, those of each point's own neighbours."""
    index = copse.PointIndex(points, metric)
    found = index.neighbours(k) if queries is None else index.nearest(queries, k)
    if isinstance(points, np.ndarray):
        return found[1]
    cupy = importlib.import_module("cupy")
    tensors = [cupy.from_dlpack(one) for one in found]
    cupy.cuda.Device().synchronize()
    return tensors[1]


class Cloud:
    """Points and queries, with the peers' trees. Each is made when a row first needs it."""

    def __init__(self, shape: Shape, size: int, dtype: str, options: argparse.Namespace) -> None:
        self.draw, self.on_sphere = partial(drawn, shape, size, dtype), shape is globe
        self.budget = options.seconds
        self.peers = [name for name in ("SciPy", "pykdtree") if is_installed(name.lower())]
        self.trees: dict[str, Result] = {}

    @cached_property
    def points(self) -> Any:
        return self.draw(1)

    @cached_property
    def queries(self) -> Any:
        return self.draw(2)

    def for_peers(self, places: Any) -> Any:
        """They know no sphere, and get their vectors for nothing."""
        return on_unit_sphere(places) if self.on_sphere else places

    def tree(self, peer: str) -> Result:
        if peer not in self.trees:
            if peer == "SciPy":
                # Under these options it builds and searches soonest.
                build = importlib.import_module("scipy.spatial").cKDTree
                build = partial(build, balanced_tree=False, compact_nodes=False)
            else:
                build = importlib.import_module("pykdtree.kdtree").KDTree
            self.trees[peer] = once_if_slow(
                partial(build, self.for_peers(self.points)), self.budget
            )
        return self.trees[peer]

    def peer_nearest(self, peer: str, queries: Any, k: int) -> Result:
        tree = self.tree(peer)
        search = partial(tree.answer.query, self.for_peers(queries), k)
        found = once_if_slow(
            partial(search, workers=-1) if peer == "SciPy" else search, self.budget
        )
        distances = first_rows(found.answer[0])
        if self.on_sphere:
            distances = 2 * EARTH_RADIUS * np.arcsin(distances / 2)
        return Result(distances, tree.seconds + found.seconds)

    def nearest(self, k: int, count: int | None = None) -> Ways:
        queries = self.queries[:count]
        metric = "great_circle" if self.on_sphere else "euclidean"
        search = partial(copse_distances, self.points, queries, k, metric)
        ways: Ways = {"Copse": partial(warmed, search, self.budget, first_rows)}
        return ways | {peer: partial(self.peer_nearest, peer, queries, k) for peer in self.peers}

    def short_batch(self) -> Ways:
        index, queries = copse.PointIndex(self.points), self.queries[:1000]

        def with_peer(peer: str) -> Result:
            tree = self.tree(peer).answer
            return warmed(lambda: tree.query(queries)[0], self.budget, first_rows)

        ways: Ways = {
            "Copse": lambda: warmed(lambda: index.nearest(queries)[1], self.budget, first_rows)
        }
        return ways | {peer: partial(with_peer, peer) for peer in self.peers}

    @property
    def radius(self) -> float:
        """In a uniform cube, a ball of it has about 30 points."""
        return float((30 / len(self.points) / (4 / 3 * math.pi)) ** (1 / 3))

    @cached_property
    def scipy_pairs(self) -> Result:
        tree = self.tree("SciPy")
        search = partial(tree.answer.query_pairs, self.radius, output_type="ndarray")
        found = once_if_slow(search, self.budget)
        return Result(len(found.answer), tree.seconds + found.seconds)

    def pairs(self, from_both_ends: bool) -> Ways:
        def count() -> int:
            index = copse.PointIndex(self.points)
            if from_both_ends:
                return (len(index.within(self.points, self.radius)[1]) - len(index)) // 2
            return len(index.pairs_within(self.radius)[0])

        ways: Ways = {"Copse": partial(warmed, count, self.budget, int)}
        return ways | ({"SciPy": lambda: self.scipy_pairs} if "SciPy" in self.peers else {})

    def with_jztree(self, k: int, of_own: bool) -> Result:
        jax, jztree = importlib.import_module("jax"), importlib.import_module("jztree")
        known, asked = jax.device_put(self.points), None if of_own else jax.device_put(self.queries)

        def search(config: Any) -> Any:
            # It counts a point as its own nearest, which is cut off only for the check.
            found = jztree.knn.knn.jit(known, k=k + of_own, part_query=asked, cfg=config)
            return jax.block_until_ready(found)[0]

        # Its buffers have fixed sizes, which this raises until they are enough for these points.
        config = jztree.run_with_fixes(search, jztree.config.KNNConfig(), verbose=False)[1]
        return warmed(partial(search, config), self.budget, lambda found: first_rows(found)[:, -k:])

    def on_card(self, k: int, of_own: bool = False) -> Ways:
        cupy = importlib.import_module("cupy")
        queries = None if of_own else cupy.asarray(self.queries)
        search = partial(copse_distances, cupy.asarray(self.points), queries, k)
        ways: Ways = {"Copse": partial(warmed, search, self.budget, first_rows)}
        if is_installed("jztree"):
            ways["jztree"] = partial(self.with_jztree, k, of_own)
        return ways


def host_races(options: argparse.Namespace) -> Iterator[Race]:
    size = options.points
    for name, shape in SHAPES.items():
        for dtype in ("float32", "float64"):
            cloud = Cloud(shape, size, dtype, options)
            has_all = shape is uniform and dtype == "float32"
            for k in (1, 2, 5, 8, 16, 64) if has_all else (1, 8, 16):
                yield f"{name}, {dtype}, k = {k}", partial(cloud.nearest, k)
            if has_all:
                few = partial(cloud.nearest, 1000, size // 100)
                yield "a hundredth as many queries, k = 1000", few
            elif shape is uniform:
                yield "pairs_within, about 30 each", partial(cloud.pairs, False)
                yield "within, about 30 each", partial(cloud.pairs, True)
    others: list[tuple[str, Shape, int, str]] = [
        ("2-D", partial(uniform, axes=2), size, "float32"),
        ("8-D, a tenth as many", partial(uniform, axes=8), size // 10, "float32"),
        ("great_circle", globe, size, "float64"),
    ]
    for name, shape, count, dtype in others:
        yield f"{name}, {dtype}, k = 1", partial(Cloud(shape, count, dtype, options).nearest, 1)
    small = Cloud(uniform, size // 10, "float32", options)
    yield f"1,000 queries on a built index of {size // 10:,}", small.short_batch


def card_races(options: argparse.Namespace) -> Iterator[Race]:
    for name, shape in SHAPES.items():
        cloud = Cloud(shape, options.points, "float32", options)
        for k in (1, 2, 5, 16, 64) if shape is uniform else (1, 16):
            yield f"{name}, k = {k}", partial(cloud.on_card, k)
        yield f"{name}, each point's own 30", partial(cloud.on_card, 30, True)


def agree(one: Any, other: Any) -> bool:
    if isinstance(one, int):
        return bool(one == other)
    return bool(np.allclose(one[: len(other)], other, 1e-5, 0))


class Attempts:
    """Lets the rest of a long run go on after a part has failed."""

    def __init__(self) -> None:
        self.failures: list[str] = []

    def make(self, name: str, part: Callable[[], Any]) -> Any:
        try:
            return part()
        except Exception:
            traceback.print_exc(limit=-3)
            self.failures.append(f"{name} has failed.")
            return None


def print_races(
    races: Iterator[Race], peers: list[str], options: argparse.Namespace, attempts: Attempts
) -> None:
    print_header(f"ms on {options.points:,} points", "Copse", *peers, "times the faster")
    for title, prepare in races:
        if not options.filter.search(title):
            continue
        cells: dict[str, str] = {}
        results: dict[str, Result] = {}
        for name, way in (attempts.make(title, prepare) or {}).items():
            result = attempts.make(f"For {title}, {name}", way)
            if result is None:
                cells[name] = "failed"
            elif "Copse" in results and not agree(results["Copse"].answer, result.answer):
                cells[name] = "differs"
                attempts.failures.append(f"For {title}, the answers of Copse and {name} differ.")
            else:
                cells[name], results[name] = figure(1000 * result.seconds), result
        own = results.pop("Copse", None)
        fastest = min((one.seconds for one in results.values()), default=None)
        ratio = figure(fastest / own.seconds) if own and fastest else ""
        print_row([title, *(cells.get(one, "") for one in ["Copse", *peers]), ratio])


@lru_cache(maxsize=4)
def placed(shape: Shape, size: int, dtype: str, seed: int, arrays: Any) -> Any:
    """Many rows share their uniform points or queries."""
    return arrays.asarray(drawn(shape, size, dtype, seed))


def hard_seconds(name: str, options: argparse.Namespace) -> list[float]:
    """For k of 1 and of 16."""
    arrays = importlib.import_module("cupy") if options.on_card else np
    points, queries = (
        placed(shape, options.points, options.hard, seed, arrays)
        for seed, shape in enumerate(HARD_SHAPES[name], 1)
    )
    # In float64, no square of these leaves the range.
    squares = (((points - one.astype(float)) ** 2).sum(axis=1) for one in queries[:4])
    plain = np.sqrt([sorted(arrays.partition(one, 16)[:16].tolist()) for one in squares])
    seconds = []
    for k in (1, 16):
        found = warmed(partial(copse_distances, points, queries, k), options.seconds, first_rows)
        if not agree(found.answer, plain[:, :k]):
            raise AssertionError("The distances are not those of comparing every point.")
        seconds.append(found.seconds)
    return seconds


def print_hard_shapes(options: argparse.Namespace, attempts: Attempts) -> None:
    print_header(f"ms on {options.points:,} points (time over uniform's)", "k = 1", "k = 16")
    seconds = cache(lambda name: attempts.make(name, partial(hard_seconds, name, options)) or [])
    for name in filter(options.filter.search, HARD_SHAPES):
        both = zip(seconds(name), seconds("uniform"))
        print_row([name, *(f"{figure(1000 * own)} ({own / plain:.1f}x)" for own, plain in both)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10**7)
    parser.add_argument("--filter", type=re.compile, default="", help="the rows, by a pattern")
    parser.add_argument(
        "--seconds", type=float, help="how long to repeat each call: 0.5, or 0.1 with --hard"
    )
    parser.add_argument("--on-card", action="store_true", help="CuPy's tensors, beside jztree")
    parser.add_argument(
        "--hard",
        nargs="?",
        const="float32",
        choices=["float32", "float64"],
        help="awkward shapes, beside uniform points; in float32 unless a type follows",
    )
    options = parser.parse_args()
    if options.seconds is None:
        options.seconds = 0.1 if options.hard else 0.5
    device, attempts = copse.Array([0]).context.device, Attempts()
    print(f"{device.name} ({device.platform})")
    if options.hard:
        print_hard_shapes(options, attempts)
    elif options.on_card:
        print_races(card_races(options), ["jztree"], options, attempts)
    else:
        print_races(host_races(options), ["SciPy", "pykdtree"], options, attempts)
    sys.exit("\n".join(attempts.failures) or None)


if __name__ == "__main__":
    main()
