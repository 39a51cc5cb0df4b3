"""One of each call on tables and arrays, with the same in Polars, to be timed on few rows."""

from collections.abc import Callable
from typing import Any

import polars as pl

import copse

#: It takes a table of id1, id4, v1, v2, v3 and a mask, and one of distinct id4 and a weight.
Call = Callable[[Any, Any], Any]


SMALL_CALLS: dict[str, tuple[Call, Call]] = {
    "a * b": (lambda t, _: t["v3"] * t["v1"],) * 2,
    "a < 50": (lambda t, _: t["v3"] < 50,) * 2,
    "a == string": (lambda t, _: t["id1"] == "id007",) * 2,
    "where": (
        lambda t, _: copse.where(t["mask"], t["v1"], t["v2"]),
        lambda t, _: t["v1"].zip_with(t["mask"], t["v2"]),
    ),
    "sum": (lambda t, _: float(t["v3"].sum()),) * 2,
    "cumsum": (lambda t, _: t["v1"].cumsum(), lambda t, _: t["v1"].cum_sum()),
    "assign": (lambda t, _: t.assign(w=t["v3"]), lambda t, _: t.with_columns(w=t["v3"])),
    "table[:10]": (lambda t, _: t[:10],) * 2,
    "table[mask]": (lambda t, _: t[t["mask"]], lambda t, _: t.filter(t["mask"])),
    "take": (lambda t, _: copse.take(t, t["id4"]), lambda t, _: t[t["id4"]]),
    "argsort": (
        lambda t, _: copse.argsort(t["v3"], descending=True),
        lambda t, _: t["v3"].arg_sort(descending=True),
    ),
    "sort": (lambda t, _: copse.sort(t, "v3"), lambda t, _: t.sort("v3")),
    "sort by strings": (
        lambda t, _: copse.sort(t, "id1"),
        lambda t, _: t.sort("id1", maintain_order=True),
    ),
    "drop_duplicates": (
        lambda t, _: copse.drop_duplicates(t, "id4"),
        lambda t, _: t.unique("id4", keep="first", maintain_order=True),
    ),
    "merge": (
        lambda t, other: copse.merge(t, other, on="id4"),
        lambda t, other: t.join(other, on="id4", maintain_order="left"),
    ),
    "merge_asof": (
        lambda t, other: copse.merge_asof(t, other, on="id4"),
        lambda t, other: (
            t.with_row_index()
            .sort("id4")
            .join_asof(other.sort("id4"), on="id4")
            .sort("index")
            .drop("index")
        ),
    ),
    "aggregate": (
        lambda t, _: copse.aggregate(t, ["id4"], v3=("v3", "sum")),
        lambda t, _: t.group_by("id4").agg(pl.sum("v3")),
    ),
    "aggregate by strings": (
        lambda t, _: copse.aggregate(t, ["id1"], v1=("v1", "sum"), v3=("v3", "mean")),
        lambda t, _: t.group_by("id1").agg(pl.sum("v1"), pl.mean("v3")),
    ),
}
