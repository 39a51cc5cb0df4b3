import re

from program_case import ProgramCase, main


class BstSearch(ProgramCase):
    def test_searches_with_hits_and_misses_and_passes(self) -> None:
        outcome = self.succeed("--nodes", "5000", "--keys", "10007", "--iterations", "2")
        self.assertRegex(outcome.err, r"device: \S")
        self.assertRegex(outcome.out, r"^Searching 10007 keys in a BST having 5000 Nodes\.\.\.\n"
                         r"Work-group size: [1-9]\d*\n.*\n"
                         r"Device time: .*\nCPU time: .*\nPassed!\n$")
        hits, misses = map(int, re.findall(r"Hits: (\d+), misses: (\d+)", outcome.out)[0])
        self.assertEqual(hits + misses, 10007)
        self.assertGreater(min(hits, misses), 4500)

    def test_an_empty_tree_or_batch_passes(self) -> None:
        self.assertIn("Hits: 0, misses: 10\n", self.succeed("--nodes", "0", "--keys", "010").out)
        self.assertIn("Hits: 0, misses: 0\n", self.succeed("--nodes", "1", "--keys", "0").out)

    def test_a_bad_number_is_refused(self) -> None:
        for text in ["-1", "1e6", "0x10", "2147483649", "99999999999999999999"]:
            self.refuse(f"--nodes: '{text}' is not a whole number from 0 to 2147483648",
                        f"--nodes={text}", status=2)
        self.refuse("from 1 to", "--iterations", "0", status=2)

    def test_help_lists_the_options(self) -> None:
        text = self.succeed("--help").out
        for option in ["--nodes", "--keys", "--seed", "--iterations", "--device"]:
            self.assertIn(option, text)

    def test_an_unknown_device_is_an_error(self) -> None:
        self.refuse("abacus", "--device", "abacus")


if __name__ == "__main__":
    main()
