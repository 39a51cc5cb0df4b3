"""Which memory to copy for a tensor that is not contiguous. All sizes count elements."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

#: The size and the stride of each.
Axes: TypeAlias = Sequence[tuple[int, int]]

# CUDA copies one long run so much faster than many short ones that gaps are worth taking along.
_GAP_FACTOR = 4


class Runs(NamedTuple):
    """Equal stretches of a tensor's memory, and its layout once they lie end to end."""

    first: int
    length: int
    number: int
    pitch: int
    axes: Axes


def reach_back(axes: Axes) -> int:
    """How far the first element lies after the lowest."""
    return sum((size - 1) * -stride for size, stride in axes if stride < 0)


def is_contiguous(axes: Axes) -> bool:
    sizes = [size for size, _ in axes]
    return all(stride == math.prod(sizes[i + 1 :]) for i, (_, stride) in enumerate(axes))


def _span(axes: Axes) -> int:
    return 1 + sum((size - 1) * abs(stride) for size, stride in axes)


def runs_of(axes: Axes, largest_pitch: int) -> Runs:
    """Runs that hold all the elements, and little else."""
    if any(size == 0 for size, _ in axes):
        return Runs(0, 0, 1, 0, [])
    axes = [axis for axis in axes if axis[0] > 1]
    best = Runs(-reach_back(axes), _span(axes), 1, 0, axes)
    cost = best.length
    # The axes with this stride or a longer one go from run to run.
    for least in {abs(stride) for _, stride in axes} - {0}:
        outer = [axis for axis in axes if abs(axis[1]) >= least]
        length = _span([axis for axis in axes if abs(axis[1]) < least])
        pitch = math.gcd(*(stride for _, stride in outer))
        number = (_span(outer) - 1) // pitch + 1
        if length <= pitch <= largest_pitch and _GAP_FACTOR * length * number < cost:
            cost = _GAP_FACTOR * length * number
            packed = [
                (size, stride // pitch * length if abs(stride) >= least else stride)
                for size, stride in axes
            ]
            best = Runs(best.first, length, number, pitch, packed)
    return best
