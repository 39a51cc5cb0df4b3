"""Tells a person who is watching why a call takes seconds."""

import sys
from contextlib import suppress


def show(line: str) -> None:
    """Only on a terminal or in a notebook, so that logs and pipes stay as they are."""
    # The stream may be closed, or absent, which must not fail the call.
    with suppress(AttributeError, OSError, ValueError):
        if "ipykernel" in sys.modules or sys.stderr.isatty():
            print(line, file=sys.stderr, flush=True)
