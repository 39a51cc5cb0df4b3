"""The jobs on tensors, each from a CUDA card to an answer on that card."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import copse
from jobs import Integers, Job, Setting, Way


def _ways(
    ours: Callable[..., Any],
    by_cupy: Callable[..., Any],
    by_torch: Callable[..., Any],
    *columns: Integers,
) -> dict[str, Way]:
    """A peer's call gets its module first. Each gives a tuple of tensors, or one."""
    cupy, torch = map(importlib.import_module, ("cupy", "torch"))
    arrays = list(map(cupy.asarray, columns))
    tensors = list(map(torch.from_dlpack, arrays))

    def way(call: Callable[[], Any], take: Callable[[Any], Any] = lambda tensor: tensor) -> Way:
        def run() -> list[Any]:
            answers = call()
            taken = list(map(take, answers if isinstance(answers, tuple) else [answers]))
            torch.cuda.synchronize()
            return taken

        return Way(run, lambda taken: np.concatenate([cupy.from_dlpack(t).get() for t in taken]))

    return {
        "Copse": way(partial(ours, *tensors), torch.from_dlpack),
        "CuPy": way(partial(by_cupy, cupy, *arrays)),
        "PyTorch": way(partial(by_torch, torch, *tensors)),
    }


def _searchsorted(library: Any, keys: Any, queries: Any) -> Any:
    return library.searchsorted(keys, queries)


def _isin(library: Any, queries: Any, known: Any) -> Any:
    return library.isin(queries, known)


def _unique(library: Any, values: Any) -> Any:
    return library.unique(values, return_inverse=True)


def lower_bound(given: Setting, share: float) -> dict[str, Way]:
    keys = np.sort(given.keys(share))
    index = copse.SortedIndex(importlib.import_module("cupy").asarray(keys))

    def ours(_: Any, queries: Any) -> Any:
        return index.lower_bound(queries)

    return _ways(ours, _searchsorted, _searchsorted, keys, given.drawn(keys))


def searchsorted(given: Setting) -> dict[str, Way]:
    keys = np.sort(given.keys(0.1))
    return _ways(copse.searchsorted, _searchsorted, _searchsorted, keys, given.drawn(keys))


def isin(given: Setting) -> dict[str, Way]:
    keys = given.keys(0.2)
    return _ways(copse.isin, _isin, _isin, given.drawn(keys), keys[: len(keys) // 2])


def unique(given: Setting, few: bool) -> dict[str, Way]:
    return _ways(partial(_unique, copse), _unique, _unique, given.drawn(given.groups(few)))


CARD_JOBS = {
    "lower_bound in a tenth as many": Job(partial(lower_bound, share=0.1), 10**8),
    "lower_bound in as many": Job(partial(lower_bound, share=1), 10**8),
    "searchsorted": Job(searchsorted, 10**8),
    "isin": Job(isin, 10**8),
    "unique of 1,000 values": Job(partial(unique, few=True), 10**8),
    "unique of many values": Job(partial(unique, few=False), 10**8),
}
