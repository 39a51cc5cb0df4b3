import gzip
import random
from collections import Counter

from program_case import ProgramCase, lines, main

TEXT = "the cat\nThe  dog\tthe\n\n\u00e9t\u00e9 cat, a\u00a0b\vdog\fz"
EXPECTED = "2\tdog\n2\tthe\n1\tThe\n1\ta\u00a0b\n1\tcat\n1\tcat,\n1\tz\n1\t\u00e9t\u00e9\n"


class WordCount(ProgramCase):
    def test_commonest_first_and_ties_in_byte_order(self) -> None:
        outcome = self.succeed("-", "--check", stdin=TEXT)
        self.assertEqual(outcome.out, EXPECTED)
        self.assertIn("distinct words: 8\n", outcome.err)

    def test_top(self) -> None:
        for top, expected in [("0", ""), ("1", "2\tdog\n"), ("99", EXPECTED)]:
            self.assertEqual(self.succeed("-", "--top", top, "--check", stdin=TEXT).out, expected)

    def test_more_words_than_one_block_on_one_line(self) -> None:
        draw = random.Random(1)
        words = [f"w{int(draw.paretovariate(0.4))}" for _ in range(300_000)]
        ranked = sorted(Counter(words).items(), key=lambda entry: (-entry[1], entry[0]))
        self.assert_same_lines(self.succeed(self.write("text", " ".join(words))).out,
                               lines(f"{count}\t{word}" for word, count in ranked))

    def test_files_as_people_save_them(self) -> None:
        for content in [("\ufeff" + TEXT.replace("\n", "\r\n")).encode(),
                        TEXT.replace("\n", "\r").encode(), gzip.compress(TEXT.encode())]:
            self.assertEqual(self.succeed(self.write("text", content)).out, EXPECTED)
        self.assertEqual(self.succeed("-", "--check", stdin=" \n").out, "")
        self.refuse("UTF-16", self.write("text", TEXT.encode("utf-16")))
        self.refuse("absent", "absent")

    def test_words_on_both_sides_of_eight_bytes_stay_distinct_and_in_order(self) -> None:
        words = sorted({"a" * length + end for length in range(1, 11) for end in ["", "\0", "b"]}
                       | {"z" * 600_000})
        self.assertTrue(self.succeed("-", stdin="\n" + " ".join(reversed(words))).out
                        == lines(f"1\t{word}" for word in words))


if __name__ == "__main__":
    main()
