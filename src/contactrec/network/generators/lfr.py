"""The LFR benchmark: planted communities, with power laws for their sizes and for degrees."""

from typing import Any

import numpy as np

from contactrec._utils.arguments import check_count, check_range
from contactrec.compiled import Floats, Int32s, Ints
from contactrec.network.events import Events
from contactrec.network.generators.finishing import without_future
from contactrec.network.generators.leanings import INNATE_OPINION, draw_opinions
from contactrec.network.limits import MAX_USERS, check_size
from contactrec.network.network import Network

_SIZE_RATIO = 4  # of the largest community to the smallest, by default
_N_PAIRINGS, _MOST_OPINION_DRAWS = 30, 1000


def lfr_network(
    n_users: int = 400,
    *,
    mixing: float = 0.1,
    homophily: float = 0.8,
    mean_degree: float = 12,
    degree_exponent: float = 2.75,
    community_exponent: float = 1.1,
    min_community: int | None = None,
    max_community: int | None = None,
    seed: int = 0,
) -> Network:
    """Plant communities in a network of mutual follows, and give its users opinions.

    Degrees and community sizes follow power laws, and each user has the share `mixing` of their
    contacts in other communities. Only the largest connected component is kept. Half of the
    communities lean to each side of 0.5. A user takes their community's opinion with the chance
    `homophily`, and otherwise a uniform one. Opinions are drawn until 45% to 55% are below 0.5.

    Args:
        n_users: The number of users, before the smaller components are dropped.
        mixing: From 0, for separate communities, to 1, for no edge inside any.
        homophily: The chance that a user holds their community's opinion.
        mean_degree: The mean number of contacts. Degrees stay below `max_community`.
        degree_exponent: Of the power law of degrees.
        community_exponent: Of the power law of community sizes.
        min_community: The smallest size. By default a twentieth of the users, but more than
            `mean_degree`.
        max_community: The largest size. By default four times the smallest, but at most half
            of the users.
        seed: The same seed gives the same network, and the same edges for any `homophily`.

    Returns:
        A directed network without a future, in which every edge has its reverse. It has the
        attributes "community", "innate-opinion", which `Opinions` starts from, and "side", which
        is True for opinions of at least 0.5.

    Examples:
        >>> network = lfr_network(400, mixing=0.3)
        >>> community, edges = network.attribute("community"), network.events
        >>> round(float((community[edges.source] != community[edges.target]).mean()), 1)
        0.3

    References:
        Lancichinetti, Fortunato and Radicchi, 2008. The defaults and the opinions are those of
        Cinus et al., 2022.
    """
    n_users = check_count("n_users", n_users, MAX_USERS)
    mixing = check_range("mixing", mixing, high=1)
    homophily = check_range("homophily", homophily, high=1)
    mean_degree = check_range("mean_degree", mean_degree, low=2)
    degree_exponent = check_range("degree_exponent", degree_exponent, 1.01, 10)
    community_exponent = check_range("community_exponent", community_exponent, 1.01, 10)
    check_size(n_users, round(n_users * mean_degree))
    if min_community is None:
        min_community = max(n_users // 20, int(mean_degree) + 1)
    smallest = check_count("min_community", min_community)
    if max_community is None:
        max_community = min(_SIZE_RATIO * smallest, max(n_users // 2, 1))
    largest = check_count("max_community", max_community)
    if not (smallest <= largest <= n_users // 2 and mean_degree < largest - 1):
        raise ValueError(
            f"{n_users:,} users cannot form communities of {smallest:,} to {largest:,} with "
            f"{mean_degree:g} contacts each; max_community must be at least min_community, above "
            "mean_degree + 1, and at most half of n_users"
        )

    rng = np.random.default_rng(seed)
    sizes = _community_sizes(n_users, community_exponent, smallest, largest, rng)
    degrees = _degrees(n_users, degree_exponent, mean_degree, largest - 1, rng)
    n_outside = _round_at_random(mixing * degrees.astype(np.float64), rng)
    community = _assign(degrees - n_outside, sizes, rng)
    n_inside = np.minimum(degrees - n_outside, sizes[community] - 1)
    inside = _pair_up(n_inside, community, np.arange(n_users), rng)
    outside = _pair_up(n_outside, np.zeros_like(community), community, rng)
    edges = Events(*np.concatenate([inside, outside]).T)
    users, edges = _largest_component(edges.both_ways(), n_users)
    community = np.unique(community[users], return_inverse=True)[1].astype(np.int32)
    opinions = _balanced_opinions(community, homophily, rng)
    attributes: dict[str, Any] = {"community": community, INNATE_OPINION: opinions}
    attributes["side"] = opinions >= 0.5
    return without_future(np.arange(len(users)), edges, "made by the LFR model", attributes)


def _power_law(quantiles: Floats, exponent: float, low: float, high: float) -> Floats:
    power = 1 - exponent
    return (low**power + quantiles * (high**power - low**power)) ** (1 / power)


def _round_at_random(values: Floats, rng: np.random.Generator) -> Ints:
    """Round up or down, so that the mean is kept."""
    return (values + rng.random(len(values))).astype(np.int64)


def _community_sizes(
    n_users: int, exponent: float, smallest: int, largest: int, rng: np.random.Generator
) -> Ints:
    """Sizes that sum to `n_users`, largest first."""
    most = n_users // smallest
    if most * largest < n_users:
        raise ValueError(
            f"communities of {smallest:,} to {largest:,} users cannot add up to {n_users:,}; "
            "widen the range from min_community to max_community"
        )
    sizes = _power_law(rng.random(most), exponent, smallest, largest + 1).astype(np.int64)
    sizes = sizes[: np.searchsorted(sizes.cumsum(), n_users) + 1].clip(smallest, largest)
    surplus = int(sizes.sum()) - n_users
    slack = sizes - smallest if surplus > 0 else largest - sizes
    sizes -= np.sign(surplus) * rng.multivariate_hypergeometric(slack, abs(surplus))
    return np.sort(sizes)[::-1]


def _degrees(
    n_users: int, exponent: float, mean: float, highest: int, rng: np.random.Generator
) -> Ints:
    """A draw from each of `n_users` equal slices of the power law, so that the mean is exact."""
    from scipy.optimize import brentq

    quantiles = (np.arange(n_users) + rng.random(n_users)) / n_users

    def excess(lowest: float) -> float:
        return float(_power_law(quantiles, exponent, lowest, highest).mean() - mean)

    if excess(1) > 0:
        raise ValueError(
            f"with degree_exponent={exponent:g}, the mean degree cannot be as low as {mean:g}; "
            "raise either, or lower max_community"
        )
    degrees = _power_law(quantiles, exponent, brentq(excess, 1, highest, xtol=1e-4), highest)
    return _round_at_random(rng.permutation(degrees), rng)


def _assign(n_inside: Ints, sizes: Ints, rng: np.random.Generator) -> Int32s:
    """Give each user a random free seat in a community that can hold their contacts, if any."""
    seats = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    users = np.argsort(-n_inside, kind="stable")  # the hardest to seat go first
    n_fitting = np.searchsorted(-sizes[seats], -n_inside[users])
    n_taken = np.arange(len(users))
    picks = rng.integers(n_taken, np.maximum(n_fitting, n_taken + 1))
    shuffled = seats.tolist()
    for first_free, pick in enumerate(picks.tolist()):
        shuffled[first_free], shuffled[pick] = shuffled[pick], shuffled[first_free]
    seats[users] = shuffled
    return seats


def _pair_up(degrees: Ints, pool: Int32s, kind: Any, rng: np.random.Generator) -> Int32s:
    """Distinct random pairs of users of the same `pool` and of different `kind`.

    Each user has `degrees` loose ends. Those that make no good pair try again, and the few that
    never do are dropped. Hubs are soon left with only each other, so at first some good pairs are
    broken up too.
    """
    ends = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees)
    found = Events(ends[:0], ends[:0])
    n_ends = np.bincount(pool, degrees)
    for attempt in range(_N_PAIRINGS):
        if attempt < _N_PAIRINGS * 3 // 4 and attempt % 3 == 2:
            loose_share = np.bincount(pool[ends], minlength=len(n_ends)) / n_ends.clip(1)
            is_broken = rng.random(len(found)) < 2 * loose_share[pool[found.source]]
            ends = np.concatenate([ends, found.source[is_broken], found.target[is_broken]])
            found = found[~is_broken]
        ends = rng.permutation(ends)
        ends = ends[np.argsort(pool[ends], kind="stable")]
        rank = np.arange(len(ends)) - np.searchsorted(pool[ends], pool[ends])
        firsts = np.flatnonzero(rank % 2) - 1
        one, other = ends[firsts], ends[firsts + 1]
        pairs = Events(np.minimum(one, other), np.maximum(one, other))
        is_good = (kind[one] != kind[other]) & pairs.first_contacts() & ~pairs.among(found)
        ends = np.delete(ends, np.append(firsts[is_good], firsts[is_good] + 1))
        new = pairs[is_good].edges()
        places = np.searchsorted(found.pairs(), new.pairs())
        found = Events(
            np.insert(found.source, places, new.source), np.insert(found.target, places, new.target)
        )
    return np.column_stack([found.source, found.target])


def _largest_component(edges: Events, n_users: int) -> tuple[Ints, Events]:
    """Its users, and its edges between their places in that list."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    entries = np.ones(len(edges)), (edges.source, edges.target)
    _, component = connected_components(csr_array(entries, shape=(n_users, n_users)))
    is_kept = component == np.bincount(component).argmax()
    place, edges = np.cumsum(is_kept, dtype=np.int32) - 1, edges[is_kept[edges.source]]
    return np.flatnonzero(is_kept), Events(place[edges.source], place[edges.target])


def _balanced_opinions(community: Int32s, homophily: float, rng: np.random.Generator) -> Floats:
    for _ in range(_MOST_OPINION_DRAWS if community.any() else 0):
        opinions = draw_opinions(community, homophily, rng)
        if 0.45 <= (opinions < 0.5).mean() <= 0.55:
            return opinions
    raise ValueError(
        f"the largest component has too few communities ({community.max() + 1}) to split evenly "
        "between two opinions; raise mixing, or lower homophily or min_community"
    )
