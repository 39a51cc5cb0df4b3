"""Guards 64-bit answers from JAX, which by default cuts them to 32 bits without a word."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import Column
from .._errors import UsageError


def is_array(values: Any) -> bool:
    # Another thread may be halfway through importing it.
    return isinstance(values, getattr(sys.modules.get("jax"), "Array", ()))


def is_caller() -> bool:
    """Whether JAX has called the function that asks. No protocol names the consumer."""
    caller = sys._getframe(1).f_back
    return caller is not None and str(caller.f_globals.get("__name__")).startswith("jax.")


def _check(dtype: np.dtype[Any], fits: Callable[[np.dtype[Any]], bool], otherwise: str) -> None:
    if dtype.kind not in "iu":
        return
    narrow = sys.modules["jax"].dtypes.canonicalize_dtype(dtype)
    if narrow != dtype and not fits(narrow):
        raise UsageError(
            f"JAX would cut these {dtype} values to {narrow}, which does not hold them all; "
            f'call jax.config.update("jax_enable_x64", True), or {otherwise}'
        )


def check_array(dtype: np.dtype[Any], read: Callable[[], Column]) -> None:
    """For an `Array` that JAX is taking."""
    cure = "take numpy.asarray of the Array"
    _check(dtype, lambda narrow: read().exactly(narrow.name) is not None, cure)


def check_answer(values: NDArray[Any]) -> None:
    """For one of NumPy's to an array of JAX's, which cannot tell when JAX takes it."""

    def fits(narrow: np.dtype[Any]) -> bool:
        limits, present = np.iinfo(narrow), np.ma.filled(values, 0)
        return bool(limits.min <= present.min(initial=0) and present.max(initial=0) <= limits.max)

    _check(values.dtype, fits, "give Copse numpy.asarray of the JAX array")
