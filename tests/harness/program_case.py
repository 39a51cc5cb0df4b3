"""Runs a tool or a sample as its users do, but under the strict driver.

A test file takes the program, the strict driver's library, and then unittest's arguments.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


def lines(values: Iterable[object]) -> str:
    return "".join(f"{value}\n" for value in values)


class ProgramCase(unittest.TestCase):
    """Each test has an empty folder, in which the program runs."""

    program = ""
    strict_driver = ""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, content: str | bytes) -> str:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def environment(self, variables: Mapping[str, str] | None = None) -> dict[str, str]:
        return {
            **os.environ, **(variables or {}), "LD_PRELOAD": self.strict_driver,
            # AddressSanitizer otherwise insists on being the first library.
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    def launch(self, *arguments: str, stdin: str = "",
               variables: Mapping[str, str] | None = None) -> Outcome:
        done = subprocess.run([self.program, *arguments], input=stdin.encode(), cwd=self.folder,
                              env=self.environment(variables), capture_output=True)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    def succeed(self, *arguments: str, stdin: str = "") -> Outcome:
        outcome = self.launch(*arguments, stdin=stdin)
        self.assertEqual(outcome.status, 0, outcome.err)
        if "--check" in arguments:
            self.assertIn("check passed", outcome.err)
        return outcome

    def refuse(self, message: str, *arguments: str, stdin: str = "", status: int = 1) -> None:
        outcome = self.launch(*arguments, stdin=stdin)
        self.assertIn(message, outcome.err)
        self.assertEqual((outcome.status, outcome.out), (status, ""))

    def assert_same_lines(self, actual: str, expected: str) -> None:
        """Names the first line that differs, since a diff of long texts takes minutes."""
        ours, theirs = actual.split("\n"), expected.split("\n")
        for number, pair in enumerate(zip(ours, theirs), 1):
            if pair[0] != pair[1]:
                self.fail(f"line {number} is {pair[0]!r}, not {pair[1]!r}")
        self.assertEqual(len(ours), len(theirs))


def main() -> None:
    ProgramCase.program = os.path.abspath(sys.argv.pop(1))
    ProgramCase.strict_driver = os.path.abspath(sys.argv.pop(1))
    unittest.main()
