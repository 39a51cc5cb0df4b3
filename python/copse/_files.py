"""Paths, and the files that pickles hold."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ._errors import FileError, UsageError, WrongTypeError

Path: TypeAlias = str | os.PathLike[str]


def path_of(path: Path) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise WrongTypeError(f"the path is a {type(path).__name__}; give a str or a Path")
    if b"\0" in os.fsencode(path):
        raise UsageError("the path has a NUL in it")
    return os.fsencode(path)


def saved_by(save: Callable[[Path], None]) -> bytes:
    """The content of the file that it writes."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "pickle")
        save(path)
        with open(path, "rb") as file:
            return file.read()


@contextmanager
def as_file(pickled: bytes) -> Iterator[str]:
    import tempfile

    with tempfile.NamedTemporaryFile() as file:
        file.write(pickled)
        file.flush()
        try:
            yield file.name
        except FileError as cause:
            raise FileError(str(cause).replace(f"'{file.name}'", "the pickle")) from None
