"""A seeded growth model of a follower network."""

from dataclasses import replace

import numpy as np

from contactrec.compiled import Bools, Floats, Int32s, Ints, Struct, inline, kernel
from contactrec.compiled.lists import Lists, append, contains, is_crowded, items
from contactrec.compiled.random import Random, below, uniform
from contactrec.network.events import Events
from contactrec.network.limits import check_size
from contactrec.network.network import Network

EDGES_PER_USER = 15
MINORITY_SHARE = 0.2
FOUNDER_SHARE = 0.7  # the other users join at a steady rate
# How a user finds the next contact; what remains is discovery of a new face.
FOLLOW_BACK, CLOSE_TRIANGLE, FOLLOW_TREND = 0.13, 0.33, 0.24
BURST = 0.4  # chance that the next edge comes from a user who made one lately
RECENT_SHARE = 0.1  # "lately" is this share of the edges so far
OUTSIDE_COMMUNITY, OUTSIDE_GROUP = 0.28, 0.5  # chance of going ahead with such a contact


def synthetic_network(
    n_users: int = 1000, n_edges: int | None = None, *, n_future: int | None = None, seed: int = 0
) -> Network:
    """Grow a directed, timestamped network one edge at a time.

    Users differ in activity and appeal (both log-normal), and belong to a community and to a
    majority or minority group. They follow back, follow their contacts' contacts, join trends
    and discover others by appeal, preferring their own community and group.

    Args:
        n_users: The number of users. Their ids are 0 to `n_users - 1`, in order of joining.
        n_edges: The number of edges, past and future together. By default 15 per user.
        n_future: How many of the last edges the test split replays. By default a fifth.
        seed: The same seed gives the same network.

    Returns:
        A network with the attributes "community" (as planted) and "minority".

    Examples:
        >>> network = synthetic_network(100, 500, n_future=50)
        >>> network, len(network.future)
        (Network(100 users, 500 directed edges), 50)
    """
    n_edges = min(EDGES_PER_USER, n_users // 5) * n_users if n_edges is None else n_edges
    n_future = n_edges // 5 if n_future is None else n_future
    check_size(n_users, n_edges)
    if n_users < 10 or not 2 * n_users <= n_edges <= n_users**2 // 5:
        raise ValueError(
            f"cannot grow {n_edges:,} edges among {n_users:,} users; "
            "use at least 10 users, and between 2 and n_users / 5 edges for each"
        )
    if not 0 <= n_future < n_edges:
        raise ValueError(f"n_future is {n_future:,}; it must be from 0 to n_edges - 1")

    growth = _Growth.begin(n_users, n_edges, np.random.default_rng(seed))
    while not _grow(growth):
        growth.follows.make_room()
        growth.followers.make_room()
    events = Events(growth.source, growth.target, time=np.arange(n_edges, dtype=np.int32))
    n_past = n_edges - n_future
    network = Network.from_events(events[:n_past], events[n_past:])
    return replace(network, attributes={"community": growth.community, "minority": growth.minority})


class _Growth(Struct):
    random: Random
    community: Int32s
    minority: Bools
    cumulative_activity: Floats
    cumulative_appeal: Floats
    members: Ints  # users sorted by community, which `cumulative_appeal` follows
    community_starts: Ints
    follows: Lists
    followers: Lists
    source: Int32s
    target: Int32s
    n_edges: int = 0
    n_joined: int = 0

    @classmethod
    def begin(cls, n_users: int, n_edges: int, rng: np.random.Generator) -> "_Growth":
        sizes = np.arange(1, max(2, round(n_users**0.5 / 4)) + 1) ** -0.5
        community = rng.choice(len(sizes), n_users, p=sizes / sizes.sum()).astype(np.int32)
        members = np.argsort(community, kind="stable")
        return cls(
            random=Random().seed(rng),
            community=community,
            minority=rng.random(n_users) < MINORITY_SHARE,
            cumulative_activity=np.cumsum(np.append(0, rng.lognormal(0, 1.1, n_users))),
            cumulative_appeal=np.cumsum(np.append(0, rng.lognormal(0, 2.2, n_users))),
            members=members,
            community_starts=np.searchsorted(community[members], np.arange(len(sizes) + 1)),
            follows=Lists.with_sizes(np.zeros(n_users, np.int32)),
            followers=Lists.with_sizes(np.zeros(n_users, np.int32)),
            source=np.zeros(n_edges, np.int32),
            target=np.zeros(n_edges, np.int32),
        )


@kernel
def _grow(growth: _Growth) -> bool:
    """Add edges until done (True) or until the lists need room (False)."""
    n_users, n_edges = len(growth.community), len(growth.source)
    while growth.n_edges < n_edges:
        if is_crowded(growth.follows) or is_crowded(growth.followers):
            return False
        due = n_users * (FOUNDER_SHARE + (1 - FOUNDER_SHARE) * (growth.n_edges + 2) / n_edges)
        horizon = min(int(due), n_users)
        is_joining = growth.n_joined < horizon  # a user's first act is to follow someone
        user = growth.n_joined if is_joining else _active_user(growth)
        contact = _candidate(growth, user)
        if contact < horizon and _goes_ahead(growth, user, contact):
            append(growth.follows, user, contact)
            append(growth.followers, contact, user)
            growth.source[growth.n_edges], growth.target[growth.n_edges] = user, contact
            growth.n_edges += 1
            growth.n_joined += is_joining
    return True


@inline
def _active_user(growth: _Growth) -> int:
    if uniform(growth.random) < BURST:
        return int(growth.source[_recent_edge(growth)])
    return _weighted_draw(growth.random, growth.cumulative_activity, 0, growth.n_joined)


@inline
def _candidate(growth: _Growth, user: int) -> int:
    random, draw = growth.random, uniform(growth.random)
    if draw < FOLLOW_BACK:
        return _recent_item(random, growth.followers, user)
    if draw < FOLLOW_BACK + CLOSE_TRIANGLE:
        return _recent_item(random, growth.follows, _recent_item(random, growth.follows, user))
    if draw < FOLLOW_BACK + CLOSE_TRIANGLE + FOLLOW_TREND and growth.n_edges:
        return int(growth.target[_recent_edge(growth)])
    first, last = 0, len(growth.members)
    if uniform(random) < 0.5:
        own = growth.community[user]
        first, last = growth.community_starts[own], growth.community_starts[own + 1]
    return int(growth.members[_weighted_draw(random, growth.cumulative_appeal, first, last)])


@inline
def _goes_ahead(growth: _Growth, user: int, contact: int) -> bool:
    chance = 1.0 if growth.community[user] == growth.community[contact] else OUTSIDE_COMMUNITY
    chance *= 1.0 if growth.minority[user] == growth.minority[contact] else OUTSIDE_GROUP
    if contact == user or uniform(growth.random) > chance:
        return False
    return not contains(items(growth.follows, user), contact)


@inline
def _recent_edge(growth: _Growth) -> int:
    return growth.n_edges - 1 - below(growth.random, int(RECENT_SHARE * growth.n_edges) + 1)


@inline
def _recent_item(random: Random, lists: Lists, owner: int) -> int:
    """One of the owner's list, later ones more often, or the owner if it is empty."""
    options = items(lists, owner)
    return int(options[int(len(options) * uniform(random) ** 0.5)]) if len(options) else owner


@inline
def _weighted_draw(random: Random, cumulative: Floats, low: int, high: int) -> int:
    point = cumulative[low] + uniform(random) * (cumulative[high] - cumulative[low])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if cumulative[middle] <= point else (low, middle)
    return low
