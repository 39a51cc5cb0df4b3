import bz2
import csv
import gzip
import io
import lzma
import random
import subprocess
import time

from program_case import ProgramCase, lines, main

BIG = 2**63 - 1
ORDERS = f"order,id\na,7\nb,\nc,-3\nd,7\ne,{BIG}\nf,{BIG - 1}\ng,0\n"
PEOPLE = f"id,name\n7,p\n,q\n{BIG},r\n7,s\n8,t\n"
INNER = f"order,id,name\na,7,p\na,7,s\nd,7,p\nd,7,s\ne,{BIG},r\n"
SEMI = f"order,id\na,7\nd,7\ne,{BIG}\n"
ANTI = f"order,id\nb,\nc,-3\nf,{BIG - 1}\ng,0\n"


class EquiJoin(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("orders", ORDERS)
        self.write("people", PEOPLE)

    def joined(self, right: str, *flags: str) -> str:
        return self.succeed("orders", "-", "--on", "id", *flags, stdin=right).out

    def test_repeated_empty_and_64_bit_keys(self) -> None:
        self.assertEqual(self.joined(PEOPLE, "--check"), INNER)
        self.assertEqual(self.joined(PEOPLE, "--check", "--how", "semi"), SEMI)
        self.assertEqual(self.joined(PEOPLE, "--check", "--how", "anti"), ANTI)

    def test_a_right_file_with_no_rows(self) -> None:
        self.assertEqual(self.joined("id,name\n"), "order,id,name\n")
        self.assertEqual(self.joined("id\n", "--how", "anti"), ORDERS)

    def test_more_rows_than_one_block(self) -> None:
        self.write("orders", ORDERS + ORDERS.partition("\n")[2] * 15000)
        for how, once in [("inner", INNER), ("anti", ANTI)]:
            self.assert_same_lines(self.joined(PEOPLE, "--how", how),
                                   once + once.partition("\n")[2] * 15000)

    def test_more_matches_than_one_fetch(self) -> None:
        self.write("orders", "id\n" + "1\n" * 1100 + "2\n")
        self.assertTrue(self.joined("id\n2\n" + "1\n" * 4000) == "id\n" + "1\n" * 4400000 + "2\n")

    def test_files_as_people_save_them(self) -> None:
        rows = [row.split(",") for row in PEOPLE.splitlines()]
        for right in [
            "\ufeff" + PEOPLE.replace("\n", "\r\n\r\n").replace("id", " ID ").rstrip(),
            'sep=;\nThe "best", by far\n\n' + lines(f"{a} ; {b};" for a, b in rows) + ";;\n",
            lines(f"{b}\t{a}" for a, b in rows).replace("\n", "\r"),
            lines(f"{a}|{b}" for a, b in rows),
            lines(f'" {a}", "{b}"' for a, b in rows).replace(" 7", " 7.0"),
        ]:
            self.assertEqual(self.joined(right), INNER)

    def test_left_and_outer_keep_rows_without_a_partner(self) -> None:
        left = f"order,id,name\na,7,p\na,7,s\nb,,\nc,-3,\nd,7,p\nd,7,s\ne,{BIG},r\n"
        left += f"f,{BIG - 1},\ng,0,\n"
        self.assertEqual(self.joined(PEOPLE, "--check", "--how", "left"), left)
        self.assertEqual(self.joined(PEOPLE, "--check", "--how", "outer"), left + ",,q\n,8,t\n")

    def test_several_columns_against_a_scan(self) -> None:
        draw = random.Random(1)
        for flags, values in [((), ["1", "2", "12", ""]),
                              (("--text",), ["a", "ab", "b", "NA", ""])]:
            left, right = ([tuple(draw.choices(values, k=3)) for _ in range(150)] for _ in "lr")
            self.write("orders", "n,id,b,c\n" + lines(",".join(("l", *key)) for key in left))
            self.assertEqual(
                self.joined("c,row,b,id\n" + lines(f"{c},{row},{b},{a}" for row, (a, b, c)
                                                   in enumerate(right)),
                            "--on", "b", "--on", "c", "--check", *flags),
                "n,id,b,c,row\n" + lines(f"l,{','.join(key)},{row}" for key in left
                                         for row, other in enumerate(right)
                                         if key == other and all(key)))

    def test_text_keys_are_their_bytes(self) -> None:
        self.assertEqual(self.joined("id,name\n07,p\n7.0,q\n-3,r\n", "--text").splitlines()[1:],
                         ["c,-3,r"])

    def test_words_for_a_missing_number_match_nothing(self) -> None:
        missing = lines(f"{word},x" for word in ["NA", "N/A", "NULL", "null", "\\N"])
        self.write("orders", "id,order\n" + missing + "0,y\n")
        self.assertEqual(self.joined("id,name\n" + missing + "0,z\n"), "id,order,name\n0,y,z\n")

    def test_an_exponent_is_read_only_where_it_is_exact(self) -> None:
        self.write("orders", "id\n100000\n-12000000\n")
        self.assertEqual(self.joined("id,name\n1e+05,p\n-1.2e+07,q\n"),
                         "id,name\n100000,p\n-12000000,q\n")
        self.assertEqual(self.joined("id,name\n1.000000000000000000e+05,p\n-1.2000000E7,q\n"),
                         "id,name\n100000,p\n-12000000,q\n")
        self.write("orders", "id\n123460000000\n")
        self.assertEqual(self.joined("id,name\n1.2346e+11,p\n"), "id,name\n123460000000,p\n")
        for lossy in ["1.23457E+18", "1.23457e+18", "1e+18", "1.5e+00", "1.200000e+07",
                      "1.23456e+11"]:
            self.refuse(f'"{lossy}"', "orders", "-", "--on", "id", stdin=f"id\n{lossy}\n")

    def test_a_quote_within_a_cell_is_text(self) -> None:
        for right in ['id,name\n0,5" disk\n', 'id\tname\n0\t5" disk\n']:
            self.assertEqual(self.joined(right), 'order,id,name\ng,0,"5"" disk"\n')
        self.assertEqual(self.joined('id\tname\n0\t"a" b\n'), 'order,id,name\ng,0,"""a"" b"\n')

    def test_a_stray_quote_between_tabs_leaves_a_quoted_key_its_meaning(self) -> None:
        self.assertIn("\ng,0,", self.joined('"id"\t"name"\n"0"\t"5\\" disk"\n', "--text"))

    def test_short_rows_are_padded_with_one_warning(self) -> None:
        outcome = self.succeed("orders", "-", "--on", "id", stdin="id,a,b\n0,x\n-3\n")
        self.assertEqual(outcome.out, "order,id,a,b\nc,-3,,\ng,0,x,\n")
        self.assertEqual(outcome.err.count("warning: stdin:2: the header names 3 columns"), 1)
        self.assertNotIn("stdin:3", outcome.err)

    def test_a_comment_is_the_header_only_if_the_next_row_is_not(self) -> None:
        self.assertEqual(self.joined("# columns,id,name\n\n" + PEOPLE), INNER)
        self.assertEqual(self.joined("# columns,id,name\n# made today\n,,\n#\n" + PEOPLE), INNER)
        self.assertEqual(self.joined("#,id\n#1,0\n2,5\n"), "order,id,#\ng,0,#1\n")
        self.assertEqual(self.joined("#,id\n1,0\n"), "order,id,#\ng,0,1\n")

    def test_an_archive_is_refused_with_the_command_that_unpacks_it(self) -> None:
        for content, command in [(bz2.compress(PEOPLE.encode()), "bzip2 -dk"),
                                 (lzma.compress(PEOPLE.encode()), "xz -dk"),
                                 (b"\x28\xb5\x2f\xfd\0\0", "zstd -d"), (b"PK\3\4\0\0", "unzip")]:
            self.refuse(f"`{command} FILE`", "orders", self.write("bad", content), "--on", "id")

    def test_cells_survive_quoting(self) -> None:
        cells = ['say "hi"', "a,b", "two\n\nlines", " padded ", "", "a;b\tc", "Zoë 茶", "-1.50"]
        self.write("orders", "id\n1\n")
        right = io.StringIO()
        rows = [["id", "a\nb"], *(["1", cell] for cell in cells)]
        csv.writer(right, quoting=csv.QUOTE_ALL).writerows(rows)
        self.assertEqual(list(csv.reader(io.StringIO(self.joined(right.getvalue())))), rows)

    def test_a_name_on_both_sides_gets_a_suffix_that_is_free(self) -> None:
        self.assertEqual(self.joined("id,order,order_y\n"), "order_x,id,order_y_y,order_y\n")

    def test_a_bad_file_is_named_with_its_line(self) -> None:
        for content, message in [
            ("", 'bad: no header names "id"; the file is empty'),
            ("key,name\n1,a\n", 'bad: no header names "id"; the file starts "key,name"'),
            ("id,id\n", 'bad:1: "id" names more than one column'),
            ('id,name\n1,"a\nb"\n1.5,c\n', 'bad:4: "1.5" is not an integer'),
            (f"id\n{BIG + 1}\n", f'bad:2: "{BIG + 1}" is out of range'),
            ("id,name\nC01,a\n", "or give --text for keys that are text"),
            ("id,name\n1,a,b\n", "bad:2: the header names 2 columns"),
            ('id,name\n1,"5" disk"\n', "bad:2: the row has a stray or unclosed quote"),
            ('id,name\n1,"a \\"b\\" c"\n', "bad:2: the row has a quote that is escaped with"),
            ('id,name\n1,a\n2,"5\\""\n', "bad:3: the row has a quote that is escaped with"),
            ('id,name\n1,"a\n2,b\n', "bad:2: a quote opens in this row and never closes"),
            ('id,name\n1,"a\n' + "2,b\n" * 2**18, "bad:2: the row is longer than the limit"),
        ]:
            self.refuse(message, "orders", self.write("bad", content), "--on", "id")

    def test_keys_may_have_other_names_in_each_file(self) -> None:
        self.write("right", "id,person,order\nx,7,a\ny,8,a\n")
        self.assertEqual(
            self.succeed("orders", "right", "--left-on", "id", "--right-on", "person", "--on",
                         "order", "--text", "--how", "outer").out.splitlines()[::8],
            ["order,id_x,id_y", "a,8,y"])
        self.refuse("one --right-on for each --left-on", "orders", "right", "--left-on=id",
                    status=2)
        self.refuse("--on is required", "orders", "right", status=2)

    def test_a_key_of_more_columns_than_the_library_takes(self) -> None:
        names = [f"k{i}" for i in range(17)]
        keys = ["1," * 15 + last for last in ["1,23", "12,3", "1,"]]
        self.write("wide", lines([",".join(names), *keys]))
        for flags in [(), ("--text",)]:
            outcome = self.succeed("wide", "wide", *(f"--on={name}" for name in names), *flags)
            self.assertEqual(outcome.out.splitlines()[1:], keys[:2])

    def parsed(self, right: str) -> list[list[str]]:
        """The rows of a file whose keys are all 0, as they come out."""
        return [row[2:] for row in csv.reader(io.StringIO(self.joined(right)))][1:]

    def test_lines_with_all_their_cells_are_rows_whatever_their_quotes(self) -> None:
        titles = ['"Open air', "Plain", '12"', '"a', '"b', "c", '"last']
        for separator in "\t|":
            for form in ["0,{},x", "0,x,{}"]:
                rows = [form.format(title).split(",") for title in titles]
                self.assertEqual(self.parsed(lines(map(separator.join, [["id", "a", "b"], *rows]))),
                                 [row[1:] for row in rows])
        # The next quote is blocks away.
        self.assertEqual(self.parsed('id\ta\n0\t"a\n' + "1\tb\n" * 300_000 + '0\tc"\n'),
                         [['"a'], ['c"']])

    def test_a_cell_of_several_lines_between_tabs(self) -> None:
        self.assertEqual(self.parsed('id\ta\tb\n0\t"x\ny"\tz\n0\tx\t"y\n\nz"\n'),
                         [["x\ny", "z"], ["x", "y\n\nz"]])
        doubtful = self.succeed("orders", "-", "--on=id", stdin='id\ta\n0\t"x\n1\n2\ty"\n')
        self.assertIn("warning: stdin:2: a quoted cell runs to line 4", doubtful.err)

    def test_a_quote_between_tabs_hides_no_row_and_no_cell(self) -> None:
        for right, rows in [
            ('id\tv\n0\t"x\t\n0\ty"\t\n', [['"x'], ['y"']]),
            ('id|v\n0|"x| |\n0|y"|\n', [['"x'], ['y"']]),
            ('id\ta\tb\n0\t"abc\n0\tx\ty\n0\tz"\tw\n', [['"abc', ""], ["x", "y"], ['z"', "w"]]),
            ('a\tb\tid\tn\n"x\ty"\t0\t7\n', [['"x', 'y"', "7"]]),
            ('a\tb\tid\tn\t\n"x\ty"\t0\t7\t\n', [['"x', 'y"', "7"]]),
            ('a\tid\tn\n"x\ty"\t0\t7\n"x\ny"\t0\t8\n', [["x\ty", "7"], ["x\ny", "8"]]),
        ]:
            self.assertEqual(self.parsed(right), rows, right)

    def test_doubtful_quotes_between_tabs_get_one_warning(self) -> None:
        for rows, warning in [
            ('x\t0\t"a\nb\t0\tc"\n', "stdin:2: a quoted cell could run to line 3"),
            ('x\t0\t"a\nb\t0"\n', "stdin:2: a quoted cell runs to line 3"),
            ('"x\t0\ty"\n', "stdin:2: the row has all its cells only if"),
            ('"x\ny"\t0\tz\nx\t0\t"y\nz"\n', ""),
        ]:
            err = self.succeed("orders", "-", "--on=id", stdin="a\tid\tb\n" + rows * 2).err
            self.assertIn(warning, err)
            self.assertEqual(err.count("warning: "), 1 if warning else 0, err)

    def test_a_fault_is_reported_while_the_pipe_stays_open(self) -> None:
        with subprocess.Popen([self.program, "-", "people", "--on=id"], cwd=self.folder,
                              env=self.environment(), stdin=subprocess.PIPE, bufsize=0,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as tool:
            assert tool.stdin and tool.stderr
            tool.stdin.write(b"id\r\n" + b"1\r\n" * 200_000 + b"1\r")
            # The pause gives empty blocks, and falls within a line end.
            time.sleep(1)
            tool.stdin.write(b"\nx\r\n")
            self.assertEqual(tool.wait(timeout=120), 1)
            self.assertIn(b'stdin:200003: "x" is not an integer', tool.stderr.read())

    def test_row_names_as_r_writes_them(self) -> None:
        for right in ['"id"\t"n"\n"1"\t0\t10\n"2"\t-3\t\n', "id\tn\n1\t0\t10\n2\t-3\t\n",
                      '"id","n"\n"1",0,10\n"2",-3,\n']:
            self.assertEqual(self.joined(right), "order,id,,n\nc,-3,2,\ng,0,1,10\n")
        self.assertEqual(self.joined("id\tn\n0\t10\t\n"), "order,id,n\ng,0,10\n")
        self.refuse("stdin:3: the header names 2 columns", "orders", "-", "--on=id",
                    stdin="id\tn\n0\t10\n1\t2\t3\n")

    def test_keys_in_two_encodings_are_refused(self) -> None:
        cities = "id,n\nOslo,ø\nMálaga,2\n"
        self.write("old", cities.encode("cp1252"))
        self.write("new", cities)
        for files in [("old", "new"), ("new", "old")]:
            self.refuse('old:3: the key "M\\xe1laga" is not UTF-8, but "Málaga" at new:3 is',
                        *files, "--on=id", "--text")
        self.write("keys", "id\nMálaga\nOslo\n".encode("cp1252"))
        self.assertIn("0 written",
                      self.succeed("keys", "old", "--on=id", "--text", "--how=anti").err)
        self.assertEqual(
            self.succeed("keys", "-", "--on=id", "--text", stdin="id,n\nOslo,ø\n").out,
            "id,n\nOslo,ø\n")

    def test_accents_that_only_one_file_writes_apart_are_pointed_out(self) -> None:
        self.write("apart", "id\nMa\u0301laga\n")
        for other, warnings in [(self.write("whole", "id\nMálaga\n"), 1), ("apart", 0)]:
            outcome = self.succeed("apart", other, "--on=id", "--text")
            self.assertEqual(outcome.err.count("warning: apart:2: the key"), warnings)

    def test_cells_of_several_lines_survive_the_cutting_into_blocks(self) -> None:
        draw = random.Random(1)
        pieces = ["\n", "\n", '"', ",", "7,x\n", '",', ',"', "text " * 9]
        rows = [[str(row), "".join(draw.choices(pieces, k=draw.randrange(30))) + "."]
                for row in range(8000)]
        # Longer than a block, and with no quote to show where it lies.
        rows[3000][1] = "1,inside\n" * 70_000 + "."
        text = io.StringIO()
        csv.writer(text).writerows([["id", "note"], *rows])
        self.write("notes", text.getvalue())
        self.write("packed", gzip.compress(text.getvalue().encode(), 1))
        self.write("ids", lines(["id", *range(len(rows))]))
        self.addCleanup(csv.field_size_limit, csv.field_size_limit(2**20))
        for files in [("notes", "ids"), ("-", "ids"), ("ids", "packed")]:
            out = self.succeed(*files, "--on=id", stdin=text.getvalue()).out
            self.assertTrue(list(csv.reader(io.StringIO(out)))[1:] == rows, files)

    def test_the_first_fault_of_many_blocks_is_named_after_the_rows_before(self) -> None:
        good = '7,"two\r\nlines"\r\n' * 40_000
        self.write("long", "id,note\r\n" + good + "8\r\n" + good + "x,1\r\n"
                   + (good + "y,2\r\n") * 3)
        outcome = self.launch("long", self.write("right", "id\n7\n"), "--on=id")
        self.assertIn('error: long:160003: "x" is not an integer', outcome.err)
        self.assertIn("warning: long:80002: ", outcome.err)
        rows = outcome.out.count('"') // 2
        self.assertTrue(outcome.out == "id,note\n" + '7,"two\nlines"\n' * rows)
        self.assertTrue(outcome.status == 1 and 40_000 < rows <= 80_000)

    def test_a_file_gets_the_same_output_as_a_pipe(self) -> None:
        self.write("many", lines(["id", *range(200_000)]))
        expected = (self.folder / "many").read_bytes()
        # A new file, one that is appended to, and one that is overwritten in place.
        for mode, old, before, after in [("wb", b"", b"", b""), ("ab", b"old\n", b"old\n", b""),
                                         ("r+b", b"." * (len(expected) + 5), b"", b"..")]:
            self.write("out", old)
            with open(self.folder / "out", mode, buffering=0) as out:
                subprocess.run([self.program, "many", "many", "--on=id"], cwd=self.folder,
                               env=self.environment(), stdout=out, stderr=subprocess.PIPE,
                               check=True)
                out.write(b"end")
            self.assertTrue((self.folder / "out").read_bytes()
                            == before + expected + b"end" + after, mode)

    def test_an_outer_join_of_many_blocks_with_one_crowded_key(self) -> None:
        draw = random.Random(1)
        left, right = ([draw.randrange(90_000) if row % 10 else "" for row in range(50_000)]
                       + [-1] * 40 for _ in "lr")
        for name, keys in [("left", left), ("right", right)]:
            self.write(name, f"id,{name}\n" + lines(f"{key},{row}" for row, key in enumerate(keys)))
        partners: dict[object, list[object]] = {}
        for row, key in enumerate(right):
            partners.setdefault(key, []).append(row)
        del partners[""]
        met = set(left) - {""}
        self.assert_same_lines(
            self.succeed("left", "right", "--on=id", "--how=outer", "--check").out,
            "id,left,right\n" + lines(f"{key},{row},{partner}" for row, key in enumerate(left)
                                      for partner in partners.get(key, [""]))
            + lines(f"{key},,{row}" for row, key in enumerate(right) if key not in met))


if __name__ == "__main__":
    main()
