import os
import pty
import re
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from program_case import ProgramCase, main

MARKED_ROW = re.compile(r"^\* +(\d+) +(?:gpu|cpu|other) +(?:coarse|fine)", re.MULTILINE)


class CopseDevices(ProgramCase):
    def test_one_device_is_marked_and_its_number_selects_it(self) -> None:
        marked = MARKED_ROW.findall(self.succeed().out)
        self.assertEqual(len(marked), 1)
        self.assertEqual(MARKED_ROW.findall(self.succeed("--device", marked[0]).out), marked)

    def test_the_table_is_printed_even_if_nothing_matches(self) -> None:
        outcome = self.launch(variables={"COPSE_DEVICE": "abacus"})
        self.assertEqual(outcome.status, 1)
        self.assertIn("abacus", outcome.err)
        self.assertIn("work-group", outcome.out)
        self.assertNotRegex(outcome.out, MARKED_ROW)

    def test_warming_needs_a_device(self) -> None:
        outcome = self.launch("--warm", "--device", "abacus")
        self.assertEqual(outcome.status, 1)
        self.assertIn("abacus", outcome.err)
        self.assertNotIn("compiled", outcome.out)

    def test_only_a_terminal_is_told_that_kernels_compile(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        shown, begun_by_then = b"", 0

        def is_past_the_line(begun: int) -> bool:
            nonlocal shown, begun_by_then
            if b"compiling" not in shown:
                begun_by_then = begun
            if select.select([screen], [], [], 0)[0]:
                shown += os.read(screen, 10_000)
            return begun >= begun_by_then + 2

        self.start_to_warm(terminal, until=is_past_the_line)
        self.assertEqual(shown.count(b"Copse is compiling kernels for "), 1)
        piped = self.start_to_warm(subprocess.PIPE, until=lambda begun: begun >= begun_by_then + 2)
        self.assertNotIn(b"compiling", piped)

    def start_to_warm(self, stderr: int, until: Callable[[int], bool]) -> bytes:
        """With empty caches. A whole warming is slow, so `until` ends it, given the number of
        programs that the driver has been handed. Returns what went to a pipe."""
        caches = Path(tempfile.mkdtemp(dir=self.folder))
        names = "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "COPSE_TEST_SOURCES"
        with subprocess.Popen([self.program, "--warm"], stdout=subprocess.DEVNULL, stderr=stderr,
                              env=self.environment(dict.fromkeys(names, str(caches))),
                              start_new_session=True) as warming:
            while not until(len(list(caches.glob("[0-9]*.cl")))):
                self.assertIsNone(warming.poll(), "the warming ended first")
                time.sleep(0.02)
            # With its group, since PoCL's linker may be writing to the cache.
            os.killpg(warming.pid, signal.SIGKILL)
            return warming.communicate()[1] or b""


if __name__ == "__main__":
    main()
