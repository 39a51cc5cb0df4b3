import gzip
import random
import re
import struct
import textwrap
import zlib

from program_case import ProgramCase, lines, main

REFERENCE = ">one\nACGTA\nCNGGG\n>two\nTTT\n"
READS = ">a first\nACGTAC\n>b\nGGGTTT\n>short\nAC\n>empty\n>n\nACGNAAA\n"
EXPECTED = "a\t4\t4\nb\t4\t2\nshort\t0\t0\nempty\t0\t0\nn\t2\t1\n"


def reverse_complement(bases: str) -> str:
    return bases[::-1].translate(str.maketrans("ACGT", "TGCA"))


def kmers(bases: str, k: int, canonical: bool) -> list[str]:
    windows = re.findall(f"(?=([ACGT]{{{k}}}))", bases)
    return [min(word, reverse_complement(word)) for word in windows] if canonical else windows


def bgzip_block(content: bytes) -> bytes:
    deflated = zlib.compress(content)[2:-4]
    header = struct.pack("<4BI2BH2s2H", 31, 139, 8, 4, 0, 0, 255, 6, b"BC", 2, len(deflated) + 25)
    return header + deflated + struct.pack("<2I", zlib.crc32(content), len(content))


class KmerMatch(ProgramCase):
    def setUp(self) -> None:
        super().setUp()
        self.write("reference", REFERENCE)

    def test_kmers_span_lines_but_not_records_or_other_letters(self) -> None:
        outcome = self.succeed("reference", "-", "-k", "3", "--check", stdin=READS)
        self.assertEqual(outcome.out, EXPECTED)
        self.assertIn("distinct k-mers: 6\n", outcome.err)

    def test_random_reads_against_a_set_of_strings(self) -> None:
        draw = random.Random(1)
        genome = "".join(draw.choices("ACGTN", [99, 99, 99, 99, 1], k=3000)) + "A" * 40 + "T" * 40
        reads = [genome, reverse_complement(genome), "".join(draw.choices("ACGT", k=500))]
        # Lengths on both sides of the seams between work-items.
        reads += [genome[length:2 * length] for length in range(300)]
        self.write("genome", ">genome\n" + lines(textwrap.wrap(genome, 70)))
        self.write("reads", lines(f">{i}\n{read}" for i, read in enumerate(reads)))
        for k, canonical in [(1, False), (5, True), (31, False), (32, False), (32, True)]:
            known = set(kmers(genome, k, canonical))
            each = [kmers(read, k, canonical) for read in reads]
            flags = ["--canonical"] * canonical + [f"-k{k}"] * (k != 31)
            outcome = self.succeed("genome", "reads", "--check", *flags)
            self.assertIn(f"distinct k-mers: {len(known)}\n", outcome.err)
            self.assert_same_lines(outcome.out, lines(
                f"{i}\t{len(words)}\t{sum(word in known for word in words)}"
                for i, words in enumerate(each)))

    def test_more_reads_than_one_block(self) -> None:
        outcome = self.succeed("reference", self.write("reads", READS * 20000), "-k", "3")
        self.assert_same_lines(outcome.out, EXPECTED * 20000)

    def test_files_as_people_save_them(self) -> None:
        fastq = ("@a first\nACGTAC\n+a\n@>+III\n@b\nGGG\nTTT\n+\n+II\n@II\n@short\nAC\n+\nII\n"
                 "@empty\n\n+\n\n@n\nACG.AAA\n+\nIIIIIII")
        untidy = "\ufeff; note\n" + READS.lower().replace("\n", " \r\n\r\n").replace("gg", "g g")
        for content in [fastq.encode(), untidy.encode(),
                        gzip.compress(fastq[:20].encode()) + gzip.compress(fastq[20:].encode())]:
            self.assertEqual(self.succeed("reference", self.write("reads", content), "-k3").out,
                             EXPECTED)

    def test_u_is_t(self) -> None:
        self.write("rna", REFERENCE.replace("T", "u"))
        for reference, reads in [("reference", READS.replace("T", "U")), ("rna", READS)]:
            self.assertEqual(self.succeed(reference, "-", "-k3", stdin=reads).out, EXPECTED)

    def test_a_bgzip_file_must_have_its_empty_last_block(self) -> None:
        blocks = bgzip_block(READS[:16].encode()) + bgzip_block(READS[16:].encode())
        self.write("reads", blocks + bgzip_block(b""))
        self.assertEqual(self.succeed("reference", "reads", "-k3").out, EXPECTED)
        self.refuse("cut short", "reference", self.write("reads", blocks), "-k3")

    def test_an_empty_reference_or_no_reads(self) -> None:
        outcome = self.succeed("-", "reference", "-k3")
        self.assertEqual(outcome.out, "one\t5\t0\ntwo\t1\t0\n")
        self.assertIn("distinct k-mers: 0\n", outcome.err)
        self.assertEqual(self.succeed("reference", "-").out, "")

    def test_a_bad_record_is_named_with_its_line(self) -> None:
        for content, message in [
            ("ACGT\n", 'bad:1: "ACGT" does not start a record'),
            (">a\nACGT>b\nAC\n", 'bad:2: "ACGT>b" is not a sequence: it has ">"'),
            ("@a\nACGT\n", 'bad:2: the file ends before the + line of "a"'),
            ("@a\nACGT\n+\nIII", 'bad:3: "a" has 4 bases, but another number of qualities'),
            ("@a\nACGT\n+\nIII\n@b\nA\n+\nI\n", 'bad:3: "a" has 4 bases'),
        ]:
            self.refuse(message, self.write("bad", content), "reference")
        self.refuse("from 1 to 32", "reference", "reference", "-k", "33", status=2)

    def test_qualities_that_look_like_headers_survive_the_cutting_into_blocks(self) -> None:
        wrapped = "@a\n" + "ACGT\n" * 9 + "+\n" + "@III\n>III\n+III\n" * 3
        self.write("reads", wrapped * 9000)
        self.assert_same_lines(self.succeed("reference", "reads", "-k3").out, "a\t34\t34\n" * 9000)
        self.refuse('reads:180003: "b" has 2 bases', self.write(
            "reads", wrapped * 9000 + "@b\nAC\n+\nIII\n" + wrapped * 9000), "reference")


if __name__ == "__main__":
    main()
