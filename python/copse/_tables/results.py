"""Makes a merge's table from the rows of its two sides."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .. import _core
from .._core import Column
from .._errors import UsageError, WrongTypeError
from .keys import KeyPairs
from .tables import Key, Named, Table


class Side(NamedTuple):
    table: Table
    rows: Column
    gaps: bool
    #: Whether the result has all its rows, each once and in order. `rows` is then not read.
    is_whole: bool = False

    def fetch(self, columns: Sequence[Any]) -> list[Any]:
        return self.table.fetch(columns, None if self.is_whole else self.rows, self.gaps)

    def index(self) -> Any:
        return self.table.fetch_index(None if self.is_whole else self.rows, self.gaps)

    def whole_table(self) -> Any:
        columns = self.fetch(self.table.columns)
        return self.table.assemble(list(zip(self.table.names, columns)), self.index())


def _suffixed(name: Hashable, suffix: str | None, is_nested: bool) -> Hashable:
    if suffix and is_nested and isinstance(name, tuple):
        return f"{name[0]}{suffix}", *name[1:]
    return f"{name}{suffix}" if suffix else name


@dataclass
class Result:
    left: Side
    right: Side
    pairs: KeyPairs

    @cached_property
    def _traced(self) -> list[Column]:
        return _core.trace_pairs(self.left.rows, self.right.rows, self.left.table.size)

    def _key(self, left: Key, right: Key) -> Any:
        """The left one's values, and the right one's where the left has no row."""
        if not self.left.gaps:
            return self.left.fetch([left.source.values])[0]
        both = self.left.table.both(left.source, right.source)
        return self.left.table.take([both], self._traced[0])[0]

    def sorted(self) -> "Result":
        key = [self.left.table.sortable(self._key(*pair)) for pair in self.pairs]
        order = _core.argsort(key, len(key[0]))
        sides = self.left, self.right
        left, right = [Side(s.table, _core.take([s.rows], order)[0], s.gaps) for s in sides]
        return Result(left, right, self.pairs)

    def side_by_side(self, suffixes: Sequence[str | None]) -> Named:
        """Without the right's columns that are keys of the same name as the left's."""
        if not isinstance(suffixes, tuple | list) or len(suffixes) != 2:
            raise WrongTypeError(f"suffixes is {suffixes!r}; give a tuple of two")
        left, right = self.left.table, self.right.table
        dropped = {other.place for key, other in self.pairs if key.name == other.name}
        kept = [place for place in range(len(right.names)) if place not in dropped]
        names = left.names, [right.names[place] for place in kept]
        shared = {*names[0]} & {*names[1]}
        labels = [
            _suffixed(name, suffix, left.depth == right.depth > 1) if name in shared else name
            for side, suffix in zip(names, suffixes)
            for name in side
        ]
        if len({*labels}) < len({*names[0]}) + len({*names[1]}):
            raise UsageError(f"the suffixes {suffixes} give two columns one name; choose others")
        rights = self.right.fetch([right.columns[place] for place in kept])
        return list(zip(labels, self.left.fetch(left.columns) + rights))

    def indicator(self, named: Named, name: str) -> tuple[str, Any]:
        if not isinstance(name, str) or name in dict(named):
            raise UsageError(f"indicator is {name!r}; give a name that no column has")
        table = self.left.table
        origins = table.categories(["left_only", "right_only", "both"])
        return name, table.take([origins], self._traced[1])[0]

    def with_keys(self, named: Named, index: Any, keeps_levels: bool = True) -> Any:
        """The table, with each key as one column or level, unless its sides have two names."""
        table, levels = self.left.table, []
        for number, pair in enumerate(self.pairs):
            name, *others = {key.name for key in pair} - {None} or [f"key_{number}"]
            places = [place for place, (label, _) in enumerate(named) if label == name]
            if others or (places and not (self.right if pair[0].place is None else self.left).gaps):
                continue
            values = self._key(*pair)
            if places:
                named[places[0]] = name, values
            elif index is not None and name in index.names:
                own = enumerate(index.names)
                index = table.index_of(
                    [(one, values if one == name else index.get_level_values(i)) for i, one in own]
                )
            elif keeps_levels and all(None not in (key.name, key.level) for key in pair):
                levels.append((name, values))
            else:
                named.insert(number - len(levels), (name, values))
        return table.assemble(named, table.index_of(levels) if levels else index)

    def joined_index(self, from_right: bool) -> Any:
        """Of a merge of two indexes: all levels of one, and then the rest of the other's."""
        nested = [side.table.index.nlevels > 1 for side in (self.left, self.right)]
        first = int(from_right if nested[0] == nested[1] else nested[1])
        levels = []
        for end in (first, 1 - first):
            side, paired = (self.left, self.right)[end], {p[end].level: p for p in self.pairs}
            for name, key in zip(side.table.index.names, side.table.index_keys()):
                if key.level not in paired:
                    levels.append((name, side.fetch([key.source.values])[0]))
                elif end == first:
                    levels.append((name, self._key(*paired[key.level])))
        return self.left.table.index_of(levels)
