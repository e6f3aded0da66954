"""One growing list of indices per owner, all in a single flat array."""

import numpy as np

from contactrec.compiled import Indices, Int32s, Ints, Struct, inline


class Lists(Struct):
    """A full list moves to the free end of `pool`, with twice the room.

    Kernels cannot enlarge the pool. They return to Python once it `is_crowded`, and until then
    there is room for two more appends, given that no list is longer than the number of owners.
    """

    pool: Indices
    start: Ints
    size: Int32s
    capacity: Int32s
    used: int

    @classmethod
    def with_sizes(cls, sizes: Int32s) -> "Lists":
        """Lists of the given sizes, for the caller to fill."""
        capacity = sizes + 2
        ends = np.cumsum(capacity, dtype=np.int64)
        used = int(ends[-1])
        pool = np.zeros(used + used // 4 + 6 * len(sizes), np.uint32)
        return cls(pool=pool, start=ends - capacity, size=sizes, capacity=capacity, used=used)

    def make_room(self) -> None:
        if len(self.pool) - self.used < 4 * len(self.size):
            pool = np.zeros(2 * len(self.pool), np.uint32)
            pool[: self.used] = self.pool[: self.used]
            self.pool = pool


@inline
def is_crowded(lists: Lists) -> bool:
    return len(lists.pool) - lists.used < 4 * len(lists.size)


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
    lists.pool[lists.start[owner] + size] = item
    lists.size[owner] = size + 1


@inline
def contains(values: Indices, item: int) -> bool:
    found = False
    for index in range(len(values)):  # no early exit, so that the loop is vectorised
        found |= values[index] == np.uint32(item)
    return found
