import ipaddress
import random
import re

from program_case import ProgramCase, lines, main

TABLE = """# Made up, and not in order.
3221225984,3221226239,AU
0,0,??
198.51.100.0,198.51.100.127,FR
198.51.100.128,198.51.100.128,DE
255.255.255.0,4294967295,JP
2001:db8::,2001:db8::ffff,NZ
2001:db8:0:1::,2001:db8:0:2::5,BR
::,1fff::,ZZ
ffff::,ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff,IS
"""
COUNTRIES = {
    "0.0.0.0": "??", "1": "", "192.0.1.255": "", "192.0.2.0": "AU", "3221226239": "AU",
    "2001:DB8::FFFF": "NZ", "192.0.3.0": "", "198.51.100.127": "FR", "198.51.100.128": "DE",
    "198.51.100.129": "", "255.255.255.255": "JP", "2001:db8::1:0": "", "::1": "ZZ",
    "2001:db8:0:1:ffff:ffff:ffff:ffff": "BR", "2001:db8:0:2::6": "", "::ffff:192.0.2.7": "AU",
    "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff": "IS",
}
EXPECTED = lines(f"{address},{country}" for address, country in COUNTRIES.items())


class IpCountry(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("table", TABLE)

    def test_both_families_at_and_beside_the_bounds(self) -> None:
        self.assertEqual(self.succeed("table", "--check", stdin=lines(COUNTRIES)).out, EXPECTED)

    def test_more_addresses_than_one_block(self) -> None:
        self.write("addresses", lines(COUNTRIES) * 4000)
        self.assert_same_lines(self.succeed("table", "addresses").out, EXPECTED * 4000)

    def test_files_as_people_save_them(self) -> None:
        rows = [row.split(",") for row in TABLE.splitlines()[1:]]
        addresses = "\ufeff" + "\r\n\r\n".join(f" {address} " for address in COUNTRIES)
        for table in [
            "\ufeffRanges\r\n\r\nFirst;Last;Country\r\n" + "\r\n;;\r\n".join(map(";".join, rows)),
            lines(f'"{a}", "{b}", "{code}", "Name, with comma"' for a, b, code in rows),
            lines("\t".join(row).lower() for row in rows),
            lines("|".join(row) for row in rows),
        ]:
            self.write("saved", table)
            self.assertEqual(self.succeed("saved", stdin=addresses).out, EXPECTED)

    def countries(self, table: str, addresses: list[str], *flags: str) -> list[str]:
        outcome = self.succeed(self.write("saved", table), "--check", *flags,
                               stdin=lines(addresses))
        rows = [row.rsplit(",", 1) for row in outcome.out.splitlines()]
        self.assertEqual([address for address, _ in rows], addresses)
        return [country for _, country in rows]

    def test_the_longest_prefix_against_the_ipaddress_module(self) -> None:
        draw = random.Random(1)
        for base, bits in [(ipaddress.ip_address("10.0.0.0"), 32),
                           (ipaddress.ip_address("2001:db8::"), 128)]:
            addresses = [base + draw.randrange(4096) for _ in range(400)]
            blocks = {ipaddress.ip_network((address, bits - draw.randrange(10)), strict=False):
                      f"{row % 100:02}" for row, address in enumerate(addresses[:60])}
            longest_first = sorted(blocks, key=lambda block: -block.prefixlen)
            self.assertEqual(
                self.countries(lines(f"{block},{code}" for block, code in blocks.items()),
                               list(map(str, addresses))),
                [next((blocks[block] for block in longest_first if address in block), "")
                 for address in addresses])

    def test_addresses_as_they_are_logged(self) -> None:
        logged = ["192.0.2.1:443", "[2001:db8::1]", "[2001:db8::1]:80", "2001:db8::1%eth0",
                  "[2001:db8::1%25en1]:8", "-", "3221225985.0"]
        self.assertEqual(self.countries(TABLE, logged), ["AU", "NZ", "NZ", "NZ", "NZ", "", "AU"])

    def test_bounds_in_decimal(self) -> None:
        v4, v6 = (int(ipaddress.ip_address(text)) for text in ["::ffff:1.0.0.0", "2001:db8::"])
        self.assertEqual(
            self.countries(f"0,{v4 - 1},-\n{v4},{v4 + 9},AU\n{v6},{v6 + 9},NZ\n",
                           ["::1", "0.0.0.1", "1.0.0.9", "1.0.0.10", "2001:db8::9", "2001:db8::a"]),
            ["-", "-", "AU", "", "NZ", ""])
        self.assertEqual(self.countries("1.0,9.0,AU\n", ["9", "10"]), ["AU", ""])
        self.assertEqual(
            self.countries("1.0000000000e+03,1e+05,AU\n", ["999", "1.000e+03", "100000"]),
            ["", "AU", "AU"])

    def test_a_continent_is_not_taken_for_the_country(self) -> None:
        for table, flags in [
            ("ip_start,ip_end,continent,country\n1,2,NA,US\n3,4,AF,NA\n", ()),
            ("Country Code,End IP,Start IP\nUS,2,1\nNA,4,3\n", ()),
            ("first,last,code,country\n1,2,US,United States\n3,4,NA,Namibia\n", ()),
            ("1,2,NA,US\n3,4,AF,NA\n", ()),
            ("first,last,continent,owner\n1,2,NA,US\n3,4,AF,NA\n", ()),
            (",start,end,code\n0,1,2,US\n1,3,40,NA\n", ()),
            ("first,last,ctry,country\n1,2,US,USA\n3,4,NA,Namibia\n", ()),
            ("min,max,country,network\n1,2,US,Comcast\n3,4,NA,MTC\n", ()),
            ("1,2,US,NY\n3,4,NA,KH\n", ()),
            ("1,2,XX,YY,US\n3,4,XX,YY,NA\n", ("--country-column", "5")),
            ("first,last,country,Owner\n1,2,XX,US\n3,4,XX,NA\n", ("--country-column", "owner")),
        ]:
            self.assertEqual(self.countries(table, ["1", "4"], *flags), ["US", "NA"], table)
        self.assertIn("column 3 holds continents",
                      self.succeed(self.write("saved", "1,2,NA,US\n")).err)
        self.refuse('no header names the column "x"', "table", "--country-column", "x")

    def test_a_doubtful_continent_is_not_printed_in_silence(self) -> None:
        header = "first,last,continent,country\n"
        self.refuse('"United States" is not a country code',
                    self.write("bad", header + "1,2,NA,United States\n"))
        self.refuse("bad:2: ", self.write("bad", header + "0,0,EU,\n1,2,NA,US\n3,4,EU,FR\n"))
        self.assertIn("column 3 seems to hold continents",
                      self.succeed(self.write("saved", "1,2,NA,US\n3,4,EU,\n")).err)

    def test_a_country_with_a_continents_code_keeps_its_column(self) -> None:
        for table in ["1,2,SA,01\n3,4,SA,02\n", "1,2,SA,-\n3,4,SA,-\n"]:
            self.assertEqual(self.countries(table, ["1", "4"]), ["SA", "SA"])

    def test_a_table_of_the_other_family_is_pointed_out(self) -> None:
        outcome = self.succeed(self.write("v4", "0,4294967295,AU"), stdin="::1\n1\n")
        self.assertEqual(outcome.out, "::1,\n1,AU\n")
        self.assertIn("the table has no IPv6 ranges", outcome.err)

    def test_a_bad_table_is_named_with_its_line(self) -> None:
        for table, message in [
            ("10,20,AU\n\n30,40,FR\n0,10,DE", "bad:4: the range overlaps the one on line 1"),
            ("::1,::9,AU\n::3,::a,FR", "bad:2: the range overlaps the one on line 1"),
            ("1,9,AU\n1,9,FR", "bad:2: the range overlaps the one on line 1"),
            ("1.0.0.1/24,AU", "its address has bits beyond its prefix"),
            ("1.0.0.0/33,AU", "its prefix has more than 32 bits"),
            ("1,2,AU\n9,8,FR", "bad:2: the range is reversed: 9 is above 8"),
            ("1.0.0.0,2001::,AU", "bad:1: one bound is IPv4 and the other IPv6"),
            ("1,4294967296,AU", 'bad:1: "4294967296" is out of range'),
            ("1,2", 'bad:1: "1,2" is not a range'),
            ("1,2,AU\nfirst,last,country", 'bad:2: "first" is not an IP address'),
            ("1,2,=A1", 'bad:1: "=A1" is not a country code'),
            ("1,2,AU\n#REF!,9,FR", 'bad:2: "#REF!,9,FR" is a spreadsheet'),
            ("# nothing", "bad: there are no lines of first,last,country"),
        ]:
            self.refuse(message, self.write("bad", table))

    def test_a_bad_address_is_named_with_its_line(self) -> None:
        for text in ["1.2.3", "1.2.3.256", "010.1.1.1", "1.2.3.4/24", "1::2::3", "-1", "address"]:
            self.refuse(f'stdin:2: "{text}" is not an IP address', "table", stdin=f"1\n{text}")
        self.refuse("is not an IP address", "table", stdin="1\n1.2.3.4\0.5")

    def test_random_addresses_fall_in_proportion(self) -> None:
        self.write("wide", "0.0.0.0,159.255.255.255,AU\n192.0.0.0,255.255.255.255,FR\n"
                   "2001:db8::,2001:db8:bfff:ffff:ffff:ffff:ffff:ffff,NZ\n")
        outcome = self.succeed("wide", "--random", "20000")
        self.assertIn("check passed: 40000 answers", outcome.err)
        counts = re.findall(r"^(\w+) +(\d+) ", outcome.out, re.MULTILINE)
        self.assertEqual([(name, round(int(count) / 2500)) for name, count in counts],
                         [("AU", 5), ("FR", 2), ("none", 1), ("NZ", 6), ("none", 2)])
        self.refuse("not both", "wide", "addresses", "--random", "1", status=2)

    def test_a_stray_quote_hides_no_range_after_a_comment(self) -> None:
        rows = ['1,2,US,"foo', "# comment", "3,4,DE,x", '5,6,FR,5" y']
        for count, countries in [(4, ["US", "DE", "FR"]), (3, ["US", "DE", ""]),
                                 (2, ["US", "", ""])]:
            self.assertEqual(self.countries("\n".join(rows[:count]), ["1", "3", "5"]), countries)

    def test_a_quoted_cell_may_have_several_lines(self) -> None:
        for table in ['first,last,country,note\n1,2,NO,"one,\n\n# two ""2""\n3"\n3,4,SE,"x"\n',
                      'first,last,note,country\n1,2,"one\ntwo",NO\n3,4,"\n",SE\n',
                      '1,2,NO,"a stray quote\n3,4,SE,12"\n']:
            self.assertEqual(self.countries(table, ["1", "4"]), ["NO", "SE"], table)
        self.refuse('bad:3: "x" is not an IP address', self.write("bad", '1,2,NO,"a\nb"\nx,4,SE\n'))
        self.refuse("bad:1: a quote opens in this row", self.write("bad", '1,2,NO,"a\nb\n'))


if __name__ == "__main__":
    main()
