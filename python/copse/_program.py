"""Users' own kernels."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _context, _core
from ._columns import numpy_arrays
from ._columns.array import Array
from ._containers.dictionary import Dictionary
from ._containers.indexes import Searchable
from ._containers.points import PointIndex
from ._context import Context
from ._errors import MissingKernelError, UsageError, WrongTypeError, count_of

Size: TypeAlias = int | Sequence[int]
_Index: TypeAlias = Searchable | PointIndex | Dictionary
_Argument: TypeAlias = _core.Column | _core.Index | _core.Points | _core.Dictionary

_DTYPES = {
    **dict(zip(["char", "short", "int", "long"], ["i1", "i2", "i4", "i8"])),
    **dict(zip(["uchar", "ushort", "uint", "ulong"], ["u1", "u2", "u4", "u8"])),
    **{"float": "f4", "double": "f8", "copse_row": "u4"},
}


def _sizes(size: Size, name: str) -> list[int]:
    sizes = list(size) if isinstance(size, Sequence) else [size]
    if not 1 <= len(sizes) <= 3:
        raise UsageError(f"{name} has {len(sizes)} dimensions, but may have one to three")
    return [count_of(one, name) for one in sizes]


class Kernel:
    def __init__(self, context: Context, name: str, inner: _core.Kernel) -> None:
        self._context, self._name, self._inner = context, name, inner
        self._parameters = inner.parameters()

    def _argument(self, position: int, given: Any) -> _Argument:
        name, type_name = self._parameters[position]
        where = f"kernel '{self._name}', argument {position} ('{name}')"
        if isinstance(given, Dictionary) and not given._types:
            raise UsageError(f"{where}: a Dictionary has no types before its first insert")
        if isinstance(given, Array | _Index) and given._context is not self._context:
            raise UsageError(f"{where}: it belongs to another Context")
        if isinstance(given, _Index):
            return given._open
        if isinstance(given, Array):
            column = given._own_values()
            if given.dtype == object or column.null_count():
                raise WrongTypeError(
                    f"{where}: a kernel takes NumPy's numbers and times, and no nulls; "
                    "fill those in first"
                )
            return column
        if isinstance(given, np.number | np.bool_ | np.datetime64):
            return numpy_arrays.read(self._context._handle, np.reshape(given, 1))
        dtype = np.dtype(_DTYPES.get(type_name, "O"))
        if dtype.kind == "O" or not isinstance(given, int | float if dtype.kind == "f" else int):
            advice = "; give an Array or an index" if type_name.endswith("*") else ""
            raise WrongTypeError(
                f"{where}: {type(given).__name__} given, but the parameter is {type_name}{advice}"
            )
        try:
            with np.errstate(over="raise"):
                return numpy_arrays.read(self._context._handle, np.array([given], dtype))
        except (OverflowError, FloatingPointError):
            raise UsageError(f"{where}: {given} is out of the range of {type_name}") from None

    def __call__(self, size: Size, *arguments: Any, local: Size | None = None) -> None:
        if len(arguments) != len(self._parameters):
            raise WrongTypeError(
                f"{self!r} takes {len(self._parameters)} arguments after the size, "
                f"not {len(arguments)}"
            )
        self._inner.launch(
            self._context._handle,
            _sizes(size, "size"),
            [] if local is None else _sizes(local, "local"),
            [self._argument(*one) for one in enumerate(arguments)],
        )
        for given in arguments:
            if isinstance(given, Array) and given.dtype == np.bool_:
                given._own_values().settle_flags()

    def __repr__(self) -> str:
        parameters = ", ".join(f"{type_} {name}" for name, type_ in self._parameters)
        return f"kernel {self._name}({parameters})"


class Program:
    """OpenCL C, whose kernels become its methods: ``program.name(size, *arguments, local=None)``.

    A kernel runs on exactly `size` work-items, in work-groups of `local`; each is a number, or a
    tuple of up to three. The call only enqueues. An argument is an `Array`, an index, a
    `Dictionary` or a number, and must suit its parameter. No kernel may keep the address of an
    `Array`.

    Parameters
    ----------
    source : str
    defines : mapping, optional
        Macros, by name.
    context : Context, optional

    Examples
    --------
    >>> program = copse.Program('''
    ...     kernel void add(global long* values, long step) {
    ...       values[get_global_id(0)] += step * SIGN;
    ...     }''', defines={"SIGN": -1})
    >>> values = copse.Array([10, 20])
    >>> program.add(len(values), values, 3)
    >>> np.asarray(values)
    array([ 7, 17])
    """

    def __init__(
        self,
        source: str,
        defines: Mapping[str, object] | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        if not isinstance(source, str) or not isinstance(defines, Mapping | None):
            raise WrongTypeError("give the source as a str, and the defines as a dict")
        context = _context.chosen(context)
        macros = {
            str(name): str(int(value) if isinstance(value, bool) else value)
            for name, value in (defines or {}).items()
        }
        built = _core.build_kernels(context._handle, source, macros)
        self.__kernels = {name: Kernel(context, name, inner) for name, inner in built.items()}

    def __getattr__(self, name: str) -> Kernel:
        kernels: dict[str, Kernel] = vars(self).get("_Program__kernels", {})
        if name not in kernels:
            raise MissingKernelError(f"the program has no kernel '{name}'; it has {list(kernels)}")
        return kernels[name]

    def __dir__(self) -> list[str]:
        return list(self.__kernels)

    def __repr__(self) -> str:
        return f"<copse.Program with the kernels {list(self.__kernels)}>"
