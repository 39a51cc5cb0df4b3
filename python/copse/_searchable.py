"""What the indexes and the intervals share."""

import builtins
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array import Answer, answer_directly, give_matches
from ._columns import Column, Remainder, bytes_of
from ._container import Container, note_on
from ._conversion import Converted, convert, is_ready
from ._core import Data, Query, Rounding
from ._errors import UsageError, WrongTypeError
from ._keys import Key, Values
from ._types import BOOL, INT64, UNKNOWN, Type, stored, widened


class Searchable(Container[_core.Index]):
    """A container whose keys are numbers or times, or pairs of them."""

    _key_types: Sequence[Type]

    def _adopt_types(self, columns: Sequence[Column]) -> None:
        name = type(self).__name__
        if len(columns) > 2:
            raise UsageError(
                f"a key of {name} has one or two columns, not {len(columns)}; number wider keys "
                "with a Dictionary"
            )
        if any(column.type.is_text for column in columns):
            raise WrongTypeError(f"{name} cannot hold strings; number them with a Dictionary")
        self._types = [INT64 if column.type == UNKNOWN else column.type for column in columns]
        self._key_types = list(map(widened, self._types))

    def _convert(self, columns: Sequence[Column], way: Rounding = Rounding.exact) -> Converted:
        return convert(self._context._handle, columns, self._key_types, way)

    def _are_ready(self, columns: Sequence[Column]) -> bool:
        """Whether the library can stream them from the host as they are."""
        return len(self._types) == 1 and all(
            column.nulls is None and column.lies_on_host and is_ready(column, self._key_types[0])
            for column in columns
        )

    def _is_plain(self, values: Values) -> bool:
        """Whether it is a NumPy column of the keys' own numbers, which needs no reading."""
        return (
            type(values) is np.ndarray
            and self._key_types == [(values.dtype, None)]
            and values.dtype.kind in "iuf"
            and values.ndim == 1
            and values.flags.c_contiguous
            and values.flags.aligned
        )

    def _answer_plain(self, query: Query, values: NDArray[Any]) -> Answer:
        """For a small batch, the general way would add half to the time."""
        out = np.empty(len(values), (BOOL if query is Query.contains else INT64).dtype)
        data = Data.of_numbers(bytes_of(values), stored(self._key_types[0]))
        self._open.answer_on_host(query, [data], bytes_of(out))
        return out

    def _stream(self, query: Query, key: Key) -> Answer:
        data = [column.data for column in key.columns]
        inner = self._open
        return answer_directly(
            key, lambda out: inner.answer_on_host(query, data, out), query is Query.contains
        )

    def _read_bounds(self, lows: Values, highs: Values) -> Key:
        """As one key, with the low columns first."""
        low, high = self._read(lows, "lows"), self._read(highs, "highs")
        if low.shape != high.shape:
            raise UsageError(
                f"lows has the shape {low.shape}, but highs {high.shape}; give as many of each"
            )
        low.columns += high.columns
        return low

    def _list(
        self, key: Key, low: Data, high: Data, missed: Data | None, between: bool = False
    ) -> tuple[Answer, Answer]:
        left = Remainder(self._context._handle, missed)
        offsets, rows = self._open.list(left.of(low), left.of(high), between, key.on_device)
        return give_matches(key, left.spread_offsets(offsets), rows)

    def _save(self, path: builtins.bytes) -> None:
        self._open.save(path, note_on(self._types))
