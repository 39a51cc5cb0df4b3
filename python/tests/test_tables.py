"""`Table`, and the calls on any kind of table, against Polars."""

import copy
import datetime
import pickle
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import copse

FIXTURE = Path(__file__).parents[2] / "tests" / "fixtures" / "v2_table.copse"
DAYS = [datetime.datetime(2024, 3, day, 1, 30) for day in (1, 30, 31)]
POOLS = {
    "flag": pl.Series([True, False]),
    "int8": pl.Series([-128, 0, 127], dtype=pl.Int8),
    "uint64": pl.Series([0, 2**63, 2**64 - 1], dtype=pl.UInt64),
    "float": pl.Series([-np.inf, -0.5, 0.0, 1e300]),
    "money": pl.Series([Decimal("-0.01"), Decimal("1.50")], dtype=pl.Decimal(15, 2)),
    "wide": pl.Series([Decimal("1e30"), Decimal("-1e30"), Decimal(1)], dtype=pl.Decimal(38, 3)),
    "date": pl.Series(DAYS).dt.date(),
    "zoned": pl.Series(DAYS).dt.cast_time_unit("ns").dt.replace_time_zone("Europe/Oslo"),
    "span": pl.Series([datetime.timedelta(-1), datetime.timedelta(0, 5)]),
    "time": pl.Series([datetime.time(0), datetime.time(23, 59, 59)]),
    "text": pl.Series(["", "a", "a\0", "é", "x" * 40]),
    "bytes": pl.Series([b"", b"\xff", b"\0"]),
    "category": pl.Series(["pear", "fig", "lime"], dtype=pl.Categorical),
    "enum": pl.Series(["S", "M", "L"], dtype=pl.Enum(["XS", "S", "M", "L"])),
}
#: Each kind of table, from one of Polars and back.
KINDS = {
    "Table": (copse.Table, copse.Table.to_polars),
    "Polars": (lambda frame: frame, lambda frame: frame),
    "Arrow": (lambda frame: copse.Table(frame).to_arrow(), lambda f: copse.Table(f).to_polars()),
    "pandas": (lambda frame: copse.Table(frame).to_pandas(), lambda f: copse.Table(f).to_polars()),
}


def drawn(seed, size, names=POOLS):
    """Each column has nulls, by chance."""
    random = np.random.default_rng(seed)

    def column(name):
        rows = pl.Series(random.integers(len(POOLS[name]), size=size))
        nulls = pl.Series(random.random(size) < random.choice([0, 0.2]))
        return POOLS[name].gather(rows.set(nulls, None))

    return pl.DataFrame({name: column(name) for name in names})


def some_names(seed, count):
    return np.random.default_rng(seed).choice(list(POOLS), count, replace=False).tolist()


def through(kind, call, *frames):
    """The answer of the call on that kind of table, in Polars."""
    into, back = KINDS[kind]
    given = list(map(into, frames))
    answer = call(*given)
    assert type(answer) is type(given[0])
    # Before pandas 3, an empty column of strings has no type.
    return back(answer) if len(answer) else back(answer).cast(frames[0].schema)


def assert_same(found, expected):
    assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize("size", [0, 1, 70])
def test_every_type_comes_back_to_polars_by_any_way(size, tmp_path):
    frame = drawn(size, size)
    table = copse.Table(frame)
    assert (len(table), table.columns) == (size, list(POOLS))
    table.save(tmp_path / "table")
    for other in (
        table,
        copse.Table.load(tmp_path / "table"),
        pickle.loads(pickle.dumps(table)),
        copse.Table(table.to_arrow()),
        # Before pandas 3, an empty column of strings has no type.
        copse.Table(table.to_pandas()) if size else table,
        copse.Table(pa.RecordBatchReader.from_stream(table)),
        copse.Table({name: table[name] for name in table.columns}),
    ):
        assert_same(other.to_polars(), frame)


