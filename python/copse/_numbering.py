"""Numbers and orders the rows of a key, with nulls as values that come last."""

from collections.abc import Sequence

from . import _core
from ._columns import Column, flag_column
from ._conversion import to_key
from ._core import Context, Data
from ._deferred import Coded
from ._errors import UsageError
from ._types import ROW, STR


def check_room(columns: Sequence[Data]) -> list[Data]:
    if len(columns) > 16:
        raise UsageError("the key has too many columns: their nulls take up some of the 16")
    return list(columns)


def ranked(device: Context, column: Column) -> Column:
    """For a categorical of strings, numbers that compare as they do."""
    if not isinstance(column.held, Coded):
        return column
    numbering = Numbering(device, [column.held.values])
    numbering.sort([Column(column.held.values, STR)])
    return Column(column.held.for_each_row(numbering.codes), ROW, column.nulls)


def numbered_alike(device: Context, pair: Sequence[Column]) -> Sequence[Column]:
    """If either is such a categorical, numbers that are equal across the two where they are."""
    coded = [column.held for column in pair if isinstance(column.held, Coded)]
    if not coded or not all(column.type.is_text for column in pair):
        return pair
    seen = _core.Dictionary.of_types(device, [_core.Scalar.text])
    seen.insert([coded[0].values])

    def codes(column: Column) -> Data:
        if isinstance(column.held, Coded):
            return column.held.for_each_row(seen.find([column.held.values]))
        return seen.find([column.data])

    return [Column(codes(column), ROW, column.nulls) for column in pair]


def for_equality(device: Context, columns: Sequence[Column]) -> list[Data]:
    data = [to_key(device, ranked(device, column).blanked(device)) for column in columns]
    if any(column.nulls is not None for column in columns):
        masks = [(column.nulls, bit) for bit, column in enumerate(columns)]
        data.append(flag_column(device, len(columns[0]), masks))
    return check_room(data)


def sorted_rows(device: Context, columns: Sequence[Column]) -> Data:
    data = [part for column in columns for part in reversed(for_equality(device, [column]))]
    return _core.argsort(device, check_room(data))


class Numbering:
    """The codes of equal rows, by first appearance, and the first row of each code."""

    def __init__(self, device: Context, data: list[Data]) -> None:
        self._device = device
        self.codes, self.firsts = _core.number_rows(device, data)
        self.size = len(self.firsts)

    def counts(self) -> Data:
        return _core.count_by(self._device, self.codes, self.size)

    def sort(self, columns: Sequence[Column]) -> None:
        """Numbers them again, in the order of these columns."""
        device = self._device
        order = sorted_rows(device, [column.take(device, self.firsts) for column in columns])
        self.firsts = _core.gather(device, self.firsts, order)
        self.codes = _core.gather(device, _core.argsort(device, [order]), self.codes)
