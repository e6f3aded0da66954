"""Sparse sums, and picking the largest few."""

import numpy as np

from contactrec.compiled import Float32s, Indices, Struct, inline


class Tally(Struct):
    """Sums of positive amounts, which remembers the `size` `items` that have one."""

    values: Float32s
    items: Indices
    size: int = 0

    @classmethod
    def for_items(cls, n_items: int) -> "Tally":
        """An empty tally for the items in `range(n_items)`."""
        return cls(values=np.zeros(n_items, np.float32), items=np.zeros(n_items + 1, np.uint32))


@inline
def add(values: Float32s, items: Indices, size: int, item: int, amount: np.float32) -> int:
    """Add to a tally whose fields a tight loop holds in variables. Returns its new size."""
    index = np.uint32(item)
    items[np.uint32(size)] = index  # kept only if new; a branch would be slower
    size += values[index] == 0
    values[index] += max(amount, np.float32(1e-30))
    return size


@inline
def tallied(tally: Tally) -> Indices:
    """The items that have a sum, in the order in which they were first added."""
    return tally.items[: tally.size]


@inline
def clear(tally: Tally) -> None:
    """Empty the tally, in time proportional to the number of items that have a sum."""
    values = tally.values
    for item in tallied(tally):
        values[item] = 0
    tally.size = 0


@inline
def keep_best(items: Indices, keys: Float32s, size: int, item: int, key: float) -> int:
    """Insert into arrays sorted by falling key, over the last if full. Returns the new size."""
    place = min(size, len(items) - 1)
    while place > 0 and keys[place - 1] < key:
        items[place], keys[place] = items[place - 1], keys[place - 1]
        place -= 1
    items[place], keys[place] = item, key
    return min(size + 1, len(items))
