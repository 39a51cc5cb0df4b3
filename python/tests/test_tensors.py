"""CUDA's tensors, in and out. Any warning that they went through the host fails a test."""

import ctypes
import gc
import os
import pickle
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import copse
from cards import JAX, CuPy, PyTorch, StandIn, StandInTensor, open_capsule, opened
from samples import NUMBERS, listed

pytestmark = pytest.mark.posed

RANDOM = np.random.default_rng(16)
KEYS, QUERIES, MORE = RANDOM.integers(60, size=(3, 40))
# Answers to so many are written straight into shared memory.
MANY = RANDOM.integers(60, size=300_000)
TWICE = "kernel void twice(global long* values) { values[get_global_id(0)] *= 2; }"


@pytest.fixture(scope="module", params=[StandIn, CuPy, PyTorch, JAX])
def card(request):
    return opened(request.param)


@pytest.fixture(scope="module")
def stand_in():
    return opened(StandIn)


@pytest.fixture
def unwarned():
    copse._columns.tensors._warn_once.cache_clear()


def fetched(card, answer):
    assert type(answer) is copse.Array
    return card.get(card.take(answer))


def assert_arrives(card, answer, expected):
    """In its own type, or in the 32 bits that JAX has for that."""
    expected = np.asarray(expected)
    if isinstance(card, JAX) and expected.itemsize == 8:
        expected = expected.astype(f"{expected.dtype.kind}4")
    assert_array_equal(fetched(card, answer), expected, strict=True)


def comes_true(condition):
    """For what follows the end of work in flight."""
    limit = time.monotonic() + 20
    while not condition() and time.monotonic() < limit:
        time.sleep(0.01)
    return condition()


def holdings_after_a_wait(stand_in):
    copse.Context().wait()
    return stand_in.driver.stand_in_holdings()


def edited(kind, keys, queries, rows):
    index = kind(keys, rows)
    index.insert_or_assign(queries, rows)
    index.erase(rows)
    return index.find(queries)


def grouped(keys, values):
    groups = copse.group_by(keys)
    reductions = groups.sum, groups.min, groups.max, groups.mean
    return groups.keys, groups.codes, groups.count(), *(reduce(values) for reduce in reductions)


def numbered(keys, queries, more):
    seen = copse.Dictionary()
    return seen.insert(keys, more), seen.find(queries, more)


CALLS = {
    "searchsorted": lambda a, b, c: copse.searchsorted(a, b, "right", copse.argsort(a)),
    "isin": lambda a, b, c: (copse.isin(a, b), copse.isin(a, b, invert=True)),
    "isin of pairs": lambda a, b, c: copse.isin((a, c), (b, c)),
    "unique": lambda a, b, c: copse.unique(a, True, True, True),
    "factorize": lambda a, b, c: copse.factorize(a),
    "argsort": lambda a, b, c: copse.argsort((a, b)),
    "join": lambda a, b, c: copse.join(a, b, "outer"),
    "asof_join": lambda a, b, c: copse.asof_join(a, b, c, c),
    "group_by": lambda a, b, c: grouped(a, b),
    "SortedIndex": lambda a, b, c: copse.SortedIndex(a, c).range(b, c),
    "HashTable": lambda a, b, c: edited(copse.HashTable, a, b, c),
    "BTree": lambda a, b, c: edited(copse.BTree, a, b, c),
    "BST": lambda a, b, c: edited(copse.BST, a, b, c),
    "IntervalIndex": lambda a, b, c: copse.IntervalIndex(a, a).overlaps(b, c),
    "Dictionary": numbered,
}


@pytest.mark.parametrize("name", CALLS)
def test_tensors_get_the_answers_of_host_columns_on_their_card(card, name):
    expected = CALLS[name](KEYS, QUERIES, MORE)
    answers = CALLS[name](*map(card.put, (KEYS, QUERIES, MORE)))
    if not isinstance(expected, tuple):
        expected, answers = [expected], [answers]
    for answer, right in zip(answers, expected, strict=True):
        assert_arrives(card, answer, right)


