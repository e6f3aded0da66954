"""A list of k contacts in which every group gets its quota."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from contactrec.toolkit import Bools, Ints, check_count

_MOST_DRAWS = 32  # if so many draws find nobody free, few are, and they are listed instead


class Membership:
    """Who is in each group. Lists that share one need not sort out the users again.

    Args:
        groups: Each user's group, from 0 up; -1 for those who may never be listed.

    Examples:
        >>> membership = Membership([0, 1, 0, -1])
        >>> membership.sizes.tolist(), FairList(membership, k=2, quota=1).offer(1)
        ([2, 1], True)
    """

    def __init__(self, groups: ArrayLike) -> None:
        self.groups = np.array(groups, np.intp)
        self.has_group = self.groups >= 0
        self.sizes = np.bincount(self.groups[self.has_group])
        by_group = np.argsort(self.groups, kind="stable")[len(self.groups) - self.sizes.sum() :]
        self.members = np.split(by_group, np.cumsum(self.sizes)[:-1])

    def count(self, is_free: Bools) -> Ints:
        """How many members of each group are free. It is quickest if nearly all are."""
        taken = self.groups[(self.has_group > is_free).nonzero()]
        return self.sizes - np.bincount(taken, minlength=len(self.sizes))


class FairList:
    """Takes a contact only if enough places would remain for every other group's quota.

    Args:
        groups: Each user's group, from 0 up; -1 for those who may never be listed. To make many
            lists on a large network, give the same `Membership` of these to each.
        k: The length of the finished list.
        quota: The least number of places for each group: one number, or one per group.
        excluded: Users who may not be listed.

    Attributes:
        contacts: The list so far.
        accesses: How many of the provider's pages were read to build it.
        is_free: Who is neither excluded nor listed.

    Examples:
        >>> result = FairList(groups=[0, 0, 1], k=2, quota=1)
        >>> [result.offer(contact) for contact in (0, 1, 2)]
        [True, False, True]
        >>> result.contacts, result.is_full
        ([0, 2], True)

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """

    def __init__(
        self,
        groups: ArrayLike | Membership,
        k: int = 10,
        quota: ArrayLike = 0,
        excluded: ArrayLike = (),
    ) -> None:
        self.membership = groups if isinstance(groups, Membership) else Membership(groups)
        self.groups, self.k = self.membership.groups, check_count("k", k)
        self.is_free = self.membership.has_group.copy()
        self.is_free[np.asarray(excluded, np.intp)] = False
        available = self.membership.count(self.is_free)
        self._owed: list[int] = np.broadcast_to(quota, available.shape).tolist()
        check_quotas(self._owed, available.tolist(), k)
        self._spare = k - sum(self._owed)
        self.contacts: list[int] = []
        self.accesses = 0

    @property
    def is_full(self) -> bool:
        return len(self.contacts) == self.k

    def offer(self, contact: int) -> bool:
        """List `contact` if that is admissible, and say whether it was."""
        group = self.groups.item(contact)
        if not self.is_free.item(contact) or not (self._owed[group] or self._spare):
            return False
        if self._owed[group]:
            self._owed[group] -= 1
        else:
            self._spare -= 1
        self.is_free[contact] = False
        self.contacts.append(int(contact))
        return True

    def offer_all(self, contacts: Iterable[int]) -> None:
        for contact in contacts:
            if self.offer(contact) and self.is_full:
                return

    def admissible(self) -> np.ndarray:
        """The users whom `offer` would take now."""
        is_open = np.array(self._owed) + self._spare > 0
        return np.flatnonzero(self.is_free & is_open[self.groups])

    def fill_at_random(self, rng: np.random.Generator) -> None:
        while not self.is_full:
            self.add_random(rng)

    def add_random(self, rng: np.random.Generator) -> None:
        """List one of the admissible users, each with the same chance."""
        groups = zip(self.membership.members, self._owed, strict=True)
        pools = [members for members, owed in groups if owed or self._spare]
        ends = list(accumulate(map(len, pools)))
        for _ in range(_MOST_DRAWS):
            place = int(rng.random() * ends[-1])
            pool = bisect(ends, place)
            if self.offer(pools[pool][place - ends[pool]]):
                return
        self.offer(rng.choice(self.admissible()))


def check_quotas(quotas: list[int], available: list[int], k: int) -> None:
    """Without this, the search for an admissible contact would never end."""
    if any(not isinstance(quota, int) or quota < 0 for quota in quotas):
        raise ValueError(f"a quota must be a whole number from 0 up, not {quotas[0]!r}")
    if sum(quotas) > k:
        raise ValueError(
            f"the quotas of {len(quotas)} groups need {sum(quotas)} places, but the list has {k}; "
            "lower quota, raise k or merge groups"
        )
    for group, (quota, count) in enumerate(zip(quotas, available, strict=True)):
        if count < quota:
            raise ValueError(
                f"group {group} has {count} users to offer, fewer than its quota of {quota}; "
                "lower quota or merge groups"
            )
    if sum(available) < k:
        raise ValueError(f"only {sum(available)} users can be listed, fewer than k = {k}; lower k")
