import datetime
import decimal
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import copse

NAIVE = pd.DatetimeIndex(["2024-01-01"])
TABLE = pd.DataFrame({"k": [1], "v": [2]})
RUNS = pa.table({"k": [1], "runs": pa.RunEndEncodedArray.from_arrays([1], ["a"])})


@pytest.mark.parametrize(
    ("call", "built_in", "message"),
    [
        (lambda: copse.isin([1], ["1"]), TypeError, "int64 cannot be compared with str"),
        (lambda: copse.join(["a"], [b"a"]), TypeError, "str cannot be compared with bytes"),
        (lambda: copse.join(NAIVE, NAIVE.tz_localize("UTC")), TypeError, "time zone"),
        (lambda: copse.searchsorted(NAIVE, [1]), TypeError, "cannot be compared"),
        (lambda: copse.join(NAIVE, NAIVE - NAIVE), TypeError, "cannot be compared"),
        (lambda: copse.unique([1, "a"]), TypeError, "int and str"),
        (lambda: copse.unique([decimal.Decimal(1), 0.5]), TypeError, "Decimal and float"),
        (lambda: copse.unique([decimal.Decimal(10**38)]), ValueError, "39 digits"),
        (lambda: copse.group_by([0, 0]).sum([2**62] * 2), OverflowError, "int64"),
        (lambda: copse.take([1], [1]), IndexError, "row 1"),
        (lambda: copse.Array(pd.cut([1], [0, 2])), TypeError, "give their codes"),
        (lambda: copse.asof_join(NAIVE, NAIVE, tolerance="1mo"), ValueError, "in the units"),
        (lambda: copse.argsort([[1]], axis=0), ValueError, "must be the last"),
        (lambda: copse.unique([datetime.timedelta.max]), ValueError, "cannot hold"),
        (lambda: copse.unique(np.array([2**62], "M8[4s]")), ValueError, "out of the range"),
        (lambda: copse.unique([np.timedelta64(1, u) for u in ("W", "as")]), ValueError, "one unit"),
        (lambda: copse.unique([np.timedelta64(1, unit) for unit in "MD"]), TypeError, "no unit"),
        (lambda: TABLE.iloc[copse.Array([False])], TypeError, "bool holds no positions"),
        (lambda: copse.merge(TABLE, TABLE.astype(str), on="k"), TypeError, "'k'.*int64 cannot"),
        (lambda: copse.unique(np.array([1j])), TypeError, "complex128"),
        (lambda: copse.unique(np.zeros(1, "i4,i4")), TypeError, "not supported"),
        (lambda: copse.unique(pa.array([[1]])), TypeError, "list"),
        (lambda: copse.unique(pl.Series([object()])), TypeError, "Object"),
        (lambda: copse.unique(TABLE), TypeError, "DataFrame is no column"),
        (lambda: copse.unique(pl.from_pandas(TABLE)), TypeError, "DataFrame is no column"),
        (lambda: copse.unique(pa.table(TABLE)), TypeError, "Table is no column"),
        (lambda: copse.unique([[1, 2], np.zeros((2, 2))]), ValueError, "differ in shape"),
        (lambda: list(copse.Array(pa.array([b"\xff"]).view(pa.string()))), ValueError, "not UTF-8"),
        (lambda: copse.BTree([1]).range([[1, 2]], [1, 2]), ValueError, r"\(1, 2\), but .* \(2,"),
        (lambda: copse.isin([1], {1}), TypeError, "set is no column"),
        (lambda: copse.BTree(["a"]), TypeError, "Dictionary"),
        (lambda: copse.BTree(([1], [2], [3])), ValueError, "Dictionary"),
        (lambda: copse.SortedIndex(np.zeros((2, 2))), ValueError, "2 dimensions"),
        (lambda: copse.SortedIndex([1], [0.5]), TypeError, "rows must be integers"),
        (lambda: [1] in copse.HashTable([1]), TypeError, "one key"),
        (lambda: copse.HashTable([1]).reserve(-1), ValueError, "entries is -1"),
        (lambda: copse.HashTable([1]).reserve(2**40), MemoryError, "largest allocation"),
        (lambda: copse.join(([1], [1, 2]), ([1], [1])), ValueError, "lengths 1 and 2"),
        (lambda: copse.join(([1], [1]), [1]), ValueError, "2 columns and the other key 1"),
        (lambda: copse.unique(([1],) * 17), ValueError, "at most 16"),
        (lambda: copse.join([1], [1], "cross"), ValueError, "how is 'cross'"),
        (lambda: copse.searchsorted([1], 1, "Left"), ValueError, "side is 'Left'"),
        (lambda: copse.asof_join([1], [1], [1]), ValueError, "left_by and right_by"),
        (lambda: copse.asof_join(["a"], ["a"]), TypeError, "numbers or times"),
        (lambda: copse.asof_join(NAIVE, NAIVE, tolerance=1), TypeError, "timedelta"),
        (lambda: copse.asof_join([1], [1], tolerance=datetime.timedelta(1)), TypeError, "number"),
        (lambda: copse.asof_join(NAIVE, NAIVE, tolerance=np.timedelta64(5)), TypeError, "a unit"),
        (lambda: copse.group_by([1]).sum(["a"]), TypeError, "no sum of str"),
        (lambda: copse.group_by([1]).sum([1, 2]), ValueError, "1 rows came with 2 values"),
        (lambda: copse.merge(TABLE, TABLE, on="x"), KeyError, "left has no column 'x'"),
        (lambda: copse.merge(TABLE, TABLE, on=pl.col("k")), TypeError, "names of columns"),
        (lambda: copse.merge(pa.table(TABLE), RUNS), TypeError, "column of run_end_encoded"),
        (lambda: copse.merge(TABLE, TABLE, on="k", suffixes=("", "")), ValueError, "suffixes"),
        (lambda: copse.merge(TABLE, pl.from_pandas(TABLE)), TypeError, "right a polars.DataFrame"),
        (lambda: copse.merge(TABLE[["k"]], TABLE[["v"]]), ValueError, "no column to join on"),
        (lambda: copse.merge(TABLE, TABLE, "cross", "k"), ValueError, "has no keys"),
        (lambda: copse.merge(TABLE, TABLE, on=np.zeros(2)), ValueError, "1 rows, its key 2"),
        (lambda: copse.merge(TABLE, TABLE, on="k", left_index=True), ValueError, "not both"),
        (lambda: copse.merge(RUNS, RUNS, left_index=True), ValueError, "only pandas' tables"),
        (lambda: copse.merge(TABLE, TABLE.rename_axis("k")), ValueError, "a level 'k'"),
        (lambda: copse.merge(TABLE, pd.Series([1])), ValueError, "without a name"),
        (lambda: copse.merge(TABLE, TABLE, indicator="v"), ValueError, "no column has"),
        (lambda: copse.merge(TABLE, TABLE, "semi", indicator=True), ValueError, "no indicator"),
        (lambda: copse.merge(TABLE, TABLE, validate="1:2"), ValueError, "validate is '1:2'"),
        (lambda: copse.merge_asof(TABLE, TABLE), ValueError, "one column of times"),
        (lambda: copse.argsort([1], context="gpu"), TypeError, "copse.Context"),
        (lambda: copse.Context("no such device"), RuntimeError, "no such device"),
        (lambda: pickle.dumps(copse.Context()), TypeError, "each process"),
    ],
    ids=lambda argument: argument if isinstance(argument, str) else "",
)
def test_an_error_is_copses_and_the_fitting_built_in(call, built_in, message):
    with pytest.raises(built_in, match=message) as raised:
        call()
    assert isinstance(raised.value, copse.Error)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (raised.type, str(raised.value))
    # Dask rebuilds an error so.
    assert type(raised.type.__new__(raised.type)) is raised.type


def test_what_a_closed_context_made_is_refused():
    with copse.Context() as context:
        index, array = copse.BTree([1], context=context), copse.Array([1], context=context)
        groups = copse.group_by(array)
    for call in [lambda: index.find(1), index.clone, lambda: copse.argsort(array), groups.count]:
        with pytest.raises(ValueError, match="closed"):
            call()
    assert np.asarray(array).tolist() == [1]
    assert "closed" in repr(index)


def test_an_array_of_another_context_is_refused():
    with pytest.raises(ValueError, match="another Context"):
        copse.SortedIndex([1]).find(copse.Array([1], context=copse.Context()))
