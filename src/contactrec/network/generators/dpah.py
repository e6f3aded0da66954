"""Directed preferential attachment with homophily."""

import numpy as np

from contactrec._utils.arguments import check_count, check_range
from contactrec.compiled import Floats, Int32s, Ints, inline, kernel
from contactrec.compiled.random import Random, below, uniform
from contactrec.network.events import Events
from contactrec.network.generators.finishing import count_minority, without_future
from contactrec.network.limits import MAX_USERS, check_size
from contactrec.network.network import Network

_LEAST_AFFINITY = 1e-5
_MOST_DRAWS_PER_EDGE = 100


def dpah_network(
    n_users: int = 1000,
    *,
    density: float = 0.03,
    minority_share: float = 0.3,
    minority_homophily: float = 0.5,
    majority_homophily: float = 0.5,
    activity_exponent: float = 2.5,
    seed: int = 0,
) -> Network:
    """Grow a directed network of two groups, in which the much followed gain followers.

    Each edge comes from a user u drawn in proportion to their activity. It goes to a user v
    drawn in proportion to H (in-degree(v) + 1), where H is the homophily of u's group if v is in
    it, and 1 minus that otherwise. Loops and duplicates are drawn again. Once there are more
    than `n_users / 100` edges, v must follow someone.

    Args:
        n_users: The number of users. Their ids are 0 to `n_users - 1`.
        density: The share of ordered pairs that get an edge.
        minority_share: The share of users in the minority.
        minority_homophily: From 0, for following only the other group, through 0.5, for no
            preference, to 1, for following only one's own.
        majority_homophily: The same for the majority.
        activity_exponent: Of the discrete power law that activities are drawn from.
        seed: The same seed gives the same network.

    Returns:
        A network without a future, with the attributes "minority" and "activity".

    Examples:
        >>> network = dpah_network(200, minority_share=0.2, minority_homophily=0.8)
        >>> network, int(network.attribute("minority").sum())
        (Network(200 users, 1,194 directed edges), 40)

    References:
        Espín-Noboa, Wagner, Strohmaier and Karimi, 2022.
    """
    n_users = check_count("n_users", n_users, MAX_USERS)
    n_edges = round(check_range("density", density, high=1) * n_users * (n_users - 1))
    check_size(n_users, n_edges)
    if not n_edges:
        raise ValueError(f"a density of {density:g} gives {n_users:,} users no edge; raise it")
    n_minority = count_minority(check_range("minority_share", minority_share, high=1), n_users)
    homophily = np.array(
        [
            check_range("majority_homophily", majority_homophily, high=1),
            check_range("minority_homophily", minority_homophily, high=1),
        ]
    ).clip(_LEAST_AFFINITY, 1 - _LEAST_AFFINITY)
    exponent = check_range("activity_exponent", activity_exponent, low=1.5)

    rng = np.random.default_rng(seed)
    minority, activity = rng.permutation(n_users) < n_minority, rng.zipf(exponent, n_users)
    source, target = np.zeros((2, n_edges), np.int32)
    group, random = minority.astype(np.int32), Random().seed(rng)
    if (n_made := _attach(group, activity.cumsum(), homophily, random, source, target)) < n_edges:
        raise ValueError(
            f"after {n_made:,} of {n_edges:,} edges, nearly every draw repeats an edge; "
            "lower the density, or move each homophily towards 0.5"
        )
    attributes = {"minority": minority, "activity": activity}
    return without_future(np.arange(n_users), Events(source, target), "made by DPAH", attributes)


@kernel
def _attach(
    group: Int32s,
    cumulative_activity: Ints,
    homophily: Floats,
    random: Random,
    source: Int32s,
    target: Int32s,
) -> int:
    """Fill in the edges, and count those made.

    Each group has an urn, with in-degree + 1 tickets for each member who can be followed.
    """
    n_users, n_made = len(group), 0
    urns, n_tickets = np.empty((2, n_users + len(source)), np.int32), np.zeros(2, np.int64)
    in_degree, follows_someone = np.zeros(n_users, np.int32), np.zeros(n_users, np.bool_)
    for user in range(n_users):
        _add_tickets(urns, n_tickets, group[user], user, 1)
    pairs, is_open_to_all = {-1}, True
    for _ in range(_MOST_DRAWS_PER_EDGE * len(source)):
        point = below(random, cumulative_activity[-1])
        user = int(np.searchsorted(cumulative_activity, point, side="right"))
        own = group[user]
        inside, outside = homophily[own] * n_tickets[own], (1 - homophily[own]) * n_tickets[1 - own]
        side = own if uniform(random) * (inside + outside) < inside else 1 - own
        contact = urns[side, below(random, n_tickets[side])]
        if contact == user or user << 32 | contact in pairs:
            continue
        pairs.add(user << 32 | contact)
        source[n_made], target[n_made] = user, contact
        n_made += 1
        if n_made == len(source):
            break
        in_degree[contact] += 1
        _add_tickets(urns, n_tickets, side, contact, 1)
        if not (is_open_to_all or follows_someone[user]):
            _add_tickets(urns, n_tickets, own, user, in_degree[user] + 1)
        follows_someone[user] = True
        if is_open_to_all and n_made > n_users / 100:
            is_open_to_all, n_tickets[:] = False, 0
            for one in np.flatnonzero(follows_someone):
                _add_tickets(urns, n_tickets, group[one], int(one), in_degree[one] + 1)
    return n_made


@inline
def _add_tickets(urns: Int32s, n_tickets: Ints, urn: int, user: int, count: int) -> None:
    urns[urn, n_tickets[urn] : n_tickets[urn] + count] = user
    n_tickets[urn] += count
