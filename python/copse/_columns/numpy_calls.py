"""NumPy's functions on a copy on the host, with an `Array`'s rules for nulls and overflows."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._errors import SumError, UsageError, WrongTypeError
from . import numpy_arrays
from .arguments import OnDevice
from .source import Kind

Options: TypeAlias = dict[str, Any]


def _on_host(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, OnDevice) else value


def _all_on_host(options: Options) -> Options:
    return {name: _on_host(value) for name, value in options.items()}


def _unmarked_nulls(value: Any) -> NDArray[np.bool_] | None:
    """Those of an `Array` whose type has no NaN or NaT to stand for them."""
    if not isinstance(value, OnDevice):
        return None
    column = value._values()
    if numpy_arrays.dtype_of(column.type).kind in "fMm" or not column.null_count():
        return None
    return np.asarray(column.decoded().nulls()).reshape(value._shape)


def _unmasked(value: OnDevice) -> NDArray[Any]:
    """In its own dtype, with anything for a null."""
    return np.asarray(Kind("numpy_arrays").write(value._values())).reshape(value._shape)


def apply(function: np.ufunc, method: str, inputs: Sequence[Any], options: Options) -> Any:
    """A null gives a NaN where the result is a float, and is refused elsewhere."""
    written = inputs[:1] if method == "at" else options.get("out", ())
    if any(isinstance(one, OnDevice) for one in written):
        raise WrongTypeError("NumPy cannot write to an Array; take numpy.asarray of it")
    masks = [mask for mask in map(_unmarked_nulls, inputs) if mask is not None]
    if not masks:
        return getattr(function, method)(*map(_on_host, inputs), **_all_on_host(options))
    is_plain = method == "__call__" and function.nout == 1 and function.signature is None
    if is_plain and options.keys() <= {"dtype"}:
        nulls = reduce(np.logical_or, masks)
        given = [_unmasked(one) if isinstance(one, OnDevice) else one for one in inputs]
        result = function(*given, where=~nulls, out=None, **options)
        if isinstance(result, np.ndarray) and result.dtype.kind in "fc":
            np.copyto(result, np.nan, where=nulls)
            return result
    raise WrongTypeError(
        f"the Array has nulls, for which numpy.{function.__name__} has no value here; replace them "
        "with fill_null, or convert to floats with astype"
    )


def effective(options: Options, dimensions: int) -> Options:
    """Those of a reduction, without the ones that say what it does anyway."""
    kept = {name: value for name, value in options.items() if value is not None}
    if dimensions == 1 and kept.get("axis") in (0, -1, (0,), (-1,)):
        del kept["axis"]
    if kept.get("where") is True:
        del kept["where"]
    return kept


def _check_sums(values: NDArray[Any], name: str, options: Options, sums: NDArray[Any]) -> None:
    """Sums that have wrapped are far from those of floats. An unsigned `dtype` asks for that."""
    checked = "im" if "dtype" in options else "ium"
    if values.dtype.kind not in "bium" or sums.dtype.kind not in checked:
        return
    shaping = {one: options[one] for one in options.keys() & {"axis", "keepdims", "where"}}
    first = np.asarray(options.get("initial", 0)).astype(sums.dtype).astype(np.float64)
    counts = values.astype(sums.dtype) if values.dtype.kind == "m" else values
    near = getattr(counts.astype(np.float64), name)(**shaping) + first
    if (abs(near - sums.astype(np.float64)) > 2.0 ** (8 * sums.itemsize - 1)).any():
        raise SumError(f"a sum does not fit {sums.dtype}; convert the values to a wider type first")


def summary(array: OnDevice, name: str, options: Options) -> Any:
    """By NumPy's method of that name, for options that the device lacks."""
    column, options = array._values().decoded(), _all_on_host(options)
    if not column.null_count():
        values = np.asarray(array)
    elif name == "cumsum" or len(array._shape) != 1:
        raise UsageError(f"{name} with {', '.join(options)} takes no nulls; use fill_null first")
    else:
        present = _core.invert(_core.is_null(column))
        values = Kind("objects").write(*_core.select_rows([column], present))
        if "where" in options:
            wanted = np.broadcast_to(options["where"], array._shape)
            options["where"] = wanted[numpy_arrays.numbers(present)]
    result = getattr(values, name)(**options)
    if name in ("sum", "cumsum"):
        _check_sums(values, name, options, np.asarray(result))
    return result
