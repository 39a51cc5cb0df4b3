"""The tables of db-benchmark's ten group-bys and five joins, in Arrow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from . import drawing
from .drawing import Numbers, Random

IDS = ("id1", "id2", "id3", "id4", "id5", "id6")

QUESTIONS = {
    1: "sum v1 by id1",
    2: "sum v1 by id1, id2",
    3: "sum v1, mean v3 by id3",
    4: "mean v1, v2, v3 by id4",
    5: "sum v1, v2, v3 by id6",
    6: "median, std v3 by id4, id5",
    7: "max v1 - min v2 by id3",
    8: "the two largest v3 by id6",
    9: "squared correlation of v1, v2 by id2, id4",
    10: "sum v3, count by id1 to id6",
}

#: The keys of each question but the eighth, and its answers as `copse.aggregate` takes them.
AGGREGATES: dict[int, tuple[list[str], dict[str, tuple[Any, ...]]]] = {
    1: (["id1"], {"v1": ("v1", "sum")}),
    2: (["id1", "id2"], {"v1": ("v1", "sum")}),
    3: (["id3"], {"v1": ("v1", "sum"), "v3": ("v3", "mean")}),
    4: (["id4"], {name: (name, "mean") for name in ("v1", "v2", "v3")}),
    5: (["id6"], {name: (name, "sum") for name in ("v1", "v2", "v3")}),
    6: (["id4", "id5"], {"median": ("v3", "median"), "std": ("v3", "std")}),
    7: (["id3"], {"v1": ("v1", "max"), "v2": ("v2", "min")}),
    9: (["id2", "id4"], {"r": ("v1", "corr", "v2")}),
    10: (list(IDS), {"total": ("v3", "sum"), "count": (None, "count")}),
}

#: Each join's right table, key and kind.
JOINS = {
    "inner with the small": ("small", "id1", "inner"),
    "inner with the medium": ("medium", "id2", "inner"),
    "left with the medium": ("medium", "id2", "left"),
    "inner with the medium on strings": ("medium", "id5", "inner"),
    "inner with the big": ("big", "id3", "inner"),
}


@dataclass(frozen=True)
class Variant:
    #: The values of id1, id2, id4 and id5. Those of id3 and id6 are the rows over this.
    few: int = 100
    #: The rows go by id1 to id3, and also by id4 to id6.
    is_sorted: bool = False
    #: Their share of each column.
    nulls: float = 0
    is_skewed: bool = False


UNIFORM = Variant()
VARIANTS = {
    "10 groups": Variant(few=10),
    "2 groups": Variant(few=2),
    "sorted": Variant(is_sorted=True),
    "5% nulls": Variant(nulls=0.05),
    "Zipf": Variant(is_skewed=True),
}


def many_of(rows: int, variant: Variant = UNIFORM) -> int:
    """The values of id3 and id6."""
    return max(rows // variant.few, 1)


def _sorted_keys(rows: int, variant: Variant, seed: str) -> list[Numbers]:
    few, many = variant.few, many_of(rows, variant)

    def in_order(random: Random, first: int, end: int) -> Numbers:
        low, high = [few * few * many * one // rows for one in (first, end)]
        return np.sort(random.integers(low, max(high, low + 1), end - first))

    places = drawing.filled(rows, np.int64, seed, in_order)
    return [
        drawing.filled(rows, np.int32, "", lambda _, a, b: places[a:b] // step % count + 1)
        for step, count in [(few * many, few), (many, few), (1, many)]
    ]


def id_strings(ids: Numbers, count: int, digits: int = 10, nulls: Numbers | None = None) -> Any:
    return drawing.strings(drawing.at(drawing.padded_words(count, b"id", digits), ids), nulls)


def group_table(
    rows: int, variant: Variant = UNIFORM, names: Sequence[str] = (*IDS, "v1", "v2", "v3")
) -> Any:
    many = many_of(rows, variant)
    counts = dict.fromkeys(IDS, variant.few) | {"id3": many, "id6": many, "v1": 5, "v2": 15}
    in_order = {}
    if variant.is_sorted:
        keys = _sorted_keys(rows, variant, "id1") + _sorted_keys(rows, variant, "id4")
        in_order = dict(zip(IDS, keys))

    def column(name: str) -> Any:
        nulls = drawing.flags(rows, variant.nulls, f"nulls of {name}") if variant.nulls else None
        if name == "v3":
            return drawing.numbers(drawing.floats(rows, name), nulls)
        draw = drawing.zipf if variant.is_skewed and name in IDS else drawing.uniform
        values = in_order[name] if name in in_order else draw(rows, counts[name], name)
        if name in IDS[:3]:
            return id_strings(values, counts[name], 10 if name == "id3" else 3, nulls)
        return drawing.numbers(values, nulls)

    return pa.table({name: column(name) for name in names})


def right_keys(count: int, seed: str) -> Numbers:
    """Distinct and shuffled. Nine tenths of them lie from 1 to `count`."""
    return drawing.shuffled(count, seed, first=1 + count // 10)


def labels(ids: Numbers) -> Any:
    """Such as ``id7``."""

    def part(_: Random, first: int, end: int) -> Any:
        return pc.binary_join_element_wise("id", pa.array(ids[first:end]).cast(pa.string()), "")

    return pa.chunked_array(drawing.in_parts(len(ids), "", part))


def join_tables(rows: int) -> dict[str, Any]:
    """The left table, and the small, the medium and the big one."""
    counts = [max(rows // 10**6, 10), max(rows // 10**3, 10), rows]

    def table(ids: list[Numbers], value: str) -> Any:
        named = dict(zip(IDS, ids)) | dict(zip(IDS[3:], map(labels, ids)))
        return pa.table(named | {value: drawing.floats(len(ids[0]), value)})

    def right(level: int, seed: str) -> Any:
        others = [drawing.uniform(counts[level], n, f"{seed} {n}") for n in counts[:level]]
        return table([*others, right_keys(counts[level], seed)], "v2")

    left = [drawing.uniform(rows, count, f"left {i}") for i, count in enumerate(counts[:2])]
    return {
        "left": table([*left, drawing.shuffled(rows, "left")], "v1"),
        **{name: right(level, name) for level, name in enumerate(["small", "medium", "big"])},
    }
