"""Tensors of other libraries, which come and go through DLPack."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, Final, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import Column, Context
from .._errors import WrongTypeError

# DLPack's numbers for kinds of memory, and for kinds of element.
CPU: Final = 1
CUDA: Final = 2
_ON_HOST = (CPU, 3, 11)
_ON_CARD = (CUDA, 13)
_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}


def is_tensor(values: Any) -> bool:
    """Arrow's arrays have DLPack's interface too, but it cannot show their nulls."""
    return hasattr(values, "__dlpack_device__") and not hasattr(values, "__arrow_c_array__")


@contextmanager
def _refusals_of(tensor: Any) -> Iterator[None]:
    try:
        yield
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        raise WrongTypeError(
            f"this {type(tensor).__name__} cannot be read as a column: {cause}"
        ) from cause


@contextmanager
def _exportable(tensor: Any) -> Iterator[Any]:
    """PyTorch exports only from its current card, without gradients, and ignores a lazy sign."""
    torch = sys.modules.get("torch")
    with _refusals_of(tensor):
        if torch is None or not isinstance(tensor, torch.Tensor):
            yield tensor
            return
        with torch.cuda.device(tensor.device) if tensor.is_cuda else nullcontext():
            yield tensor.detach().resolve_neg()


@cache
def _warn_once(subject: str, reason: str) -> None:
    warnings.warn(f"{subject} go through the host, which is slow: {reason}", RuntimeWarning, 2)


why_no_cuda = cache(_core.why_no_cuda)
device_number_of = cache(_core.device_number_of)


def check_sharing(device: Context, card: int) -> bool:
    """Whether the context shares memory with the card. If not, the user is told why, once."""
    reason = _core.why_unshared(device, card)
    if reason and device_number_of(card) is None:
        reason = "OpenCL does not list that card; `python -m copse` tells why"
    if reason:
        _warn_once(f"Copse's columns from and for cuda:{card}", reason)
    return not reason


def card_of(tensor: Any) -> int | None:
    """The CUDA card that holds it, if Copse can read from there."""
    with _refusals_of(tensor):
        kind, number = tensor.__dlpack_device__()
    return int(number) if kind in _ON_CARD and not why_no_cuda() else None


def on_host(tensor: Any) -> NDArray[Any]:
    """Shows its memory, or has its library copy it from a device that Copse cannot reach."""
    kind, _ = tensor.__dlpack_device__()
    if kind not in _ON_HOST:
        reason = why_no_cuda() if kind in _ON_CARD else "only CUDA's memory can be shared"
        _warn_once(f"Copse's columns from DLPack's device type {int(kind)}", reason)
    with _exportable(tensor) as plain:
        if kind in _ON_HOST:
            return _shown(plain, copied=False)
        try:
            return _shown(plain, copied=True)
        except TypeError:
            # PyTorch before 2.9 and CuPy before 14 know no `dl_device`, but have their own ways.
            to_host = getattr(plain, "cpu", None) or getattr(plain, "get", None)
            if to_host is None:
                raise
        return _shown(to_host(), copied=False)


def _shown(tensor: Any, copied: bool) -> NDArray[Any]:
    if not str(getattr(tensor, "dtype", "")).endswith("bfloat16"):
        return np.from_dlpack(tensor, device="cpu" if copied else None)
    capsule = tensor.__dlpack__(dl_device=(CPU, 0)) if copied else tensor.__dlpack__()
    return (_core.Tensor.of_capsule(capsule).host_bits().astype(np.uint32) << 16).view(np.float32)


def read(device: Context, given: Any, card: int) -> tuple[Column, tuple[int, ...]]:
    """A copy on the device, in C order."""
    check_sharing(device, card)
    # The producer has it wait for the work that makes the tensor.
    stream = _core.own_stream(card)
    with _exportable(given) as plain:
        try:
            capsule = plain.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            # The protocol's own way to tell a producer from before version 1.
            capsule = plain.__dlpack__(stream=stream)
        tensor = _core.Tensor.of_capsule(capsule)
    if (column := tensor.copy(device)) is None:
        name = getattr(given, "dtype", "that type")
        raise WrongTypeError(f"a tensor of {name} is not supported; give real numbers")
    return column, tuple(tensor.shape)


class Loan:
    """A column's memory, or a copy of it, which from now on is CUDA's."""

    def __init__(self, column: Column, card: int, shape: tuple[int, ...]) -> None:
        self.type, self._card = column.type, card
        self.tensor = _core.lend_to_cuda(column, card, shape, _CODES[np.dtype(self.type).kind])

    def read(self, device: Context) -> Column:
        """A copy, with all that the consumers have written, on whichever stream."""
        _core.wait_for_card(self._card)
        return cast(Column, _core.Tensor.of_capsule(self.tensor.__dlpack__()).copy(device))