def test_pandas_dtypes_come_back_also_from_a_pickle():
    instants = pd.Series([*DAYS[:2], None], dtype="M8[ms]")
    frame = pd.DataFrame(
        {
            "int": np.array([1, 2, 3], np.int16),
            "float": [0.5, np.nan, 2],
            "nullable": pd.array([2**60 + 1, None, 3], "Int64"),
            "no null": pd.array([1, 2, 3], "UInt8"),
            "boolean": pd.array([True, None, False], "boolean"),
            "Float": pd.array([1.5, None, 2], "Float32"),
            "str": ["a", None, "c"],
            "string": pd.array(["a", None, "c"], "string[python]"),
            "objects": pd.Series(["a", None, "c"], dtype=object),
            "decimals": [Decimal("1.50"), None, Decimal("-2.25")],
            "uuids": [uuid.UUID(int=1), None, uuid.UUID(int=2)],
            "dates": [DAYS[0].date(), None, DAYS[1].date()],
            "zoned": instants.dt.tz_localize("Asia/Tokyo"),
            "spans": instants - instants[0],
            "periods": instants.dt.to_period("M"),
            "ordered": pd.Categorical(["M", None, "S"], ["S", "M", "L"], ordered=True),
            "numbers": pd.Categorical([30, 10, 30], [30, 20, 10]),
            "arrow": pd.array([1, None, 3], "int32[pyarrow]"),
        }
    )
    table = copse.Table(frame)
    for other in (table, pickle.loads(pickle.dumps(table)), table[::-1][[2, 1, 0]]):
        pd.testing.assert_frame_equal(other.to_pandas(), frame)


def test_arrows_types_come_back_and_chunks_share_their_categories():
    words = pa.array(["b", None, "a"])
    frame = pa.table(
        {
            "string": words,
            "large": words.cast(pa.large_string()),
            "fixed": pa.array([b"ab", None, b"\0\0"], pa.binary(2)),
            "coded": words.cast(pa.dictionary(pa.int8(), pa.string())),
            "seconds": pa.array([1, None, 3], pa.timestamp("s", "+05:30")),
            "time": pa.array([1, None, 3], pa.time32("ms")),
            "decimal": pa.array([Decimal("1.5"), None, 3], pa.decimal128(5, 1)),
            "nothing": pa.nulls(3),
        }
    )
    assert pickle.loads(pickle.dumps(copse.Table(frame))).to_arrow().equals(frame)
    assert (
        copse.Table(frame.to_batches()[0].slice(1)).to_arrow().to_pylist() == frame.to_pylist()[1:]
    )
    chunks = [pa.array(one).dictionary_encode() for one in (["b", "a"], ["a", None, "c"])]
    table = copse.Table({"coded": pa.chunked_array(chunks)})
    assert table.to_pandas()["coded"].cat.categories.tolist() == ["b", "a", "c"]
    assert table.to_polars()["coded"].to_list() == ["b", "a", "a", None, "c"]


def test_polars_categories_keep_their_strings_in_a_process_with_other_codes(run_python, tmp_path):
    table = copse.Table(pl.DataFrame({"fruit": POOLS["category"]}))
    (tmp_path / "table.pickle").write_bytes(pickle.dumps(table))
    run_python("""
        import pickle, sys
        import polars as pl

        others = pl.Series(["lime", "kiwi", "pear"], dtype=pl.Categorical)
        table = pickle.load(open("table.pickle", "rb"))
        assert "not yet on a device" in repr(table) and sys.getsizeof(table) > 100
        assert "libpocl" not in open("/proc/self/maps").read()
        assert table.to_polars()["fruit"].to_list() == ["pear", "fig", "lime"]
    """)


def test_the_named_levels_of_an_index_become_columns():
    frame = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}, index=[9, 8])
    assert copse.Table(frame).columns == ["a", "b"]
    assert copse.Table(frame.set_index("b", append=True))[1] == {"b": "y", "a": 2}
    assert copse.Table(frame.set_index("b", drop=False)).columns == ["a", "b"]


