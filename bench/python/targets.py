"""Times tables and arrays beside their peers, checks every answer, and prints Markdown.

On a GPU the peer is cuDF, if pylibcudf and CuPy are installed; otherwise it is Polars. A job that
fails is reported, and the others still run.
"""

import argparse
import importlib.util
import os
import re
import statistics
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any

import polars as pl
import pyarrow as pa

import copse
from run import figure, median_seconds, print_header, print_row, timed
from workloads import db_benchmark, drawing, tpch
from workloads.checks import Check
from workloads.engines import Copse, CopseFromHost, Engine, Polars
from workloads.key_pairs import KEY_PAIRS
from workloads.small_calls import SMALL_CALLS

# A peer has nothing to warm up that would show in a call of so many seconds.
LONG_CALL = 2
FOUR_COLUMNS = ["id3", "id4", "id6", "v3"]


class Input:
    """One of Arrow's tables, made when it is first needed, and its copy in each library."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = cache(make)
        self._copies: dict[object, Any] = {}

    def __call__(self, engine: Engine) -> Any:
        if engine.storage not in self._copies:
            self._copies[engine.storage] = engine.upload(self._make())
            engine.wait()
        return self._copies[engine.storage]


@dataclass(frozen=True)
class Job:
    name: str
    #: Copse's, and then its peer's if it has one.
    engines: tuple[Engine, ...]
    #: Prepares the inputs, and gives the call that is timed.
    prepare: Callable[[Engine], Callable[[], Any]]
    check: Check = Check()
    #: The job whose time this one's is compared with.
    baseline: str = ""


@dataclass
class Suite:
    """Each method gives a group of jobs."""

    rows: int
    scale: float = 10
    context: copse.Context = field(default_factory=copse.Context)

    @cached_property
    def ours(self) -> Engine:
        return Copse(self.context)

    @cached_property
    def on_device(self) -> tuple[Engine, Engine]:
        if self.context.device.kind != "gpu" or importlib.util.find_spec("pylibcudf") is None:
            return self.ours, Polars()
        from workloads.cudf_engine import CuDF

        return self.ours, CuDF()

    @cached_property
    def uniform(self) -> Input:
        return Input(partial(db_benchmark.group_table, self.rows))

    def _questions(
        self, table: Input, engines: tuple[Engine, ...], variant: str = ""
    ) -> Iterator[Job]:
        for number, words in db_benchmark.QUESTIONS.items():
            name = f"{number} {words}"
            yield Job(
                f"{variant}: {name}" if variant else name,
                engines,
                lambda engine: partial(engine.question, table(engine), number),
                Check("id3", by_strings=True) if number in (3, 7) else Check("id6"),
                baseline=name if variant else "",
            )

    def groups(self) -> Iterator[Job]:
        """db-benchmark's group-bys, on the device"""
        return self._questions(self.uniform, self.on_device)

    def host(self) -> Iterator[Job]:
        """db-benchmark's group-bys, from a table of Polars to one"""
        return self._questions(self.uniform, (CopseFromHost(self.context), Polars()))

    def cpu(self) -> Iterator[Job]:
        """db-benchmark's group-bys, on the CPU device"""
        return self._questions(self.uniform, (Copse(copse.Context("cpu")), Polars()))

    def variants(self) -> Iterator[Job]:
        """The group-bys on other keys, on the device"""
        for name, variant in db_benchmark.VARIANTS.items():
            table = Input(partial(db_benchmark.group_table, self.rows, variant))
            yield from self._questions(table, self.on_device, name)

    def pairs(self) -> Iterator[Job]:
        """Inner joins of N rows, as pairs of rows on the device"""
        for name, make in KEY_PAIRS.items():
            both = cache(partial(make, self.rows))
            yield Job(
                name,
                self.on_device,
                lambda engine: partial(engine.pairs, *map(engine.upload, both())),
                Check("left"),
            )

    def joins(self) -> Iterator[Job]:
        """db-benchmark's joins, with every column, on the device"""
        tables = cache(partial(db_benchmark.join_tables, self.rows))
        left = Input(lambda: tables()["left"])
        for name, (right, on, how) in db_benchmark.JOINS.items():
            yield Job(
                name,
                self.on_device,
                lambda e: partial(e.merge, left(e), e.upload(tables()[right]), on, how),
                Check("id3"),
            )

    def sorts(self) -> Iterator[Job]:
        """A table of id3, id4, id6 and v3 in stable order, on the device"""
        for by in (["v3"], ["id6"], ["id4", "id6", "v3"], ["id3"]):
            yield Job(
                f"by {', '.join(by)}",
                self.on_device,
                lambda e: partial(e.sort, e.select(self.uniform(e), FOUR_COLUMNS), by),
            )

    def arrays(self) -> Iterator[Job]:
        """Filters and arithmetic, on the device"""
        masks = Input(lambda: pa.table({"mask": drawing.flags(self.rows, 0.5, "mask")}))
        numbers = Input(
            lambda: db_benchmark.group_table(self.rows, names=["id4", "v3"]).append_column(
                "weight", [drawing.floats(self.rows, "weight")]
            )
        )
        yield Job(
            "keep half of four columns",
            self.on_device,
            lambda e: partial(e.filter, e.select(self.uniform(e), FOUR_COLUMNS), masks(e)),
        )
        yield Job("multiply doubles", self.on_device, lambda e: partial(e.product, numbers(e)))
        yield Job(
            "two comparisons, filter, multiply, sum",
            self.on_device,
            lambda e: partial(e.filtered_sum, numbers(e)),
        )

    def tpch(self) -> Iterator[Job]:
        """TPC-H on the device, beside lazy Polars in memory"""
        on_host = cache(
            lambda: tpch.generate(self.scale).map(lambda one: pl.DataFrame(one).rechunk())
        )
        uploaded = cache(lambda: on_host().map(self.ours.upload))

        def query(number: int, engine: Engine) -> Callable[[], Any]:
            if engine is self.ours:
                return partial(tpch.BY_COPSE[number], uploaded())
            return tpch.BY_POLARS[number](on_host().map(pl.DataFrame.lazy)).collect

        def download(engine: Engine) -> Callable[[], Any]:
            answers = [query(number, engine)() for number in tpch.BY_COPSE]
            return lambda: list(map(engine.download, answers))

        # Polars rounds each product to cents.
        check = Check(tolerance=1e-5)
        for number in tpch.BY_COPSE:
            yield Job(f"query {number}", (self.ours, Polars()), partial(query, number), check)
        yield Job("upload of the tables", (self.ours,), lambda e: partial(on_host().map, e.upload))
        yield Job("download of the answers", (self.ours,), download)

    def small(self) -> Iterator[Job]:
        """One call on 1,000 rows, on the device"""
        rows, names = 1000, ["id1", "id4", "v1", "v2", "v3"]
        mask = pa.array(drawing.flags(rows, 0.5, "mask"))
        table = Input(
            lambda: db_benchmark.group_table(rows, names=names).append_column("mask", mask)
        )
        keys = drawing.shuffled(100, "id4")[:90]
        other = Input(lambda: pa.table({"id4": keys, "weight": drawing.floats(90, "weight")}))
        for name, calls in SMALL_CALLS.items():
            yield Job(
                name,
                (self.ours, Polars()),
                lambda e: partial(calls[e is not self.ours], table(e), other(e)),
                Check("id4") if name.startswith("aggregate") else Check(),
            )


