"""TPC-H's queries 1, 3, 6 and 18, and the columns that they read.

The values follow the distributions of the specification's section 4.2.3, but are not those of its
own generator, so the answers are not the published ones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl
import pyarrow as pa

import copse

from . import drawing
from .drawing import Numbers, Random

Frame = TypeVar("Frame")

_SEGMENTS = ["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"]
_FIRST_DAY, _TODAY, _LAST_DAY = np.array(["1992-01-01", "1995-06-17", "1998-12-31"], "M8[D]").view(
    np.int64
)


@dataclass(frozen=True)
class Tables(Generic[Frame]):
    customer: Frame
    orders: Frame
    lineitem: Frame

    def map(self, convert: Callable[[Frame], Any]) -> "Tables[Any]":
        return Tables(convert(self.customer), convert(self.orders), convert(self.lineitem))


def _money(cents: Numbers) -> Any:
    halves = np.zeros((len(cents), 2), np.int64)
    halves[:, 0] = cents
    return pa.Array.from_buffers(pa.decimal128(15, 2), len(cents), [None, pa.py_buffer(halves)])


def _dates(days: Numbers) -> Any:
    return pa.array(days.astype(np.int32), pa.date32())


def _letters(words: list[str], chosen: Numbers) -> Any:
    return pa.array(words).take(chosen.astype(np.int8))


def generate(scale: float) -> Tables[Any]:
    """As Arrow's tables."""
    customers, parts = max(round(150_000 * scale), 3), max(round(200_000 * scale), 1)

    def orders_and_lines(random: Random, first: int, end: int) -> tuple[Any, Any]:
        numbers = np.arange(first, end)
        # Only the first 8 of every 32 keys are used, and every third customer has no order.
        keys = numbers // 8 * 32 + numbers % 8 + 1
        buyers = random.integers(customers * 2 // 3, size=len(keys)) * 3 // 2 + 1
        ordered = random.integers(_FIRST_DAY, _LAST_DAY - 150, len(keys))
        lines = random.integers(1, 8, len(keys))

        def drawn(low: int, high: int) -> Numbers:
            return random.integers(low, high + 1, int(lines.sum()), np.int32)

        quantity, part, discount, tax = drawn(1, 50), drawn(1, parts), drawn(0, 10), drawn(0, 8)
        price = quantity.astype(np.int64) * (90_000 + part // 10 % 20_001 + 100 * (part % 1000))
        shipped = ordered.repeat(lines) + drawn(1, 121)
        returned = np.where(shipped + drawn(1, 30) <= _TODAY, drawn(0, 1), 2)
        charged = price * (100 + tax) * (100 - discount) // 10_000
        orders = {
            "orderkey": keys,
            "custkey": buyers,
            "totalprice": _money(np.add.reduceat(charged, lines.cumsum() - lines)),
            "orderdate": _dates(ordered),
            "shippriority": np.zeros(len(keys), np.int32),
        }
        lineitem = {
            "orderkey": keys.repeat(lines),
            "quantity": _money(100 * quantity),
            "price": _money(price),
            "discount": _money(discount),
            "tax": _money(tax),
            "returnflag": _letters(["R", "A", "N"], returned),
            "linestatus": _letters(["F", "O"], shipped > _TODAY),
            "shipdate": _dates(shipped),
        }
        return pa.table(orders), pa.table(lineitem)

    customer = {
        "custkey": np.arange(1, customers + 1),
        "name": drawing.strings(drawing.padded_words(customers, b"Customer#", 9)[1:]),
        "segment": _letters(_SEGMENTS, drawing.uniform(customers, 5, "segment") - 1),
    }
    orders, lines = zip(*drawing.in_parts(10 * customers, "orders", orders_and_lines))
    return Tables(pa.table(customer), pa.concat_tables(orders), pa.concat_tables(lines))


def _large_quantity(orders: int) -> int:
    """The specification's 300 leaves some 50 orders in a million, and so none of a small table."""
    return 300 if orders >= 150_000 else 200


def _copse_1(tables: Tables[copse.Table]) -> Any:
    lines = tables.lineitem
    wanted = lines[["returnflag", "linestatus", "quantity", "price", "discount", "tax"]]
    lines = wanted[lines["shipdate"] <= date(1998, 9, 2)]
    net = lines["price"] * (1 - lines["discount"])
    totals = copse.aggregate(
        lines.assign(net=net, charge=net * (1 + lines["tax"])),
        ["returnflag", "linestatus"],
        sum_quantity=("quantity", "sum"),
        sum_price=("price", "sum"),
        sum_net=("net", "sum"),
        sum_charge=("charge", "sum"),
        mean_quantity=("quantity", "mean"),
        mean_price=("price", "mean"),
        mean_discount=("discount", "mean"),
        count=(None, "count"),
    )
    return copse.sort(totals, ["returnflag", "linestatus"])


def _polars_1(tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
    net = pl.col("price") * (1 - pl.col("discount"))
    return (
        tables.lineitem.filter(pl.col("shipdate") <= date(1998, 9, 2))
        .with_columns(net=net, charge=net * (1 + pl.col("tax")))
        .group_by("returnflag", "linestatus")
        .agg(
            pl.sum("quantity", "price", "net", "charge").name.prefix("sum_"),
            pl.mean("quantity", "price", "discount").name.prefix("mean_"),
            count=pl.len(),
        )
        .sort("returnflag", "linestatus")
    )


def _copse_3(tables: Tables[copse.Table]) -> Any:
    customer, orders, lines, day = (
        tables.customer,
        tables.orders,
        tables.lineitem,
        date(1995, 3, 15),
    )
    builders = customer[["custkey"]][customer["segment"] == "BUILDING"]
    early = orders[["orderkey", "custkey", "orderdate", "shippriority"]][orders["orderdate"] < day]
    late = lines[["orderkey", "price", "discount"]][lines["shipdate"] > day]
    lines = copse.merge(late, copse.merge(early, builders, on="custkey"), on="orderkey")
    totals = copse.aggregate(
        lines.assign(net=lines["price"] * (1 - lines["discount"])),
        ["orderkey", "orderdate", "shippriority"],
        revenue=("net", "sum"),
    )
    return copse.sort(totals, ["revenue", "orderdate"], descending=[True, False])[:10]


def _polars_3(tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
    day = date(1995, 3, 15)
    builders = tables.customer.filter(pl.col("segment") == "BUILDING")
    early = tables.orders.filter(pl.col("orderdate") < day).join(builders, on="custkey")
    return (
        tables.lineitem.filter(pl.col("shipdate") > day)
        .join(early, on="orderkey")
        .group_by("orderkey", "orderdate", "shippriority")
        .agg(revenue=(pl.col("price") * (1 - pl.col("discount"))).sum())
        .sort("revenue", "orderdate", descending=[True, False])
        .head(10)
    )


def _is_forecast(column: Callable[[str], Any]) -> Any:
    shipped, discount = column("shipdate"), column("discount")
    in_year = (shipped >= date(1994, 1, 1)) & (shipped < date(1995, 1, 1))
    near_six = (discount >= Decimal("0.05")) & (discount <= Decimal("0.07"))
    return in_year & near_six & (column("quantity") < 24)


def _copse_6(tables: Tables[copse.Table]) -> Any:
    lines = tables.lineitem[["price", "discount"]][_is_forecast(tables.lineitem.__getitem__)]
    return copse.aggregate(
        lines.assign(gain=lines["price"] * lines["discount"]), [], revenue=("gain", "sum")
    )


def _polars_6(tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
    lines = tables.lineitem.filter(_is_forecast(pl.col))
    return lines.select(revenue=(pl.col("price") * pl.col("discount")).sum())


_SHOWN_BY_18 = ["name", "custkey", "orderkey", "orderdate", "totalprice", "quantity"]


def _copse_18(tables: Tables[copse.Table]) -> Any:
    sizes = copse.aggregate(tables.lineitem, ["orderkey"], quantity=("quantity", "sum"))
    large = sizes[sizes["quantity"] > _large_quantity(len(tables.orders))]
    orders = copse.merge(tables.orders, large, on="orderkey")
    named = copse.merge(orders, tables.customer[["custkey", "name"]], on="custkey")[_SHOWN_BY_18]
    return copse.sort(named, ["totalprice", "orderdate"], descending=[True, False])[:100]


def _polars_18(tables: Tables[pl.LazyFrame]) -> pl.LazyFrame:
    least = _large_quantity(tables.orders.select(pl.len()).collect().item())
    sizes = tables.lineitem.group_by("orderkey").agg(pl.sum("quantity"))
    return (
        tables.orders.join(sizes.filter(pl.col("quantity") > least), on="orderkey")
        .join(tables.customer, on="custkey")
        .select(_SHOWN_BY_18)
        .sort("totalprice", "orderdate", descending=[True, False])
        .head(100)
    )


BY_COPSE = {1: _copse_1, 3: _copse_3, 6: _copse_6, 18: _copse_18}
BY_POLARS = {1: _polars_1, 3: _polars_3, 6: _polars_6, 18: _polars_18}
