import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import copse

TABLE = pa.table(
    {
        "id": [2**62 + 1, 2**62 + 3, -5],
        "flag": [True, False, True],
        "price": [0.5, None, 2.0],
        "text": ["a", None, "longer than a view holds"],
        "coded": pa.array(["x", "y", None]).dictionary_encode(),
        "money": [decimal.Decimal("1.25"), None, decimal.Decimal("-3.50")],
        "day": [datetime.date(2024, 1, 1), None, datetime.date(1960, 2, 29)],
        "instant": pa.array([1, None, 3], pa.timestamp("ms", "Asia/Tokyo")),
        "nested": [[1], [], None],
    }
)
rows_with_gaps = st.lists(st.integers(-1, 2), max_size=8)


@given(rows_with_gaps, st.sampled_from([list, copse.Array, pa.array]))
def test_tables_of_arrow_and_polars_keep_their_types_and_get_nulls(rows, to_column):
    records = [*TABLE.to_pylist(), dict.fromkeys(TABLE.column_names)]
    expected, wanted = [records[row] for row in rows], to_column(np.array(rows, "i8"))
    table, frame = copse.take(TABLE, wanted), copse.take(pl.DataFrame(TABLE), wanted)
    assert table.schema == TABLE.schema and table.to_pylist() == expected
    assert frame.schema == pl.DataFrame(TABLE).schema and frame.to_dicts() == expected


@given(rows_with_gaps)
def test_a_pandas_table_gets_a_mask_where_a_gap_would_change_its_values(rows):
    frame = TABLE.to_pandas().set_axis(pd.Index(["p", "q", "r"], name="label"))
    nullable = frame.astype({"id": "Int64", "flag": "boolean"}) if -1 in rows else frame
    expected = nullable.reset_index().reindex(rows).set_index("label")
    assert_frame_equal(copse.take(frame, rows), expected, check_exact=True)


def test_the_labels_of_a_pandas_table_stay_nested():
    labels = pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["outer", "inner"])
    frame = pd.DataFrame(np.arange(16).reshape(4, 4), labels, labels)
    assert_frame_equal(copse.take(frame, [3, 0, 3]), frame.take([3, 0, 3]))


@pytest.mark.parametrize("name", ["id", "nested"])
@pytest.mark.parametrize("to_table", [pa.table, pl.DataFrame, pa.Table.to_pandas])
@pytest.mark.parametrize("row", [3, -2])
def test_a_row_that_the_table_lacks_is_refused(name, to_table, row):
    with pytest.raises(IndexError, match=f"row {row} asked for, but the column has 3 rows"):
        copse.take(to_table(TABLE.select([name])), [0, row])


def test_a_column_of_a_type_that_copse_lacks_is_fetched():
    lists = [[1], [2, 3]]
    assert copse.take(pa.array(lists), [1, -1]).equals(pa.array([[2, 3], None]))
    assert copse.take(pl.Series(lists), [1, -1]).to_list() == [[2, 3], None]
    assert copse.take(pd.Series(lists), [1, 0]).tolist() == [[2, 3], [1]]
    assert copse.take(np.array([1j, 2j]), [1]).tolist() == [2j]


@pytest.mark.parametrize(
    "make",
    [
        lambda ids: pd.Series(ids).array,
        pd.arrays.SparseArray,
        lambda ids: pd.Series(np.array(ids, ">i8")),
    ],
)
def test_a_gap_rounds_no_integer_of_pandas(make):
    assert copse.take(make([2**60 + 1, 2]), [0, -1]).tolist() == [2**60 + 1, pd.NA]