def test_the_queries_decide_where_the_answers_go(card):
    assert type(copse.searchsorted(card.put(KEYS), QUERIES)) is np.ndarray
    ranks = copse.searchsorted(KEYS, card.put(MANY))
    assert_array_equal(fetched(card, ranks), np.sort(KEYS).searchsorted(MANY))


@pytest.mark.parametrize("dtype", NUMBERS)
@pytest.mark.parametrize("size", [0, 40])
def test_every_type_of_number_comes_back_as_it_was(card, dtype, size):
    values = (KEYS[:size] / 4 - (dtype[0] in "if") * 7).astype(dtype)
    back = copse.Array(card.put(values))
    assert_arrives(card, back, values.astype("f4") if dtype == "f2" else values)


def test_bfloat16_is_read_as_float32(stand_in):
    values = np.array([1.5, -3e38, np.nan, 2.0**-133], "f4").view("u4") & 0xFFFF0000
    tensor = stand_in.put((values >> 16).astype("u2"))
    tensor.code = 4
    assert_array_equal(copse.Array(tensor), values.view("f4"), strict=True)
    bits = (values >> 16).astype("u2")[::-1]
    on_host = StandInTensor(0, bits.ctypes.data, bits)
    on_host.kind, on_host.code, on_host.dtype = 1, 4, "bfloat16"
    assert_array_equal(copse.Array(on_host), values.view("f4")[::-1], strict=True)


def test_nan_is_a_null_where_it_is_on_the_host(card):
    codes, uniques = copse.factorize(card.put([1.0, np.nan, 1.0]))
    assert (listed(fetched(card, codes)), listed(fetched(card, uniques))) == ([0, -1, 0], [1.0])


VIEWS = {
    "a column": lambda whole: whole[:, 3],
    "every other row": lambda whole: whole[1::2],
    "some columns": lambda whole: whole[2:, 1:3],
    "transposed": lambda whole: whole.T,
    "one value": lambda whole: whole[2, 5, ...],
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_tensor_of_any_layout_gets_answers_in_its_shape(card, name):
    whole = MANY[:600].reshape(20, 30)
    tensor, values = card.put(whole, VIEWS[name]), VIEWS[name](whole)
    ranks = copse.searchsorted(KEYS, tensor)
    for answer, expected in [
        (ranks, np.sort(KEYS).searchsorted(values)),
        (copse.isin(tensor, KEYS), np.isin(values, KEYS)),
        (copse.unique(tensor, return_inverse=True)[1], np.unique(values, return_inverse=True)[1]),
        (copse.argsort(tensor), np.argsort(values, stable=True)),
        (copse.isin(ranks, KEYS), np.isin(np.asarray(ranks), KEYS)),
    ]:
        assert_arrives(card, answer, expected)
        assert_array_equal(pickle.loads(pickle.dumps(answer)), expected, strict=True)


def test_a_tensor_of_one_value_is_a_key(card):
    table = copse.HashTable([7, 3])
    assert (card.put(np.array(3)) in table, card.put(np.array(4)) in table) == (True, False)
    assert [bool(table.contains(card.put([key]))) for key in (3, 4)] == [True, False]
    with pytest.raises(ValueError, match="only an Array of one value"):
        bool(table.contains(card.put([3, 4])))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "i8"])
def test_a_negative_stride_that_was_divided_as_unsigned_is_followed(stand_in, dtype):
    tensor = stand_in.put(KEYS.astype(dtype), lambda whole: whole[::-3])
    tensor.wraps = True
    assert_array_equal(copse.Array(tensor), KEYS[::-3])


def test_cupy_s_reversed_views_and_many_answers_at_once():
    card = opened(CuPy)
    table = MANY.reshape(-1, 100)
    assert_array_equal(copse.Array(card.put(table, lambda whole: whole[::-1, 7])), table[::-1, 7])
    held = [card.take(copse.Array(card.put([number]))) for number in range(1100)]
    assert [int(tensor[0]) for tensor in held] == list(range(1100))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch_s_own_kinds_of_tensor_are_read_as_their_values(device):
    if device == "cuda":
        opened(PyTorch)
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    values = torch.tensor([3.0, 1, 2], device=device)
    for tensor in [
        values.bfloat16(),
        values.clone().requires_grad_(),
        values[:1].expand(5),
        torch.complex(values, values).conj().imag,
    ]:
        assert listed(copse.Array(tensor)) == tensor.tolist()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(-90, 90)), max_size=4), st.booleans())
