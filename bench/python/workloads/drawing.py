"""Draws long columns on all threads. A seed gives the same rows on every machine."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

Random: TypeAlias = np.random.Generator
Numbers: TypeAlias = NDArray[Any]
Part = TypeVar("Part")

_MOST_PARTS = 64
_LEAST_PART = 10_000


def in_parts(rows: int, seed: str, make: Callable[[Random, int, int], Part]) -> list[Part]:
    """Those of ``make(random, first, end)`` for stretches of the rows."""
    count = min(rows // _LEAST_PART + 1, _MOST_PARTS)

    def part(number: int) -> Part:
        random = np.random.default_rng([number, *seed.encode()])
        return make(random, rows * number // count, rows * (number + 1) // count)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(part, range(count)))


def filled(
    rows: int, dtype: DTypeLike, seed: str, make: Callable[[Random, int, int], Any]
) -> Numbers:
    column = np.empty(rows, dtype)

    def fill(random: Random, first: int, end: int) -> None:
        column[first:end] = make(random, first, end)

    in_parts(rows, seed, fill)
    return column


def uniform(rows: int, count: int, seed: str) -> Numbers:
    """From 1 to `count`."""
    return filled(rows, np.int32, seed, lambda r, a, b: r.integers(1, count + 1, b - a, np.int32))


def zipf(rows: int, count: int, seed: str) -> Numbers:
    """From 1 to `count`, with a frequency of about 1/k for k."""
    return filled(rows, np.int32, seed, lambda r, a, b: (count + 1.0) ** r.random(b - a))


def floats(rows: int, seed: str) -> Numbers:
    """Below 100."""
    return filled(rows, np.float64, seed, lambda r, a, b: r.random(b - a) * 100)


def flags(rows: int, share: float, seed: str) -> Numbers:
    return filled(rows, np.bool_, seed, lambda r, a, b: r.random(b - a, np.float32) < share)


def at(values: Numbers, rows: Numbers, origin: int = 0) -> Numbers:
    """``values[rows - origin]``"""
    return filled(len(rows), values.dtype, "", lambda _, a, b: values.take(rows[a:b] - origin))


def shuffled(count: int, seed: str, first: int = 1) -> Numbers:
    """Each integer from `first` on, once. In each of two rounds, a thread mixes every 64th."""
    numbers = np.arange(first, first + count, dtype=np.int32)
    for round_ in range(2):

        def mixed(start: int) -> Numbers:
            random = np.random.default_rng([round_, start, *seed.encode()])
            return random.permutation(numbers[start::_MOST_PARTS].astype(np.int64)).astype(np.int32)

        with ThreadPoolExecutor() as threads:
            numbers = np.concatenate(list(threads.map(mixed, range(_MOST_PARTS))))
    return numbers


def padded_words(count: int, prefix: bytes, digits: int) -> Numbers:
    """Such as ``id007``, for each number from 0 to `count`."""
    width = len(prefix) + digits

    def words(_: Random, first: int, end: int) -> Numbers:
        letters = np.empty((end - first, width), np.uint8)
        letters[:, : len(prefix)] = list(prefix)
        for place in range(digits):
            letters[:, -1 - place] = ord("0") + np.arange(first, end) // 10**place % 10
        return letters.view(f"S{width}")[:, 0]

    return filled(count + 1, f"S{width}", "", words)


def strings(words: Numbers, nulls: Numbers | None = None) -> Any:
    """Arrow's ``string``, from words that all have the whole width of their dtype."""
    width, is_long = words.dtype.itemsize, words.nbytes >= 2**31
    offsets = filled(
        len(words) + 1, "i8" if is_long else "i4", "", lambda _, a, b: np.arange(a, b) * width
    )
    buffers = [validity(nulls), pa.py_buffer(offsets), pa.py_buffer(words.view(np.uint8))]
    return pa.Array.from_buffers(pa.large_string() if is_long else pa.string(), len(words), buffers)


def numbers(values: Numbers, nulls: Numbers | None = None) -> Any:
    buffers = [validity(nulls), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def validity(nulls: Numbers | None) -> Any:
    return None if nulls is None else pa.py_buffer(~np.packbits(nulls, bitorder="little"))
