import gzip
import random
import shutil
import subprocess
import unittest

from program_case import ProgramCase, lines, main

A = "chr1\t10\t20\ta\nchr2\t0\t5\tb\nchr1\t20\t30\tc\nchrM\t1\t2\td\n"
B = "chr1\t15\t20\tx\nchr1\t0\t100\ty\nchr2\t5\t9\tz\n"
PAIRS = ("chr1\t10\t20\ta\tchr1\t0\t100\ty\nchr1\t10\t20\ta\tchr1\t15\t20\tx\n"
         "chr1\t20\t30\tc\tchr1\t0\t100\ty\n")
COUNTS = "chr1\t10\t20\ta\t2\nchr2\t0\t5\tb\t0\nchr1\t20\t30\tc\t1\nchrM\t1\t2\td\t0\n"


class BedOverlap(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("a", A)
        self.write("b", B)

    def test_records_that_only_touch_do_not_overlap(self) -> None:
        outcome = self.succeed("a", "b", "--check")
        self.assertEqual(outcome.out, PAIRS)
        self.assertIn("records of A on a chromosome that B lacks: 1", outcome.err)
        self.assertEqual(self.succeed("a", "b", "--count", "--check").out, COUNTS)

    def test_a_file_without_records(self) -> None:
        self.assertEqual(self.succeed("-", "b", stdin="# none\n").out, "")
        self.assertEqual(self.succeed("a", "-", "--count").out, A.replace("\n", "\t0\n"))

    @unittest.skipUnless(shutil.which("bedtools"), "bedtools is not installed")
    def test_nested_and_empty_records_against_bedtools(self) -> None:
        draw = random.Random(1)
        for name in "ab":
            starts = [draw.randrange(1, 5000) for _ in range(500)]
            self.write(name, lines(
                f"chr{draw.randrange(3)}\t{start}\t{start + int(draw.paretovariate(0.4)) % 9000}"
                f"\t{name}{row}" if row % 9 else f"chr1\t{start}\t{start}\t{name}{row}"
                for row, start in enumerate(starts)))
        for ours, theirs in [([], ["-wa", "-wb"]), (["--count"], ["-c"])]:
            peer = subprocess.run(["bedtools", "intersect", "-a", "a", "-b", "b", *theirs],
                                  cwd=self.folder, capture_output=True, text=True, check=True)
            self.assert_same_lines(lines(sorted(self.succeed("a", "b", "--check", *ours).out
                                                .splitlines())),
                                   lines(sorted(peer.stdout.splitlines())))

    def test_more_records_than_one_block(self) -> None:
        self.assert_same_lines(self.succeed(self.write("many", A * 20000), "b").out, PAIRS * 20000)

    def test_files_as_people_save_them(self) -> None:
        for content in [
            ("\ufeffbrowser position chr1:1-9\r\ntrack name=x\r\n#chrom\r\n\r\n"
             + A.replace("\n", "\r\n")).encode(),
            ("chrom\tstart\tend\tname\n" + A.rstrip()).encode(),
            gzip.compress(A.encode()),
        ]:
            self.assertEqual(self.succeed(self.write("saved", content), "b").out, PAIRS)

    def test_another_format_is_not_taken_for_headers_or_records(self) -> None:
        for content, message in [
            ("chr1\thavana\tgene\t10\t20\t.\t+\t.\tID=a\n", "bad:1: the file is GFF or GTF"),
            ("##fileformat=VCFv4.2\nchr1\t10\t791255\tG\tT\n", "bad:1: the file is VCF"),
            ("gene\tchrom\tstrand\nTP53\tchr17\tminus\n", 'bad:2: "chr17" is not an integer'),
        ]:
            self.refuse(message, "a", self.write("bad", content))

    def test_a_bad_record_is_named_with_its_line(self) -> None:
        for record, message in [
            ("chr1\t5", "is not BED"),
            ("chr1,5,9", "is not BED"),
            ("chr1\t9\t5", "the interval from 9 to 5 is reversed"),
            ("chr1\t-1\t5", "the interval from -1 to 5 is reversed or out of range"),
            ("chr1\tx\t5", '"x" is not an integer'),
        ]:
            self.refuse(message, "a", self.write("bad", B + record))
        self.refuse("bad:4: ", "a", "bad")

    def test_fields_may_be_quoted_and_parted_by_tabs_and_spaces(self) -> None:
        records = ["chr1\t16    18", "chr1 16\t18\tx", "chr1  16 18\tx\ty", "chr1 \t 16\t18 x",
                   "chr1\t1.600e+01\t1.8e1", '"chr1"\t"16"\t18']
        self.assertEqual(self.succeed("-", "b", "--count", stdin=lines(records)).out,
                         lines(f"{record}\t2" for record in records))
        self.write("named", "contig 7\t1\t9\n")
        self.assertEqual(self.succeed("named", "named", "--count").out, "contig 7\t1\t9\t1\n")

    def test_a_number_after_a_space_is_a_start_or_part_of_the_name(self) -> None:
        for record in ["chr1 100\t200\t500", "chr1 100 200\t0\t5", "chrX 1e+05\t200000\t300000"]:
            self.refuse("bad:1: the line mixes spaces and tabs", "a", self.write("bad", record))
        self.assertEqual(self.succeed("-", "b", "--count", stdin="chr1 16\t18\t0\n").out,
                         "chr1 16\t18\t0\t2\n")
        names = ["chr 1", "chr 2", "scaffold 12", "scaffold 13", '"hap1 2"', "hap1 300", "a b 1"]
        self.write("named", lines(f"{name}\t100\t200" for name in names))
        self.assertEqual(self.succeed("named", "named", "--count").out,
                         lines(f"{name}\t100\t200\t1" for name in names))

    def test_a_bad_record_is_not_taken_for_a_header(self) -> None:
        for first, later, message in [
            ("chr1\tNA\tNA\n", "chr1\tNA\tNA\n", 'bad:1: "NA"'),
            ("chr1\tnan\tnan\n", "chr1\tnan\tnan\n", 'bad:5: "nan"'),
            ("seq\tfrom\tto\n", "chrX\tfrom\tto\n", 'bad:5: "from"'),
            ("", "chr1\tno_start\tno_end\n", 'bad:4: "no_start"'),
        ]:
            self.refuse(f"{message} is not an integer", "a", self.write("bad", first + B + later))

    def test_headers_of_files_that_were_joined_are_skipped(self) -> None:
        for first, later in [("seq\tfrom\tto\n", "seq\tFrom\tTo\n"),
                             ("", "chrom\tchromStart\tchromEnd\n")]:
            self.assert_same_lines(
                self.succeed("-", "b", stdin=first + (A * 4000 + later) * 3).out, PAIRS * 12000)
        self.refuse('bad:30001: "from" is not an integer', "a",
                    self.write("bad", B * 10000 + "seq\tfrom\tto\n" * 50000))


if __name__ == "__main__":
    main()
