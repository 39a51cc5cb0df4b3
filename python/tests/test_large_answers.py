"""Answers that are far larger than their input, in a process with little address space."""

import textwrap

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import copse

PRELUDE = """
import resource
import numpy as np, pytest
import copse

def limited(call, small, large):
    # The driver's compiler cannot survive a lack of memory, so it does its work first.
    call(np.zeros(small, "i8"))
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, limits[1]))
    try:
        return call(np.zeros(large, "i8"))
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)

def refused(call, size, words):
    with pytest.raises(MemoryError, match=f"{size**2} {words}"):
        limited(call, 2, size)
"""


@pytest.fixture
def run_limited(run_python):
    if copse.Context().device.kind != "cpu":
        pytest.skip("GPUs' drivers reserve address space of their own")
    return lambda script, **variables: run_python(PRELUDE + textwrap.dedent(script), **variables)


def test_pairs_and_matches_are_refused_for_their_copies(run_limited):
    run_limited("""
        refused(lambda k: copse.join(k, k), 8000, "pairs: at 24 bytes each, they need 1.5 GB")
        refused(lambda k: copse.join(copse.Array(k), k), 8000, "pairs: at 24 bytes")
        refused(lambda k: copse.SortedIndex(k).find_all(k), 11000, "matches: at 12 bytes")
        refused(lambda k: copse.SortedIndex(k).range(k, k), 11000, "matches: at 12 bytes")
        refused(lambda k: copse.IntervalIndex(k, k).overlaps(k, k), 11000, "matches: at 12 bytes")
    """)


def test_a_gpus_answer_is_refused_if_the_host_cannot_hold_it(run_limited):
    run_limited(
        """
        if copse.Context().device.kind == "gpu":
            refused(lambda k: copse.join(k, k), 9000, "pairs: at 16 bytes each.* the host's")
        else:
            refused(lambda k: copse.join(k, k), 9000, "pairs: at 24 bytes each")
        """,
        COPSE_TEST_POSE="discrete",
        COPSE_DEVICE="",
    )


def test_what_fits_is_not_refused(run_limited):
    run_limited("""
        # Three quarters of the room, again and again.
        def joined(k):
            return [len(copse.join(k, k)[1]) for _ in range(3)]

        assert limited(joined, 1500, 5600) == [5600**2] * 3
    """)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_merge_is_refused_for_all_its_columns_at_once(make):
    # Each column would fit.
    wide = make({f"c{number}": np.zeros(1) for number in range(20000)})
    with pytest.raises(MemoryError, match="the result needs 1600.0 GB"):
        copse.merge(make({"k": np.zeros(10**7, "i1")}), wide, "cross")


def test_a_merge_is_refused_for_the_objects_that_pandas_would_fetch():
    wide = pd.DataFrame(np.full((1, 20000), None))
    with pytest.raises(MemoryError, match="the result needs 1600.1 GB"):
        copse.merge(pd.DataFrame({"k": np.zeros(10**7, "i1")}), wide, "cross")


@pytest.mark.parametrize(
    "make", [lambda one: pa.table(one).to_pandas(types_mapper=pd.ArrowDtype), pa.table]
)
def test_a_merge_is_refused_for_the_strings_that_it_would_copy(make):
    texts = make({"k": [0, 1], "text": ["x" * 10**7, "y"]})
    with pytest.raises(MemoryError, match="the result needs 10000.0 GB"):
        copse.merge(make({"k": np.zeros(10**6, "i8")}), texts)
    assert len(copse.merge(make({"k": np.ones(10**6, "i8")}), texts)) == 10**6
