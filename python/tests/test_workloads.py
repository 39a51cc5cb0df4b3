"""db-benchmark's fifteen questions and four of TPC-H's, from one upload to one download."""

import importlib
from functools import cache
from pathlib import Path

import polars as pl
import pytest

import copse

BENCH = Path(__file__).parents[2] / "bench" / "python"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(BENCH)
    checks, db_benchmark, engines, tpch = [
        importlib.import_module(f"workloads.{name}")
        for name in ("checks", "db_benchmark", "engines", "tpch")
    ]


def assert_same_rows(job, *tables):
    answers = []
    for engine in (engines.Copse(copse.Array([0]).context), engines.Polars()):
        answer = engine.download(job(engine, *map(engine.upload, tables)))
        answers.append(answer.sort(answer.columns))
    assert len(answers[0]) > 0
    checks.assert_same(*answers)


@pytest.mark.parametrize("nulls", [0, 0.05])
@pytest.mark.parametrize("number", db_benchmark.QUESTIONS)
def test_a_group_by_of_db_benchmark_has_the_answer_of_polars(number, nulls):
    table = db_benchmark.group_table(3000, db_benchmark.Variant(few=10, nulls=nulls))
    assert_same_rows(lambda engine, own: engine.question(own, number), table)


@pytest.mark.parametrize("name", db_benchmark.JOINS)
def test_a_join_of_db_benchmark_has_the_answer_of_polars(name):
    tables, (right, on, how) = db_benchmark.join_tables(3000), db_benchmark.JOINS[name]
    assert_same_rows(
        lambda engine, *own: engine.merge(*own, on, how), tables["left"], tables[right]
    )


@cache
def tpch_tables():
    return tpch.generate(0.002).map(pl.DataFrame)


@pytest.mark.parametrize("number", tpch.BY_COPSE)
def test_a_query_of_tpch_has_the_exact_decimals_of_polars(number):
    ours = tpch.BY_COPSE[number](tpch_tables().map(copse.Table)).to_polars()
    # Polars rounds a product to the digits of its factors, so these get enough for all.
    wide = pl.col(pl.Decimal(15, 2)).cast(pl.Decimal(30, 6))
    theirs = tpch.BY_POLARS[number](tpch_tables().map(lambda one: one.lazy().with_columns(wide)))
    assert len(ours) > 0
    checks.assert_same(ours, theirs.collect(), tolerance=0)
