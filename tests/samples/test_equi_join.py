import csv
import io

from sample_case import SampleCase, lines, main

BIG = 2**63 - 1
ORDERS = f"order,id\na,7\nb,\nc,-3\nd,7\ne,{BIG}\nf,{BIG - 1}\ng,0\n"
PEOPLE = f"id,name\n7,p\n,q\n{BIG},r\n7,s\n8,t\n"
INNER = f"order,id,name\na,7,p\na,7,s\nd,7,p\nd,7,s\ne,{BIG},r\n"
SEMI = f"order,id\na,7\nd,7\ne,{BIG}\n"
ANTI = f"order,id\nb,\nc,-3\nf,{BIG - 1}\ng,0\n"


class EquiJoin(SampleCase):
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
            ("id,name\n1\n", 'bad:2: the header names 2 columns, but the row that starts "1"'),
            ("id,name\n1,a,b\n", "bad:2: the header names 2 columns"),
            ('id,name\n1,5" disk\n', "bad:2: the row has a stray or unclosed quote"),
            ('id,name\n1,"a\n2,b\n', "bad:2: a quote opens in this row and never closes"),
            ('id,name\n1,"a\n' + "2,b\n" * 2**18, "bad:2: the row is longer than the limit"),
        ]:
            self.refuse(message, "orders", self.write("bad", content), "--on", "id")


if __name__ == "__main__":
    main()
