"""Each error is a `copse.Error`, and the built-in that fits it."""

import operator
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of every error that Copse raises."""


class UsageError(Error, ValueError):
    pass


class WrongTypeError(Error, TypeError):
    pass


class RowError(Error, IndexError):
    pass


class SumError(Error, OverflowError):
    pass


class DivisionError(Error, ZeroDivisionError):
    pass


class MissingColumnError(Error, KeyError):
    # KeyError would put the whole message in quotes.
    __str__ = Exception.__str__


class MissingKernelError(Error, AttributeError):
    pass


class ExportError(Error, BufferError):
    pass


class OutOfMemoryError(MemoryError, Error):
    """With its bases in the other order, Dask could not bring one back from a worker."""


class FileError(Error, OSError):
    pass


class MissingFileError(FileError, FileNotFoundError):
    pass


class BuildError(Error, ValueError):
    pass


class DeviceError(Error, RuntimeError):
    pass


_KINDS: dict[str, type[Error]] = {
    "usage": UsageError,
    "type": WrongTypeError,
    "row": RowError,
    "name": MissingColumnError,
    "overflow": SumError,
    "division": DivisionError,
    "memory": OutOfMemoryError,
    "device": DeviceError,
}

_PYTHON_NAMES = {
    "sorted_index": "SortedIndex",
    "hash_table": "HashTable",
    "btree": "BTree",
    "bst": "BST",
    "interval_index": "IntervalIndex",
    "point_index": "PointIndex",
    "with a dictionary": "with a Dictionary",
    "this dictionary": "this Dictionary",
    "must be a duration": 'must be a timedelta, or text such as "1s"',
    "pass copse::local<T>(count)": "declare local memory inside the kernel instead",
    "install PoCL (apt install pocl-opencl-icd)": (
        "run pip install 'pycopse[cpu]' (x86-64 only), or install PoCL (apt install "
        "pocl-opencl-icd, or conda install -c conda-forge pocl)"
    ),
    "use at_least": "round the size up",
    "an array, an index, an arena pointer or a cl_mem": "an Array or an index",
}


def translated(kind: str, message: bytes) -> Error:
    """The error for one of the library's."""
    text = message.decode(errors="replace")
    if kind == "build":
        return BuildError(text)
    if kind == "file":
        return (MissingFileError if text.endswith("No such file or directory") else FileError)(text)
    # What stands in quotes is the user's.
    names = "|".join(map(re.escape, _PYTHON_NAMES))
    text = re.sub(rf"(?<= )({names})(?=[ ;,\n]|$)", lambda name: _PYTHON_NAMES[name[0]], text)
    return _KINDS[kind](text)


@contextmanager
def naming(subject: str) -> Iterator[None]:
    """Starts the message of a refusal with what was refused."""
    try:
        yield
    except (UsageError, WrongTypeError, SumError) as cause:
        raise type(cause)(f"{subject}: {cause}") from None


def check_choice(name: str, given: object, choices: Collection[str]) -> None:
    if not isinstance(given, str) or given not in choices:
        raise UsageError(f"{name} is {given!r}, but must be one of {', '.join(map(repr, choices))}")


def count_of(value: int, name: str) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise WrongTypeError(f"{name} is {value!r}; give an integer") from None
    if not 0 <= count < 2**63:
        raise UsageError(f"{name} is {count}, but must be from 0 to 2^63 - 1")
    return count
