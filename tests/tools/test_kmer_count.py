import gzip
import random
from collections import Counter

from program_case import ProgramCase, lines, main
from test_kmer_match import kmers


class KmerCount(ProgramCase):
    def test_kmers_span_lines_but_not_records_or_other_letters(self) -> None:
        fasta = ">one\nACGta\r\nCGNAC\n>two\nGTTTT\n"
        fastq = "@one\nACGTACGNAC\n+\nIIIIIIIIII\n@two\nGTTTT\n+\nIIIII\n"
        for content in [fasta.encode(), gzip.compress(fastq.encode())]:
            outcome = self.succeed(self.write("reads", content), "-k3", "--check")
            self.assertEqual(outcome.out, "1\t4\n2\t2\n")
            self.assertIn("distinct k-mers: 6\n", outcome.err)

    def test_random_reads_against_a_counter_of_strings(self) -> None:
        draw = random.Random(1)
        genome = "".join(draw.choices("ACGTN", [99, 99, 99, 99, 1], k=3000)) + "A" * 40 + "T" * 40
        reads = [genome[start:start + 90] for start in draw.choices(range(3080), k=400)]
        self.write("reads", lines(f">{i}\n{read}" for i, read in enumerate(reads)))
        for k, canonical in [(1, False), (6, True), (31, False), (32, True)]:
            counts = Counter(word for read in reads for word in kmers(read, k, canonical))
            flags = ["--canonical"] * canonical + [f"-k{k}"] * (k != 31)
            self.assert_same_lines(self.succeed("reads", "--check", *flags).out, lines(
                f"{times}\t{number}" for times, number in sorted(Counter(counts.values()).items())))

    def test_more_kmers_than_one_batch(self) -> None:
        outcome = self.succeed("-", "-k2", stdin=">a\n" + "AC" * 2_500_000 + "GG\n")
        self.assertEqual(outcome.out, "1\t2\n2499999\t1\n2500000\t1\n")

    def test_no_kmers_and_bad_input(self) -> None:
        self.assertEqual(self.succeed("-", "--check", stdin=">short\nACGT\n").out, "")
        self.refuse("does not start a record", "-", stdin="ACGT\n")
        self.refuse("from 1 to 32", "-", "-k", "0", status=2)


if __name__ == "__main__":
    main()
