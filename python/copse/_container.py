"""What all containers share, with their files and pickles."""

import builtins
import operator
import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

from . import _context, _core, _keys, _types
from ._columns import Column
from ._context import Context
from ._core import Data, Saved, Scalar
from ._errors import FileError, UsageError, WrongTypeError
from ._keys import Key, Values
from ._pickles import OpenedOnUse
from ._types import TEXT, Type, stored, widened

Path: TypeAlias = str | os.PathLike[str]
Inner = TypeVar("Inner", _core.Index, _core.Dictionary)


def _path_of(path: Path) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise WrongTypeError(f"the path is a {type(path).__name__}; give a str or a Path")
    if b"\0" in os.fsencode(path):
        raise UsageError("the path has a NUL in it")
    return os.fsencode(path)


@contextmanager
def _as_file(pickled: bytes) -> Iterator[str]:
    import tempfile

    with tempfile.NamedTemporaryFile() as file:
        file.write(pickled)
        file.flush()
        try:
            yield file.name
        except FileError as cause:
            raise FileError(str(cause).replace(f"'{file.name}'", "the pickle")) from None


def note_on(types: Sequence[Type]) -> str:
    """For a file: the names of a column's one or two types, unless C++ has them too."""
    native = all(one == TEXT or (one.kind in "iuf" and one == widened(one)) for one in types)
    return "" if native else "\n".join(map(str, types))


def _columns_in(device: _core.Context, data: Data, note: bytes) -> list[Column]:
    scalars = [scalar for scalar in data.scalars if scalar != Scalar.none]
    names = note.decode(errors="replace").split("\n") if note else [one.name for one in scalars]
    types = [TEXT if name == "text" else _types.parse(name) for name in names]
    known = [one for one in types if one is not None]
    if len(known) != len(types) or [stored(widened(one)) for one in known] != scalars:
        raise UsageError(f"this release knows no type {' and '.join(names)!r} for such a column")
    parts = _core.split_pairs(device, data) if len(scalars) == 2 else (data,)
    return [narrowed(device, part, type_) for part, type_ in zip(parts, known)]


def narrowed(device: _core.Context, keys: Data, type_: Type) -> Column:
    """A container's keys in the type that they came in."""
    if type_ != widened(type_):
        part = (keys, stored(type_), type_.kind == "b", False, (1, 1))
        keys, _ = _core.convert(device, [part], _core.Rounding.exact)
    return Column(keys, type_)


def count_of(value: int, name: str) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise WrongTypeError(f"{name} is {value!r}; give an integer") from None
    if not 0 <= count < 2**63:
        raise UsageError(f"{name} is {count}, but must be from 0 to 2^63 - 1")
    return count


class Container(OpenedOnUse, Generic[Inner]):
    _opened_names = frozenset(
        {"_context", "_given", "_half_open", "_inner", "_key_types", "_types"}
    )
    _saved_as: ClassVar[tuple[Saved, ...]]
    _context: Context
    _types: Sequence[Type]
    _inner: Inner

    @property
    def context(self) -> Context:
        return self._context

    @property
    def _open(self) -> Inner:
        self._context._handle  # noqa: B018
        return self._inner

    def size(self) -> int:
        """The number of entries, as `len` gives it."""
        return self._open.size()

    def __len__(self) -> int:
        return self.size()

    def empty(self) -> bool:
        return self.size() == 0

    def bytes(self) -> int:
        """The device memory held."""
        return self._open.bytes()

    def verify(self) -> None:
        """Check every invariant, and raise `Error` if one is broken."""
        self._open.verify()

    def clone(self) -> Self:
        """Make an independent copy, in the same context."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        if twin._pickled is None:
            twin._inner = twin._open.clone()
        return twin

    def __copy__(self) -> Self:
        return self.clone()

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def save(self, path: Path) -> None:
        """Write a file that C++ can load too. An old one is replaced atomically."""
        self._save(_path_of(path))

    @classmethod
    def load(cls, path: Path, *, context: Context | None = None) -> Self:
        """Read a file that Python or C++ has saved, with whichever types it has."""
        container = object.__new__(cls)
        container._load(path, context)
        return container

    def _read_file(self, path: Path) -> tuple[Saved, list[tuple[Data, builtins.bytes]]]:
        saved, stored_columns = _core.read_file(_path_of(path))
        refusal = f"cannot load '{os.fsdecode(path)}'"
        if saved not in self._saved_as:
            content = "a dictionary" if saved == Saved.dictionary else saved.name.split("_")[-1]
            raise FileError(f"{refusal}: it is of another container: it holds {content}")
        return saved, stored_columns

    def _load(self, path: Path, context: Context | None) -> None:
        saved, stored_columns = self._read_file(path)
        self._context = _context.chosen(context)
        device = self._context._handle
        try:
            self._restore(saved, [_columns_in(device, *one) for one in stored_columns])
        except (UsageError, WrongTypeError) as cause:
            raise FileError(f"cannot load '{os.fsdecode(path)}': it is damaged: {cause}") from None

    def _file(self) -> builtins.bytes | None:
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "pickle")
            self.save(path)
            with open(path, "rb") as file:
                return file.read()

    def __getstate__(self) -> dict[str, Any]:
        return self._pickled or {"file": self._file()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["file"] is not None:
            # Damage shows now, without a device.
            with _as_file(state["file"]) as path:
                self._read_file(path)
        self._pickled = {"file": state["file"]}

    def _unpickle(self, state: dict[str, Any]) -> None:
        with _as_file(state["file"]) as path:
            self._load(path, None)

    def __sizeof__(self) -> int:
        """With its memory on the device, by which Dask decides what to move or spill."""
        state = self._pickled
        return super().__sizeof__() + (len(state["file"] or b"") if state else self._inner.bytes())

    def __repr__(self) -> str:
        name = f"copse.{type(self).__name__}"
        if self._pickled:
            return f"<{name} from a pickle, not yet on a device>"
        if self._context._opened is None:
            return f"<{name} of a closed context>"
        types = ", ".join(map(str, self._types))
        types = f"({types})" if len(self._types) > 1 else types or "untyped"
        return f"<{name} of {len(self):,} {types} {self._noun()} on {self._context.device.name}>"

    def _noun(self) -> str:
        return "keys"

    def _read(self, values: Values, name: str) -> Key:
        width = len(self._types)
        key = _keys.read(self._context, values, name, any_shape=True, width=width)
        _keys.check_width(key, name, width, f"the {type(self).__name__}'s key")
        return key

    def _read_single(self, value: Values) -> Key:
        key = self._read(value, "the key")
        if key.shape:
            raise WrongTypeError("`in` takes one key, and no column")
        key.on_device = False
        return key

    @abstractmethod
    def _save(self, path: builtins.bytes) -> None: ...

    @abstractmethod
    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        """Each of the file's columns has one part, or two if it is of pairs."""
