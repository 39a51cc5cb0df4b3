"""Each row from one of two columns."""

from .. import _core
from .._columns.arguments import Call, Values, check_paired
from .._columns.array import Array
from .._columns.operands import operand_of
from .._context import Context


def where(mask: Values, a: Values, b: Values, *, context: Context | None = None) -> Array:
    """Take each row from `a` where the mask is true, and from `b` where it is false.

    Parameters
    ----------
    mask : column of bool
        A null in it gives a null.
    a, b : column or one value
    context : Context, optional

    Returns
    -------
    Array
        In the type that `a` and `b` have in common.

    Examples
    --------
    >>> sold = copse.Array([3, 0, 8])
    >>> copse.where(sold > 0, sold, None).tolist()
    [3, None, 8]
    """
    call = Call(context, mask, a, b)
    key = call.key(mask, "mask", any_shape=True)
    indexes = key.indexes
    chosen, other = (operand_of(call.context, one, key.shape, indexes) for one in (a, b))
    check_paired(indexes)
    column = _core.if_else(key.only_column("mask"), chosen, other)
    return Array._of(call.context, column, key.card, key.shape)