@pytest.mark.posed
def test_selections_are_those_of_polars():
    frame = drawn(1, 50)
    table = copse.Table(frame)
    assert_same(table[["text", "flag"]].to_polars(), frame["text", "flag"])
    for rows in (slice(3, 9), slice(None, None, -7), slice(60, 70), [4, 4, 0], np.arange(0)):
        assert_same(table[rows].to_polars(), frame[rows])
    assert_same(table[table["flag"]].to_polars(), frame.filter("flag"))
    assert_same(copse.take(table, [2, -1]).to_polars(), frame.select(pl.all().gather([2, None])))
    assert table[["text", "money"]][-1] == frame["text", "money"].row(-1, named=True)
    assert "text" in table and "other" not in table and 0 not in table


def test_assign_takes_arrays_host_columns_and_single_values():
    table = copse.Table(pd.DataFrame({"a": pd.array([1, 2], "Int8"), "b": [0.5, 1.5]}))
    more = table.assign(c=table["b"] * 2, a=["x", None], d=Decimal("1.5"), e="word", f=None)
    assert more.to_polars().rows() == [
        ("x", 0.5, 1.0, Decimal("1.5"), "word", None),
        (None, 1.5, 3.0, Decimal("1.5"), "word", None),
    ]
    assert more.to_pandas()["a"][0] == "x" and table["a"].tolist() == [1, 2]
    assert len(table[:0].assign(c=1)) == 0


def test_no_kernel_changes_a_table():
    program = copse.Program("kernel void clear(global long* a) { a[get_global_id(0)] = 0; }")
    given = copse.Array([1, 2])
    table = copse.Table({"a": given})
    taken = table["a"]
    for array in (given, taken):
        program.clear(2, array)
        assert array.tolist() == [0, 0]
    assert table["a"].tolist() == [1, 2] and copy.deepcopy(table)["a"].tolist() == [1, 2]


@pytest.mark.posed
@pytest.mark.parametrize("kind", KINDS)
def test_sort_and_drop_duplicates_are_those_of_polars(kind):
    for seed, size in enumerate([0, 1, 90, 90, 90, 90]):
        frame, by = drawn(seed, size), some_names(seed, 1 + seed % 3)
        descending = [(seed + place) % 3 == 1 for place in range(len(by))]
        assert_same(
            through(kind, lambda table: copse.sort(table, by, descending), frame),
            frame.sort(by, descending=descending, nulls_last=True, maintain_order=True),
        )
        for keep, key in [("first", by), ("last", by), ("last", None)]:
            twice = pl.concat([frame, frame[::2]])
            assert_same(
                through(kind, lambda table: copse.drop_duplicates(table, key, keep), twice),
                twice.with_row_index()
                .unique(key or list(POOLS), keep=keep)
                .sort("index")
                .drop("index"),
            )


def test_pandas_rows_keep_their_labels_and_columns_of_any_type():
    frame = pd.DataFrame({"x": [2, np.nan, 3, 2], 0: [[1], [], [2], [3]]}, index=[*"abcd"])
    expected = frame.sort_values("x", ascending=False, kind="stable")
    pd.testing.assert_frame_equal(copse.sort(frame, "x", descending=True), expected)
    pd.testing.assert_frame_equal(copse.drop_duplicates(frame, "x"), frame.drop_duplicates("x"))
    indexed = frame[["x"]].set_index("x", drop=False)
    pd.testing.assert_frame_equal(copse.drop_duplicates(indexed), indexed.drop_duplicates())


def test_argsort_takes_a_direction_for_each_column_and_for_each_line():
    key = ["b", "a", "b", None], [1, 5, 7, 0]
    assert copse.argsort(key, descending=[False, True]).tolist() == [1, 2, 0, 3]
    assert copse.argsort(key, descending=True).tolist() == [2, 0, 1, 3]
    lines = np.array([[1, 3, 3], [9, 7, 8]])
    assert copse.argsort(lines, descending=True).tolist() == [[1, 2, 0], [0, 2, 1]]
    floats = np.array([1, np.nan, 2])
    assert copse.argsort(floats, descending=True).tolist() == [1, 2, 0]
    assert copse.argsort(pd.Series(floats), descending=True).tolist() == [2, 0, 1]


