"""Objects that come out of a pickle without opening a device."""

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar


class OpenedOnUse(ABC):
    """Keeps its pickled state until it is first used.

    A process that only passes objects on, as Dask's scheduler does, then needs no device.
    """

    #: The attributes that only `_unpickle` can give.
    _opened_names: ClassVar[frozenset[str]]
    _pickled: dict[str, Any] | None = None

    @abstractmethod
    def _unpickle(self, state: dict[str, Any]) -> None: ...

    def _open_pickled(self, name: str) -> Any:
        if name in self._opened_names and self._pickled is not None:
            with vars(self).setdefault("_opening", threading.Lock()):
                if self._pickled is not None:
                    # Other threads see all of the attributes or none, also after a failure.
                    twin = object.__new__(type(self))
                    vars(twin).update(vars(self), _pickled=None)
                    twin._unpickle(self._pickled)
                    vars(self).update(vars(twin))
        return object.__getattribute__(self, name)

    # A type checker would take any name for an attribute.
    if not TYPE_CHECKING:
        __getattr__ = _open_pickled
