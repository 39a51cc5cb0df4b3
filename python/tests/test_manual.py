"""The examples in the docstrings and in the manual."""

import doctest
import re
from pathlib import Path

import numpy as np
import pytest

import copse
from cards import PyTorch, opened

ROOT = Path(__file__).parents[2]
TUTORIAL = ROOT / "docs/tutorial-python.md"


def blocks_of(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


BLOCKS = {
    f"{page.name}-{number}": block
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if page != TUTORIAL
    for number, block in enumerate(blocks_of(page, "python"))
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


def test_the_tutorial_is_one_program_that_prints_what_it_shows(run_python):
    printed = run_python("".join(blocks_of(TUTORIAL, "python"))).stdout
    assert printed == "".join(blocks_of(TUTORIAL, "text"))
