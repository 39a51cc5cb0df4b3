"""Devices, and the contexts that are opened on them."""

import os
import sys
import threading
import warnings
from dataclasses import dataclass
from typing import NoReturn, Self

from . import _core
from ._errors import UsageError, WrongTypeError


def _installations() -> list[bytes]:
    """The folders whose packages this Python sees. pip and conda put a driver under one of them."""
    packages = [
        path
        for path in sys.path
        if isinstance(path, str) and path.endswith(("/site-packages", "/dist-packages"))
    ]
    # Each of those is PREFIX/lib/python3.N/site-packages.
    prefixes = [sys.prefix, *(os.path.abspath(f"{path}/../../..") for path in packages)]
    return [os.fsencode(prefix) for prefix in dict.fromkeys(prefixes)]


_core.search_for_drivers_under(_installations())


@dataclass(frozen=True)
class Device:
    number: int
    name: str
    platform: str
    kind: str
    memory: int
    why_unusable: str


def devices() -> list[Device]:
    """List every OpenCL device, usable or not.

    Returns
    -------
    list
        Each has a ``number``, a ``name``, a ``platform``, a ``kind`` (``"gpu"``, ``"cpu"`` or
        ``"other"``), its ``memory`` in bytes, and ``why_unusable``, which is empty if Copse can
        use it.

    Examples
    --------
    >>> [device.number for device in copse.devices()][0]
    0
    """
    return [Device(*fields) for fields in _core.devices()]


_first_fallback = threading.Lock()


def _warn_of_fallback() -> None:
    warning = _core.fallback_warning()
    if warning and _first_fallback.acquire(blocking=False):
        # The warning names the user's line, however deep the call is.
        frame, level = sys._getframe(), 1
        while frame.f_back and str(frame.f_globals.get("__name__")).startswith("copse."):
            frame, level = frame.f_back, level + 1
        warnings.warn(warning.decode(errors="replace"), RuntimeWarning, stacklevel=level)


class Context:
    """One open device. Calls without ``context=`` share one, which is opened on first use.

    Parameters
    ----------
    selector : str or int, optional
        ``"gpu"``, ``"cpu"``, a number from `devices`, or part of a name. By default, the value of
        ``COPSE_DEVICE``, or else the best device.

    Examples
    --------
    >>> with copse.Context() as context:
    ...     copse.argsort([3, 1, 2], context=context)
    array([1, 2, 0])
    """

    def __init__(self, selector: str | int | None = None) -> None:
        if not isinstance(selector, str | int | None):
            raise WrongTypeError(f"the selector is {selector!r}; give a str or a device's number")
        opened = _core.Context.open("" if selector is None else str(selector))
        self._opened: _core.Context | None = opened
        self._device = Device(*opened.device())
        if selector in (None, ""):
            _warn_of_fallback()

    @property
    def device(self) -> Device:
        """Its device, as `devices` describes it."""
        return self._device

    @property
    def _handle(self) -> _core.Context:
        opened = self._opened
        if opened is None:
            raise UsageError("the Context is closed, so nothing made from it can be used")
        return opened

    def wait(self) -> None:
        """Wait for all work on arrays, and raise if any has failed."""
        self._handle.wait()

    def close(self) -> None:
        """Refuse further calls. The values of an `Array` can still be copied out.

        The device is released once every array, table and container of this context is deleted.
        """
        self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise WrongTypeError("a Context cannot be pickled; open one in each process")

    def __repr__(self) -> str:
        closed = "" if self._opened else ", closed"
        return f"<copse.Context on {self._device.name}{closed}>"


#: By the number of their device, and under None, the default.
_shared: dict[int | None, Context] = {}


def _still_open(number: int | None) -> Context | None:
    context = _shared.get(number)
    if context is not None and context._opened is None:
        _shared.pop(number, None)
        return None
    return context


def chosen(context: Context | None, number: int | None = None) -> Context:
    """The one given, or else the shared one on that device, or on the default device."""
    if isinstance(context, Context):
        return context
    if context is not None:
        raise WrongTypeError(f"context is {context!r}; give a copse.Context")
    context = _still_open(number)
    if context is None:
        # If threads race here, all take the one that came first.
        opened = Context(number)
        own = opened.device.number
        context = _shared.setdefault(number, _still_open(own) or _shared.setdefault(own, opened))
    return context
