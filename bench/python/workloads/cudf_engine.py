"""The jobs in cuDF, through pylibcudf, with a pooled allocator. A table is a dict of columns."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import cupy
import numpy as np
import polars as pl
import pyarrow as pa
import pylibcudf as plc
import rmm

from .db_benchmark import AGGREGATES
from .engines import Engine

Columns: TypeAlias = dict[str, Any]

# Copse has the rest of the card.
_POOL_SHARE = 0.45

_OPERATOR = plc.binaryop.BinaryOperator
_BOOL, _FLOAT = plc.DataType(plc.TypeId.BOOL8), plc.DataType(plc.TypeId.FLOAT64)
_WITH_NULLS = plc.types.NullPolicy.INCLUDE
_UNCHECKED = plc.copying.OutOfBoundsPolicy.DONT_CHECK


def _table(columns: Columns, names: Sequence[str] | None = None) -> Any:
    return plc.Table([columns[name] for name in (columns if names is None else names)])


def _named(names: Any, table: Any) -> Columns:
    return dict(zip(names, table.columns()))


def _scalar(value: Any, like: Any = None) -> Any:
    return plc.Scalar.from_py(value, None if like is None else like.type())


def _apply(left: Any, operator: Any, right: Any, type_: Any = _BOOL) -> Any:
    return plc.binaryop.binary_operation(left, right, operator, type_)


def _kept(columns: Columns, mask: Any) -> Columns:
    return _named(columns, plc.stream_compaction.apply_retention_mask(_table(columns), mask))


def _gathered(columns: Columns, rows: Any, policy: Any = _UNCHECKED) -> Columns:
    return _named(columns, plc.copying.gather(_table(columns), rows, policy))


def _without_nulls(columns: Columns, names: Sequence[str]) -> Columns:
    if not any(columns[name].null_count() for name in names):
        return columns
    places = [list(columns).index(name) for name in names]
    return _named(columns, plc.stream_compaction.drop_nulls(_table(columns), places, len(places)))


def _grouped(keys: Any, requests: Sequence[tuple[Any, list[Any]]], **order: Any) -> list[Any]:
    """The keys, and then the answer of each aggregation."""
    asked = [plc.groupby.GroupByRequest(values, wanted) for values, wanted in requests]
    found, answers = plc.groupby.GroupBy(keys, _WITH_NULLS, **order).aggregate(asked)
    return [column for table in (found, *answers) for column in table.columns()]


def _stably_sorted(columns: Columns, by: Sequence[str], order: Any) -> Columns:
    nulls = [plc.types.NullOrder.AFTER] * len(by)
    whole = plc.sorting.stable_sort_by_key(
        _table(columns), _table(columns, by), [order] * len(by), nulls
    )
    return _named(columns, whole)


def _two_largest_by_maxima(columns: Columns) -> Columns:
    keys, values = columns["id6"], columns["v3"]
    rows = _grouped(plc.Table([keys]), [(values, [plc.aggregation.argmax()])])[1]
    everything = plc.Table([plc.Column.from_scalar(_scalar(True), keys.size())])
    others = _kept(columns, plc.copying.scatter([_scalar(False)], rows, everything).columns()[0])
    seconds = _grouped(plc.Table([others["id6"]]), [(others["v3"], [plc.aggregation.max()])])
    both = plc.concatenate.concatenate([_table(_gathered(columns, rows)), plc.Table(seconds)])
    return _named(columns, both)


def _two_largest_by_sorts(columns: Columns) -> Columns:
    columns = _stably_sorted(columns, ["v3"], plc.types.Order.DESCENDING)
    columns = _stably_sorted(columns, ["id6"], plc.types.Order.ASCENDING)
    wanted = [plc.aggregation.nth_element(0), plc.aggregation.nth_element(1)]
    keys, *largest = _grouped(
        _table(columns, ["id6"]), [(columns["v3"], wanted)], keys_are_sorted=plc.types.Sorted.YES
    )
    both = plc.concatenate.concatenate([plc.Table([keys, values]) for values in largest])
    return _without_nulls(_named(columns, both), ["v3"])


def _mask_by_operators(columns: Columns) -> Any:
    low = _apply(columns["id4"], _OPERATOR.LESS, _scalar(25, columns["id4"]))
    high = _apply(columns["v3"], _OPERATOR.GREATER_EQUAL, _scalar(50.0))
    return _apply(low, _OPERATOR.LOGICAL_AND, high)


def _mask_by_expression(columns: Columns) -> Any:
    tree = plc.expressions
    limits = tree.Literal(_scalar(25, columns["id4"])), tree.Literal(_scalar(50.0))
    operands = tree.ColumnReference(0), tree.ColumnReference(1)
    low = tree.Operation(tree.ASTOperator.LESS, operands[0], limits[0])
    high = tree.Operation(tree.ASTOperator.GREATER_EQUAL, operands[1], limits[1])
    both = tree.Operation(tree.ASTOperator.LOGICAL_AND, low, high)
    return plc.transform.compute_column(_table(columns, ["id4", "v3"]), both)


class CuDF(Engine):
    name = "cuDF"

    def __init__(self) -> None:
        free = cupy.cuda.runtime.memGetInfo()[0]
        pool = int(free * _POOL_SHARE) // 2**20 * 2**20
        self._pool = rmm.mr.PoolMemoryResource(rmm.mr.CudaMemoryResource(), pool)
        rmm.mr.set_current_device_resource(self._pool)
        self._quickest: dict[tuple[Callable[[Columns], Any], ...], Callable[[Columns], Any]] = {}

    def _best_of(self, columns: Columns, *ways: Callable[[Columns], Any]) -> Any:
        """The first call tries all the ways, and later ones take the quickest."""

        def seconds(way: Callable[[Columns], Any]) -> float:
            start = time.perf_counter()
            try:
                way(columns)
                self.wait()
            except Exception as cause:
                print(f"cuDF's {way.__name__} failed: {cause!r}", file=sys.stderr)
                return float("inf")
            return time.perf_counter() - start

        if ways not in self._quickest:
            self._quickest[ways] = min(ways, key=lambda way: min(seconds(way), seconds(way)))
        return self._quickest[ways](columns)

    def upload(self, table: Any) -> Columns:
        columns = {}
        for name, column in zip(table.column_names, table.columns):
            parts = [plc.Column.from_arrow(chunk) for chunk in column.chunks]
            columns[name] = parts[0] if len(parts) == 1 else plc.concatenate.concatenate(parts)
        return columns

    def wait(self) -> None:
        cupy.cuda.runtime.deviceSynchronize()

    def download(self, table: Columns) -> pl.DataFrame:
        return pl.DataFrame(pa.table({name: column.to_arrow() for name, column in table.items()}))

    def size(self, table: Columns) -> int:
        return int(_table(table).num_rows())

    def select(self, table: Columns, names: Sequence[str]) -> Columns:
        return {name: table[name] for name in names}

    def every(self, table: Columns, step: int) -> Columns:
        rows = pa.array(np.arange(0, self.size(table), step, dtype=np.int32))
        return _gathered(table, plc.Column.from_arrow(rows))

    def multiples(self, table: Columns, name: str, step: int) -> Columns:
        column = table[name]
        rest = _apply(column, _OPERATOR.MOD, _scalar(step, column), column.type())
        return _kept(table, _apply(rest, _OPERATOR.EQUAL, _scalar(0, column)))

    def below(self, table: Columns, name: str, limit: str) -> Columns:
        return _kept(table, _apply(table[name], _OPERATOR.LESS, _scalar(limit)))

    def question(self, table: Columns, number: int) -> Columns:
        if number == 8:
            present = _without_nulls(self.select(table, ["id6", "v3"]), ["v3"])
            return dict(self._best_of(present, _two_largest_by_maxima, _two_largest_by_sorts))
        keys, named = AGGREGATES[number]
        if number == 9:
            table = _without_nulls(self.select(table, [*keys, "v1", "v2"]), ["v1", "v2"])
            pairs = plc.Column.struct_from_children([table["v1"], table["v2"]])
            pearson = plc.aggregation.correlation(plc.aggregation.CorrelationType.PEARSON, 1)
            *found, r = _grouped(_table(table, keys), [(pairs, [pearson])])
            return dict(zip(keys, found), r2=_apply(r, _OPERATOR.MUL, r, _FLOAT))
        # The aggregations of one column share their work. Rows are counted on the one before.
        requests: dict[str, list[Any]] = {}
        for column, operation in named.values():
            wanted = getattr(plc.aggregation, operation)(*[_WITH_NULLS] * (column is None))
            requests.setdefault(column or list(requests)[-1], []).append(wanted)
        found = _grouped(_table(table, keys), [(table[c], one) for c, one in requests.items()])
        if number == 7:
            key, most, least = found
            return {"id3": key, "range": _apply(most, _OPERATOR.SUB, least, most.type())}
        return dict(zip([*keys, *named], found))

    def pairs(self, left: Columns, right: Columns) -> Columns:
        rows = plc.join.inner_join(_table(left), _table(right), plc.types.NullEquality.UNEQUAL)
        return dict(zip(["left", "right"], rows))

    def merge(self, left: Columns, right: Columns, on: str, how: str) -> Columns:
        join = plc.join.left_join if how == "left" else plc.join.inner_join
        rows, partners = join(
            _table(left, [on]), _table(right, [on]), plc.types.NullEquality.UNEQUAL
        )
        others = {f"{n}_right" if n in left else n: one for n, one in right.items() if n != on}
        policy = plc.copying.OutOfBoundsPolicy.NULLIFY if how == "left" else _UNCHECKED
        return _gathered(left, rows) | _gathered(others, partners, policy)

    def sort(self, table: Columns, by: Sequence[str]) -> Columns:
        return _stably_sorted(table, by, plc.types.Order.ASCENDING)

    def filter(self, table: Columns, masks: Columns) -> Columns:
        return _kept(table, masks["mask"])

    def product(self, table: Columns) -> Columns:
        return {"product": _apply(table["v3"], _OPERATOR.MUL, table["weight"], _FLOAT)}

    def filtered_sum(self, table: Columns) -> float:
        mask = self._best_of(table, _mask_by_operators, _mask_by_expression)
        products = self.product(_kept(self.select(table, ["v3", "weight"]), mask))["product"]
        return float(plc.reduce.reduce(products, plc.aggregation.sum(), _FLOAT).to_py())