@pytest.mark.posed
@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_a_merge_of_tables_is_that_of_polars(how):
    for seed, name in enumerate(POOLS):
        on = list({name: 0, **dict.fromkeys(some_names(seed, seed % 2))})
        left, right = [
            drawn(2 * seed + side, size, {*on, *some_names(seed + side, 2)}).with_row_index()
            for side, size in enumerate([12, seed % 7])
        ]
        merged = copse.merge(copse.Table(left), right, how, on, suffixes=("", "_right")).to_polars()
        if how == "right":
            # Polars would put the key among the right's columns.
            expected = left.join(right, on, "full", coalesce=True).drop_nulls("index_right")
        else:
            expected = left.join(right, on, how, coalesce=True)
        order = [name for name in ("index", "index_right") if name in expected.columns]
        assert_same(merged, expected.sort(order[:: -1 if how == "right" else 1], nulls_last=True))


@pytest.mark.parametrize("how", ["outer", "right", "left_anti", "right_anti", "cross"])
def test_the_options_of_a_merge_are_the_same_for_tables_on_the_device(how):
    left = pl.DataFrame({"k": [5, 1, None, 7], "v": ["a", "b", "c", "d"]})
    right = pl.DataFrame({"k": [2.5, 1, 1], "v": [1, 2, 3]})
    options = {"sort": True, "indicator": "from", "suffixes": (None, "2")}
    options |= {} if how == "cross" else {"on": "k", "validate": "1:m"}
    merged = copse.merge(left.to_arrow(), copse.Table(right), how, **options)
    expected = copse.merge(left, right, how, **options)
    assert (merged.columns, merged.to_polars().rows()) == (expected.columns, expected.rows())


@pytest.mark.posed
@pytest.mark.parametrize("direction", ["backward", "forward"])
def test_merge_asof_of_tables_is_that_of_polars(direction):
    left, right = [
        drawn(seed, 40, ["text", other]).with_columns(at=np.arange(40) * seed)
        for seed, other in [(3, "zoned"), (4, "enum")]
    ]
    options = {"on": "at", "by": "text", "tolerance": 9}
    assert_same(
        copse.merge_asof(copse.Table(left), right, **options, direction=direction).to_polars(),
        left.join_asof(right, **options, strategy=direction, check_sortedness=False),
    )


def test_a_merge_keeps_the_dtypes_that_its_columns_came_in():
    left = pd.DataFrame({"k": pd.array([1, 2], "Int8"), "v": pd.array(["a", "b"], "string")})
    right = pd.DataFrame({"k": [2, 300], "v": np.array([5, 6], np.int16)})
    merged = copse.merge(copse.Table(left), right, "outer", "k").to_pandas()
    assert list(map(str, merged.dtypes)) == ["int64", "string", "Int16"]
    assert merged["k"].tolist() == [1, 2, 300]


ONE = {"id": [1, 2], "name": ["a", "b"]}


