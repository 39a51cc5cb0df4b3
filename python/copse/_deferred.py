"""Columns that are laid out in one piece only for the calls that need them so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from . import _core
from ._core import Context, Data


@dataclass(frozen=True)
class Chunks:
    device: Context
    parts: Sequence[Data]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def slice(self, first: int, count: int) -> "Chunks":
        parts = []
        for part in self.parts:
            if first < len(part) and first + count > 0:
                parts.append(part.slice(max(first, 0), count + min(first, 0)))
            first -= len(part)
        return replace(self, parts=parts)

    def resolve(self) -> Data:
        return self.parts[0] if len(self.parts) == 1 else _core.concatenate(self.device, self.parts)


@dataclass(frozen=True)
class Coded:
    """The strings of a categorical."""

    device: Context
    values: Data
    rows: Data

    def __len__(self) -> int:
        return len(self.rows)

    def slice(self, first: int, count: int) -> "Coded":
        return replace(self, rows=self.rows.slice(first, count))

    def resolve(self) -> Data:
        return self.for_each_row(self.values)

    def for_each_row(self, for_each_value: Data) -> Data:
        return _core.gather(self.device, for_each_value, self.rows)
