"""The rows of a join, by which the columns of a table are fetched."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core, _from_numpy, _to_numpy
from ._columns import NO_ROW, fill
from ._core import Context, Data

# The whole of a column crosses the bus in the time that the host takes for such a share of it.
_LEAST_SHARE = 1 / 16


@dataclass
class Rows:
    device: Context
    data: Data

    @cached_property
    def on_host(self) -> NDArray[np.int64]:
        return _to_numpy.rows(self.device, self.data)

    @cached_property
    def has_gaps(self) -> bool:
        """Whether any is "none"."""
        return _core.largest(self.device, self.data) == NO_ROW

    def device_fetches(self, dtype: object, size: int) -> bool:
        return (
            isinstance(dtype, np.dtype)
            and dtype.kind in ("iufMm" if self.has_gaps else "biufMm")
            and dtype.itemsize <= 8
            and len(self.data) >= size * _LEAST_SHARE
        )

    def fetch(self, values: NDArray[Any]) -> NDArray[Any]:
        """With NaN or NaT in the gaps, for which integers become ``float64``."""
        if self.has_gaps and values.dtype.kind in "iu":
            values = values.astype(np.float64)
        device, bits = self.device, f"u{values.itemsize}"
        taken = _core.gather(device, _from_numpy.numbers(values.view(bits)).data, self.data)
        if self.has_gaps:
            none = np.array("NaN" if values.dtype.kind == "f" else "NaT", values.dtype)
            gaps = _core.flag_equal(device, self.data, NO_ROW)
            taken = fill(device, taken, gaps, int(none.view(bits)))
        return _to_numpy.numbers(device, taken, values.dtype)
