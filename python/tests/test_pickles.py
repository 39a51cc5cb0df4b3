import copy
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import copse
from samples import listed

HAS_NO_DRIVER = """
def has_no_driver():
    maps = open("/proc/self/maps").read()
    return not any(name in maps for name in ("libpocl", "libnvidia-opencl", "libintelocl"))
"""


def containers():
    dictionary = copse.Dictionary()
    dictionary.insert([5, 7])
    indexes = [kind([5, 7]) for kind in (copse.HashTable, copse.BTree, copse.BST)]
    compact = copse.SortedIndex([5, 7], compact=True)
    return [*indexes, compact, copse.IntervalIndex([5], [7]), dictionary, copse.Dictionary()]


def test_passing_a_pickle_on_opens_no_device(run_python, tmp_path):
    (tmp_path / "all.pickle").write_bytes(pickle.dumps(containers()))
    run_python(
        HAS_NO_DRIVER
        + """
import copy, pickle, sys

loaded = pickle.loads(open("all.pickle", "rb").read())
again = pickle.loads(pickle.dumps(copy.deepcopy(loaded)))
assert [one.__getstate__() for one in again] == [one.__getstate__() for one in loaded]
for one in again:
    assert "not yet on a device" in repr(one) and sys.getsizeof(one) and not hasattr(one, "_meta")
assert has_no_driver()
assert [7 in one for one in again] == [True] * 6 + [False]
assert not has_no_driver()
"""
    )


def test_an_edit_after_unpickling_reaches_the_next_pickle_but_no_copy():
    table = pickle.loads(pickle.dumps(copse.HashTable([5])))
    twin = copy.copy(table)
    table.insert([6], [1])
    assert listed(pickle.loads(pickle.dumps(table)).find([5, 6])) == [0, 1]
    assert listed(twin.find([5, 6])) == [0, -1]


def test_threads_that_are_all_the_first_user_share_one_container():
    table = pickle.loads(pickle.dumps(copse.HashTable(np.arange(100_000))))
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(lambda key: table.insert(-key, 0), range(1, 9)))
    assert len(table) == 100_008


def test_a_damaged_pickle_is_refused_as_it_is_read():
    key = np.int64(0x0123456789ABCDEF)
    whole = pickle.dumps(copse.SortedIndex([key]))
    with pytest.raises(OSError, match="the pickle.*damaged"):
        pickle.loads(whole.replace(key.tobytes(), bytes(8)))


def test_the_size_of_a_container_counts_its_entries():
    sizeof = pytest.importorskip("dask.sizeof").sizeof
    with copse.Context() as context:
        index = copse.SortedIndex(np.arange(100_000), context=context)
        held, unpickled = index.bytes(), pickle.loads(pickle.dumps(index))
    assert held < sys.getsizeof(index) == sizeof(index) < held + 1000
    assert 800_000 < sizeof(unpickled) < 801_000
    assert unpickled.bytes() < sizeof(unpickled) < unpickled.bytes() + 1000


def test_dasks_scheduler_opens_no_device_for_a_container_in_a_graph(run_python, tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "index.pickle").write_bytes(pickle.dumps(copse.SortedIndex([100, 200, 300])))
    # The scheduler of a LocalCluster runs in the client's process.
    run_python(
        HAS_NO_DRIVER
        + """
import pickle

import dask
import dask.dataframe as dd
import pandas as pd
from dask.distributed import Client, LocalCluster

import copse


def tag(partition, index):
    return partition.assign(row=index.floor(partition["address"]))


if __name__ == "__main__":
    index = pickle.loads(open("index.pickle", "rb").read())
    visits = dd.from_pandas(pd.DataFrame({"address": [250, 50, 100, 999]}), npartitions=2)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster) as client:
        tagged = visits.map_partitions(tag, index, meta={"address": "int64", "row": "int64"})
        assert tagged["row"].compute().tolist() == [1, -1, 0, 2]
        assert client.submit(len, index).result() == 3
        assert dask.delayed(len)(index).compute() == 3
        too_many = client.submit(lambda: copse.HashTable([1]).reserve(2**40))
        assert isinstance(too_many.exception(), MemoryError)
    assert has_no_driver()
"""
    )


def test_an_unpickled_array_has_a_copy_of_buffers_that_came_apart():
    sent = []
    pickled = pickle.dumps(copse.Array([1, 2]), protocol=5, buffer_callback=sent.append)
    (received,) = map(bytearray, sent)
    loaded = pickle.loads(pickled, buffers=[received])
    received[0] = 99
    assert list(loaded) == [1, 2]


def test_passing_an_array_on_opens_no_device(run_python, tmp_path):
    arrays = [copse.Array(np.arange(1000)), copse.Array(["x" * 8000, None])]
    assert all(8000 < sys.getsizeof(one) < 8500 for one in arrays)
    (tmp_path / "arrays.pickle").write_bytes(pickle.dumps(arrays))
    run_python(
        HAS_NO_DRIVER
        + """
import copy, pickle, sys
import numpy as np

loaded = pickle.loads(open("arrays.pickle", "rb").read())
numbers, texts = again = pickle.loads(pickle.dumps(copy.deepcopy(loaded)))
assert all(8000 < sys.getsizeof(one) < 8500 and repr(one) and len(one) for one in again)
assert has_no_driver()
assert np.asarray(numbers)[999] == 999 and list(texts)[1] is None
"""
    )
