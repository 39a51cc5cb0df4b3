"""The jobs, each as Copse and its peers do it, from host columns to an answer on the host."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

import copse

Integers: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Way:
    run: Callable[[], Any]
    #: Brings the answer to a form that is the same for all the ways, outside the timing.
    normal: Callable[[Any], Any] = np.asarray
    #: Another call for the same answer. The quicker of the two counts.
    alternative: Callable[[], Any] | None = None


def on_polars(query: pl.LazyFrame, normal: Callable[[Any], Any]) -> Way:
    """Its default engine is the quicker on many rows, and that of its eager calls on few."""
    return Way(query.collect, normal, partial(query.collect, engine="in-memory"))


@dataclass(frozen=True)
class Setting:
    #: Those of the longer input.
    rows: int
    random: np.random.Generator
    #: The module, if it is to take part.
    cupy: Any

    def keys(self, share: float) -> Integers:
        """Distinct and shuffled, and that many for each row."""
        count = max(round(self.rows * share), 1)
        return self.random.permutation(np.cumsum(self.random.integers(1, 2**62 // count, count)))

    def groups(self, few: bool) -> Integers:
        return self.keys(min(1000 / self.rows, 0.1) if few else 0.1)

    def drawn(self, keys: Integers) -> Integers:
        return keys[self.random.integers(len(keys), size=self.rows)]

    def on_cupy(self, name: str, *columns: Integers) -> dict[str, Way]:
        def run() -> Any:
            return getattr(self.cupy, name)(*map(self.cupy.asarray, columns)).get()

        return {"CuPy": Way(run)} if self.cupy else {}


def searchsorted(given: Setting) -> dict[str, Way]:
    keys = np.sort(given.keys(0.1))
    queries = given.drawn(keys)
    return {
        "Copse": Way(lambda: copse.searchsorted(keys, queries)),
        "NumPy": Way(lambda: np.searchsorted(keys, queries)),
        **given.on_cupy("searchsorted", keys, queries),
    }


def built_index(given: Setting) -> dict[str, Way]:
    keys = np.sort(given.keys(1000))
    index = copse.SortedIndex(keys)
    # Each call has queries that are not in the CPU's cache, and all ways start with the same.
    batches = [given.drawn(keys) for _ in range(1000)]
    ours, theirs = iter(batches), iter(batches)
    return {
        "Copse": Way(lambda: index.lower_bound(next(ours))),
        "NumPy": Way(lambda: keys.searchsorted(next(theirs))),
    }


def isin(given: Setting) -> dict[str, Way]:
    keys = given.keys(0.2)
    known, queries = keys[: len(keys) // 2], given.drawn(keys)
    # A series' own `is_in` runs on one core.
    polars = pl.LazyFrame({"key": queries}).select(pl.col("key").is_in(pl.Series(known).implode()))
    return {
        "Copse": Way(lambda: copse.isin(queries, known)),
        "pandas": Way(partial(pd.Series(queries).isin, known)),
        "Polars": on_polars(polars, lambda table: table["key"].to_numpy()),
        **given.on_cupy("isin", queries, known),
    }


def _polars_join(left: pl.Series, right: pl.Series) -> Way:
    """In any order, which is quicker."""
    lefts = left.to_frame("key").with_row_index("left").lazy()
    rights = right.to_frame("key").with_row_index("right").lazy()
    return on_polars(
        lefts.join(rights, on="key").select("left", "right"),
        lambda pairs: pairs.sort("left").to_numpy().T,
    )


def join(given: Setting) -> dict[str, Way]:
    right = given.keys(0.1)
    left = given.drawn(right)
    return {
        "Copse": Way(lambda: copse.join(left, right)),
        "pandas": Way(
            lambda: pd.Index(right, copy=False).get_indexer(left),
            lambda rows: np.stack([np.arange(len(rows)), rows]),
        ),
        "Polars": _polars_join(pl.Series(left), pl.Series(right)),
    }


def string_join(given: Setting, as_arrow: bool) -> dict[str, Way]:
    right = pl.Series(given.keys(0.1)).cast(pl.String).str.zfill(19)
    left = right.gather(given.drawn(np.arange(len(right))))
    ours = [one.to_arrow().cast(pa.large_utf8()) if as_arrow else one for one in (left, right)]
    return {"Copse": Way(lambda: copse.join(ours[0], ours[1])), "Polars": _polars_join(left, right)}


def factorize(given: Setting) -> dict[str, Way]:
    values = given.drawn(given.keys(0.1))
    return {
        "Copse": Way(lambda: copse.factorize(values), np.concatenate),
        "pandas": Way(lambda: pd.factorize(values), np.concatenate),
    }


def unique(given: Setting) -> dict[str, Way]:
    values = given.keys(1)
    return {
        "Copse": Way(lambda: copse.unique(values)),
        "NumPy": Way(lambda: np.unique(values)),
        "Polars": on_polars(pl.LazyFrame({"key": values}).unique().sort("key"), np.ravel),
    }


def group_sum(given: Setting, few: bool) -> dict[str, Way]:
    keys = given.drawn(given.groups(few))
    values = given.random.integers(1000, size=given.rows)
    polars = pl.LazyFrame({"key": keys, "value": values}).group_by("key").sum()
    pandas = pd.DataFrame({"key": keys, "value": values})

    def ours() -> tuple[Integers, Integers]:
        groups = copse.group_by(keys)
        return groups.keys, groups.sum(values)

    return {
        "Copse": Way(ours, lambda answer: np.stack(answer)[:, np.argsort(answer[0])]),
        "pandas": Way(
            lambda: pandas.groupby("key", sort=False).sum(),
            lambda sums: sums.sort_index().reset_index().to_numpy().T,
        ),
        "Polars": on_polars(polars, lambda sums: sums.sort("key").to_numpy().T),
    }


def _trades_and_quotes(given: Setting) -> list[dict[str, Integers]]:
    """In the order of their times, as the peers need them."""
    return [
        {
            "time": np.sort(given.random.integers(2**50, size=count)),
            "symbol": given.random.integers(min(5000, given.rows // 100 + 1), size=count),
        }
        for count in (given.rows, given.rows // 3)
    ]


def asof_join(given: Setting) -> dict[str, Way]:
    trades, quotes = _trades_and_quotes(given)
    quotes["row"] = np.arange(len(quotes["time"]))
    pandas = pd.DataFrame(trades), pd.DataFrame(quotes)
    left, right = pl.LazyFrame(trades), pl.LazyFrame(quotes)
    columns = trades["time"], quotes["time"], trades["symbol"], quotes["symbol"]
    return {
        "Copse": Way(lambda: copse.asof_join(*columns)),
        "pandas": Way(
            lambda: pd.merge_asof(*pandas, on="time", by="symbol"),
            lambda table: table["row"].fillna(-1).to_numpy(),
        ),
        "Polars": on_polars(
            left.join_asof(right, on="time", by="symbol", check_sortedness=False),
            lambda table: table["row"].fill_null(-1).to_numpy(),
        ),
    }


def merge_asof(given: Setting) -> dict[str, Way]:
    trades, quotes = [
        pd.DataFrame(side | {name: given.random.random(len(side["time"])) for name in names})
        for side, names in zip(_trades_and_quotes(given), [("price", "size"), ("bid", "ask")])
    ]
    return {
        "Copse": Way(lambda: copse.merge_asof(trades, quotes, on="time", by="symbol")),
        "pandas": Way(lambda: pd.merge_asof(trades, quotes, on="time", by="symbol")),
    }


@dataclass(frozen=True)
class Job:
    prepare: Callable[[Setting], dict[str, Way]]
    rows: int
    #: Whether a smaller one is the same job.
    scales: bool = True


JOBS = {
    "searchsorted": Job(searchsorted, 10**8),
    "isin": Job(isin, 10**8),
    "join": Job(join, 10**8),
    "join of Arrow strings": Job(partial(string_join, as_arrow=True), 3 * 10**7),
    "join of Polars strings": Job(partial(string_join, as_arrow=False), 3 * 10**7),
    "factorize": Job(factorize, 10**8),
    "unique": Job(unique, 10**7),
    "sum of 1,000 groups": Job(partial(group_sum, few=True), 10**8),
    "sum of many groups": Job(partial(group_sum, few=False), 10**8),
    "asof_join": Job(asof_join, 3 * 10**7),
    "merge_asof": Job(merge_asof, 3 * 10**7),
    "a built index": Job(built_index, 1000, scales=False),
}
