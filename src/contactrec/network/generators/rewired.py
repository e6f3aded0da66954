"""A given network, with a minority of a chosen size and homophily."""

import numpy as np

from contactrec._utils.arguments import check_range
from contactrec.compiled import Bools
from contactrec.network.catalogue import NetworkLike, load_network
from contactrec.network.events import Events
from contactrec.network.generators.finishing import count_minority, without_future
from contactrec.network.network import Network
from contactrec.network.splits import split_network

_MOST_PASSES = 200


def rewired_network(
    network: NetworkLike = "synthetic",
    *,
    minority_share: float = 0.3,
    minority_homophily: float | None = None,
    majority_homophily: float | None = None,
    seed: int = 0,
) -> Network:
    """Relabel the users of a network and move its edges, to set a minority's size and homophily.

    Random users change group until the minority has its share. A group's homophily is the share
    of its members' edges that stay inside it, minus its share of the users, so 0 means no
    preference. To reach it, random edges move to random users of the group that needs them.
    Everyone keeps their out-degree.

    Args:
        network: As for the env. Its users and edges are those of the split "latest", and an
            undirected edge becomes one in each direction. If it has the attribute "minority",
            the relabelling starts from that.
        minority_share: The share of users in the minority.
        minority_homophily: From `-minority_share` to `1 - minority_share`. None leaves the
            group's edges where they are.
        majority_homophily: The same for the majority, from `minority_share - 1` to
            `minority_share`.
        seed: The same seed gives the same network.

    Returns:
        A directed network without a future, with the same ids and attributes, and the new
        attribute "minority".

    Examples:
        >>> import contactrec
        >>> network = rewired_network("synthetic", minority_share=0.1, minority_homophily=0.4)
        >>> env = contactrec.ContactRecEnv(network, groups="minority", acceptance="homophily")
        >>> round(env.metrics("homophily-minority")["homophily-minority"], 2)
        0.4

    References:
        Fabbri, Croci, Bonchi and Castillo, 2022.
    """
    share = check_range("minority_share", minority_share, high=1)
    network = load_network(network)
    latest = split_network(network, "latest")
    users, edges = latest.present, latest.start if network.directed else latest.start.both_ways()
    place = np.zeros(network.n_users, np.int32)
    place[users] = np.arange(len(users))
    edges = Events(place[edges.source], place[edges.target])
    attributes = {name: values[users] for name, values in network.attributes.items()}

    rng = np.random.default_rng(seed)
    before = attributes.get("minority", np.zeros(len(users), bool))
    if not np.isin(before, (0, 1)).all():
        raise ValueError(
            'the attribute "minority" must be True or False for every user; '
            "set it with network.with_attributes(minority=...)"
        )
    # The minority's members come first, so only as many change group as must.
    order = np.argsort(rng.random(len(users)) - before.astype(bool))
    minority = np.zeros(len(users), bool)
    minority[order[: count_minority(share, len(users))]] = True
    for name, members, own_share, homophily in (
        ("minority_homophily", minority, share, minority_homophily),
        ("majority_homophily", ~minority, 1 - share, majority_homophily),
    ):
        if homophily is not None:
            bounds = round(-own_share, 12), round(1 - own_share, 12)
            inside = check_range(name, homophily, *bounds) + members.mean()
            if not _move_edges(edges, members, float(np.clip(inside, 0, 1)), rng):
                raise ValueError(
                    f"{name}={homophily:g} is out of reach, as some users have more contacts "
                    "than the group that they would move to has members; move it towards 0"
                )
    note = "relabelled and rewired as by Fabbri et al. (2022)"
    return without_future(network.labels[users], edges, note, attributes | {"minority": minority})


def _move_edges(edges: Events, members: Bools, inside: float, rng: np.random.Generator) -> bool:
    """Change targets until this share of the members' edges stays inside; False if none do."""
    rows = np.flatnonzero(members[edges.source])
    surplus = int(members[edges.target[rows]].sum()) - round(inside * len(rows))
    is_needy, n_left = ~members if surplus > 0 else members, abs(surplus)
    needy = np.flatnonzero(is_needy).astype(np.int32)
    for _ in range(_MOST_PASSES):
        if not n_left:
            break
        is_settled = is_needy[edges.target[rows]]
        movable = rng.permutation(rows[~is_settled])[: 2 * n_left + 100]  # some moves will fail
        moves = Events(edges.source[movable], rng.choice(needy, len(movable)))
        is_free = moves.first_contacts() & ~moves.among(edges[rows[is_settled]].edges())
        made = np.flatnonzero(is_free & (moves.source != moves.target))[:n_left]
        edges.target[movable[made]] = moves.target[made]
        n_left -= len(made)
    return not n_left