def test_any_strides_are_followed(stand_in, axes, narrow):
    whole = np.arange(4000).astype("u2" if narrow else "i8")
    shape, strides = [size for size, _ in axes], [step * whole.itemsize for _, step in axes]

    def view(array):
        return np.lib.stride_tricks.as_strided(array[2000:], shape, strides)

    ranks = copse.searchsorted(whole, stand_in.put(whole, view))
    assert_array_equal(fetched(stand_in, ranks), view(whole).astype("i8"), strict=True)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4"])
@pytest.mark.parametrize("width", [3, 1001])
def test_a_column_at_an_odd_pitch_is_read(card, dtype, width):
    table = MANY[: 250 * width].astype(dtype).reshape(-1, width)
    assert_array_equal(copse.Array(card.put(table, lambda whole: whole[:, 1])), table[:, 1])


def test_a_pitch_that_cuda_refuses_on_a_stream_is_read_too(stand_in):
    stand_in.driver.stand_in_fail(b"cuMemcpy2DAsync_v2", 1)
    try:
        values = copse.Array(stand_in.put(MANY, lambda whole: whole[::1000]))
    finally:
        stand_in.driver.stand_in_fail(b"", 0)
    assert_array_equal(values, MANY[::1000])


def test_a_column_of_a_wide_table_is_copied_alone(stand_in):
    tensor = stand_in.put(MANY.reshape(-1, 100), lambda whole: whole[::-1, 7])
    copse.Array(tensor)
    before = stand_in.driver.stand_in_bytes_copied()
    assert_array_equal(copse.Array(tensor), MANY.reshape(-1, 100)[::-1, 7])
    assert stand_in.driver.stand_in_bytes_copied() - before == 3000 * 8


def test_nothing_crosses_the_bus_and_the_producer_is_told_the_stream(stand_in):
    index, queries = copse.SortedIndex(stand_in.put(KEYS)), stand_in.put(MANY)
    before = stand_in.driver.stand_in_bytes_over_bus()
    stand_in.take(index.lower_bound(queries))
    assert stand_in.driver.stand_in_bytes_over_bus() == before
    [stream] = queries.streams
    assert stream > 2  # Those are the default streams.


def test_reading_a_tensor_waits_for_no_other_stream(stand_in):
    context, queries = copse.Context(), stand_in.put(MANY)
    index = copse.SortedIndex(stand_in.put(np.arange(60)), context=context)

    def waits_for_none():
        before = stand_in.driver.stand_in_card_waits()
        for _ in range(3):
            assert_array_equal(index.find(queries), MANY)
        return stand_in.driver.stand_in_card_waits() == before

    assert comes_true(waits_for_none)  # At first, it may free what other tests have dropped.


def test_a_slow_producer_on_a_side_stream_is_waited_for(card):
    index, source = copse.SortedIndex(np.arange(60)), card.put(MANY)
    # The second round finds the kernels compiled and the memory made, so nothing else delays it.
    for _ in range(2):
        queries = card.put(np.zeros_like(MANY))
        card.copy_slowly(queries, source)
        with card.on_side_stream():
            assert_array_equal(index.find(queries), MANY)


def test_an_answer_is_shared_and_not_copied_unless_that_is_asked(card):
    for queries in (QUERIES, MANY):
        answer = copse.searchsorted(KEYS, card.put(queries))
        if isinstance(card, JAX):
            answer = copse.Array(card.put(queries))  # JAX narrows the other's 64 bits in a copy.
        one, other = card.take(answer), card.take(answer)
        assert card.address(one) == card.address(other)
        assert_array_equal(answer, card.get(one))


