"""Makes the input files of compare_tools.py, from fixed seeds and on all cores.

usage: make_inputs.py KIND MEGABYTES

The large file is `large` in the current folder. A join also gets `small`, with a tenth of its rows.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as csv

PIECE_ROWS = 250_000
CHROMOSOMES = 24
Numbers = np.typing.NDArray[np.int64]
# From a generator and the numbers of some rows to their text.
Rows = Callable[[np.random.Generator, Numbers], bytes]


def write(name: str, count: int, rows: Rows, header: str = "") -> None:
    def piece(first: int) -> bytes:
        draw = np.random.default_rng([first, *name.encode()])
        return rows(draw, np.arange(first, min(first + PIECE_ROWS, count)))

    with open(name, "wb") as file, ThreadPoolExecutor() as threads:
        file.write(header.encode())
        file.writelines(threads.map(piece, range(0, count, PIECE_ROWS)))


def delimited(columns: list[Any], separator: str = ",") -> bytes:
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns, names=[str(i) for i in range(len(columns))]), sink,
                  csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none"))
    return bytes(sink.getvalue())


def labels(prefix: str, numbers: Numbers) -> Any:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def orders(size: int) -> None:
    """Nine of ten orders have one customer, and the others none."""
    count = size // 28
    customers = np.random.default_rng(1).permutation(count // 9)[:count // 10]
    write("large", count, lambda draw, rows: delimited(
        [rows, draw.integers(count // 9, size=len(rows)), draw.integers(10_000, size=len(rows)),
         labels("shop", draw.integers(1000, size=len(rows)))]), "number,id,amount,shop\n")
    write("small", len(customers), lambda draw, rows: delimited(
        [customers[rows], labels("name", rows), draw.integers(100_000, size=len(rows))]),
        "id,name,zip\n")


def ticks(size: int) -> None:
    """Trades and quotes of 500 symbols in one day, by time. No two quotes have the same time."""
    def over_the_day(count: int) -> Rows:
        step = 23_400_000_000 // count
        return lambda draw, rows: delimited(
            [np.datetime64("2024-01-02T09:30", "us") + rows * step
             + draw.integers(step, size=len(rows)),
             labels("S", draw.integers(500, size=len(rows))),
             draw.integers(10_000, size=len(rows))])

    write("large", size // 37, over_the_day(size // 37), "time,symbol,size\n")
    write("small", size // 370, over_the_day(size // 370), "time,symbol,bid\n")


def words(size: int) -> None:
    """Lines of twelve words out of a million, by Zipf's law. Common ones are short."""
    distinct = 1_000_000
    lengths = 2 + np.log(np.arange(1, distinct + 1)).astype(np.int32) * 3 // 5
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    letters = np.random.default_rng(1).integers(97, 123, size=offsets[-1], dtype=np.uint8)
    known = pa.StringArray.from_buffers(distinct, pa.py_buffer(offsets), pa.py_buffer(letters))
    write("large", size // 76, lambda draw, rows: delimited(
        [known.take((distinct ** draw.random(len(rows))).astype(np.int64) - 1) for _ in range(12)],
        " "))


def intervals(size: int, by_position: bool = False) -> None:
    """Reads of 100 bases and features of up to 1,000, of which a read meets one on average."""
    length = size // 330 * 600 // CHROMOSOMES

    def over_the_genome(count: int, name: str, shortest: int, longest: int) -> Rows:
        def records(draw: np.random.Generator, rows: Numbers) -> bytes:
            shares = draw.random(len(rows))
            places = ((rows + shares) / count if by_position else shares) * CHROMOSOMES * length
            chromosomes, starts = np.divmod(places.astype(np.int64), length)
            return delimited([labels("chr", chromosomes + 10), starts,
                              starts + draw.integers(shortest, longest + 1, size=len(rows)),
                              labels(name, rows)], "\t")
        return records

    write("large", size // 33, over_the_genome(size // 33, "r", 100, 100))
    write("small", size // 330, over_the_genome(size // 330, "f", 1, 1000))


def reads(size: int) -> None:
    """FASTQ reads of 150 bases that cover a random genome 30 times. One in three has an error."""
    count = size // 316
    alphabet = np.frombuffer(b"ACGT", np.uint8)
    genome = alphabet[np.random.default_rng(1).integers(4, size=count * 5 + 150, dtype=np.uint8)]
    windows = np.lib.stride_tricks.sliding_window_view(genome, 150)
    blank = np.frombuffer(b"@r000000000\n" + b"N" * 150 + b"\n+\n" + b"I" * 150 + b"\n", np.uint8)

    def records(draw: np.random.Generator, rows: Numbers) -> bytes:
        text = np.tile(blank, (len(rows), 1))
        text[:, 2:11] += (rows[:, None] // 10 ** np.arange(8, -1, -1) % 10).astype(np.uint8)
        text[:, 12:162] = windows[draw.integers(len(windows), size=len(rows))]
        faulty = np.flatnonzero(draw.random(len(rows)) < 4 / 9)
        text[faulty, draw.integers(12, 162, size=len(faulty))] = draw.choice(alphabet, len(faulty))
        return text.tobytes()

    write("large", count, records)


KINDS: dict[str, Callable[[int], None]] = {
    "orders": orders, "ticks": ticks, "words": words, "intervals": intervals,
    "sorted-intervals": lambda size: intervals(size, by_position=True), "reads": reads,
}

if __name__ == "__main__":
    KINDS[sys.argv[1]](int(sys.argv[2]) * 10**6)
