from program_case import ProgramCase, main


class PointSearch(ProgramCase):
    def test_searches_and_passes(self) -> None:
        outcome = self.succeed("--points", "5000", "--queries", "20011", "--compared", "300")
        self.assertRegex(outcome.out, r"^Searching the 8 nearest of 5000 points for 20011 queries")
        self.assertRegex(outcome.out, r"\nDevice time: .*\nCPU time: .* 300 queries .*\nPassed!\n$")

    def test_an_empty_tree_or_batch_passes(self) -> None:
        self.assertIn("Passed!", self.succeed("--points", "0", "--queries", "10").out)
        self.assertIn("Passed!", self.succeed("--points", "1", "--queries", "0").out)

    def test_a_bad_k_is_refused(self) -> None:
        self.refuse("from 1 to 1024", "-k", "1025", status=2)


if __name__ == "__main__":
    main()
