"""The keys of eight inner joins. Each maker gives the left and the right key as Arrow's tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from . import drawing
from .db_benchmark import id_strings, many_of, right_keys


def _tables(left: Any, right: Any) -> tuple[Any, Any]:
    return pa.table({"key": left}), pa.table({"key": right})


def _ninety(rows: int) -> tuple[Any, Any]:
    return _tables(drawing.uniform(rows, 100, "left"), drawing.shuffled(100, "right")[:90])


def _dense(rows: int, as_strings: bool) -> tuple[Any, Any]:
    count = many_of(rows)
    sides = drawing.uniform(rows, count, "left"), right_keys(count, "right")
    return _tables(*[id_strings(one, count + count // 10) if as_strings else one for one in sides])


def _pairs(rows: int) -> tuple[Any, Any]:
    count = max(rows // 10, 1)

    def split(ids: drawing.Numbers) -> Any:
        first = drawing.filled(len(ids), np.int32, "", lambda _, a, b: ids[a:b] // 1000)
        second = drawing.filled(len(ids), np.int32, "", lambda _, a, b: ids[a:b] % 1000)
        return pa.table({"first": first, "second": second})

    return split(drawing.uniform(rows, count, "left")), split(right_keys(count, "right"))


def _as_many(rows: int) -> tuple[Any, Any]:
    return _tables(drawing.shuffled(rows, "left"), right_keys(rows, "right"))


def _sparse(rows: int, is_skewed: bool = False, nulls: float = 0) -> tuple[Any, Any]:
    count = max(rows // 10, 1)
    keys = drawing.filled(count, np.int64, "right", lambda r, a, b: r.integers(2**62, size=b - a))
    chosen = (drawing.zipf if is_skewed else drawing.uniform)(rows, count, "left")
    missing = drawing.flags(rows, nulls, "nulls") if nulls else None
    return _tables(drawing.numbers(drawing.at(keys, chosen, origin=1), missing), keys)


KEY_PAIRS: dict[str, Callable[[int], tuple[Any, Any]]] = {
    "90 int32": _ninety,
    "N/100 dense int32": partial(_dense, as_strings=False),
    "N/100 strings": partial(_dense, as_strings=True),
    "N/10 pairs of int32": _pairs,
    "N dense int32": _as_many,
    "N/10 random int64": _sparse,
    "N/10 random int64, Zipf": partial(_sparse, is_skewed=True),
    "N/10 random int64, a tenth null": partial(_sparse, nulls=0.1),
}
