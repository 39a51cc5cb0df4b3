"""The rows of a join, by which the columns of a table are fetched."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _from_numpy, _to_numpy
from ._columns import NO_ROW, fill
from ._core import Context, Data
from ._errors import OutOfMemoryError

# The whole of a column crosses the bus in the time that the host takes for such a share of it.
_LEAST_SHARE = 1 / 16
# Rows whose temporary arrays stay in the cache.
_PIECE = 2**16


@dataclass
class Rows:
    device: Context
    #: On the device; or on the host, where they may pass 32 bits, and have no gaps.
    held: Data | NDArray[np.int64]

    @cached_property
    def on_host(self) -> NDArray[np.int64]:
        return _to_numpy.rows(self.device, self.held) if isinstance(self.held, Data) else self.held

    @cached_property
    def has_gaps(self) -> bool:
        """Whether any is "none"."""
        return isinstance(self.held, Data) and _core.largest(self.device, self.held) == NO_ROW

    def check_room(self, lengths: NDArray[Any]) -> None:
        """Raise `MemoryError` unless the host can hold a value for each row, of these lengths."""
        with suppress(MemoryError):
            return _core.require_host_room(
                self.device, len(self.held) * int(lengths.max(initial=0))
            )
        # A gap, which is -1, takes the last.
        lengths = np.append(lengths, 0)
        total = sum(
            int(lengths[self.on_host[first : first + _PIECE]].sum())
            for first in range(0, len(self.held), _PIECE)
        )
        try:
            _core.require_host_room(self.device, total)
        except MemoryError as cause:
            raise OutOfMemoryError(f"the merge has {len(self.held)} rows: {cause}") from None

    def fetched_on_device(self, values: NDArray[Any]) -> NDArray[Any] | None:
        """Or None, if that cannot be done or does not pay.

        Gaps get NaN or NaT, for which integers become ``float64``.
        """
        if (
            isinstance(self.held, Data)
            and len(self.held) >= len(values) * _LEAST_SHARE
            and values.dtype.kind in ("iufMm" if self.has_gaps else "biufMm")
            and values.itemsize <= 8
        ):
            with suppress(MemoryError):
                return self._fetch(self.held, values)
        return None

    def _fetch(self, rows: Data, values: NDArray[Any]) -> NDArray[Any]:
        if self.has_gaps and values.dtype.kind in "iu":
            values = values.astype(np.float64)
        device, bits = self.device, f"u{values.itemsize}"
        taken = _core.gather(device, _from_numpy.numbers(values.view(bits)).data, rows)
        if self.has_gaps:
            none = np.array("NaN" if values.dtype.kind == "f" else "NaT", values.dtype)
            gaps = _core.flag_equal(device, rows, NO_ROW)
            taken = fill(device, taken, gaps, int(none.view(bits)))
        return _to_numpy.numbers(device, taken, values.dtype)