def test_a_copy_is_made_on_request(stand_in):
    answer = copse.Array(stand_in.put(KEYS))
    shared, copy = stand_in.take(answer, copy=False), stand_in.take(answer, copy=True)
    assert shared.address != copy.address
    assert_array_equal(stand_in.get(copy), KEYS)


def is_marked_as_copy(answer, **options):
    capsule = answer.__dlpack__(max_version=(1, 0), **options)
    flags_offset, is_copied = 24, 2
    flags = ctypes.c_uint64.from_address(
        open_capsule(capsule, b"dltensor_versioned") + flags_offset
    )
    return bool(flags.value & is_copied)


def test_a_copy_is_marked_as_one(card):
    answer = copse.Array(card.put(KEYS))
    ways = [{}, {"copy": True}, {"dl_device": (1, 0)}, {"copy": False}]
    assert [is_marked_as_copy(answer, **way) for way in ways] == [False, True, True, False]


def test_a_kernel_s_writes_have_ended_when_its_array_is_taken(card):
    values = copse.Array(MANY, context=copse.Array(card.put(KEYS)).context)
    program = copse.Program(TWICE, context=values.context)
    for factor in (2, 4):
        program.twice(len(values), values)
        assert_array_equal(fetched(card, values), factor * MANY)


def test_an_array_has_what_a_consumer_writes_until_a_kernel_takes_it(card):
    values = copse.Array(card.put(MANY))
    tensor = card.take(values)
    for step, read in enumerate([np.asarray, copse.Array, lambda x: pickle.loads(pickle.dumps(x))]):
        source = card.put(MANY + step + 1)
        card.copy_slowly(tensor, source)
        assert_array_equal(read(values), MANY + step + 1)
    source = card.put(MANY)
    card.copy_slowly(tensor, source)
    copse.Program(TWICE, context=values.context).twice(len(values), values)
    assert_array_equal([fetched(card, values), card.get(tensor)], [2 * MANY, MANY])


def test_what_a_consumer_writes_reaches_only_the_array_that_it_took(card):
    # This answer lies in memory that is lent without a copy.
    answer = copse.searchsorted(np.arange(60), card.put(MANY))
    twin, part = answer[:], answer[5:]
    assert_array_equal(fetched(card, answer[7:]), MANY[7:])
    tensor, source = card.take(answer), card.put(MANY + 1)
    card.copy_slowly(tensor, source)
    assert_array_equal(fetched(card, answer - twin), np.ones_like(MANY))
    assert_array_equal(part, MANY[5:])


def test_an_answer_outlives_its_context(card):
    with copse.Context() as context:
        first, second = copse.join(card.put(KEYS), card.put(QUERIES), context=context)
        before = card.take(first)
    after = card.take(second)
    del context, first, second
    gc.collect()
    assert_array_equal([card.get(before), card.get(after)], copse.join(KEYS, QUERIES))


def test_an_answer_is_not_reused_while_a_consumer_holds_it(card):
    index = copse.SortedIndex(np.arange(70))
    held = [card.take(index.find(card.put(MANY + step))) for step in range(4)]
    for step, tensor in enumerate(held):
        assert_array_equal(card.get(tensor), MANY + step)


def test_an_answer_is_not_reused_while_a_consumer_s_work_on_it_is_queued(card):
    index, copy = copse.SortedIndex(np.arange(70)), card.put(np.zeros_like(MANY))
    queries, others = copse.Array(card.put(MANY)), copse.Array(card.put(MANY + 1))
    card.copy_slowly(copy, card.take(index.find(queries)))
    later = [card.take(index.find(others)) for _ in range(4)]
    assert_array_equal(card.get(copy), MANY)
    assert_array_equal(card.get(later[0]), MANY + 1)


def test_where_freeing_does_not_wait_the_card_is_waited_for_otherwise(stand_in, run_python):
    script = """
        import cards, test_tensors

        card = cards.StandIn()
        card.driver.stand_in_free_without_waiting()
        test_tensors.test_an_answer_is_not_reused_while_a_consumer_s_work_on_it_is_queued(card)
    """
    run_python(script, PYTHONPATH=f"{Path(__file__).parent}:{os.environ['PYTHONPATH']}")


