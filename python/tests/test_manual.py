"""The examples in the docstrings and in the manual."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import copse
from cards import PyTorch, opened

ROOT = Path(__file__).parents[2]
BLOCKS = {
    f"{page.name}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, block in enumerate(re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text()))
}


@pytest.mark.parametrize("name", ["__doc__", *sorted(set(copse.__all__) - {"Error"})])
def test_a_docstring_has_an_example_that_runs(name):
    text = copse.__doc__ if name == "__doc__" else getattr(copse, name).__doc__
    example = doctest.DocTestParser().get_doctest(text, {"copse": copse, "np": np}, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(example)
    assert failed == 0 < tried


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_of_the_manual_passes_its_own_assertions(name, run_python):
    assert "assert " in BLOCKS[name]
    if "import torch" in BLOCKS[name]:
        opened(PyTorch)
    # PoCL then has two devices, for the workers to share out.
    run_python(BLOCKS[name], POCL_DEVICES="pthread pthread")
