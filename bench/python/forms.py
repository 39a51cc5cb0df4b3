"""Times each call on each form that a host column may have, beside the plain form of its values.

A hundredth of the rows are distinct. A form with nulls has a tenth of them, and the same answers in
the other rows.
"""

import argparse
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import copse
from run import figure, median_seconds, print_header, print_row


@dataclass
class Data:
    rows: int

    @cached_property
    def codes(self) -> Any:
        return np.random.default_rng(1).integers(len(self.numbers), size=self.rows, dtype=np.int32)

    @cached_property
    def numbers(self) -> Any:
        """The distinct values, in order."""
        return np.arange(self.rows // 100 + 1) * 7919

    @cached_property
    def names(self) -> pl.Series:
        return "id" + pl.Series(self.numbers).cast(pl.String).str.zfill(10)

    @cached_property
    def integers(self) -> Any:
        return self.numbers[self.codes]

    @cached_property
    def strings(self) -> pl.Series:
        return self.names.gather(self.codes)

    @cached_property
    def arrow(self) -> pa.Array:
        return self.strings.to_arrow()

    @cached_property
    def nulls(self) -> Any:
        return self.codes % 10 == 9


#: The first of each list is the plain one.
INTEGERS: dict[str, Callable[[Data], Any]] = {
    "`int64`": lambda data: data.integers,
    "with a stride": lambda data: data.integers.repeat(2)[::2],
    "pandas' `Int64` with nulls": lambda data: pd.arrays.IntegerArray(data.integers, data.nulls),
    "Arrow with nulls": lambda data: pa.array(data.integers, mask=data.nulls),
    "in 500 chunks": lambda data: pa.chunked_array(np.array_split(data.integers, 500)),
    "decimals": lambda data: pl.Series(data.integers).cast(pl.Decimal(15, 0)),
}
STRINGS: dict[str, Callable[[Data], Any]] = {
    "Arrow's `large_string`": lambda data: data.arrow,
    "Arrow's `string`": lambda data: data.arrow.cast(pa.string()),
    "Polars' `String`": lambda data: data.strings,
    "pandas' categorical": lambda data: pd.Categorical.from_codes(data.codes, data.names.to_list()),
    "Polars' `Categorical`": lambda data: data.names.cast(pl.Categorical).gather(data.codes),
    "Python's objects": lambda data: data.names.to_numpy()[data.codes],
    "the same, one for each row": lambda data: data.strings.to_numpy(),
}


def calls(data: Data, known: Any) -> dict[str, Callable[[Any], Any]]:
    """Each gives an array whose start is the same for every form, if no null has a part in it."""
    return {
        "isin": lambda column: copse.isin(column, known),
        "group_by().sum": lambda column: copse.group_by(column).sum(data.codes),
        "join": lambda column: copse.join(column, known)[1],
        "argsort": copse.argsort,
    }


def print_forms(data: Data, options: argparse.Namespace) -> None:
    names = [name for name in calls(data, None) if options.filter.search(name)]
    print_header(f"ms on {data.rows:,} rows (time over the plain form's)", *names)
    # No null stands where one of these would.
    for forms, known in [(INTEGERS, data.numbers[::2]), (STRINGS, data.names[::2].to_arrow())]:
        plain: dict[str, tuple[Any, float]] = {}
        for form, make in forms.items():
            column, cells = make(data), []
            for name in names:
                run = partial(calls(data, known)[name], column)
                answer, seconds = run(), median_seconds(run, options.seconds)
                expected, least = plain.setdefault(name, (answer, seconds))
                if "nulls" in form and name == "argsort":
                    expected = expected[~data.nulls[expected]]
                    answer = answer[: len(expected)]
                elif "nulls" in form and name == "group_by().sum":
                    answer, expected = answer.sum(), expected.sum()
                if not np.array_equal(answer, expected):
                    sys.exit(f"The answers of {name} differ for {form}.")
                cells.append(f"{figure(1000 * seconds)} ({seconds / least:.1f}x)")
            print_row([form, *cells])


def print_device_nulls(rows: int, seconds: float) -> None:
    random = np.random.default_rng(1)
    right = random.integers(2**62, size=rows // 10 + 1)
    left = right[random.integers(len(right), size=rows, dtype=np.int32)]
    nulls = random.integers(10, size=rows, dtype=np.int8) == 0
    print_header(f"ms to join {rows:,} rows with a tenth as many, on the device", "join")
    sides = copse.Array(left), copse.Array(np.ma.MaskedArray(left, nulls)), copse.Array(right)

    def join(column: copse.Array) -> int:
        pairs = copse.join(column, sides[2])[0]
        column.context.wait()
        return len(pairs)

    if (join(sides[0]), join(sides[1])) != (rows, rows - nulls.sum()):
        sys.exit("The join on the device has the wrong number of pairs.")
    plain, masked = [median_seconds(partial(join, column), seconds) for column in sides[:2]]
    print_row(["no nulls", figure(1000 * plain)])
    print_row(["a tenth nulls", f"{figure(1000 * masked)} ({masked / plain:.2f}x)"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10**4, 3 * 10**7])
    parser.add_argument("--filter", type=re.compile, default="", help="the calls, by a pattern")
    parser.add_argument("--seconds", type=float, default=0.1, help="how long to repeat each call")
    options = parser.parse_args()
    device = copse.Array([0]).context.device
    print(f"{device.name} ({device.platform})")
    for rows in options.rows:
        print_forms(Data(rows), options)
    print_device_nulls(max(options.rows) * 10 // 3, options.seconds)


if __name__ == "__main__":
    main()
