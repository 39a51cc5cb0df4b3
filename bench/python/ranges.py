"""Times the joins and clusters of intervals, with the build, beside bioframe and DuckDB.

The left side is reads of 150 bases on 24 chromosomes, and the right side a tenth as many genes of
30,000 on average. Each read meets about ten genes. Intervals are half-open. A peer that is not
installed is left out.
"""

import argparse
import importlib
import importlib.util
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import copse
from run import figure, median_seconds, print_header, print_row, timed
from workloads import drawing

CALLS = ("overlap_join", "count_overlaps", "nearest_join", "cluster_intervals")
CHROMOSOMES = pa.array([f"chr{name}" for name in [*range(1, 23), "X", "Y"]], pa.large_string())
BASES_PER_READ = 300
#: The answers for so many left rows are compared with those of looking at every right row.
CHECKED = 8
#: The keys, the low ends and the high ends of one side.
Columns = tuple[Any, ...]


@dataclass(frozen=True)
class Side:
    codes: Any
    lows: Any
    highs: Any

    def sorted(self) -> "Side":
        rows = np.asarray(copse.argsort((self.codes, self.lows)))
        return Side(*(drawing.at(one, rows) for one in (self.codes, self.lows, self.highs)))

    def with_rows(self, codes: Any, low: int, high: int) -> "Side":
        """With that interval in its first rows, one for each of these codes."""
        side = Side(self.codes.copy(), self.lows.copy(), self.highs.copy())
        count = min(len(codes), len(self.codes))
        side.codes[:count], side.lows[:count], side.highs[:count] = codes[:count], low, high
        return side

    def columns(self) -> Columns:
        is_named = self.codes.max() < len(CHROMOSOMES)
        return CHROMOSOMES.take(self.codes) if is_named else self.codes, self.lows, self.highs

    def frame(self) -> pd.DataFrame:
        return pa.table(self.columns(), ["chrom", "start", "end"]).to_pandas()


Sides = tuple[Side, Side]


