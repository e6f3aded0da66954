"""One growing list of indices per owner, all in a single flat array."""

import numpy as np

from contactrec.compiled import Indices, Int32s, Ints, Struct, inline


class Lists(Struct):
    """A full list moves to the free end of `pool`, with twice the room.

    Kernels cannot enlarge the pool. They return to Python once it `is_crowded`, and until then
    there is room for four more appends, even to lists of the `largest` capacity.
    """

    pool: Indices
    start: Ints
    size: Int32s
    capacity: Int32s
    used: int
    largest: int

    @classmethod
    def with_sizes(cls, sizes: Int32s) -> "Lists":
        """Lists of the given sizes, for the caller to fill."""
        capacity = sizes + 2
        used, largest = int(capacity.sum(dtype=np.int64)), int(capacity.max(initial=0))
        return cls(
            pool=np.zeros(used + used // 4 + 2 * _reserve(largest), np.uint32),
            start=np.cumsum(capacity, dtype=np.int64) - capacity,
            size=sizes,
            capacity=capacity,
            used=used,
            largest=largest,
        )

    def make_room(self) -> None:
        if is_crowded(self):
            pool = np.zeros(2 * self.used + _reserve(self.largest), np.uint32)
            pool[: self.used] = self.pool[: self.used]
            self.pool = pool


@inline
def is_crowded(lists: Lists) -> bool:
    return len(lists.pool) - lists.used < _reserve(lists.largest)


@inline
def _reserve(largest: int) -> int:
    return 8 * largest + 64


@inline
def items(lists: Lists, owner: int) -> Indices:
    start = lists.start[owner]
    return lists.pool[start : start + lists.size[owner]]


@inline
def append(lists: Lists, owner: int, item: int) -> None:
    size = lists.size[owner]
    if size == lists.capacity[owner]:
        pool, old_start, new_start = lists.pool, lists.start[owner], lists.used
        for offset in range(size):
            pool[new_start + offset] = pool[old_start + offset]
        lists.start[owner] = new_start
        lists.capacity[owner] = 2 * size
        lists.used += 2 * size
        lists.largest = max(lists.largest, 2 * size)
    lists.pool[lists.start[owner] + size] = item
    lists.size[owner] = size + 1


@inline
def discard(lists: Lists, owner: int, item: int) -> None:
    """Take `item` out of a list if it is there, and keep the order of the rest."""
    values, size = items(lists, owner), 0
    for value in values:
        values[size] = value
        size += value != item
    lists.size[owner] = size


@inline
def contains(values: Indices, item: int) -> bool:
    """Whether an array of indices holds an item."""
    found = False
    for index in range(len(values)):  # no early exit, so that the loop is vectorised
        found |= values[index] == np.uint32(item)
    return found
