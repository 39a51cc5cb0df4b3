"""Each error is a `copse.Error`, and the built-in that fits it."""

import re
from collections.abc import Collection


class Error(Exception):
    """The base of every error that Copse raises."""


class UsageError(Error, ValueError):
    pass


class WrongTypeError(Error, TypeError):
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


_PYTHON_NAMES = {
    "sorted_index": "SortedIndex",
    "hash_table": "HashTable",
    "btree": "BTree",
    "bst": "BST",
    "interval_index": "IntervalIndex",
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
    return {"usage": UsageError, "memory": OutOfMemoryError, "device": DeviceError}[kind](text)


def check_choice(name: str, given: object, choices: Collection[str]) -> None:
    if not isinstance(given, str) or given not in choices:
        raise UsageError(f"{name} is {given!r}, but must be one of {', '.join(map(repr, choices))}")
