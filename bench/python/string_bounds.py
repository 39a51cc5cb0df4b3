"""Times `lower_bound` in a built index of strings, checks every answer, and prints Markdown.

Keys and queries are on the device, and half of the queries are absent. On a GPU the peer is cuDF's
`lower_bound` in the sorted keys, if pylibcudf and CuPy are installed.
"""

import argparse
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
from run import figure, median_seconds, print_header, print_row

#: Each letter about as often as in English, so that many words start alike.
LETTERS = b"eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrr"
LETTERS += b"ddddlllluuucccmmmwwffggyyppbvkjxqz"
SECTIONS = ["articles", "downloads", "products", "users"]


def sorted_words(count: int, random: np.random.Generator) -> pl.Series:
    """Distinct ones of 4 to 14 letters."""
    # Short words repeat, so more are drawn.
    offsets = np.zeros(count * 9 // 8 + 10, np.int64)
    np.cumsum(random.integers(4, 15, len(offsets) - 1), out=offsets[1:])
    drawn = random.integers(len(LETTERS), size=offsets[-1], dtype=np.uint8)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.frombuffer(LETTERS, np.uint8)[drawn])]
    words = pl.Series(pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)).sort()
    words = words.filter(words.ne_missing(words.shift()))
    return words.gather(np.arange(count) * len(words) // count)


def urls_of_hosts(words: pl.Series) -> pl.Series:
    random = np.random.default_rng(2)
    hosts = sorted_words(100, random)
    folders = pl.Series([f"https://www.{host}.com/{one}/" for host in hosts for one in SECTIONS])
    places = random.integers(len(folders), size=len(words), dtype=np.int16)
    order = places.argsort(kind="stable")
    return folders.gather(places[order]) + words.gather(order) + ".html"


#: Each makes distinct strings in order from such words. A dot comes before every letter.
SHAPES: dict[str, Callable[[pl.Series], pl.Series]] = {
    "words": lambda words: words,
    "URLs with a common start": lambda words: "https://www.example.com/products/" + words + ".html",
    "URLs of 100 hosts": urls_of_hosts,
}

FORMS: dict[str, Callable[[pl.Series], Any]] = {
    "Arrow's `string`": lambda strings: strings.to_arrow().cast(pa.string()),
    "Arrow's `large_string`": lambda strings: strings.to_arrow(),
    "Polars' `String`": lambda strings: strings,
    "pandas' categorical": lambda strings: pd.Categorical(
        strings.to_arrow().dictionary_encode().to_pandas()
    ),
    "Python's objects": lambda strings: strings.to_numpy(),
    "a list": lambda strings: strings.to_list(),
}


@dataclass
class Data:
    #: Distinct and in order. The keys are half of them, and the queries are drawn from all.
    strings: pl.Series
    key_rows: Any
    query_rows: Any
    #: For each query, the number of keys that are less.
    ranks: Any

    @classmethod
    def draw(cls, keys: int, queries: int) -> "Data":
        random = np.random.default_rng(1)
        strings = sorted_words(2 * keys, random)
        key_rows = random.permutation(len(strings))[:keys].astype(np.int32)
        query_rows = random.integers(len(strings), size=queries, dtype=np.int32)
        is_key = np.zeros(len(strings), np.int32)
        is_key[key_rows] = 1
        before = np.cumsum(is_key, dtype=np.int32) - is_key
        return cls(strings, key_rows, query_rows, before[query_rows])


def checked_seconds(name: str, run: Callable[[], Any], expected: Any, budget: float) -> float:
    if not np.array_equal(np.asarray(run()), expected):
        sys.exit(f"The answers of {name} are wrong.")
    return median_seconds(run, budget)


def time_copse(data: Data, budget: float) -> tuple[float, float]:
    """The seconds of a build, and of the search."""
    strings = copse.Array(data.strings)
    keys, queries = strings[copse.Array(data.key_rows)], strings[copse.Array(data.query_rows)]

    def finished(call: Callable[[Any], Any], column: copse.Array) -> Any:
        result = call(column)
        strings.context.wait()
        return result

    search = partial(finished, copse.SortedIndex(keys).lower_bound, queries)
    return (
        median_seconds(partial(finished, copse.SortedIndex, keys), budget),
        checked_seconds("Copse", search, data.ranks, budget),
    )


def time_cudf(engine: Any, data: Data, budget: float) -> float:
    plc = importlib.import_module("pylibcudf")
    strings = engine.upload(pa.table({"all": data.strings.to_arrow().cast(pa.string())}))["all"]

    def gathered(rows: Any) -> Any:
        places = engine.upload(pa.table({"rows": rows}))["rows"]
        unchecked = plc.copying.OutOfBoundsPolicy.DONT_CHECK
        return plc.copying.gather(plc.Table([strings]), places, unchecked)

    keys, queries = gathered(np.sort(data.key_rows)), gathered(data.query_rows)

    def search() -> Any:
        order, nulls = [plc.types.Order.ASCENDING], [plc.types.NullOrder.AFTER]
        ranks = plc.search.lower_bound(keys, queries, order, nulls)
        engine.wait()
        return ranks

    if not np.array_equal(search().to_arrow().to_numpy(), data.ranks):
        sys.exit("The answers of cuDF are wrong.")
    return median_seconds(search, budget)


def print_device(options: argparse.Namespace, has_gpu: bool) -> None:
    engine = None
    if has_gpu and importlib.util.find_spec("pylibcudf") is not None:
        from workloads.cudf_engine import CuDF

        engine = CuDF()
    title = f"ms for {options.queries:,} queries in {options.keys:,} keys"
    print_header(title, "build", "`lower_bound`", *(["cuDF"] if engine else []))
    words = Data.draw(options.keys, options.queries)
    for shape in filter(options.filter.search, SHAPES):
        data = replace(words, strings=SHAPES[shape](words.strings))
        build, search = time_copse(data, options.seconds)
        cells = [shape, figure(1000 * build), figure(1000 * search)]
        if engine:
            peer = time_cudf(engine, data, options.seconds)
            cells.append(f"{figure(1000 * peer)} ({figure(peer / search)}x)")
        print_row(cells)


def print_host(options: argparse.Namespace) -> None:
    sizes = sorted({min(size, options.queries) for size in (1, 10**3, 10**5, options.queries)})
    data = Data.draw(options.keys, options.queries)
    keys = data.strings.gather(np.sort(data.key_rows))
    index = copse.SortedIndex(keys)
    ways: dict[str, tuple[Callable[[Any], Any], Callable[[pl.Series], Any]]]
    ways = {name: (index.lower_bound, form) for name, form in FORMS.items()}
    ways["Polars' own `search_sorted`"] = (
        partial(keys.search_sorted, side="left"),
        lambda strings: strings,
    )
    print_header(f"ms from host to host, in {options.keys:,} words", *(f"{n:,}" for n in sizes))
    for name, (search, form) in ways.items():
        cells = []
        for size in sizes:
            run = partial(search, form(data.strings.gather(data.query_rows[:size])))
            seconds = checked_seconds(name, run, data.ranks[:size], options.seconds)
            cells.append(figure(1000 * seconds))
        print_row([name, *cells])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=3 * 10**6)
    parser.add_argument("--queries", type=int, help="by default 3 x 10^7, or 10^6 with --host")
    parser.add_argument("--host", action="store_true", help="time each form of a host column")
    parser.add_argument("--filter", type=re.compile, default="", help="the shapes, by a pattern")
    parser.add_argument("--seconds", type=float, default=0.1, help="how long to repeat each call")
    options = parser.parse_args()
    options.queries = options.queries or (10**6 if options.host else 3 * 10**7)
    device = copse.Array([0]).context.device
    print(f"{device.name} ({device.platform})")
    if options.host:
        print_host(options)
    else:
        print_device(options, device.kind == "gpu")


if __name__ == "__main__":
    main()