@pytest.mark.filterwarnings("ignore:.*cuda.1 go through the host")
@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize("freeing", ["wait", "call"])
def test_dropped_tensors_and_contexts_wait_for_no_card_until_a_call(stand_in, number, freeing):
    card, driver = StandIn(number), stand_in.driver
    copse._core.wait_for_card(number)  # The first wait leaves a byte on the card.
    copy, source = card.put(np.zeros_like(MANY)), card.put(MANY)
    context, other = copse.Context(), copse.Context()
    copse.Array(source, context=other)
    held = [card.take(copse.Array(source, context=context)) for _ in range(12)]
    card.copy_slowly(copy, held[-1])
    waits, holdings = driver.stand_in_card_waits(), driver.stand_in_holdings()
    del context, held
    assert driver.stand_in_card_waits() == waits

    def are_freed():
        other.wait() if freeing == "wait" else copse.Array(source, context=other)
        return driver.stand_in_holdings() <= holdings - 12

    assert comes_true(are_freed)
    assert_array_equal(card.get(copy), MANY)


def test_dropping_a_context_does_not_wait_for_its_kernel(run_python):
    script = """
        import faulthandler, os, copse

        context = copse.Context()
        endless = "kernel void f(volatile global long* flag) { while (flag[0] == 0) {} }"
        program, flag = copse.Program(endless, context=context), copse.Array([0], context=context)
        arrays = [copse.Array([0], context=context) for _ in range(200)]
        program.f(1, flag)
        faulthandler.dump_traceback_later(60, exit=True)
        del arrays, program, flag, context
        os._exit(0)
    """
    if copse.Context().device.kind != "cpu":
        pytest.skip("an endless kernel could freeze a GPU")
    run_python(script)


def test_a_context_that_was_dropped_at_work_is_freed_by_a_later_call(stand_in):
    spin = "kernel void spin(global long* out) { for (volatile int i = 0; i < 1 << 28; ++i) {} }"
    copse._core.wait_for_card(0)  # The first wait leaves a byte on the card.
    source = stand_in.put(MANY)
    before = holdings_after_a_wait(stand_in)
    values = copse.Array(source, context=copse.Context())
    copse.Program(spin, context=values.context).spin(1, values)
    del values
    assert comes_true(lambda: holdings_after_a_wait(stand_in) <= before)


def test_dropping_a_tensor_lets_a_callback_of_cupy_s_have_the_gil(run_python):
    opened(CuPy)
    script = """
        import faulthandler, threading, time, cupy, copse

        keys, side = cupy.arange(300_000), cupy.cuda.Stream(non_blocking=True)
        context, dropped = copse.Context(), threading.Event()
        # More than the pool keeps.
        held = [cupy.from_dlpack(copse.Array(keys, context=context)) for _ in range(140)]
        faulthandler.dump_traceback_later(20, exit=True)
        side.launch_host_func(lambda _: dropped.wait(), None)
        del held, context
        for _ in range(50):  # Nor may a wait on another thread keep this one out of CUDA.
            time.sleep(0.01)
            side.record()
        dropped.set()
        side.synchronize()
    """
    run_python(script)


def test_a_graph_is_captured_whole_while_tensors_go_and_other_threads_call(card):
    context, queries = copse.Context(), card.put(MANY)
    index = copse.SortedIndex(card.put(np.arange(60)), context=context)
    held = [
        card.take(index.find(queries)),
        card.take(copse.Array(queries, context=copse.Context())),
    ]

    def work():
        for _ in range(3):
            answer = index.find(queries)
            answer.__dlpack__()
            assert_array_equal(answer, MANY)

    with ThreadPoolExecutor(1) as other, card.capturing():
        held.clear()
        other.submit(work).result()


def test_a_tensor_whose_stream_is_capturing_is_refused(card):
    keys = card.put(KEYS)
    copse.Array(keys)
    with card.capturing(), pytest.raises(ValueError, match="before or after the capture"):
        copse.Array(keys)
    assert_array_equal(copse.Array(keys), KEYS)