@pytest.mark.parametrize(
    "error, words, call",
    [
        (
            ValueError,
            "'b' has 1 rows, but 'a' has 2",
            lambda t: copse.Table({"a": [1, 2], "b": [1]}),
        ),
        (ValueError, "'b' has 1 rows, but the table has 2", lambda t: t.assign(b=[1])),
        (ValueError, "'b'.*2 dimensions", lambda t: t.assign(b=np.eye(2))),
        (ValueError, "two columns.*'id'", lambda t: t[["id", "id"]]),
        (ValueError, "two columns.*'a'", lambda t: copse.Table(pa.table([[1], [2]], ["a", "a"]))),
        (ValueError, "indexes", lambda t: t.assign(a=pd.Series([1, 2]), b=pd.Series([1, 2])[::-1])),
        (KeyError, "no column 'size'; it has 'id', 'name'", lambda t: t["size"]),
        (KeyError, "'size'", lambda t: copse.sort(t.to_polars(), "size")),
        (KeyError, "'size'", lambda t: copse.drop_duplicates(t, ["id", "size"])),
        (KeyError, "right.*'size'", lambda t: copse.merge(t, t, left_on="id", right_on="size")),
        (TypeError, "'id'.*int64", lambda t: copse.merge(t, t, left_on="id", right_on="name")),
        (ValueError, "'name'", lambda t: copse.merge(t, t, on="id", suffixes=("", ""))),
        (TypeError, "collect", lambda t: copse.Table(t.to_polars().lazy())),
        (TypeError, "right.*collect", lambda t: copse.merge(t, t.to_polars().lazy())),
        (ValueError, "left repeat", lambda t: copse.merge(t[[0, 0]], t, validate="1:1")),
        (ValueError, "no index", lambda t: copse.merge(t, t, left_on="id", right_index=True)),
        (ValueError, "one column of times", lambda t: copse.merge_asof(t, t)),
        (TypeError, "column 'lists'", lambda t: copse.Table(pl.DataFrame({"lists": [[1]]}))),
        (TypeError, "'lists'", lambda t: copse.drop_duplicates(pl.DataFrame({"lists": [[1]]}))),
        (TypeError, "column 'bins'", lambda t: t.assign(bins=pd.cut([1, 2], 2))),
        (TypeError, "'mixed'", lambda t: copse.sort(pd.DataFrame({"mixed": [1, "a"]}), "mixed")),
        (TypeError, "strings for names", lambda t: copse.Table(pd.DataFrame([[1]]))),
        (TypeError, "no table", lambda t: copse.Table([1, 2])),
        (TypeError, "Series is no table", lambda t: copse.Table(pl.Series([0.5]))),
        (ValueError, "surrogate", lambda t: copse.Table({"\ud800": [1]})),
        (ValueError, "surrogate", lambda t: t["\ud800"]),
        (TypeError, "give a copse.Table", lambda t: copse.sort(ONE, "id")),
        (ValueError, "2 directions", lambda t: copse.sort(t, "id", [True, False])),
        (TypeError, "descending", lambda t: copse.sort(t, "id", "name")),
        (ValueError, "keep", lambda t: copse.drop_duplicates(t, keep=False)),
        (IndexError, "copse.take", lambda t: t[[-1]]),
        (IndexError, "has 2 rows", lambda t: t[2]),
        (TypeError, "assign", lambda t: t.__setitem__("id", 1)),
        (TypeError, "to_pandas", lambda t: pd.DataFrame(t)),
        (ValueError, "another Context", lambda t: copse.sort(t, "id", context=copse.Context())),
    ],
)
def test_an_error_names_its_cause(error, words, call):
    with pytest.raises(error, match=words) as raised:
        call(copse.Table(ONE))
    assert isinstance(raised.value, copse.Error)


def test_a_released_file_loads_and_a_damaged_one_or_its_pickle_is_refused(tmp_path):
    table = copse.Table.load(FIXTURE)
    assert table[0] == {"id": 7, "size": "large", "price": Decimal("1.50")}
    content = FIXTURE.read_bytes()
    (tmp_path / "damaged").write_bytes(content.replace(b"large", b"barge"))
    with pytest.raises(OSError, match="damaged"):
        copse.Table.load(tmp_path / "damaged")
    with pytest.raises(OSError, match="the pickle.*damaged"):
        pickle.loads(pickle.dumps(table).replace(b"large", b"barge"))
    with pytest.raises(OSError, match="holds a table"):
        copse.Dictionary.load(FIXTURE)


def test_the_repr_shows_the_first_rows_and_columns():
    table = copse.Table({"id": range(1000), "name": ["a\nb" * 20, None] * 500})
    lines = [line.split() for line in repr(table).splitlines()]
    assert "1,000 rows x 2 columns" in repr(table) and len(lines) == 14
    assert lines[1:3] == [["id", "name"], ["int64", "str"]] and lines[4] == ["1", "null"]
    assert repr(copse.Table(drawn(1, 3))).splitlines()[1].endswith("bytes  ...")
    assert " of 1 category[str] on " in repr(copse.Array(pd.Categorical(["a"])))
    assert sys.getsizeof(table) > 8000 and "0 rows x 0 columns" in repr(copse.Table({}))


