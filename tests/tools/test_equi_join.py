import bz2
import csv
import io
import lzma
import random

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

    def test_more_rows_than_one_batch(self) -> None:
        self.write("orders", ORDERS + ORDERS.partition("\n")[2] * 45000)
        for how, once in [("inner", INNER), ("anti", ANTI)]:
            self.assert_same_lines(self.joined(PEOPLE, "--how", how),
                                   once + once.partition("\n")[2] * 45000)

    def test_more_matches_than_one_fetch(self) -> None:
        self.write("orders", "id\n" + "1\n" * 1100 + "2\n")
        self.assertTrue(self.joined("id\n2\n" + "1\n" * 4000) == "id\n" + "1\n" * 4400000 + "2\n")

    def test_files_as_people_save_them(self) -> None:
        rows = [row.split(",") for row in PEOPLE.splitlines()]
        for right in [
            "\ufeff" + PEOPLE.replace("\n", "\r\n\r\n").replace("id", " ID ").rstrip(),
            'sep=;\nThe "best", by far\n\n' + lines(f"{a} ; {b};" for a, b in rows) + ";;\n",
            lines(f"{b}\t{a}" for a, b in rows).replace("\n", "\r"),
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
        for lossy in ["1.23457E+18", "1.23457e+18", "1e+18", "1.5e+00"]:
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
            ("id,name\n1,a,b\n", "bad:2: the header names 2 columns"),
            ('id,name\n1,"5" disk"\n', "bad:2: the row has a stray or unclosed quote"),
            ('id,name\n1,"a\n2,b\n', "bad:2: a quote opens in this row and never closes"),
            ('id,name\n1,"a\n' + "2,b\n" * 2**18, "bad:2: the row is longer than the limit"),
        ]:
            self.refuse(message, "orders", self.write("bad", content), "--on", "id")


if __name__ == "__main__":
    main()