def test_threads_share_an_index_and_an_answer(card):
    index, queries = copse.SortedIndex(np.arange(60)), card.put(MANY)
    answer = index.find(queries)

    def work(turn):
        return fetched(card, answer if turn % 2 else index.find(queries))

    with ThreadPoolExecutor(4) as threads:
        assert_array_equal(list(threads.map(work, range(16))), [MANY] * 16)


def test_threads_that_take_an_array_at_once_get_the_same_memory(card):
    with ThreadPoolExecutor(4) as threads:
        for _ in range(10):
            tensors = list(threads.map(card.take, [copse.Array(card.put(MANY))] * 4))
            assert len(set(map(card.address, tensors))) == 1


def test_a_dictionary_goes_where_its_first_keys_are(card):
    keys, seen = copse.Array(card.put(KEYS), context=copse.Context()), copse.Dictionary()
    assert listed(seen.find(keys)) == [-1] * len(KEYS)
    assert_array_equal(fetched(card, seen.insert(keys)), copse.factorize(KEYS)[0])
    assert seen.context is keys.context


def test_a_forked_child_may_drop_a_shared_answer(stand_in):
    answer = copse.searchsorted(KEYS, stand_in.put(MANY))
    spin = "kernel void spin(global long* out) { for (volatile int i = 0; i < 1 << 28; ++i) {} }"
    copse.Program(spin, context=answer.context).spin(1, copse.Array([0], context=answer.context))
    if os.fork() == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        del answer
        os._exit(0)
    assert os.wait()[1] == 0


def test_a_context_leaves_no_descriptor_open(card):
    other = copse.Context()

    def descriptors_after_a_job():
        with copse.Context() as context:
            card.take(copse.Array(card.put(MANY), context=context))
        del context
        gc.collect()
        other.wait()
        return len(os.listdir("/proc/self/fd"))

    first = descriptors_after_a_job()
    assert min(descriptors_after_a_job() for _ in range(3)) <= first


def assert_goes_through_the_host(card, context, reason):
    warning = f"cuda:{card.card} go through the host.*{reason}"
    with pytest.warns(RuntimeWarning, match=warning) as seen:
        queries = card.put(np.zeros_like(MANY))
        keys, source = card.put(MANY, lambda whole: whole[::100]), card.put(MANY)
        card.copy_slowly(queries, source)
        with card.on_side_stream():
            ranks = copse.searchsorted(keys, queries, context=context)
        assert_array_equal(fetched(card, ranks), np.sort(MANY[::100]).searchsorted(MANY))
        assert listed(fetched(card, copse.Array(card.put(KEYS[:0]), context=context))) == []
        assert is_marked_as_copy(ranks)
    assert len(seen) == 1
    with pytest.raises(BufferError, match="cannot be shared there; allow a copy"):
        ranks.__dlpack__(copy=False)


def test_a_card_that_opencl_lacks_is_reached_through_the_host(stand_in, unwarned):
    assert_goes_through_the_host(StandIn(1), None, "does not list that card")


@pytest.mark.parametrize(
    "call",
    [
        "cuMemCreate",
        "cuMemAddressReserve",
        "cuMemMap",
        "cuMemSetAccess",
        "cuMemExportToShareableHandle",
    ],
)
def test_a_driver_that_cannot_share_is_named_and_leaks_nothing(stand_in, unwarned, call):
    copse._core.wait_for_card(0)  # The first wait leaves a byte on the card.
    gc.collect()
    before = holdings_after_a_wait(stand_in)
    stand_in.driver.stand_in_fail(call.encode(), 801)
    try:
        assert_goes_through_the_host(stand_in, copse.Context(), rf"{call} failed with .*\(801\)")
    finally:
        stand_in.driver.stand_in_fail(b"", 0)
    gc.collect()
    assert comes_true(lambda: holdings_after_a_wait(stand_in) <= before)


