"""Polarisation and echo chambers, from `values["opinion"]`, which lie between 0 and 1."""

import numpy as np

from contactrec.compiled import Floats, Struct, inline
from contactrec.graph import Graph
from contactrec.graph.values import key_of
from contactrec.metrics.declaring import metric
from contactrec.metrics.walks import walk_mass

OPINION = key_of("opinion")
OPINION_METRICS = ("polarisation", "disagreement", "nci", "rwc")


class Spread(Struct):
    """Running sums of the present users' opinions, and the polarisation before this step."""

    total: float = 0.0
    squares: float = 0.0
    n_users: int = 1
    marked: float = 0.0

    def recount(self, opinions: Floats) -> None:
        self.total, self.squares = opinions.sum(), np.square(opinions).sum()
        self.n_users = len(opinions)


@inline
def spread_of(spread: Spread) -> float:
    return spread.squares - spread.total**2 / spread.n_users


@inline
def spread_if_moved(spread: Spread, old: float, new: float) -> float:
    """The change in polarisation if one opinion moved."""
    move = new - old
    return move * (new + old - (2 * spread.total + move) / spread.n_users)


@inline
def move_opinion(spread: Spread, opinions: Floats, user: int, new: float) -> None:
    spread.total += new - opinions[user]
    spread.squares += new**2 - opinions[user] ** 2
    opinions[user] = new


@metric("polarisation", "How far opinions lie from their mean. Lower is less polarised.")
def polarisation(graph: Graph) -> float:
    """The sum over users of (z_u - mean z)^2."""
    opinions = _opinions(graph)[graph.present]
    return float(np.square(opinions - opinions.mean()).sum())


@metric("disagreement", "How far opinions differ along edges. Lower is more alike.")
def disagreement(graph: Graph) -> float:
    """The sum over edges of (z_u - z_v)^2."""
    return float(np.square(np.diff(_opinions(graph)[graph.edges()])).sum())


@metric("nci", "How closely opinions match those of one's contacts. Lower is less of an echo.")
def nci(graph: Graph) -> float:
    """The correlation of z_u with the mean of u's contacts (Cinus et al., 2022); 0 if undefined."""
    opinions, users = _opinions(graph), np.flatnonzero(graph.out_degree)
    sums = np.asarray(graph.to_scipy() @ opinions)
    own, around = opinions[users], sums[users] / graph.out_degree[users]
    is_defined = len(users) > 1 and np.ptp(own) > 0 and np.ptp(around) > 0
    return float(np.corrcoef(own, around)[0, 1]) if is_defined else 0.0


@metric("rwc", "How surely a walk stays on its own side of opinion. Lower is less of an echo.")
def rwc(graph: Graph) -> float:
    """P_XX P_YY - P_XY P_YX (Cinus et al., 2022); 0 if one side is empty.

    X holds the opinions below 0.5, Y the rest, and P_XY is the mass on Y of personalised
    PageRank that restarts in X. Users above the 95th percentile of degree are dead ends.
    """
    opinions, present = _opinions(graph), graph.present
    sides = np.zeros((graph.n_users, 2))
    sides[present, (opinions[present] >= 0.5).astype(int)] = 1
    if not sides.any(axis=0).all():
        return 0.0
    degrees = graph.in_degree + graph.out_degree
    mass = walk_mass(graph, sides, goes_on=degrees <= np.percentile(degrees[present], 95))
    return float(np.linalg.det(sides.T @ mass / mass.sum(axis=0)))


def _opinions(graph: Graph) -> Floats:
    if "opinion" not in graph.values:
        raise ValueError("this metric needs opinions; add contactrec.Opinions() to dynamics=")
    return graph.values["opinion"]