GROUPS = ["groups", "host", "sorts", "arrays", "pairs", "joins", "tpch", "small", "variants", "cpu"]


def finish(engine: Engine, call: Callable[[], Any]) -> Any:
    answer = call()
    engine.wait()
    return answer


def measure(job: Job, budget: float) -> tuple[list[float], list[str]]:
    """The seconds of each engine, or NaN; and what went wrong."""
    seconds, samples, faults = [float("nan")] * len(job.engines), [], []
    for place, engine in enumerate(job.engines):
        try:
            finished = partial(finish, engine, job.prepare(engine))
            engine.wait()
            answer, first = timed(finished)
            if len(job.engines) > 1:
                samples.append(job.check.sample(engine, answer))
            del answer
            is_long = place > 0 and first > LONG_CALL
            seconds[place] = first if is_long else median_seconds(finished, budget)
        except Exception:
            faults.append(f"{engine.name} failed: {traceback.format_exc(limit=-2)}")
    if len(samples) == 2:
        try:
            job.check.compare(*samples)
        except Exception as cause:
            faults.append(f"the answers differ: {cause!r}")
    return seconds, faults


def run_group(
    jobs: Iterator[Job], options: argparse.Namespace, earlier: dict[str, float]
) -> Iterator[str]:
    """Prints its table, and yields its faults. `earlier` gets Copse's first time for each name."""
    speeds: list[float] = []
    has_header = False
    for job in jobs:
        if not options.filter.search(job.name):
            continue
        if not has_header:
            more = ["Copse's time over its uniform one"] * bool(job.baseline)
            print_header("ms", "Copse", job.engines[-1].name, "Copse's speed over it", *more)
            has_header = True
        seconds, faults = measure(job, options.seconds)
        earlier.setdefault(job.name, seconds[0])
        cells = [figure(1000 * one) for one in seconds]
        if len(seconds) > 1 and not faults:
            speeds.append(seconds[1] / seconds[0])
        cells += (
            ["failed" if faults else f"{figure(speeds[-1])}x"] if len(seconds) > 1 else ["", ""]
        )
        if job.baseline:
            cells.append(
                figure(seconds[0] / earlier[job.baseline]) if job.baseline in earlier else ""
            )
        print_row([job.name, *cells])
        yield from (f"{job.name}: {fault}" for fault in faults)
    if len(speeds) > 1:
        print_row(["geometric mean", "", "", f"{figure(statistics.geometric_mean(speeds))}x"])


