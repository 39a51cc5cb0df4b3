"""Devices, and the contexts that are opened on them."""

from typing import NamedTuple, NoReturn, Self

from . import _core
from ._errors import UsageError, WrongTypeError


class Device(NamedTuple):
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

    @property
    def device(self) -> Device:
        """As in `devices`."""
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
        """Refuse further use. The device is released once all made from it have gone too."""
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


_default: dict[None, Context] = {}


def chosen(context: Context | None) -> Context:
    if isinstance(context, Context):
        return context
    if context is not None:
        raise WrongTypeError(f"context is {context!r}; give a copse.Context")
    default = _default.get(None)
    if default is not None and default._opened is None:
        _default.pop(None, None)
    # If threads race here, all take the one that came first.
    return _default.get(None) or _default.setdefault(None, Context())
