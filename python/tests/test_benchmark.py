import subprocess
import sys
from pathlib import Path

from cards import CuPy, PyTorch, opened

SCRIPT = Path(__file__).parents[2] / "bench" / "python" / "run.py"


def test_the_benchmark_gets_the_answers_of_its_peers(tmp_path):
    arguments = ["--scale", "0.00001", "--seconds", "0", "--break-even", "--plot", "plot.svg"]
    report = subprocess.check_output([sys.executable, "-B", SCRIPT, *arguments], cwd=tmp_path)
    assert report.count(b"| merge_asof |") == 2
    assert "searchsorted, 1,000" in (tmp_path / "plot.svg").read_text()


def test_the_benchmark_of_tables_gets_the_answers_of_its_peers():
    arguments = ["--tables", "--scale", "0.0001", "--seconds", "0"]
    assert b"| left merge of pandas |" in subprocess.check_output(
        [sys.executable, "-B", SCRIPT, *arguments]
    )


def test_the_benchmark_of_forms_gets_the_same_answers_for_each():
    arguments = [SCRIPT.with_name("forms.py"), "--rows", "2000", "--seconds", "0"]
    assert b"| Python's objects |" in subprocess.check_output([sys.executable, "-B", *arguments])


def test_the_benchmark_of_the_first_run_gets_the_plain_answers():
    arguments = [SCRIPT.with_name("first_run.py"), "--rows", "100", "--repeat", "1"]
    report = subprocess.check_output([sys.executable, "-B", *arguments], text=True)
    assert "| empty caches | full caches |" in report and report.count("| all |") == 1


def test_the_benchmark_of_tensors_gets_the_answers_of_its_peers():
    opened(CuPy), opened(PyTorch)
    arguments = ["--on-card", "--scale", "0.00001", "--seconds", "0"]
    assert b"| isin |" in subprocess.check_output([sys.executable, "-B", SCRIPT, *arguments])


def test_the_benchmark_of_the_targets_gets_the_answers_of_its_peers():
    arguments = [SCRIPT.with_name("targets.py"), "--rows", "2000", "--scale", "0.002"]
    report = subprocess.check_output([sys.executable, "-B", *arguments, "--seconds", "0"])
    assert report.count(b"| geometric mean |") == 9


def test_the_benchmark_of_windows_gets_the_answers_of_its_peers():
    arguments = [SCRIPT.with_name("windows.py"), "--rows", "2000", "--seconds", "0"]
    report = subprocess.check_output([sys.executable, "-B", *arguments])
    assert report.count(b"| geometric mean |") == 4


def test_the_benchmark_of_ranges_gets_the_plain_answers():
    arguments = [SCRIPT.with_name("ranges.py"), "--rows", "3000", "--seconds", "0"]
    assert b"| all genes nest | 30,000 |" in subprocess.check_output(
        [sys.executable, "-B", *arguments]
    )
