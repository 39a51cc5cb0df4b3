"""The same jobs in Copse and in Polars. cudf_engine.py has them in cuDF."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import polars as pl

import copse

from .db_benchmark import AGGREGATES


class Engine(ABC):
    """A library. Its tables are those that `upload` gives, and each job gives one too."""

    name: str

    @property
    def storage(self) -> object:
        """Engines with the same take each other's tables."""
        return self

    @abstractmethod
    def upload(self, table: Any) -> Any:
        """From one of Arrow's."""

    @abstractmethod
    def wait(self) -> None: ...

    @abstractmethod
    def download(self, table: Any) -> pl.DataFrame: ...

    def size(self, table: Any) -> int:
        return len(table)

    def select(self, table: Any, names: Sequence[str]) -> Any:
        return table[list(names)]

    def every(self, table: Any, step: int) -> Any:
        return table[::step]

    @abstractmethod
    def multiples(self, table: Any, name: str, step: int) -> Any:
        """The rows in which that column is a multiple of the step."""

    @abstractmethod
    def below(self, table: Any, name: str, limit: str) -> Any: ...

    @abstractmethod
    def question(self, table: Any, number: int) -> Any: ...

    @abstractmethod
    def pairs(self, left: Any, right: Any) -> Any:
        """The rows ``left`` and ``right`` of the inner join on all columns."""

    @abstractmethod
    def merge(self, left: Any, right: Any, on: str, how: str) -> Any:
        """The right's names that the left has too end in ``_right``."""

    @abstractmethod
    def sort(self, table: Any, by: Sequence[str]) -> Any:
        """Stable."""

    @abstractmethod
    def filter(self, table: Any, masks: Any) -> Any:
        """By the column ``mask`` of the second table."""

    @abstractmethod
    def product(self, table: Any) -> Any:
        """``v3 * weight``"""

    @abstractmethod
    def filtered_sum(self, table: Any) -> float:
        """Of that product, where ``id4 < 25`` and ``v3 >= 50``. It alone gives no table."""


def _polars_aggregate(column: str | None, operation: str, *others: str) -> pl.Expr:
    if column is None:
        return pl.len()
    made: pl.Expr = pl.corr(column, *others) if others else getattr(pl.col(column), operation)()
    return made


class Polars(Engine):
    """Lazy, on tables in memory. Where order is not asked for, it may give any."""

    name = "Polars"
    storage = "Polars"

    def upload(self, table: Any) -> Any:
        return pl.DataFrame(table)

    def wait(self) -> None:
        pass

    def download(self, table: Any) -> pl.DataFrame:
        return pl.DataFrame(table)

    def multiples(self, table: Any, name: str, step: int) -> Any:
        return table.lazy().filter(pl.col(name) % step == 0).collect()

    def below(self, table: Any, name: str, limit: str) -> Any:
        return table.lazy().filter(pl.col(name) < limit).collect()

    def question(self, table: Any, number: int) -> Any:
        if number == 8:
            largest = table.lazy().drop_nulls("v3").group_by("id6").agg(pl.col("v3").top_k(2))
            return largest.explode("v3").collect()
        keys, named = AGGREGATES[number]
        wanted = {name: _polars_aggregate(*one) for name, one in named.items()}
        groups = table.lazy().group_by(keys).agg(**wanted)
        if number == 7:
            groups = groups.select(*keys, range=pl.col("v1") - pl.col("v2"))
        if number == 9:
            groups = groups.select(*keys, r2=pl.col("r") ** 2)
        return groups.collect()

    def pairs(self, left: Any, right: Any) -> Any:
        sides = left.lazy().with_row_index("left"), right.lazy().with_row_index("right")
        return sides[0].join(sides[1], on=left.columns).select("left", "right").collect()

    def merge(self, left: Any, right: Any, on: str, how: str) -> Any:
        return left.lazy().join(right.lazy(), on=on, how=how).collect()

    def sort(self, table: Any, by: Sequence[str]) -> Any:
        return table.lazy().sort(by, maintain_order=True).collect()

    def filter(self, table: Any, masks: Any) -> Any:
        return table.filter(masks["mask"])

    def product(self, table: Any) -> Any:
        return table.lazy().select(product=pl.col("v3") * pl.col("weight")).collect()

    def filtered_sum(self, table: Any) -> float:
        kept = table.lazy().filter(pl.col("id4") < 25, pl.col("v3") >= 50)
        return float(kept.select((pl.col("v3") * pl.col("weight")).sum()).collect().item())


def copse_question(table: Any, number: int, context: copse.Context) -> Any:
    """From a `copse.Table` or one of Polars to the same kind."""
    if number == 8:
        groups = copse.group_by(table["id6"], context=context)
        rows = groups.head(2, by=table["v3"], descending=True)
        return copse.take(table[["id6", "v3"]], rows, context=context)
    keys, named = AGGREGATES[number]
    groups = copse.aggregate(table, keys, context=context, **named)
    if number not in (7, 9):
        return groups
    last = (
        {"range": groups["v1"] - groups["v2"]} if number == 7 else {"r2": groups["r"] * groups["r"]}
    )
    is_table = isinstance(groups, copse.Table)
    return groups[keys].assign(**last) if is_table else groups[keys].with_columns(**last)


class Copse(Engine):
    """On tables that stay on the device."""

    name = "Copse"

    def __init__(self, context: copse.Context) -> None:
        self.context = context

    def upload(self, table: Any) -> Any:
        return copse.Table(table, context=self.context)

    def wait(self) -> None:
        self.context.wait()

    def download(self, table: Any) -> pl.DataFrame:
        return pl.DataFrame(table.to_polars())

    def multiples(self, table: Any, name: str, step: int) -> Any:
        return table[table[name] % step == 0]

    def below(self, table: Any, name: str, limit: str) -> Any:
        return table[table[name] < limit]

    def question(self, table: Any, number: int) -> Any:
        return copse_question(table, number, self.context)

    def pairs(self, left: Any, right: Any) -> Any:
        keys = [tuple(side[name] for name in side.columns) for side in (left, right)]
        return copse.Table(dict(zip(["left", "right"], copse.join(keys[0], keys[1]))))

    def merge(self, left: Any, right: Any, on: str, how: str) -> Any:
        return copse.merge(left, right, how, on, suffixes=("", "_right"))

    def sort(self, table: Any, by: Sequence[str]) -> Any:
        return copse.sort(table, list(by))

    def filter(self, table: Any, masks: Any) -> Any:
        return table[masks["mask"]]

    def product(self, table: Any) -> Any:
        return copse.Table({"product": table["v3"] * table["weight"]})

    def filtered_sum(self, table: Any) -> float:
        kept = table[["v3", "weight"]][(table["id4"] < 25) & (table["v3"] >= 50)]
        return float((kept["v3"] * kept["weight"]).sum())


class CopseFromHost(Polars):
    """Copse's group-bys, from a table of Polars to one."""

    name = "Copse"

    def __init__(self, context: copse.Context) -> None:
        self.context = context

    def question(self, table: Any, number: int) -> Any:
        return copse_question(table, number, self.context)
