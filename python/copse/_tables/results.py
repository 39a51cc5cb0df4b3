"""Makes a merge's table from the rows of its two sides."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from .. import _core
from .._core import Column
from .._errors import UsageError
from .frames import Frame, Key, Named
from .keys import KeyPairs, checked_suffixes


class Side(NamedTuple):
    table: Frame
    rows: Column
    gaps: bool
    #: Whether the result has all its rows, each once and in order. `rows` is then not read.
    is_whole: bool = False

    def fetch(self, columns: Sequence[Any]) -> list[Any]:
        return self.table.fetch(columns, None if self.is_whole else self.rows, self.gaps)

    def labels(self) -> Any:
        return self.table.fetch_index(None if self.is_whole else self.rows, self.gaps)

    def whole_table(self) -> Any:
        columns = self.fetch(self.table.columns)
        return self.table.assemble(list(zip(self.table.names, columns)), self.labels())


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
        order = _core.argsort(key, [_core.Order.ascending] * len(key), len(key[0]))
        sides = self.left, self.right
        left, right = [Side(s.table, _core.take([s.rows], order)[0], s.gaps) for s in sides]
        return Result(left, right, self.pairs)

    def side_by_side(self, suffixes: Sequence[str | None]) -> Named:
        """Without the right's columns that are keys of the same name as the left's."""
        suffixes = checked_suffixes(suffixes)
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
        # `with_keys` takes these from both sides.
        later = {
            key.place for key, other in self.pairs if self.left.gaps and key.name == other.name
        }
        now = [place for place in range(len(left.names)) if place not in later]
        lefts = dict(zip(now, self.left.fetch([left.columns[place] for place in now])))
        rights = self.right.fetch([right.columns[place] for place in kept])
        return list(zip(labels, [*map(lefts.get, range(len(left.names))), *rights]))

    def indicator(self, named: Named, name: str) -> tuple[str, Any]:
        if name in dict(named):
            raise UsageError(f"indicator is {name!r}; give a name that no column has")
        table = self.left.table
        origins = table.categories(["left_only", "right_only", "both"])
        return name, table.take([origins], self._traced[1])[0]

    def with_keys(self, named: Named, index: Any, keeps_levels: bool = True) -> Any:
        """The table, with each key as one column or level, unless its sides have two names."""
        table, labels = self.left.table, [label for label, _ in named]
        free = (name for name in map("key_{}".format, count()) if name not in labels)
        added: list[tuple[int, tuple[Hashable, Any]]] = []
        levels: Named = []
        for number, ((left, right), spare) in enumerate(zip(self.pairs, free)):
            names = {left.name, right.name} - {None} or {spare}
            name = names.pop()
            if names:
                continue
            if name in labels:
                place = labels.index(name)
                # The other side fills the gaps of the side whose column it is.
                fills_left = place == left.place and self.left.gaps
                is_rights = right.place is not None and place >= len(table.names)
                if fills_left or (is_rights and self.right.gaps):
                    named[place] = name, self._key(left, right)
            elif index is not None and name in index.names:
                own = [(one, index.get_level_values(i)) for i, one in enumerate(index.names)]
                own[index.names.index(name)] = name, self._key(left, right)
                index = table.index_of(own)
            elif keeps_levels and None not in (left.name, left.level, right.name, right.level):
                levels.append((name, self._key(left, right)))
            else:
                added.append((number - len(levels), (name, self._key(left, right))))
        for number, column in added:
            named.insert(number, column)
        index = table.index_of(levels) if levels else index
        return table.assemble(
            named, index if named or index is not None else range(len(self.left.rows))
        )

    def joined_index(self, from_right: bool) -> Any:
        """Of a merge of two indexes: all levels of one, and then the rest of the other's."""
        nested = [hasattr(side.table.index, "levels") for side in (self.left, self.right)]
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
