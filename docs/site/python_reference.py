"""A page for each public name of the package. Sphinx's autodoc fills in the docstrings."""

import inspect
import typing
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType

import copse


def public_names(module: ModuleType) -> Iterator[tuple[str, object]]:
    """Those in `__all__`, and then those of its public modules."""
    for name in sorted(module.__all__, key=str.lower):
        yield f"{module.__name__}.{name}", getattr(module, name)
    for name, inner in inspect.getmembers(module, inspect.ismodule):
        if not name.startswith("_") and inner.__name__ == f"{module.__name__}.{name}":
            yield from public_names(inner)


def unnamed_results(function: object) -> Iterator[type]:
    """The classes that users get from this function but cannot import, such as its groups."""
    result = inspect.get_annotations(function).get("return") if callable(function) else None
    for one in (result, *typing.get_args(result)):
        if isinstance(one, type) and one.__module__.startswith("copse._"):
            yield one


def directive_of(member: object) -> str:
    if isinstance(member, property | cached_property):
        return "autoproperty"
    return "automethod" if inspect.isroutine(member) else "autoattribute"


def class_entry(name: str, of: type) -> str:
    """With its own members, and then those of its private bases.

    Docstrings refer to those before them, so the members go in the order of the source.
    """
    members: dict[str, object] = {}
    for base in of.__mro__:
        if base.__module__.startswith("copse"):
            for member, value in (inspect.get_annotations(base) | vars(base)).items():
                members.setdefault(member, value)
    shown = [member for member in members if member[0] != "_" or member == "__getitem__"]
    # What is left for autodoc to find are the attributes that a constructor sets.
    text = f".. autoclass:: {name}\n   :members:\n   :exclude-members: {', '.join(shown)}\n\n"
    return text + "".join(f"   .. {directive_of(members[one])}:: {one}\n" for one in shown)


def entry(name: str, value: object) -> str:
    if isinstance(value, type):
        return class_entry(name, value)
    text = f".. autofunction:: {name}\n"
    for result in unnamed_results(value):
        # The brackets hide the arguments of its constructor, which is private.
        path = f"{result.__module__}::{result.__name__}()"
        text += f"\n.. rubric:: The result\n\n{class_entry(path, result)}"
    return text


def pages() -> dict[str, str]:
    return {
        name: f"# {name.removeprefix('copse.')}\n\n```{{eval-rst}}\n{entry(name, value)}```\n"
        for name, value in public_names(copse)
    }
