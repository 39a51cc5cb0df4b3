"""What is compiled, and what the user sees of it."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "bench" / "python" / "first_run.py"
CALLS = "import copse; copse.join(['a'], ['a', 'a']); copse.SortedIndex([2, 1]).find(1)"


def python(*arguments, environment, **more):
    command = [sys.executable, "-B", *arguments]
    return subprocess.run(command, env=os.environ | environment, check=True, timeout=800, **more)


def on_terminal(environment):
    screen, terminal = pty.openpty()
    python("-c", CALLS, environment=environment, stderr=terminal)
    os.write(terminal, b"end")
    shown = os.read(screen, 10_000)
    os.close(screen), os.close(terminal)
    return shown.decode().splitlines()


def compiled_in(folder):
    """PoCL's programs and kernels, and Copse's own entries."""
    return {path for path in Path(folder).rglob("*") if path.suffix in (".bc", ".so", ".bin")}


def test_a_terminal_gets_one_line_while_kernels_compile(empty_caches):
    line, *rest = on_terminal(empty_caches)
    assert "compiling" in line and rest in ([], ["end"])


@pytest.mark.parametrize("notebook", [False, True])
def test_a_pipe_gets_that_line_only_in_a_notebook(empty_caches, notebook):
    script = "import sys; sys.modules['ipykernel'] = sys;" * notebook + CALLS
    ended = python("-c", script, environment=empty_caches, capture_output=True, text=True)
    assert ended.stdout == "" and ended.stderr.count("compiling") == notebook


def test_after_warming_the_first_calls_compile_nothing(empty_caches):
    # Which kernels are compiled does not depend on how well, and optimising them takes minutes.
    empty_caches["POCL_EXTRA_BUILD_FLAGS"] = "-cl-opt-disable"
    python("-m", "copse", "--warm", environment=empty_caches)
    warmed = compiled_in(empty_caches["XDG_CACHE_HOME"])
    assert warmed
    for rows in ("300", "600000"):
        python(BENCHMARK, "--rows", rows, "--once", environment=empty_caches)
    assert compiled_in(empty_caches["XDG_CACHE_HOME"]) == warmed


def test_the_first_calls_need_few_programs(tmp_path):
    """Each has a fixed price. The strict driver saves their sources."""
    if "strict" not in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("the strict driver needs the environment that CTest sets")
    environment = {"COPSE_TEST_SOURCES": str(tmp_path / "sources"), "COPSE_CACHE": "off"}
    python(BENCHMARK, "--once", environment=environment)
    assert 0 < len(list((tmp_path / "sources").iterdir())) <= 23
