"""Threads, signals, forks and exits."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import copse
from samples import listed

# Without the strict driver: a forked child and a daemon thread rightly release nothing.
MAY_LEAK = {"LD_PRELOAD": ""}


@pytest.mark.parametrize("kind", [copse.HashTable, copse.BTree, copse.BST])
def test_queries_that_race_with_edits_see_each_edit_whole(kind):
    index, done = kind([-1]), threading.Event()
    batches = np.arange(12 * 1500).reshape(12, -1)

    def query():
        while not done.is_set():
            found = index.contains(batches)
            assert (found.all(axis=1) == found.any(axis=1)).all()

    def edit(own):
        for batch in own:
            assert index.insert(batch, batch) == len(batch)
        assert index.erase(own[0]) == len(own[0])

    with ThreadPoolExecutor(4) as pool:
        queries = [pool.submit(query) for _ in range(2)]
        try:
            list(pool.map(edit, [batches[::2], batches[1::2]]))
        finally:
            done.set()
        for one in queries:
            one.result()
    index.verify()
    assert len(index) == 1 + batches[2:].size


def test_threads_that_fill_one_dictionary_agree_on_the_codes():
    dictionary = copse.Dictionary()
    batches = [np.random.default_rng(seed).permutation(5000) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        for batch, codes in zip(batches, list(pool.map(dictionary.insert, batches))):
            assert listed(dictionary.keys()[codes]) == listed(batch)
    assert len(dictionary) == 5000


def test_a_call_releases_the_gil():
    index, queries = copse.SortedIndex(np.arange(1000)), np.arange(10**6)
    turns, done = [], threading.Event()

    def take_turns():
        while not done.wait(0.0001):
            turns.append(None)

    def gives_way():
        before = len(turns)
        index.find(queries)
        return len(turns) > before

    interval = sys.getswitchinterval()
    # The other thread then runs only when this one lets it.
    sys.setswitchinterval(100)
    threading.Thread(target=take_turns).start()
    try:
        assert any(gives_way() for _ in range(200))
    finally:
        done.set()
        sys.setswitchinterval(interval)


def test_ctrl_c_stops_a_host_batch_and_leaves_the_container_usable():
    index, dictionary = copse.SortedIndex([0]), copse.Dictionary()
    if index.context.device.kind != "cpu":
        pytest.skip("a GPU ends such a batch before the first look for signals")
    dictionary.insert([0])
    # Untouched zeros take no memory.
    queries = np.zeros(2**27, "i8")

    def interrupt_inside_a_call(*_):
        try:
            len(index)
        except copse.Error as error:
            assert "signal handler" in str(error)
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt from None

    previous = signal.signal(signal.SIGALRM, interrupt_inside_a_call)
    try:
        for call in (index.contains, dictionary.insert):
            signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
            with pytest.raises(KeyboardInterrupt):
                for _ in range(5):
                    call(queries)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    for container in (index, dictionary):
        container.verify()
        assert listed(container.find([0, 1])) == [0, -1]


def test_a_forked_child_gets_an_error_and_can_exit(run_python):
    ended = run_python(
        """
        import os, sys
        import copse

        index = copse.HashTable([1])
        if os.fork() == 0:
            for call in (lambda: index.find([1]), copse.Context, lambda: copse.unique([1])):
                try:
                    call()
                except copse.Error as error:
                    print(error)
            del index
            sys.exit(0)
        assert os.wait()[1] == 0 and index.find(1) == 0
    """,
        **MAY_LEAK,
    )
    assert ["spawn" in line for line in ended.stdout.splitlines()] == [True] * 3


def test_the_interpreter_exits_with_work_in_flight(run_python):
    ended = run_python(
        """
        import sys, threading
        import numpy as np
        import copse

        index, queries = copse.SortedIndex(np.arange(10**5)), np.arange(10**6)
        started = threading.Barrier(3)

        def search(column):
            index.find(column)
            started.wait()
            while True:
                np.asarray(index.find(column))

        for column in (queries, copse.Array(queries)):
            threading.Thread(target=search, args=[column], daemon=True).start()
        started.wait()
        pending = index.floor(copse.Array(queries))
        sys.exit(7)
        """,
        status=7,
        **MAY_LEAK,
    )
    assert ended.stderr == ""


def test_importing_opens_no_device_and_no_other_library(run_python):
    run_python("""
        import sys
        import copse

        assert not {"pandas", "polars", "pyarrow"} & sys.modules.keys()
        libraries = open("/proc/self/maps").read()
        assert "libpocl" not in libraries and "libnvidia" not in libraries
        copse.unique(["a"])
        assert not {"pandas", "polars", "pyarrow"} & sys.modules.keys()
    """)


def test_without_a_driver_the_first_use_says_how_to_get_one(run_python, tmp_path):
    (tmp_path / "vendors").mkdir()
    ended = run_python(
        "import runpy; runpy.run_module('copse', run_name='__main__')",
        status=1,
        OCL_ICD_VENDORS=str(tmp_path / "vendors"),
        OCL_ICD_FILENAMES="",
    )
    assert "driver" in ended.stderr and "Traceback" not in ended.stderr


def test_the_module_runs_a_checked_search(run_python):
    ended = run_python("import runpy; runpy.run_module('copse', run_name='__main__')")
    assert copse.Context().device.name in ended.stdout and "Passed" in ended.stdout
