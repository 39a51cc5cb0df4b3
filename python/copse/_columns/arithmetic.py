"""The operators and methods by which an `Array` computes. Each is one call of the core."""

import datetime
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._core import Column, Constant, Operator, Relation, Statistic
from .._errors import UsageError, WrongTypeError
from . import items, numpy_calls
from .arguments import OnDevice, Values
from .durations import count_and_unit
from .operands import Operand, operand_of, type_name

_Own = TypeVar("_Own", bound="Arithmetic")

#: By the names of NumPy's functions.
_OPERATORS: dict[str, Operator | Relation] = {**Operator.__members__, **Relation.__members__}


def _operator(wanted: Operator | Relation, reflected: bool = False) -> Callable[[_Own, Any], _Own]:
    def method(self: _Own, other: Values) -> _Own:
        return self._operate(wanted, other, reflected)

    return method


class Arithmetic(OnDevice):
    #: Above that of NumPy's masked arrays, which then leave an operator to the right operand.
    __array_priority__ = 100

    @abstractmethod
    def _like(self, column: Column, flat: bool = False) -> Self:
        """Another on the same device, of the same shape unless it is `flat`."""

    def _read(self) -> Column:
        """Its values, unless its context is closed."""
        _ = self._context._handle
        return self._values()

    def _operand(self, other: Values) -> Operand:
        return operand_of(self._context, other, self._shape)

    def _operate(self, wanted: Operator | Relation, other: Values, reflected: bool) -> Self:
        own, given = self._values(), self._operand(other)
        left, right = (given, own) if reflected else (own, given)
        return self._like(_core.operate(self._context._handle, wanted, left, right))

    __add__, __radd__ = _operator(Operator.add), _operator(Operator.add, True)
    __sub__, __rsub__ = _operator(Operator.subtract), _operator(Operator.subtract, True)
    __mul__, __rmul__ = _operator(Operator.multiply), _operator(Operator.multiply, True)
    __truediv__, __rtruediv__ = _operator(Operator.divide), _operator(Operator.divide, True)
    __floordiv__ = _operator(Operator.floor_divide)
    __rfloordiv__ = _operator(Operator.floor_divide, True)
    __mod__, __rmod__ = _operator(Operator.remainder), _operator(Operator.remainder, True)
    __and__, __rand__ = _operator(Operator.bitwise_and), _operator(Operator.bitwise_and, True)
    __or__, __ror__ = _operator(Operator.bitwise_or), _operator(Operator.bitwise_or, True)
    __xor__, __rxor__ = _operator(Operator.bitwise_xor), _operator(Operator.bitwise_xor, True)
    __lt__, __le__ = _operator(Relation.less), _operator(Relation.less_equal)
    __gt__, __ge__ = _operator(Relation.greater), _operator(Relation.greater_equal)
    __eq__ = _operator(Relation.equal)  # type: ignore[assignment]
    __ne__ = _operator(Relation.not_equal)  # type: ignore[assignment]

    def __neg__(self) -> Self:
        return self._like(_core.negative(self._read()))

    def __abs__(self) -> Self:
        return self._like(_core.absolute(self._read()))

    def __invert__(self) -> Self:
        return self._like(_core.invert(self._read()))

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """NumPy's operators come here. Its other functions work on a copy on the host."""
        if method == "__call__" and not options and function.__name__ in _OPERATORS:
            reflected = inputs[0] is not self
            other = inputs[0 if reflected else 1]
            return self._operate(_OPERATORS[function.__name__], other, reflected)
        return numpy_calls.apply(function, method, inputs, options)

    def astype(self, dtype: DTypeLike) -> Self:
        """Convert to another type. A value that does not fit is an `OverflowError`.

        One that is too large for a float type becomes infinite instead. A conversion to floats or
        decimals rounds to the nearest, one to integers towards zero, and one to times down.

        Parameters
        ----------
        dtype : dtype or str
            One of NumPy's, or the name of one of Copse's types, such as ``"decimal(15, 2)"``.

        Examples
        --------
        >>> copse.Array([0.29, 1.0]).astype("decimal(9, 2)").tolist()
        [Decimal('0.29'), Decimal('1.00')]
        """
        return self._like(_core.cast(self._read(), type_name(dtype)))

    def is_null(self) -> Self:
        """For each row, whether it is null. A NaN is not a null.

        Examples
        --------
        >>> copse.Array([1, None]).is_null().tolist()
        [False, True]
        """
        return self._like(_core.is_null(self._read()))

    def fill_null(self, value: Values) -> Self:
        """Replace each null with `value`, which is one value or a column of the same length.

        Examples
        --------
        >>> copse.Array([1, None]).fill_null(0).tolist()
        [1, 0]
        """
        return self._like(_core.fill_null(self._read(), self._operand(value)))

    def floor(self, duration: datetime.timedelta | np.timedelta64 | str) -> Self:
        """Round each time down to a multiple of a duration, counted from the start of 1970.

        Parameters
        ----------
        duration : timedelta, or text such as "5m"
            For times with a zone other than UTC, it must divide 15 minutes.

        Examples
        --------
        >>> copse.Array(np.array(["2024-03-01T09:37"], "datetime64[s]")).floor("5m").tolist()
        [datetime.datetime(2024, 3, 1, 9, 35)]
        """
        if not isinstance(duration, str | datetime.timedelta | np.timedelta64):
            raise WrongTypeError(f'the duration is {duration!r}; give a timedelta, or text as "1s"')
        count, unit = count_and_unit(duration, "the duration")
        if not 0 < count < 2**63:
            raise UsageError(f"the duration is {duration!r}, but must be positive and fit int64")
        length = self._operand(np.array(count, f"m8[{unit}]"))
        assert isinstance(length, Constant)
        return self._like(_core.floor_to(self._read(), length))

    def startswith(self, prefix: Values) -> Self:
        """For each string, whether it starts with `prefix`, which is one string or a column.

        Examples
        --------
        >>> copse.Array(["PROMO TIN", "SMALL TIN"]).startswith("PROMO").tolist()
        [True, False]
        """
        if isinstance(prefix, tuple):
            raise WrongTypeError("startswith takes one prefix; join the flags of several with |")
        return self._like(_core.starts_with(self._read(), self._operand(prefix)))

    def _summary(
        self, name: str, options: dict[str, Any], summarise: Callable[[Column], Any] | None = None
    ) -> Any:
        """`numpy.sum` and its like call the methods with NumPy's options."""
        values, options = self._read(), numpy_calls.effective(options, len(self._shape))
        if options.keys() - (set() if name == "cumsum" else {"keepdims"}):
            return numpy_calls.summary(self, name, options)
        if summarise is None:
            result = items.only_value(_core.reduce(values, Statistic[name]))
        else:
            result = summarise(values)
        return np.full((1,) * len(self._shape), result) if options.get("keepdims") else result

    def sum(self, **numpy_options: Any) -> Any:
        """Add its values, without the nulls. A sum that does not fit is an `OverflowError`.

        Examples
        --------
        >>> copse.Array([1, None, 2]).sum()
        np.int64(3)
        """
        return self._summary("sum", numpy_options)

    def min(self, **numpy_options: Any) -> Any:
        """Its least value, or None if it has only nulls."""
        return self._summary("min", numpy_options)

    def max(self, **numpy_options: Any) -> Any:
        """Its greatest value, or None if it has only nulls."""
        return self._summary("max", numpy_options)

    def mean(self, **numpy_options: Any) -> Any:
        """The mean of its values, or NaN if it has only nulls."""
        return self._summary("mean", numpy_options)

    def any(self, **numpy_options: Any) -> Any:
        """Whether any value is true or other than zero. Nulls are skipped."""
        return self._summary("any", numpy_options, lambda values: np.bool_(_core.any_true(values)))

    def all(self, **numpy_options: Any) -> Any:
        """Whether every value is true or other than zero. Nulls are skipped."""
        return self._summary("all", numpy_options, lambda values: np.bool_(_core.all_true(values)))

    def cumsum(self, **numpy_options: Any) -> Any:
        """The running sum, including each row's own value. A null adds nothing, and stays a null.

        Examples
        --------
        >>> copse.Array([1, None, 2]).cumsum().tolist()
        [1, None, 3]
        """
        return self._summary(
            "cumsum",
            numpy_options,
            lambda values: self._like(_core.running_sums(values), flat=True),
        )
