import os
import subprocess
import sys
import textwrap

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    max_examples=int(os.environ.get("COPSE_TEST_EXAMPLES", 50)),
    derandomize=True,
    database=None,
    # An example may have to wait for the compiler.
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new interpreter, which must end with this status."""

    def run(script, status=0, **environment):
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(script))
        ended = subprocess.run(
            [sys.executable, "-B", path],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert ended.returncode == status, ended.stderr
        return ended

    return run


@pytest.fixture
def empty_caches(tmp_path):
    """The variables with which a process starts as on a new machine."""
    folder = tmp_path / "caches"
    folder.mkdir()
    names = "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"
    return dict.fromkeys(names, str(folder)) | {"COPSE_CACHE": "on"}
