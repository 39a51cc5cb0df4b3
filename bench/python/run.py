"""Times Copse's Python calls beside their peers, checks the answers, and prints Markdown."""

import argparse
import importlib
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import copse
from card_jobs import CARD_JOBS
from jobs import JOBS, Job, Setting
from table_jobs import TABLE_JOBS

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = {
    "NumPy": "#56b4e9",
    "pandas": "#0072b2",
    "Polars": "#e69f00",
    "CuPy": "#009e73",
    "PyTorch": "#d55e00",
}

# After so long without a call, Copse holds no idle pages.
REST_SECONDS = 2.5


@dataclass(frozen=True)
class Result:
    rows: int
    seconds: dict[str, float]
    #: How far the process grew in Copse's first call, beyond the answer.
    extra_bytes: int

    def speed_over(self, peer: str) -> float:
        return self.seconds[peer] / self.seconds["Copse"]


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def with_growth(run: Callable[[], Any]) -> tuple[Any, int]:
    sizes, done = [resident_bytes()], threading.Event()

    def watch() -> None:
        while not done.wait(0.001):
            sizes.append(resident_bytes())

    threading.Thread(target=watch).start()
    try:
        return run(), max(*sizes, resident_bytes()) - sizes[0]
    finally:
        done.set()


def timed(run: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return run(), time.perf_counter() - start


def median_seconds(run: Callable[[], Any], budget: float) -> float:
    """Of 3 to 501 calls, or of fewer if they take ten times the budget."""
    times: list[float] = []
    while len(times) < 501 and sum(times) <= (10 * budget if len(times) < 3 else budget):
        times.append(timed(run)[1])
    return statistics.median(times)


def measure(job: Job, rows: int, options: argparse.Namespace) -> Result:
    cupy = importlib.import_module("cupy") if options.cupy else None
    ways = job.prepare(Setting(rows, np.random.default_rng(1), cupy))
    rest = REST_SECONDS if options.memory else 0
    time.sleep(rest)
    answer, growth = with_growth(ways["Copse"].run)
    expected = np.array(ways["Copse"].normal(answer))
    time.sleep(rest)
    with_answer = resident_bytes()
    del answer
    time.sleep(rest)
    growth -= with_answer - resident_bytes()
    seconds = {"Copse": median_seconds(ways.pop("Copse").run, options.seconds)}
    for name, way in ways.items():
        times = []
        for run in filter(None, (way.run, way.alternative)):
            answer, first = timed(run)
            if not np.array_equal(way.normal(answer), expected, equal_nan=True):
                sys.exit(f"On {rows:,} rows, the answers of Copse and {name} differ.")
            del answer
            # These two have nothing to warm up that would show in a call of seconds.
            is_long = name in ("NumPy", "pandas") and first >= 3
            times.append(first if is_long else median_seconds(run, options.seconds))
        seconds[name] = min(times)
    return Result(rows, seconds, max(growth, 0))


def import_seconds() -> float:
    script = "import time, numpy; start = time.time(); import copse; print(time.time() - start)"
    return statistics.median(
        float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)
    )


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print("|---|" + "--:|" * (len(titles) - 1))


def peers_of(options: argparse.Namespace) -> list[str]:
    if options.on_card:
        return ["CuPy", "PyTorch"]
    if options.tables:
        return ["pandas", "Polars"]
    return ["NumPy", "pandas", "Polars", *(["CuPy"] if options.cupy else [])]


def print_times(name: str, result: Result, options: argparse.Namespace) -> None:
    peers = [
        f"{figure(1000 * result.seconds[peer])} ({figure(result.speed_over(peer))}x)"
        if peer in result.seconds
        else ""
        for peer in peers_of(options)
    ]
    ours = figure(1000 * result.seconds["Copse"])
    memory = [f"{result.extra_bytes / 2**20:,.0f}"] * options.memory
    print_row([name, f"{result.rows:,}", ours, *peers, *memory])


def print_break_even(name: str, job: Job, largest: Result, options: argparse.Namespace) -> None:
    sizes = [size for power in range(2, 8) for size in (10**power, 3 * 10**power)]
    results = [*(measure(job, size, options) for size in sizes if size < largest.rows), largest]

    def wins_from(peer: str) -> str:
        lost = max((one.rows for one in results if one.speed_over(peer) < 1), default=0)
        return next((f"{one.rows:,}" for one in results if one.rows > lost), "never")

    peers = peers_of(options)
    print_row([name, *(wins_from(peer) if peer in largest.seconds else "" for peer in peers)])


def draw(results: dict[str, Result], title: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    # Text stays text, and the same figures give the same file.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "copse", "font.size": 9})
    plot = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = plot.add_subplot(axisbelow=True, xscale="log", title=title)
    for peer, colour in COLOURS.items():
        places = [
            (result.speed_over(peer), line)
            for line, result in enumerate(results.values())
            if peer in result.seconds
        ]
        if places:
            axes.plot(*zip(*places), "o", color=colour, label=peer)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_yticks(range(len(results)), [f"{name}, {one.rows:,}" for name, one in results.items()])
    axes.invert_yaxis()
    axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Copse's speed over the peer's, from the columns to the answer")
    axes.grid(color="#e8e8e8")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    plot.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", type=re.compile, default="", help="the jobs, by a pattern")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the numbers of rows")
    parser.add_argument("--seconds", type=float, default=0.3, help="how long to repeat each call")
    parser.add_argument("--cupy", action="store_true", help="time CuPy too, with its copies")
    parser.add_argument("--on-card", action="store_true", help="the jobs on CUDA tensors instead")
    parser.add_argument("--tables", action="store_true", help="the jobs on whole tables instead")
    parser.add_argument("--memory", action="store_true", help="tell how far the process grows too")
    parser.add_argument("--break-even", action="store_true", help="find the sizes that Copse wins")
    parser.add_argument("--plot", type=Path, metavar="SVG", help="draw the ratios there")
    options = parser.parse_args()

    device = copse.Array([0]).context.device
    cores = len(os.sched_getaffinity(0))
    jobs = CARD_JOBS if options.on_card else TABLE_JOBS if options.tables else JOBS
    peers = peers_of(options)
    modules = [importlib.import_module(peer.lower().replace("pytorch", "torch")) for peer in peers]
    versions = [f"{peer} {module.__version__}" for peer, module in zip(peers, modules)]
    print(f"{device.name} ({device.platform}); {cores} cores; {', '.join(versions)}")
    print(f"The import takes {figure(1000 * import_seconds())} ms beyond NumPy's.")
    memory = ["Copse's extra MiB"] * options.memory
    print_header("ms (Copse's speed over it)", "rows", "Copse", *peers, *memory)
    results = {}
    for name, job in jobs.items():
        if options.filter.search(name):
            rows = max(round(job.rows * options.scale), 100) if job.scales else job.rows
            results[name] = measure(job, rows, options)
            print_times(name, results[name], options)
    if options.plot:
        title = f"On {cores} CPU cores, with no GPU" if device.kind == "cpu" else device.name
        draw(results, title, options.plot)
    if options.break_even:
        print_header("rows from which Copse wins", *peers)
        for name, result in results.items():
            if jobs[name].scales:
                print_break_even(name, jobs[name], result, options)


if __name__ == "__main__":
    main()