def genome(rows: int, keys: int = len(CHROMOSOMES)) -> Sides:
    bases = max(rows * BASES_PER_READ // keys, 1)

    def side(count: int, seed: str, lengths: Any) -> Side:
        lows = drawing.filled(count, np.int64, seed, lambda r, a, b: r.integers(bases, size=b - a))
        return Side(drawing.uniform(count, keys, f"{seed} keys") - 1, lows, lows + lengths)

    genes = max(rows // 10, 1)
    lengths = drawing.filled(genes, np.int64, "", lambda r, a, b: 1 + r.exponential(30_000, b - a))
    return side(rows, "reads", 150), side(genes, "genes", lengths)


def in_order(rows: int) -> Sides:
    reads, genes = genome(rows)
    return reads.sorted(), genes.sorted()


def covered(rows: int) -> Sides:
    reads, genes = genome(rows)
    return reads, genes.with_rows(np.arange(len(CHROMOSOMES)), 0, rows * BASES_PER_READ)


def one_meets_all(rows: int) -> Sides:
    reads, genes = genome(rows, 1)
    return reads.with_rows([0], 0, rows * BASES_PER_READ), genes


def nested(rows: int) -> Sides:
    """The genes lie within each other, before the reads. A hundred reads lie in all of them."""
    reads, genes = genome(rows, 1)
    depths = drawing.shuffled(len(genes.lows), "depths").astype(np.int64)
    return reads.with_rows([0] * 100, -rows, 1 - rows), Side(
        genes.codes, -rows - depths, depths - rows
    )


def long_reads(rows: int) -> Sides:
    """A thousandth as many reads meet a thousand times as many genes, under one that covers all."""
    reads, genes = covered(rows)
    count = max(rows // 1000, 1)
    return Side(reads.codes[:count], reads.lows[:count], reads.lows[:count] + 33_000_000), genes


def all_lengths(rows: int) -> Sides:
    reads, genes = genome(rows)
    lengths = 400_000 ** (drawing.floats(len(genes.lows), "lengths") / 100)
    return reads, replace(genes, highs=genes.lows + lengths.astype(np.int64))


SHAPES: dict[str, Callable[[int], Sides]] = {
    "shuffled": genome,
    "in order": in_order,
    "one huge group": partial(genome, keys=1),
    "groups of 100 reads": lambda rows: genome(rows, max(rows // 100, 1)),
    "one gene covers each chromosome": covered,
    "one read meets all": one_meets_all,
    "all genes nest": nested,
    "few long reads": long_reads,
    "genes of all lengths": all_lengths,
}
FORMS: dict[str, Callable[[Side], Columns]] = {
    "NumPy, with integer keys": lambda side: (side.codes, side.lows, side.highs),
    "Arrow": lambda side: tuple(map(pa.array, side.columns())),
    "pandas": lambda side: tuple(one for _, one in side.frame().items()),
    "pandas, with categories": lambda side: (
        pd.Categorical.from_codes(side.codes, CHROMOSOMES.to_pylist()),
        side.lows,
        side.highs,
    ),
    "Polars": lambda side: tuple(map(pl.Series, side.columns())),
    "NumPy's objects": lambda side: (
        CHROMOSOMES.to_numpy(zero_copy_only=False)[side.codes],
        side.lows,
        side.highs,
    ),
}


def with_copse(call: str, left: Columns, right: Columns) -> Any:
    if call == "cluster_intervals":
        answer = copse.cluster_intervals(left[1], left[2], left[0])
    else:
        answer = getattr(copse, call)(*left[1:], *right[1:], left[0], right[0], half_open=True)
    if isinstance(left[1], copse.Array):
        left[1].context.wait()
    return answer


def has_plain_clusters(codes: Any, side: Side) -> bool:
    """Looks at the reads with the first one's key that start within a stretch."""
    near = (side.codes == side.codes[0]) & (side.lows < 100_000 * BASES_PER_READ)
    rows = np.flatnonzero(near)[np.argsort(side.lows[near])]
    is_gap = np.maximum.accumulate(side.highs[rows])[:-1] < side.lows[rows][1:]
    return np.array_equal(np.diff(codes[rows]) != 0, is_gap)


def is_plain_answer(call: str, answer: Any, left: Side, right: Side) -> bool:
    parts = [np.asanyarray(one) for one in (answer if isinstance(answer, tuple) else [answer])[:2]]
    if call == "cluster_intervals":
        return has_plain_clusters(parts[0], left)
    for row in np.linspace(0, len(left.lows) - 1, CHECKED).astype(int):
        rows = np.flatnonzero(right.codes == left.codes[row])
        apart = np.maximum(right.lows[rows], left.lows[row])
        apart -= np.minimum(right.highs[rows], left.highs[row])
        met = rows[apart < 0][np.argsort(right.lows[rows[apart < 0]], kind="stable")]
        if call == "overlap_join":
            is_right = np.array_equal(parts[1][slice(*parts[0].searchsorted([row, row + 1]))], met)
        elif call == "count_overlaps":
            is_right = parts[0][row] == len(met)
        else:
            nearest = met[:1] if len(met) else rows[apart == apart.min()] if len(rows) else [-1]
            is_right = parts[0][row] in nearest
        if not is_right:
            return False
    return True


def own_times(sides: Sides, columns: list[Columns], options: argparse.Namespace) -> list[str]:
    """The number of pairs, and the time of each call."""
    cells = [f"{np.asarray(with_copse('count_overlaps', *columns)).sum():,}"]
    for call in options.calls:
        run = partial(with_copse, call, *columns)
        answer = run()
        if not is_plain_answer(call, answer[0] if call == "nearest_join" else answer, *sides):
            sys.exit(f"The answer of {call} is not that of comparing every row.")
        del answer
        cells.append(figure(1000 * median_seconds(run, options.seconds)))
    return cells


def on_device(side: Side) -> Columns:
    return tuple(map(copse.Array, side.columns()))


def print_shapes(names: list[str], options: argparse.Namespace) -> None:
    print_header(f"ms on the device, {options.rows:,} reads", "pairs", *options.calls)
    for name in filter(options.filter.search, names):
        sides = SHAPES[name](options.rows)
        print_row([name, *own_times(sides, list(map(on_device, sides)), options)])


def print_forms(options: argparse.Namespace) -> None:
    print_header(f"ms from the host, {options.rows:,} reads", "pairs", *options.calls)
    sides = genome(options.rows)
    for name in filter(options.filter.search, FORMS):
        print_row([name, *own_times(sides, list(map(FORMS[name], sides)), options)])


def print_small(options: argparse.Namespace) -> None:
    print_header("ms on 1,000 reads", "pairs", *options.calls)
    sides = genome(1000)
    for name, form in {"on the device": on_device, "from pandas": FORMS["pandas"]}.items():
        print_row([name, *own_times(sides, list(map(form, sides)), options)])


def with_bioframe(call: str, reads: pd.DataFrame, genes: pd.DataFrame) -> Any:
    """It is asked for nothing but the answer."""
    bioframe = importlib.import_module("bioframe")
    if call == "overlap_join":
        pairs = bioframe.overlap(reads, genes, how="inner", return_input=False, return_index=True)
        return pairs["index"], pairs["index_"]
    if call == "count_overlaps":
        return bioframe.count_overlaps(reads, genes, return_input=False)["count"]
    if call == "nearest_join":
        return None, bioframe.closest(reads, genes, return_input=False)["distance"]
    return bioframe.cluster(reads, return_input=False, return_cluster_intervals=False)["cluster"]


def with_duckdb(call: str, reads: pd.DataFrame, genes: pd.DataFrame) -> Any:
    """With an equal key in its condition, DuckDB compares all the pairs within each chromosome.

    So the chromosomes are laid end to end first, which lets it use its join for inequalities.
    """
    with importlib.import_module("duckdb").connect() as database:
        database.register("reads", reads.assign(id=np.arange(len(reads))))
        database.register("genes", genes.assign(id=np.arange(len(genes))))
        database.execute(
            "create table shifts as select chrom, row_number() over () << 40 as shift "
            "from (select distinct chrom from genes)"
        )
        for side in ("reads", "genes"):
            database.execute(
                f'create table flat_{side} as select id, start + shift as low, "end" + shift as '
                f"high from {side} join shifts using (chrom)"
            )
        pairs = database.sql(
            "select a.id as read, b.id as gene from flat_reads a join flat_genes b "
            "on a.low < b.high and b.low < a.high"
        ).to_arrow_table()
    return pairs["read"], pairs["gene"]


def digest(call: str, answer: Any) -> tuple[int, int]:
    """The same for any order of pairs or of distances, and for any numbering of clusters."""
    if call == "overlap_join":
        left, right = (np.asarray(one, np.int64) for one in answer)
        return len(left), int(left @ right)
    if call == "nearest_join":
        distances = pd.Series(answer[1]).dropna()
        return len(distances), int(distances.sum())
    numbers = np.asarray(answer, np.int64)
    numbers = pd.factorize(numbers)[0] if call == "cluster_intervals" else numbers
    return len(numbers), int(numbers @ np.arange(len(numbers)))


def print_peers(options: argparse.Namespace) -> None:
    peers = {"bioframe": (with_bioframe, CALLS), "DuckDB": (with_duckdb, CALLS[:1])}
    peers = {name: one for name, one in peers.items() if importlib.util.find_spec(name.lower())}
    print_header(f"ms from pandas, {options.rows:,} reads (times Copse's)", "Copse", *peers)
    frames = [side.frame() for side in genome(options.rows)]
    columns = [(frame["chrom"], frame["start"], frame["end"]) for frame in frames]
    for call in options.calls:
        expected = digest(call, with_copse(call, *columns))
        own = median_seconds(partial(with_copse, call, *columns), options.seconds)
        cells = dict.fromkeys(peers, "")
        for name, (ask, calls) in peers.items():
            if call in calls:
                answer, seconds = timed(partial(ask, call, *frames))
                if digest(call, answer) != expected:
                    sys.exit(f"For {call}, the answers of Copse and {name} differ.")
                del answer
                # Beside a longer call, neither its import nor its first use shows.
                if seconds < 10:
                    seconds = min(seconds, timed(partial(ask, call, *frames))[1])
                cells[name] = f"{figure(1000 * seconds)} ({figure(seconds / own)}x)"
        print_row([call, figure(1000 * own), *cells.values()])


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "device": partial(print_shapes, list(SHAPES)[:1]),
    "hard": partial(print_shapes, list(SHAPES)[1:]),
    "forms": print_forms,
    "small": print_small,
    "peers": print_peers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS)
    parser.add_argument(
        "--filter", type=re.compile, default="", help="shapes and forms, by a pattern"
    )
    parser.add_argument("--rows", type=int, default=10**7, help="the number of reads")
    parser.add_argument("--seconds", type=float, default=0.2, help="how long to repeat each call")
    options = parser.parse_args()
    device = copse.Array([0]).context.device
    print(f"{device.name} ({device.platform})")
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