def test_the_values_of_a_closed_contexts_table_can_still_be_taken():
    with copse.Context() as context:
        table = copse.Table(ONE, context=context)
    assert table.to_polars().to_dict(as_series=False) == ONE and "closed" in repr(table)
    with pytest.raises(ValueError, match="closed"):
        copse.sort(table, "id")


def test_a_table_may_have_thousands_of_columns(tmp_path):
    frame = pl.DataFrame(np.arange(3 * 2000).reshape(3, -1) % 7)
    table = copse.Table(frame)
    table.save(tmp_path / "wide")
    merged = copse.merge(copse.Table.load(tmp_path / "wide"), table[[2, 0]], on="column_0")
    assert copse.sort(merged, "column_0").to_pandas().shape == (2, 3999)


def test_a_series_to_sort_by_has_the_index_of_its_frame():
    frame = pd.DataFrame({"a": [3, 1, 2]}, index=[7, 8, 9])
    assert copse.sort(frame, -frame["a"]).index.tolist() == [7, 9, 8]
    for call in (copse.sort, copse.drop_duplicates):
        with pytest.raises(ValueError, match="different indexes"):
            call(frame, frame["a"][::-1])


def test_a_level_is_a_key_of_a_merge_only_if_it_is_named():
    left = pd.DataFrame({"k": [1, 2], "id": [1, 9]})
    right = pd.DataFrame({"k": [1, 2], "z": [3, 4]}, index=pd.Index([1, 2], name="id"))
    pd.testing.assert_frame_equal(
        copse.merge(copse.Table(left), right).to_pandas(), left.merge(right)
    )
    assert copse.merge(copse.Table(left), right, on="id")["z"].tolist() == [3]


def test_a_semi_or_anti_merge_reads_only_the_key_of_the_right():
    left, right = copse.Table({"k": [1, 2]}), pa.table({"k": [2], "lists": [[1]]})
    assert copse.merge(left, right, "semi")["k"].tolist() == [2]
    assert copse.merge(left, right, "anti")["k"].tolist() == [1]


def test_a_renamed_column_keeps_its_dtype():
    frame = pd.DataFrame(
        {"a": [1], "b": [0.5], "c": ["x"], "d": [uuid.UUID(int=1)], "e": [DAYS[0].date()]}
    )
    frame = frame.astype({"a": "Int64", "b": "Float32", "c": "string"})
    for table in (copse.Table(frame), pickle.loads(pickle.dumps(copse.Table(frame)))):
        for name in frame:
            for renamed in (table.assign(z=table[name]), copse.Table({"z": table[name][:]})):
                pd.testing.assert_series_equal(renamed.to_pandas()["z"], frame[name].rename("z"))


def test_names_may_be_an_array_and_a_table_a_record_batch():
    frame = pd.DataFrame({"k": [2, 1], "v": [5, 6]})
    table = copse.Table(frame)
    assert table[frame.columns.drop("k")].columns == table[np.array(["v"])].columns == ["v"]
    assert table[frame.columns[:0]].columns == []
    batch = pa.record_batch({"k": [2, 1], "v": [5, 6]})
    assert copse.sort(batch, "k")["v"].to_pylist() == [6, 5]
    assert copse.merge(batch, pa.table(batch)).equals(pa.table(batch))


@pytest.mark.parametrize("kind", [copse.Table, pa.table, pd.DataFrame])
def test_errors_name_the_one_column_and_few_others(kind):
    with pytest.raises(TypeError, match=r"in the merge on \[?'b'\]?: "):
        copse.merge(kind({"a": [1], "b": [1], "c": [1]}), kind({"a": [1], "b": ["x"], "c": [1]}))
    with pytest.raises(KeyError, match="'c19'.? and 5 more"):
        copse.sort(kind({f"c{i}": [1] for i in range(25)}), "x")
