import itertools
import random
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

from program_case import ProgramCase, lines, main

TRADES = "time,symbol,size\n5,A,1\n1,A,2\n7,B,3\n2,B,4\n9,C,5\n3,A,6\n"
QUOTES = "symbol,bid,time,size\nB,20.5,6,10\nA,10.5,3,20\nA,10.25,2,30\nA,10.75,3,40\nA,11,6,50\n"
JOINED = ("time,symbol,size_x,bid,size_y\n"
          "5,A,1,10.75,40\n1,A,2,,\n7,B,3,20.5,10\n2,B,4,,\n9,C,5,,\n3,A,6,10.75,40\n")
KEYS = ("--on", "time", "--by", "symbol")


class AsofJoin(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("quotes", QUOTES)

    def assert_ascending(self, *steps: Sequence[str], flags: Sequence[str] = ()) -> None:
        """Each step lists spellings of one time. Only the first of each is in the right file."""
        right = [f"{step[0]};{i}" for i, step in enumerate(steps)]
        self.write("right", "t;step\n" + lines(reversed(right)))
        left = [(text, i) for i, step in enumerate(steps) for text in step]
        outcome = self.succeed("-", "right", "--on", "t", "--check", *flags,
                               stdin="t;row\n" + lines(f"{text};" for text, _ in left))
        found = [int(row.split(",")[-1]) for row in outcome.out.splitlines()[1:]]
        self.assertEqual(list(zip((text for text, _ in left), found, strict=True)), left)

    def test_the_last_row_of_the_group_at_or_before(self) -> None:
        outcome = self.succeed("-", "quotes", *KEYS, "--check", stdin=TRADES)
        self.assertEqual(outcome.out, JOINED)
        self.assertIn("rows: 6 left, 5 right, 3 matched", outcome.err)
        self.assertIn('warning: stdin:6: no right row has the group "C"', outcome.err)
        self.assertIn("left rows whose symbol is in no right row: 1", outcome.err)

    def test_more_rows_than_one_block_against_a_scan(self) -> None:
        draw = random.Random(1)
        left, right = ([(draw.randrange(-50, 50), draw.choice(groups)) for _ in range(300)]
                       for groups in ["ABCD", "BCDE"])
        self.write("right", "time,symbol,row\n" + lines(
            f"{time},{group},{row}" for row, (time, group) in enumerate(right)))
        expected = []
        for time, group in left:
            earlier = [(t, row) for row, (t, g) in enumerate(right) if g == group and t <= time]
            expected.append(f"{time},{group},{max(earlier)[1] if earlier else ''}")
        self.write("left", "time,symbol\n" + lines(f"{t},{group}" for t, group in left) * 500)
        self.assert_same_lines(self.succeed("left", "right", *KEYS).out,
                               "time,symbol,row\n" + lines(expected) * 500)

    def test_every_option_against_a_scan(self) -> None:
        draw = random.Random(3)
        left, right = ([(draw.randrange(-30, 30), draw.choice(["a,b", "a,", ",a", "b,a"]))
                        for _ in range(80)] for _ in "lr")
        self.write("left", "t,g,h\n" + lines(f"{time},{group}" for time, group in left))
        self.write("right", "t,g,h,row\n" + lines(
            f"{time},{group},{row}" for row, (time, group) in enumerate(right)))
        for direction, exact, most in itertools.product(["backward", "forward", "nearest"],
                                                        [True, False], [None, 2]):
            expected = []
            for time, group in left:
                rows = [(abs(t - time), t, row) for row, (t, g) in enumerate(right) if g == group
                        and (exact or t != time) and (most is None or abs(t - time) <= most)]
                before = [(apart, 0, -row) for apart, t, row in rows if t <= time]
                after = [(apart, 1, row) for apart, t, row in rows if t >= time]
                near = {"backward": before, "forward": after, "nearest": before + after}[direction]
                expected.append(f"{time},{group},{abs(min(near)[2]) if near else ''}")
            flags = ([] if exact else ["--no-exact"]) + (["--tolerance", "2"] if most else [])
            self.assertEqual(self.succeed("left", "right", "--on", "t", "--by", "g", "--by", "h",
                                          "--direction", direction, "--check", *flags).out,
                             "t,g,h,row\n" + lines(expected))

    def test_a_tolerance_is_exact_and_inclusive(self) -> None:
        def matches(right: str, left: str, tolerance: str) -> bool:
            self.write("right", f"t,found\n{right},yes\n")
            return "yes" in self.succeed("-", "right", "--on", "t", "--tolerance", tolerance,
                                         stdin=f"t\n{left}\n").out

        for right, left, enough, too_little in [
            ("2024-01-31T09:30:00.999", "2024-01-31T09:30:01.001", "2ms", "1999999ns"),
            ("2024-01-30", "2024-02-01", "2d", "47.9 h"),
            ("0.1", "0.4", "0.3", "0.299999"),
            (str(-2**62), str(2**62 - 1), str(2**63 - 1), str(2**63 - 2)),
        ]:
            self.assertTrue(matches(right, left, enough), enough)
            self.assertFalse(matches(right, left, too_little), too_little)
        for tolerance, message, status in [
            ("-1", "is not a distance", 2),
            ("2 weeks", "is not a distance", 2),
            ("2ms", "the times are numbers, whose unit is unknown", 1),
        ]:
            self.refuse(message, "-", "quotes", *KEYS, f"--tolerance={tolerance}", stdin=TRADES,
                        status=status)

    def test_dates_that_can_mean_only_one_day(self) -> None:
        self.assert_ascending(
            ["2024-01-30T23:59:59"],
            ["2024-01-31", "31 Jan 2024", "31.01.2024", "31-JAN-2024", "January 31, 2024",
             "31/01/2024", "1/31/2024"],
            ["2024-01-31T09:30", "31 January 2024 09:30"], ["2024-02-01", "01.02.2024"],
            ["2024-02-02", "02/02/2024"])
        for text in ["01/02/2024", "31.01.24", "31.02.2024", "31 Foo 2024"]:
            self.refuse(f'"{text}" is not a time', "-", self.write("bad", f"t\n{text}\n"),
                        "--on", "t", stdin="t\n")

    def test_numbers_compare_exactly(self) -> None:
        self.assert_ascending(
            [str(-2**63)], ["-1.5", "-15e-1"], ["-1.25"], ["-1", "-1.0"], ["-.5"],
            ["0", "-0.0", "0e0"], ["1.5e-20"], ["0.3"], ["0.30000000000000004"],
            ["1500", "1.500E+03", "+1500."], ["1700000000.123456788"], ["1700000000.123456789"],
            [str(2**63 - 2)], [str(2**63 - 1), "9.223372036854775807e18"])

    def test_dates_and_times_of_day(self) -> None:
        self.assert_ascending(
            ["0001-01-01"], ["1969-12-31T23:59:59.25"], ["1969-12-31T23:59:59.5"],
            ["2016-12-31T23:59:59.9"], ["2016-12-31T23:59:60.1"],
            ["2017-01-01", "2016-12-31T24:00", "2017/01/01 00:00:00", "20170101T000000"],
            ["2024-02-29T09:30:00.000000001", "2024-02-29 09:30:00,000000001"],
            ["2024-02-29T09:30:00.000000002"], ["9999-12-31"])
        self.assert_ascending(["09:30", "09:30:00"], ["09:30:00.001"], ["16:00"])

    def test_zones_against_the_datetime_module(self) -> None:
        draw = random.Random(2)
        start = datetime(1899, 12, 31, tzinfo=timezone.utc)
        moments = [start + timedelta(seconds=s) for s in sorted(draw.sample(range(2**33), 200))]
        spellings = [[moment.astimezone(timezone(timedelta(minutes=draw.randrange(-720, 840))))
                      .isoformat(), f"{moment:%Y-%m-%dT%H:%M:%S}Z"] for moment in moments]
        # With the second before each, so that an error either way changes an answer.
        before = [[f"{moment - timedelta(seconds=1):%F %T} UTC"] for moment in moments]
        self.assert_ascending(*(step for pair in zip(before, spellings) for step in pair))

    def test_a_bad_time_is_named_with_its_line(self) -> None:
        for text in ["01/02/2024", "2023-02-29", "2024-13-01", "2024-01-01T25:00", "1,234", "NaN",
                     "2024-01-01T24:00:01", "2024-01-01T10:00+1", "1e", "13:00 PM", "7:5"]:
            self.refuse(f'stdin:3: "{text}" is not a time', "quotes", "-", "--on=time",
                        stdin=f"time;x\n\n{text};1\n")
        for rows, message in [
            (f"{2**63},1", f'stdin:2: "{2**63}" is out of range'),
            ("2024-01-01,1", 'quotes:2: "6" is a number, but the time at stdin:2 is a date'),
            ("2024-01-01,1\n2024-01-01T00:00Z,1", "with a time zone, but the time at stdin:2 is"),
        ]:
            self.refuse(message, "quotes", "-", "--on=time", stdin=f"time,x\n{rows}\n")

    def test_a_time_that_has_lost_digits_is_refused(self) -> None:
        for text in ["1.70000E+18", "1.7e9", "-1.70000000E+09", "1E3"]:
            self.refuse(f'stdin:2: "{text}" has an exponent in place of its last digits',
                        "-", "quotes", "--on=time", stdin=f"time,x\n{text},1\n")

    def test_a_file_with_only_a_header(self) -> None:
        self.assertEqual(self.succeed("-", "quotes", *KEYS, stdin="time,symbol").out,
                         "time,symbol,bid,size\n")
        self.write("left", "time\n1\n")
        self.assertEqual(self.succeed("left", "-", "--on=time", stdin="time,x").out, "time,x\n1,\n")

    def test_the_keys_are_two_columns(self) -> None:
        self.refuse("a named column of its own", "quotes", "quotes", "--on=time", "--by=TIME")

    def test_times_as_timetables_and_spreadsheets_write_them(self) -> None:
        self.assert_ascending(
            ["0:00", "12:00 AM", "00:00:00"], ["0:30:00", "12:30am"],
            ["7:50:00", "07:50", "7:50 AM"],
            ["12:00", "12:00:00 PM"], ["14:41:17.5", "2:41:17.5 pm"], ["23:59:59"], ["24:00:00"],
            ["25:10:00", "25:10"], ["100:00:00"])
        self.assert_ascending(
            ["2024-01-31T00:05", "1/31/2024 12:05 AM"],
            ["2024-01-31T09:30", "1/31/2024 9:30", "2024-01-31 9:30:00", "31 Jan 2024 9:30 AM"],
            ["2024-01-31T09:30:01"], ["2024-01-31T21:30", "2024-01-31 09:30:00 PM"],
            ["2024-01-31T21:30:01"])

    def test_dates_as_web_servers_log_them(self) -> None:
        self.assert_ascending(
            ["2024-01-31T08:29:59Z"],
            ["2024-01-31T08:30:00Z", "31/Jan/2024:09:30:00 +0100", "[31/Jan/2024:01:30:00 -0700]",
             "31 Jan 2024 0930+01:00"],
            ["2024-01-31T08:30:01Z"])

    def test_the_order_of_day_and_month_is_an_option(self) -> None:
        spellings = ["1/2/2024", "01-02-2024", "1.2.2024", "01/02/2024 0:00"]
        self.assert_ascending(["2024-01-02"], ["2024-02-01", *spellings, "1 Feb 2024"],
                              flags=["--dates=dmy"])
        self.assert_ascending(["2024-01-02", *spellings], ["2024-01-03"], flags=["--dates=mdy"])
        self.refuse("give --dates dmy or --dates mdy", "quotes", "-", "--on=time",
                    stdin="time\n1/2/2024 9:30\n")
        self.refuse("in the order that --dates gives", "quotes", "-", "--on=time", "--dates=dmy",
                    stdin="time\n1/31/2024\n")

    def test_an_empty_time_matches_nothing(self) -> None:
        self.write("right", "t,v\n,none\n-1,p\nNA,none\n1,q\n")
        for direction, value in [("backward", "p"), ("forward", "q"), ("nearest", "p")]:
            outcome = self.succeed("-", "right", "--on=t", "--direction", direction, "--check",
                                   stdin="t,a\n,x\n0,y\nNULL,z\n")
            self.assertEqual(outcome.out, f"t,a,v\n,x,\n0,y,{value}\nNULL,z,\n")
            self.assertIn("rows without a time: 2 left, 2 right", outcome.err)

    def test_the_first_time_sets_the_kind_however_late_it_comes(self) -> None:
        self.write("late", "t,x\n" + ",1\n" * 100_000 + "5,1\n" + "9:30,1\n" * 100_000)
        self.refuse('late:100003: "9:30" is a time of day, but the time at late:100002 is a number',
                    "late", "late", "--on=t")

    def test_columns_may_have_other_names_in_each_file(self) -> None:
        renamed = TRADES.replace("time,symbol", "when,what")
        self.assertEqual(self.succeed("-", "quotes", "--left-on=when", "--right-on=time",
                                      "--left-by=what", "--right-by=symbol", stdin=renamed).out,
                         JOINED.replace("time,symbol", "when,what"))
        self.refuse("one --on is required", "quotes", "quotes", "--on=time", "--on=bid", status=2)

    def test_groups_in_two_encodings_are_refused(self) -> None:
        self.write("old", "t,g\n1,é\n".encode("cp1252"))
        self.refuse("old:2: the key", "-", "old", "--on=t", "--by=g", stdin="t,g\n1,é\n")


if __name__ == "__main__":
    main()
