"""Four ways to fill a `FairList`. Each returns the list it was given."""

from bisect import bisect
from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from contactrec.toolkit import Floats, FloatTable, Int32s, check_index, check_indices, top_k
from contactrec.toolkit.kernels import kernel
from contactrec_agents.userside.quotas import FairList

# The contacts that the provider shows on a user's page, best first.
Provider = Callable[[int], Sequence[int]]
Seed = int | np.random.Generator | None


def consul(
    provider: Provider, source: int, result: FairList, *, page_limit: int = 100, seed: Seed = 0
) -> FairList:
    """Search the pages depth first from `source`, and fill what is left at random.

    With no quota it gives back the source's page, and it never reads more than `page_limit`.

    Examples:
        User 0's page has nobody from group 1, so the search goes on to user 1's.

        >>> pages = [[1, 2], [2, 3], [0, 1], [0, 1]]
        >>> empty = FairList(groups=[0, 0, 0, 1], k=2, quota=1, excluded=[0])
        >>> result = consul(pages.__getitem__, 0, empty)
        >>> result.contacts, result.accesses
        ([1, 3], 2)

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """
    stack, visited = [source], set()
    while stack and not result.is_full and result.accesses < page_limit:
        if (user := stack.pop()) not in visited:
            visited.add(user)
            result.accesses += 1
            page = provider(user)
            result.offer_all(page)
            stack.extend(contact for contact in reversed(page) if contact not in visited)
    result.fill_at_random(np.random.default_rng(seed))
    return result


def private_walk(
    provider: Provider, source: int, result: FairList, *, step_limit: int = 100, seed: Seed = 0
) -> FairList:
    """For each place, walk from `source` until an admissible contact, or else pick at random.

    A step goes to the entry at rank r of a page, from 1, with weight 1 / log2(r + 1). A walk gives
    up after `step_limit` steps.

    Examples:
        >>> pages = [[1], [2], [3], [0]]
        >>> empty = FairList(groups=[0, 0, 0, 1], k=2, quota=1, excluded=[0])
        >>> private_walk(pages.__getitem__, 0, empty).contacts
        [1, 3]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """
    rng = np.random.default_rng(seed)
    cumulative = list(accumulate(rank_weights(result.k).tolist()))
    while not result.is_full:
        user, n_listed = source, len(result.contacts)
        for draw in rng.random(step_limit).tolist():
            result.accesses += 1
            if not len(page := provider(user)[: result.k]):
                break
            user = page[bisect(cumulative, draw * cumulative[len(page) - 1])]
            if result.offer(user):
                break
        if len(result.contacts) == n_listed:
            result.add_random(rng)
    return result


def private_rank(
    pages: ArrayLike, source: int, result: FairList, *, damping: float = 0.01, seed: Seed = 0
) -> FairList:
    """Fill the list by ten steps of personalised PageRank from `source`, on all pages.

    `pages` has a row for each user, padded with -1. The walk goes on with chance `damping`, to
    the entry at rank r of a page, from 1, with weight 1 / log2(r + 1).

    Examples:
        >>> pages = [[1, 2], [2, 3], [0, 1], [0, 1]]
        >>> empty = FairList(groups=[0, 0, 0, 1], k=2, quota=1, excluded=[0])
        >>> private_rank(pages, 0, empty).contacts
        [1, 3]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """
    table = np.ascontiguousarray(pages, np.int32)
    check_indices("the pages hold", [table.max(initial=0)], len(table))
    total, mass = np.zeros(len(table)), np.zeros((2, len(table)))
    mass[0, check_index("source", source, len(table))] = 1 - damping
    _spread(table, rank_weights(table.shape[1]), damping, mass, total)
    result.accesses += int(result.membership.sizes.sum())
    return fair_top(total, result, seed=seed)


def fair_top(scores: Floats, result: FairList, *, seed: Seed = 0) -> FairList:
    """Take admissible contacts greedily by score. With the provider's own, this is the oracle.

    Examples:
        User 2 outscores user 3, but the last place is owed to group 1.

        >>> empty = FairList(groups=[0, 0, 0, 1], k=2, quota=1)
        >>> fair_top(np.array([0.0, 0.9, 0.8, 0.1]), empty).contacts
        [1, 3]
    """
    rng = np.random.default_rng(seed)
    while not result.is_full:
        options = result.admissible()
        for contact in options[top_k(scores[options], result.k, rng)]:
            if not result.offer(contact):  # a group has closed, so look again
                break
    return result


def rank_weights(k: int) -> Floats:
    return 1 / np.log2(np.arange(k) + 2)


@kernel
def _spread(
    table: Int32s, weights: Floats, damping: float, mass: FloatTable, total: Floats
) -> None:
    """Add up where the mass is after 0 to 10 steps. Its two rows take turns as now and next."""
    for step in range(10 + 1):
        now, later = mass[step % 2], mass[1 - step % 2]
        for user, amount in enumerate(now):
            if amount == 0:
                continue
            now[user], page, whole = 0, table[user], 0.0
            total[user] += amount
            for rank, contact in enumerate(page):
                whole += weights[rank] * (contact >= 0)
            share = damping * amount / whole if whole else 0.0
            for rank, contact in enumerate(page):
                if contact >= 0:
                    later[contact] += share * weights[rank]
