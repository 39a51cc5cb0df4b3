"""Times a new user's first calls, in new processes with empty and then full caches.

Every feature adds its first call to `calls`. The times include opening the device, but neither the
imports nor making the columns.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import copse

#: Where Copse, NVIDIA's driver, PoCL and Intel's driver for GPUs keep compiled code.
CACHE_VARIABLES = ("XDG_CACHE_HOME", "CUDA_CACHE_PATH", "POCL_CACHE_DIR", "NEO_CACHE_DIR")


@dataclass(frozen=True)
class Call:
    run: Callable[[], Any]
    #: The same answer from NumPy or pandas.
    plain: Callable[[], Any]


@dataclass(frozen=True)
class Cost:
    seconds: float
    #: Of all threads, and of the linkers that a driver starts.
    cpu_seconds: float


def best_cities(frame: Any, cities: Any) -> Any:
    sales = copse.Table(frame)
    sales = sales[sales["quantity"] < 24]
    sales = sales.assign(net=sales["price"] * (1 - sales["discount"]))
    totals = copse.aggregate(copse.merge(sales, cities, on="shop"), ["city"], net=("net", "sum"))
    return copse.sort(totals, "net", descending=True)[:10].to_pandas()["net"]


def best_cities_in_pandas(sales: Any, cities: Any) -> Any:
    sales = sales[sales["quantity"] < 24]
    sales = sales.assign(net=sales["price"] * (1 - sales["discount"]))
    return sales.merge(cities, on="shop").groupby("city")["net"].sum().nlargest(10)


def calls(rows: int) -> dict[str, Call]:
    random = np.random.default_rng(1)
    keys = random.integers(2**40, size=rows)
    ids, prices = random.integers(rows // 10 + 1, size=rows), random.random(rows)
    names = np.array([f"name{number}" for number in range(rows // 200 + 1)], object)
    symbols = names[random.integers(len(names), size=rows)]
    times = np.sort(random.integers(10**9, size=(2, rows)))
    trades = pd.DataFrame({"time": times[0], "symbol": symbols, "id": ids})
    quotes = pd.DataFrame({"time": times[1], "symbol": symbols[::-1], "bid": prices})
    shops = pd.DataFrame({"id": np.arange(rows // 20 + 1), "area": prices[: rows // 20 + 1]})
    index, groups = cache(lambda: copse.SortedIndex(keys)), cache(lambda: copse.group_by(ids))
    plain_groups = pd.Series(prices).groupby(ids, sort=False)
    sales = pd.DataFrame({"shop": ids // 2, "quantity": keys % 50, "price": prices})
    sales["discount"] = keys % 11 / 100
    cities = pd.DataFrame({"shop": shops["id"], "city": names[shops["id"] % len(names)]})
    places = random.random((rows, 3), np.float32)
    backwards = places[::-1].copy()
    return {
        "SortedIndex": Call(lambda: len(index()), lambda: rows),
        "lower_bound": Call(
            lambda: index().lower_bound(keys + 1), lambda: np.sort(keys).searchsorted(keys + 1)
        ),
        "join of strings": Call(
            lambda: copse.join(symbols, names)[1], lambda: pd.Index(names).get_indexer(symbols)
        ),
        "merge": Call(
            lambda: copse.merge(trades, shops, how="left", on="id")["area"],
            lambda: trades.merge(shops, how="left", on="id")["area"],
        ),
        "merge_asof": Call(
            lambda: copse.merge_asof(trades, quotes, on="time", by="symbol")["bid"],
            lambda: pd.merge_asof(trades, quotes, on="time", by="symbol")["bid"],
        ),
        "mean": Call(lambda: groups().mean(prices), plain_groups.mean),
        "max": Call(lambda: groups().max(prices), plain_groups.max),
        "unique": Call(lambda: copse.unique(ids), lambda: np.unique(ids)),
        "argsort": Call(lambda: copse.argsort(prices), lambda: prices.argsort(kind="stable")),
        "isin": Call(lambda: copse.isin(ids, keys % rows), lambda: np.isin(ids, keys % rows)),
        "a query on tables": Call(
            lambda: best_cities(sales, cities), lambda: best_cities_in_pandas(sales, cities)
        ),
        "a rolling sum": Call(
            lambda: copse.rolling(np.arange(rows), 3).sum(prices),
            lambda: pd.Series(prices).rolling(3, min_periods=1).sum(),
        ),
        "overlap_join": Call(
            lambda: copse.overlap_join(keys, None, keys, keys, symbols, symbols, "left")[0],
            lambda: np.arange(rows).repeat(
                pd.Series(keys).groupby([keys, symbols]).transform("size")
            ),
        ),
        "lower_bound of strings": Call(
            lambda: copse.SortedIndex(names).lower_bound(symbols),
            lambda: np.sort(names).searchsorted(symbols),
        ),
        "nearest points": Call(
            lambda: copse.PointIndex(places).nearest(backwards)[0].ravel(),
            lambda: np.arange(rows)[::-1],
        ),
    }


def clocks() -> np.ndarray[Any, np.dtype[np.float64]]:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.time(), time.process_time() + children.ru_utime + children.ru_stime])


def make_calls(names: list[str], rows: int) -> None:
    """Prints what each has cost."""
    known, costs = calls(rows), []
    for name in names:
        start = clocks()
        answer = known[name].run()
        costs.append((clocks() - start).tolist())
        if not np.allclose(answer, known[name].plain(), rtol=1e-12, atol=0, equal_nan=True):
            sys.exit(f"The answer of {name} is wrong.")
    print(json.dumps(costs))


def in_new_process(names: list[str], rows: int, caches: str) -> list[Cost]:
    environment = os.environ | dict.fromkeys(CACHE_VARIABLES, caches) | {"COPSE_CACHE": "on"}
    command = [sys.executable, "-B", __file__, "--rows", str(rows), "--once", *names]
    return [Cost(*one) for one in json.loads(subprocess.check_output(command, env=environment))]


def total(costs: list[Cost]) -> Cost:
    return Cost(*map(sum, zip(*map(astuple, costs))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000, help="the length of the columns")
    parser.add_argument("--repeat", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--alone", action="store_true", help="also time each call as the only one")
    parser.add_argument(
        "--once", nargs="*", metavar="CALL", help="only make the calls, with the caches as they are"
    )
    options = parser.parse_args()
    names = list(calls(1))
    if options.once is not None:
        return make_calls(options.once or names, options.rows)

    tries: dict[str, list[list[Cost]]] = {"empty caches": [], "full caches": []}
    for _ in range(options.repeat):
        with tempfile.TemporaryDirectory() as caches:
            for earlier in tries.values():
                costs = in_new_process(names, options.rows, caches)
                earlier.append([*costs, total(costs)])
    runs = {state: min(all_, key=lambda one: one[-1].seconds) for state, all_ in tries.items()}
    for name in names if options.alone else []:
        with tempfile.TemporaryDirectory() as caches:
            runs.setdefault("alone", []).extend(in_new_process([name], options.rows, caches))

    device = copse.Context().device
    print(f"{device.name} ({device.platform}); {options.rows:,} rows\n")
    print(f"| seconds (of CPU time) | {' | '.join(runs)} |\n|---|{'--:|' * len(runs)}")
    for line, name in enumerate([*names, "all"]):
        cells = [
            "".join(f"{one.seconds:.2f} ({one.cpu_seconds:.2f})" for one in costs[line : line + 1])
            for costs in runs.values()
        ]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