def add_options(parser: argparse.ArgumentParser, groups: list[str]) -> None:
    """The last group is that of the CPU device."""
    parser.add_argument(
        "groups",
        nargs="*",
        help=f"of {', '.join(groups)}; by default, all but cpu",
        metavar="GROUP",
    )
    parser.add_argument("--rows", type=float, default=1e8, help="N, the rows of the long tables")
    parser.add_argument("--filter", type=re.compile, default="", help="the jobs, by a pattern")
    parser.add_argument("--seconds", type=float, default=0.05, help="how long to repeat each call")


def run_groups(suite: Suite, groups: list[str], options: argparse.Namespace) -> None:
    if unknown := set(options.groups) - set(groups):
        sys.exit(f"There is no group {unknown.pop()}.")
    device, cores = suite.context.device, len(os.sched_getaffinity(0))
    print(f"{device.name} ({device.platform}); {cores} cores; Polars {pl.__version__}")
    print(f"N is {suite.rows:,}.")
    earlier: dict[str, float] = {}
    failures = 0
    for name in options.groups or groups[:-1]:
        group, start = getattr(suite, name), time.perf_counter()
        print(f"\n{group.__doc__}:")
        try:
            # Only the group-bys on the device are the baseline of their variants.
            for fault in run_group(
                group(), options, earlier if name in ("groups", "variants") else {}
            ):
                print(fault, file=sys.stderr)
                failures += 1
        except Exception:
            traceback.print_exc()
            failures += 1
        print(f"\nWith their inputs and checks, these took {time.perf_counter() - start:.1f} s.")
    if failures:
        sys.exit(f"{failures} of the jobs failed.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, GROUPS)
    parser.add_argument("--scale", type=float, default=10, help="that of TPC-H")
    options = parser.parse_args()
    print(f"TPC-H's scale is {options.scale:g}.")
    run_groups(Suite(int(options.rows), options.scale), GROUPS, options)


if __name__ == "__main__":
    main()
