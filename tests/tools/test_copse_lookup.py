import bisect
import gzip
import random
import struct
import subprocess

from program_case import ProgramCase, lines, main

QUERIES = lines([9, 10, 20, 25, 30, 31])
FOUND = [-1, 1, 2, -1, 0, -1]


class CopseLookup(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("keys", lines([30, 10, 20, 20]))
        self.write("queries", QUERIES)

    def answers(self, *arguments: str, stdin: str = "") -> list[int]:
        return [int(line) for line in self.succeed(*arguments, stdin=stdin).out.splitlines()]

    def test_each_query(self) -> None:
        for op, expected in {
            "find": FOUND,
            "contains": [0, 1, 1, 0, 1, 0],
            "floor": [-1, 1, 3, 3, 0, 0],
            "ceiling": [1, 1, 2, 0, 0, -1],
            "lower_bound": [0, 0, 1, 3, 3, 4],
            "upper_bound": [0, 1, 3, 3, 4, 4],
            "count": [0, 1, 2, 0, 1, 0],
        }.items():
            self.assertEqual(self.answers("keys", "queries", "--op", op, "--check"), expected, op)

    def test_the_editable_indexes_keep_the_first_of_equal_keys(self) -> None:
        for index in ["bst", "btree"]:
            self.assertEqual(
                self.answers("keys", "queries", "--index", index, "--op", "floor", "--check"),
                [-1, 1, 2, 2, 0, 0])
        self.assertEqual(self.answers("keys", "queries", "--index", "hash", "--check"), FOUND)

    def test_the_ends_of_each_integer_type_are_exact(self) -> None:
        for name, low, high in [("i32", -2**31, 2**31 - 1), ("u32", 0, 2**32 - 1),
                                ("i64", -2**63, 2**63 - 1), ("u64", 0, 2**64 - 1)]:
            self.write("ends", lines([high, low, high - 1]))
            queries = lines([low, low + 1, high - 2, high - 1, high])
            self.assertEqual(self.answers("ends", "-", "--type", name, stdin=queries),
                             [1, -1, -1, 2, 0])
            for beyond in [low - 1, high + 1]:
                self.refuse(f'stdin:1: "{beyond}" is out of range: {low} to {high}',
                            "-", "queries", "--type", name, stdin=str(beyond))

    def test_floats_order_as_in_numpy(self) -> None:
        self.write("floats", lines(["-inf", "-0.0", "0.0", "1e0", "NaN"]))
        for name in ["f32", "f64"]:
            self.assertEqual(self.answers("floats", "-", "--type", name, "--op", "count", "--check",
                                          stdin=lines([0, "-nan", "+1.000", ".5"])), [2, 1, 1, 0])
        self.refuse("is out of range for a 32-bit float", "-", "floats", "--type=f32", stdin="1e39")

    def test_no_keys_or_no_queries(self) -> None:
        self.assertEqual(self.answers("-", "queries"), [-1] * 6)
        self.assertEqual(self.answers("keys", "-"), [])

    def test_text_as_people_save_it(self) -> None:
        untidy = "\ufeff# prices\r\n\"+30\"\r\n\r\n \t10 \r20.0;;\n ,, \n\ufeff020"
        for content in [untidy.encode(), gzip.compress(untidy.encode())]:
            self.assertEqual(self.answers(self.write("untidy", content), "queries", "--op=floor"),
                             [-1, 1, 3, 3, 0, 0])

    def test_a_crlf_split_between_two_reads_is_one_line_end(self) -> None:
        # One of the three puts a CR at the end of a block, whatever its size.
        for padding in ["", " ", "  "]:
            self.refuse("stdin:200001:", "-", "queries", stdin=padding + "1\r\n" * 200_000 + "bad")

    def test_a_bad_number_is_named_with_its_file_and_line(self) -> None:
        for text in ["price", "1,000", "1.000", "1.5", "1.23457E+18", "0x10", "1 2", "+-1", "-"]:
            self.write("bad", f"1\r\n\r\n{text}\r\n")
            self.refuse(f'bad:3: "{text}" is not an integer', "bad", "queries")
        self.refuse(r'"\x1b[2J" is not', "-", "queries", stdin="\x1b[2J")

    def test_a_spreadsheet_error_is_not_taken_for_a_comment(self) -> None:
        for text in ["#N/A", "#DIV/0!", "#NAME?", "#REF!"]:
            self.refuse(f'stdin:3: "{text}" is a spreadsheet', "-", "queries",
                        stdin=f"#why?\n1\n{text}\n2")

    def test_a_file_that_is_not_short_lines_of_text_is_refused(self) -> None:
        for content, message in [
            ("1\n".encode("utf-16"), "bad:1: the text is UTF-16"),
            (b"PK\3\4\0\0", "bad:1: the file is binary"),
            (b"1\n" + b"0" * (2**20 + 1), "bad:2: the line is longer than the limit of 1048576"),
            (gzip.compress(QUERIES.encode())[:-6], "bad: the gzip data is cut short"),
            (gzip.compress(QUERIES.encode())[:-8] + bytes(8), "bad: the gzip data is damaged"),
        ]:
            self.refuse(message, self.write("bad", content), "queries")
        self.refuse("absent: cannot open it: No such file", "keys", "absent")
        self.refuse(".: cannot read it: Is a directory", ".", "queries")
        self.refuse("only one input can come from stdin", "-", "-")

    def test_gzip_members_are_read_as_one_file(self) -> None:
        first, second = gzip.compress(b"30\n1"), gzip.compress(b"0\n20\n")
        # The paddings put the second member before, across and after the end of a read.
        for zeros in [0, *range(2**16 - len(first) - 2, 2**16 - len(first) + 1)]:
            self.write("parts", first + bytes(zeros) + second + gzip.compress(b"") + bytes(zeros))
            self.assertEqual(self.answers("parts", "-", stdin=lines([10, 20, 30])), [1, 2, 0])

    def test_nothing_after_a_gzip_member_is_dropped(self) -> None:
        member = gzip.compress(b"1\n2\n")
        for rest in [b"3\n4\n", b"3", b"\x1e" + member[1:], b"\0" + member[1:], b"\x1f3\n",
                     bytes(2**17) + b"3\n"]:
            self.refuse("bad: the gzip data is followed by bytes that are not gzip",
                        self.write("bad", member + rest), "queries")
        for size in [1, 2, 12]:
            self.refuse("bad: the gzip data is cut short",
                        self.write("bad", member + member[:size]), "queries")

    def test_more_sosd_queries_than_one_batch(self) -> None:
        draw = random.Random(1)
        keys = sorted(draw.randrange(2**32) for _ in range(1000))
        queries = [draw.randrange(2**32) for _ in range(1049)]
        self.write("q_uint32", struct.pack("<Q", 1049000) + struct.pack("<1049I", *queries) * 1000)
        outcome = self.succeed("-", "q_uint32", "--op", "lower_bound", stdin=lines(keys))
        self.assert_same_lines(outcome.out,
                               lines(bisect.bisect_left(keys, query) for query in queries) * 1000)

    def test_an_sosd_name_gives_the_type(self) -> None:
        self.write("k_uint64", struct.pack("<3Q", 2, 7, 2**64 - 1))
        self.assertEqual(self.answers("k_uint64", "-", stdin=lines([2**64 - 1, 7, 2])), [1, 0, -1])
        self.refuse("k_uint64 holds u64, but --type is i32", "k_uint64", "queries", "--type=i32")
        self.write("q_uint32", bytes(8))
        self.refuse("q_uint32 holds u32, but k_uint64 holds u64", "k_uint64", "q_uint32")

    def test_an_sosd_count_may_look_like_the_start_of_gzip(self) -> None:
        count = 0x8B1F
        self.write("k_uint32", struct.pack(f"<Q{count}I", count, *range(count)))
        self.assertEqual(self.answers("k_uint32", "-", stdin=lines([5, count])), [5, -1])

    def test_an_sosd_count_must_match_the_size(self) -> None:
        for count in [1, 3, 2**61 + 2]:
            self.write("k_uint64", struct.pack("<3Q", count, 1, 2))
            self.refuse(f"counts {count} keys of 8 bytes, but 16 bytes follow", "k_uint64", "-")
        self.refuse("at least 8 bytes", self.write("k_uint32", b"1\n"), "-")

    def test_a_saved_index_is_keys_for_any_index(self) -> None:
        self.succeed("keys", "--type", "u32", "--save", "saved")
        outcome = self.succeed("saved", "queries", "--index", "hash", "--check")
        self.assertEqual(outcome.out, lines(FOUND))
        self.assertIn("keys: 3 (u32", outcome.err)
        self.refuse("saved holds u32, but --type is f32", "saved", "queries", "--type", "f32")
        self.refuse("saved is a saved index", "keys", "saved")
        self.write("cut.copse", (self.folder / "saved").read_bytes()[:-3])
        self.refuse("cut short", "cut.copse", "queries")
        self.refuse("not a Copse", self.write("text.copse", QUERIES * 9), "queries")

    def test_save_never_replaces_an_input(self) -> None:
        self.refuse("--save would replace the input", "keys", "queries", "--save", "./queries")
        self.assertEqual((self.folder / "queries").read_text(), QUERIES)

    def test_an_impossible_request_says_what_to_use(self) -> None:
        self.refuse("--index bst has no count; use --index sorted",
                    "keys", "queries", "--index=bst", "--op=count", status=2)
        self.refuse("--index hash has no floor", "keys", "queries", "--index=hash", "--op=floor",
                    status=2)
        self.refuse("QUERIES is required", "keys", status=2)
        self.refuse("give --type f64 for fractions", "-", "queries", stdin="2.5")

    def test_a_full_disk_is_an_error(self) -> None:
        with open("/dev/full", "wb") as full:
            done = subprocess.run([self.program, "keys", "queries"], cwd=self.folder, stdout=full,
                                  stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"cannot write the output: No space left", done.stderr)

    def test_integers_with_an_exponent_that_hides_no_digit(self) -> None:
        self.write("saved", lines(f"{key:.18e}" for key in [3000, -1, 0, 2**53])
                   + "1e+05\n25.0E1\n")
        self.assertEqual(
            self.answers("saved", "-", stdin=lines([3000, -1, 0, 2**53, 100_000, 250, 25])),
            [0, 1, 2, 3, 4, 5, -1])
        for text in ["1.500000000000000000e+00", "1.0e+05", "1e-1", "e5", "1.e"]:
            self.refuse(f'"{text}" is not an integer', "-", "queries", stdin=text)
        self.refuse("is out of range", "-", "queries", "--type=i32", stdin=f"{2**31:.18e}")

    def test_keys_and_queries_of_many_blocks_keep_their_rows(self) -> None:
        self.write("many", lines(range(600_000, 0, -5)))
        self.assert_same_lines(self.succeed("many", "many").out, lines(range(120_000)))


if __name__ == "__main__":
    main()
