"""Items kept in order of a changing key."""

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Floats, Indices, Int32s, Struct, inline, kernel


class Ranking(Struct):
    """`order` lists the items by falling key, `keys` their keys, and `rank` inverts `order`."""

    order: Indices
    keys: Floats
    rank: Int32s

    @classmethod
    def of(cls, members: Indices, keys: NDArray[np.number]) -> "Ranking":
        """Rank `members`, where `keys[member]` is a member's key."""
        order = members[np.argsort(-keys[members], kind="stable")]
        rank = np.zeros(len(keys), np.int32)
        rank[order] = np.arange(len(order))
        return cls(order=order, keys=keys[order].astype(np.float64), rank=rank)

    def admit(self, items: Indices, key: float) -> None:
        """Add those of `items` that are not ranked yet, after all others with this key."""
        self.order, self.keys = _with_items(self, items, float(key))


@kernel
def _with_items(ranking: Ranking, items: Indices, key: float) -> tuple[Indices, Floats]:
    """A longer `order` and `keys`. It brings `rank` up to date with them."""
    order, keys = ranking.order, ranking.keys
    new, place = [item for item in items if order[ranking.rank[item]] != item], len(keys)
    while place and keys[place - 1] < key:
        place -= 1
    size = len(keys) + len(new)
    new_order, new_keys = np.empty(size, np.uint32), np.empty(size)
    for at in range(size):
        if place <= at < place + len(new):
            new_order[at], new_keys[at] = new[at - place], key
        else:
            old = at if at < place else at - len(new)
            new_order[at], new_keys[at] = order[old], keys[old]
        ranking.rank[new_order[at]] = at
    return new_order, new_keys


@inline
def rerank(ranking: Ranking, item: int, key: float) -> None:
    """Give `item` a new key. Passing a run of equal keys takes one swap, however long it is."""
    order, keys, rank = ranking.order, ranking.keys, ranking.rank
    place = int(rank[item])
    while True:
        if place > 0 and keys[place - 1] < key:
            other = end_of_tie(keys, place - 1, -1)
        elif place + 1 < len(keys) and keys[place + 1] > key:
            other = end_of_tie(keys, place + 1, 1)
        else:
            break
        order[place], keys[place] = order[other], keys[other]
        rank[order[place]] = place
        place = other
    order[place], keys[place], rank[item] = item, key, place


@inline
def end_of_tie(keys: Floats, place: int, direction: int) -> int:
    """The furthest place in `direction` (1 or -1) with the same key as `place`."""
    stride, growing = 1, True
    while stride:
        further = place + direction * stride
        if 0 <= further < len(keys) and keys[further] == keys[place]:
            place = further
        else:
            growing = False
        stride = stride * 2 if growing else stride // 2
    return place
