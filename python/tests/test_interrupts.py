"""Ctrl-C, as a terminal sends it: to the process and to all that it has started."""

import os
import textwrap

import pytest

PRESSING = """
    import os, signal, threading
    import numpy as np
    import copse

    os.setpgid(0, 0)


    def interrupted(call, times=1):
        '''Presses Ctrl-C until it has come in the middle of `call`, that many times.'''
        done = threading.Event()

        def handle(*_):
            try:
                copse.devices()
            except copse.Error as error:
                assert "signal handler" in str(error)
                raise KeyboardInterrupt from None

        def press():
            while not done.wait(0.005):
                os.killpg(0, signal.SIGINT)

        signal.signal(signal.SIGINT, handle)
        thread = threading.Thread(target=press)
        thread.start()
        try:
            for count in range(times):
                try:
                    call()
                    return count
                except KeyboardInterrupt:
                    pass
            return times
        finally:
            done.set()
            thread.join()
"""


@pytest.fixture
def run_pressing(run_python):
    return lambda script, **more: run_python(
        textwrap.dedent(PRESSING) + textwrap.dedent(script), **more
    )


def test_ctrl_c_at_any_moment_of_compiling_is_only_an_interrupt(run_pressing, empty_caches):
    run_pressing(
        """
        copse.Array([0])
        answers = []
        call = lambda: answers.append(copse.argsort(np.array([3, 1, 2])))
        # The driver goes on meanwhile, and starts its linker.
        assert 0 < interrupted(call, 10**4) < 10**4
        assert answers[0].tolist() == [1, 2, 0]
        """,
        **empty_caches,
    )


@pytest.mark.parametrize("call", ["copse.join(['a'], ['a'])", "copse.BTree([2, 1]).find(1)"])
def test_an_interrupted_call_starts_no_further_build(run_pressing, empty_caches, tmp_path, call):
    """As it would to undo its work. The strict driver saves the source of each."""
    if "strict" not in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("the strict driver needs the environment that CTest sets")
    sources = tmp_path / "sources"
    script = f"copse.Array([0]); assert interrupted(lambda: {call}) == 1"
    run_pressing(script, COPSE_TEST_SOURCES=str(sources), **empty_caches)
    assert len(list(sources.iterdir())) == 1


def test_ctrl_c_ends_waits_for_a_kernel_and_for_another_thread(run_pressing):
    run_pressing("""
        import time

        slow = copse.Program('''
            kernel void stir(global volatile uint* state, ulong rounds) {
              for (ulong i = 0; i < rounds; ++i) state[1] = state[1] * 5 + 1;
              ++state[0];
            }''').stir
        state, table = copse.Array(np.zeros(2, "u4")), copse.HashTable([7])
        wait = state.context.wait
        rounds, launches = 2**16, 0
        # A kernel that outlasts several looks for signals, on any device.
        while True:
            start = time.time()
            slow(1, state, rounds), wait()
            launches += 1
            if launches > 1 and time.time() - start > 1.5:
                break
            rounds *= 2
        table.insert([8], [1])

        def enqueue():
            global launches
            for _ in range(300):
                slow(1, state, rounds)
                launches += 1

        before = launches
        assert interrupted(enqueue) == 1 and launches - before <= 2
        for call in (wait, lambda: np.asarray(state), lambda: table.insert([9], [2])):
            assert interrupted(call) == 1
        editor = threading.Thread(target=table.erase, args=[[8]])
        editor.start()
        assert interrupted(lambda: table.find([7])) == 1
        editor.join()
        table.verify()
        assert table.find([7, 8, 9]).tolist() == [0, -1, -1]
        assert np.asarray(state)[0] == launches
    """)
