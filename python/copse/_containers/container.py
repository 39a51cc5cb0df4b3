"""What all containers share, with their files and pickles."""

import builtins
import os
import pickle
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from .. import _context, _core
from .._columns.answers import Answer, give_unchanged
from .._columns.arguments import Call, DeviceSource, Key, Values, check_paired
from .._columns.source import Kind, Source
from .._context import Context
from .._core import Column, Saved
from .._errors import FileError, RowError, UsageError, WrongTypeError
from .._files import Path, as_file, path_of, saved_by
from .._pickles import OpenedOnUse

Inner = TypeVar("Inner", _core.Index, _core.Dictionary, _core.Points)


class BoundsCall(Call):
    """Reads a column once if both bounds have it, so that the core searches for it once."""

    def __init__(self, context: Context | None, *arguments: Values) -> None:
        super().__init__(context, *arguments)
        self._known: list[tuple[Values, Source]] = []

    def source(self, values: Values) -> Source:
        for given, source in self._known:
            if given is values:
                return source
        source = super().source(values)
        self._known.append((values, source))
        return source


class Container(OpenedOnUse, Generic[Inner]):
    _opened_names = frozenset({"_context", "_given", "_inner"})
    _saved_as: ClassVar[tuple[Saved, ...]]
    _context: Context
    _inner: Inner
    #: How its keys came, or a pickle of that. A file does not tell.
    _kinds: Sequence[Kind] | builtins.bytes = ()

    @property
    def context(self) -> Context:
        """The `Context` on whose device it lies."""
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
        """Whether it has no entries."""
        return self.size() == 0

    def bytes(self) -> int:
        """The number of bytes of device memory that it holds."""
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
        self._open.save(path_of(path))

    @classmethod
    def load(cls, path: Path, *, context: Context | None = None) -> Self:
        """Read a file that Python or C++ has saved, with whichever types it has."""
        container = object.__new__(cls)
        container._load(path, context)
        return container

    def _read_file(self, path: Path) -> _core.File:
        file = _core.File.read(path_of(path))
        if (saved := file.container) not in self._saved_as:
            if saved == Saved.column_entries and Saved.entries in self._saved_as:
                raise FileError(
                    f"cannot load '{os.fsdecode(path)}': it has another key type, such as strings, "
                    "which only a SortedIndex can hold"
                )
            content = saved.name.split("_")[-1]
            content = f"a {content}" if saved in (Saved.dictionary, Saved.table) else content
            raise FileError(
                f"cannot load '{os.fsdecode(path)}': it is of another container: it holds {content}"
            )
        return file

    def _load(self, path: Path, context: Context | None) -> None:
        file = self._read_file(path)
        self._context = _context.chosen(context)
        try:
            self._restore(file.container, file.columns(self._context._handle))
        except (UsageError, WrongTypeError, RowError) as cause:
            raise FileError(f"cannot load '{os.fsdecode(path)}': it is damaged: {cause}") from None

    def _file(self) -> builtins.bytes | None:
        return saved_by(self.save)

    def __getstate__(self) -> dict[str, Any]:
        # Only the keys' way back needs the libraries whose dtypes these name.
        kinds = self._kinds
        kinds = (
            kinds if isinstance(kinds, builtins.bytes) else pickle.dumps(list(map(tuple, kinds)))
        )
        return {**(self._pickled or {"file": self._file()}), "kinds": kinds}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["file"] is not None:
            # Damage shows now, without a device.
            with as_file(state["file"]) as path:
                self._read_file(path)
        self._pickled, self._kinds = {"file": state["file"]}, state.get("kinds", ())

    def _unpickle(self, state: dict[str, Any]) -> None:
        with as_file(state["file"]) as path:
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
        types = ", ".join(self._types)
        types = f"({types})" if len(self._types) > 1 else types or "untyped"
        return f"<{name} of {len(self):,} {types} {self._noun()} on {self._context.device.name}>"

    def _noun(self) -> str:
        return "keys"

    @property
    def _types(self) -> list[str]:
        return self._inner.types

    def _read(self, values: Values, name: str = "keys") -> Key:
        return Call(self._context).key(values, name, any_shape=True, width=self._inner.width)

    def _read_single(self, value: Values) -> Key:
        key = self._read(value, "the key")
        if key.shape:
            raise WrongTypeError("`in` takes one key, and no column")
        key.on_device = False
        return key

    def _read_bounds(self, lows: Values, highs: Values) -> Key:
        """As one key, with the low columns first."""
        call, width = BoundsCall(self._context), self._inner.width
        low = call.key(lows, "lows", any_shape=True, width=width)
        high = call.key(highs, "highs", any_shape=True, width=width)
        if (low.shape, len(low.columns)) != (high.shape, len(high.columns)):
            raise UsageError(
                f"lows has {len(low.columns)} column{'s' * (len(low.columns) != 1)} of the shape "
                f"{low.shape}, but highs {len(high.columns)} of {high.shape}; give as many of each"
            )
        check_paired(low.indexes + high.indexes)
        low.columns += high.columns
        return low

    def _own_keys(self, column: Column, position: int) -> Answer:
        """In the kind that they came in. A file's stay on the device if NumPy would change them."""
        kinds = self._kinds
        if isinstance(kinds, builtins.bytes):
            kinds = self._kinds = [Kind(*fields) for fields in pickle.loads(kinds)]
        if kinds and kinds[position] != DeviceSource.kind:
            return kinds[position].write(column)
        return give_unchanged(self._context, column)

    def _restore(self, saved: Saved, columns: list[list[Column]]) -> None:
        """For `_load`. Each list is a key, the rows, or one of a dictionary's columns."""
        raise NotImplementedError