def test_a_full_card_is_a_memory_error_and_no_reason_to_stop_sharing(stand_in):
    context, tensor = copse.Context(), stand_in.put(KEYS)
    stand_in.driver.stand_in_fail(b"cuMemCreate", 2)
    try:
        with pytest.raises(MemoryError, match="no room"):
            copse.Array(tensor, context=context)
    finally:
        stand_in.driver.stand_in_fail(b"", 0)
    assert_array_equal(fetched(stand_in, copse.Array(tensor, context=context)), KEYS)


class Elsewhere:
    """A tensor on a device of another kind, which can copy itself to the host."""

    def __dlpack_device__(self):
        return 10, 0

    def __dlpack__(self, *, dl_device=None, **options):
        assert dl_device == (1, 0)
        return KEYS.__dlpack__(**options)


def test_another_vendor_s_tensor_goes_through_the_host_with_one_warning(unwarned):
    with pytest.warns(RuntimeWarning, match="device type 10 go through the host") as seen:
        found = copse.isin(Elsewhere(), Elsewhere())
    assert (len(seen), type(found), found.all()) == (1, np.ndarray, True)


@pytest.mark.parametrize("method", ["cpu", "get", "neither"])
def test_another_vendor_s_tensor_from_before_dl_device_is_copied_its_own_way(unwarned, method):
    class Old(Elsewhere):
        def __dlpack__(self, stream=None):
            pytest.fail("the host cannot read this memory")

    setattr(Old, method, lambda self: KEYS)
    with pytest.warns(RuntimeWarning, match="go through the host"):
        if method == "neither":
            with pytest.raises(TypeError, match="Old cannot be read as a column"):
                copse.unique(Old())
        else:
            assert_array_equal(copse.unique(Old()), np.unique(KEYS))


def test_another_vendor_s_bfloat16_is_read_as_float32(unwarned):
    bits = np.array([0x4000, 0xBFC0], "u2")
    on_host = StandInTensor(0, bits.ctypes.data, bits)
    on_host.kind, on_host.code = 1, 4

    class Short(Elsewhere):
        dtype = "bfloat16"

        def __dlpack__(self, *, dl_device=None):
            assert dl_device == (1, 0)
            return on_host.__dlpack__()

    with pytest.warns(RuntimeWarning, match="go through the host"):
        assert_array_equal(copse.unique(Short()), np.array([-1.5, 2], "f4"), strict=True)


def test_without_cuda_an_array_is_lent_as_a_copy_on_the_host(run_python):
    script = """
        import numpy as np, pytest, copse

        values = copse.Array([3, 1])
        assert values.__dlpack_device__() == (1, 0)
        assert np.from_dlpack(values).tolist() == [3, 1]
        with pytest.raises(BufferError, match="allow a copy"):
            np.from_dlpack(values, copy=False)

        class Unreachable:
            __dlpack_device__ = lambda self: (2, 0)
            __dlpack__ = lambda self, **options: np.array([3, 1]).__dlpack__(**options)

        with pytest.warns(RuntimeWarning, match="through the host.*(libcuda.so.1|cuInit)"):
            assert copse.argsort(Unreachable()).tolist() == [1, 0]
    """
    run_python(script, CUDA_VISIBLE_DEVICES="", COPSE_DEVICE="")


def test_an_array_on_a_card_is_copied_to_the_host_on_request(card):
    assert_array_equal(np.from_dlpack(copse.Array(card.put(KEYS)), device="cpu"), KEYS)


def test_what_a_tensor_cannot_be_is_refused(card):
    with pytest.raises(TypeError, match="complex64 is not supported"):
        copse.argsort(card.put(np.zeros(3, "c8")))
    for values in (["a"], [1, None], np.array([1], "M8[s]")):
        with pytest.raises(BufferError, match="no strings, times or nulls"):
            copse.Array(values).__dlpack__()
    with pytest.raises(BufferError, match=r"is on DLPack's device \(2, 0\), and not on \(2, 9\)"):
        copse.Array(card.put(KEYS)).__dlpack__(dl_device=(2, 9))
