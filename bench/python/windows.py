"""Times rolling and running statistics beside their peers, checks the answers, and prints Markdown.

On a GPU the peer is cuDF, if pylibcudf and CuPy are installed; otherwise it is Polars. Every call
starts from unsorted groups, and includes finding the windows.
"""

import argparse
import datetime
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

import copse
from targets import Input, Job, Suite, add_options, run_groups
from workloads import drawing
from workloads.checks import Check
from workloads.engines import Copse, CopseFromHost, Engine, Polars

DAY = 86_400 * 10**9
SYMBOLS = 5000
#: Each key, and the seconds of its window.
ROLLING = {"5,000 symbols, 300 s": ("symbol", 300), "one symbol, 10 s": (None, 10)}


def ticks(rows: int, shuffled: bool = False, crowded: bool = False) -> Any:
    """A day's trades, in order of time. If they are `crowded`, one symbol has half of them."""

    def moments(random: drawing.Random, first: int, end: int) -> Any:
        span = (0, DAY) if shuffled else (DAY * first // rows, DAY * end // rows)
        drawn = random.integers(*span, end - first)
        return drawn if shuffled else np.sort(drawn)

    symbols = drawing.uniform(rows, SYMBOLS, "symbol")
    if crowded:
        symbols[drawing.flags(rows, 0.5, "crowd")] = 1
    names = drawing.at(drawing.padded_words(SYMBOLS, b"S", 4), symbols)
    return pa.table(
        {
            "time": drawing.filled(rows, np.int64, "time", moments).view("datetime64[ns]"),
            "symbol": symbols,
            "name": drawing.strings(names),
            "value": drawing.floats(rows, "value"),
        }
    )


def grouped_rows(rows: int, shape: str) -> Any:
    groups = max(rows // 100, 1)
    keys = drawing.uniform(rows, 100 if shape == "few" else groups, "key")
    if shape == "crowded":
        keys[drawing.flags(rows, 0.5, "crowd")] = 1
    if shape == "sorted":
        keys = drawing.filled(rows, np.int32, "", lambda _, a, b: np.arange(a, b) // 100)
    return pa.table({"key": keys, "value": drawing.floats(rows, "value")})


class Totals(Check):
    """cuDF answers in the order of the groups, so these compare what no order changes."""

    def sample(self, engine: Engine, answer: Any) -> tuple[int, pl.DataFrame]:
        values = np.asarray(answer.to_arrow() if engine.name == "cuDF" else answer, np.float64)
        if np.isnan(values.sum()):
            values = values[~np.isnan(values)]
        return len(values), pl.DataFrame({"sum": values.sum(), "squares": np.square(values).sum()})


def rolling(engine: Engine, table: Any, by: str | None, seconds: int, statistic: str) -> Any:
    window = datetime.timedelta(seconds=seconds)
    if isinstance(engine, Copse | CopseFromHost):
        key = None if by is None else table[by]
        windows = copse.rolling(table["time"], window, key, context=engine.context)
        return getattr(windows, statistic)(table["value"])
    if isinstance(engine, Polars):
        wanted = getattr(pl.col("value"), f"rolling_{statistic}_by")("time", window)
        # Each of its engines is the quicker for one of these.
        if by is None:
            return table.lazy().select(wanted).collect(engine="in-memory")["value"]
        return table.lazy().select(wanted.over(by)).collect()["value"]
    from workloads import cudf_windows

    return cudf_windows.rolling(table, by, window, statistic)


def running(engine: Engine, table: Any, method: str) -> Any:
    if isinstance(engine, Copse | CopseFromHost):
        groups = copse.group_by(table["key"], context=engine.context)
        return (
            groups.cumcount() if method == "cumcount" else getattr(groups, method)(table["value"])
        )
    if isinstance(engine, Polars):
        value = pl.col("value")
        wanted = {
            "cumsum": value.cum_sum(),
            "cummax": value.cum_max(),
            "cumcount": value.cum_count() - 1,
            "shift": value.shift(),
            "rank": value.rank(),
        }[method]
        return table.lazy().select(wanted.over("key")).collect()["value"]
    from workloads import cudf_windows

    return cudf_windows.running(table, method)


def job(
    name: str, engines: tuple[Engine, ...], table: Input, call: Callable[..., Any], *rest: Any
) -> Job:
    return Job(name, engines, lambda e: partial(call, e, table(e), *rest), Totals(tolerance=1e-7))


class Windows(Suite):
    """`rows` are those of the running statistics. There are three ticks for every ten."""

    def _ticks(self, **shape: bool) -> Input:
        return Input(partial(ticks, self.rows * 3 // 10, **shape))

    def _sums(self, engines: tuple[Engine, ...], table: Input) -> Iterator[Job]:
        for name, window in ROLLING.items():
            yield job(f"sum, {name}", engines, table, rolling, *window, "sum")
        yield job("sum, 5,000 strings, 300 s", engines, table, rolling, "name", 300, "sum")

    def rolling(self) -> Iterator[Job]:
        """Rolling statistics of 0.3 N ticks in a day, on the device"""
        table = self._ticks()
        yield from self._sums(self.on_device, table)
        whole_day = {"5,000 symbols, a day": ("symbol", 86400), "one symbol, a day": (None, 86400)}
        for name, window in (ROLLING | whole_day).items():
            for statistic in ["sum"] * (name in whole_day) + ["min", "max", "std"]:
                yield job(f"{statistic}, {name}", (self.ours,), table, rolling, *window, statistic)
        for name in ("shuffled", "crowded"):
            table = self._ticks(**{name: True})
            yield job(f"sum, {name}, 300 s", (self.ours,), table, rolling, "symbol", 300, "sum")

    def running(self) -> Iterator[Job]:
        """Answers for each of N rows in N/100 groups, on the device"""
        table = Input(partial(grouped_rows, self.rows, "even"))
        yield job("cumsum", self.on_device, table, running, "cumsum")
        for method in ("cummax", "cumcount", "shift", "rank"):
            yield job(method, (self.ours,), table, running, method)
        for shape in ("crowded", "sorted", "few"):
            table = Input(partial(grouped_rows, self.rows, shape))
            yield job(f"cumsum, {shape}", self.on_device, table, running, "cumsum")

    def host(self) -> Iterator[Job]:
        """From columns of Polars to the host"""
        engines = CopseFromHost(self.context), Polars()
        yield from self._sums(engines, self._ticks())
        table = Input(partial(grouped_rows, self.rows, "even"))
        for method in ("cumsum", "shift", "rank"):
            yield job(method, engines, table, running, method)

    def cpu(self) -> Iterator[Job]:
        """The same on the CPU device"""
        engines = CopseFromHost(copse.Context("cpu")), Polars()
        yield from self._sums(engines, self._ticks())
        yield job(
            "cumsum", engines, Input(partial(grouped_rows, self.rows, "even")), running, "cumsum"
        )

    def small(self) -> Iterator[Job]:
        """One call on 1,000 rows, on the device"""
        engines = self.ours, Polars()
        yield from self._sums(engines, Input(partial(ticks, 1000)))
        for method in ("cumsum", "rank"):
            yield job(method, engines, Input(partial(grouped_rows, 1000, "even")), running, method)


def main() -> None:
    groups = ["rolling", "running", "host", "small", "cpu"]
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, groups)
    options = parser.parse_args()
    run_groups(Windows(int(options.rows)), groups, options)


if __name__ == "__main__":
    main()
