"""Users who accept the kind of edge that formed in the network's past."""

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from contactrec._utils.arguments import check_index
from contactrec._utils.regression import fit_logistic, shift_to_total
from contactrec.compiled import Floats, FloatTable, Struct, frozen
from contactrec.compiled.hooks import Hook
from contactrec.dynamics.acceptance.sampling import examples
from contactrec.dynamics.acceptance.terms import CONTEXTS, TERMS, describe, pair_terms
from contactrec.graph import Graph
from contactrec.network import Network, Split, split_network
from contactrec.network.events import Events
from contactrec.state.state import State

GROWTH = 0.25
# Edges that are held out in a guessed order are easier to predict than later ones, so the log-odds
# that they teach are scaled by this. `benchmarks/recommenders.py out untimed_pasts` measures it.
UNTIMED_SLOPE = 0.74


@dataclass(frozen=True, eq=False)
class LogisticUsers:
    """A logistic model of whether a pair forms an edge while the graph grows by a quarter.

    Attributes:
        coefficients: A row for each of `CONTEXTS`, with a column for each of `TERMS`.
    """

    coefficients: FloatTable

    def __post_init__(self) -> None:
        if np.shape(self.coefficients) != (shape := (len(CONTEXTS), len(TERMS))):
            raise ValueError(f"the coefficients must have the shape {shape}; use LogisticUsers.fit")

    @classmethod
    def fit(cls, network: Network, split: Split, reciprocal: bool = True) -> "LogisticUsers":
        """Learn how the last fifth of the split's past followed from the rest.

        Every pair has more neighbours by now than it had then, which would raise all chances. The
        intercept is therefore set last, so that the split's own graph grows by a quarter.
        """
        fitted = _fitted.setdefault(split, {})
        if reciprocal not in fitted:
            is_guessed = split.past.time is None and not split.is_random
            past = network.only(split.past)
            slopes, share = learn(
                with_guessed_times(past, reciprocal) if is_guessed else past, reciprocal
            )
            slopes *= UNTIMED_SLOPE if is_guessed else 1
            now = examples(network, split, split.start[:0], reciprocal)
            log_odds = cls(slopes).log_odds(now.contexts, now.terms)
            slopes[0, 0] += shift_to_total(log_odds, now.weights, GROWTH * len(split.start) * share)
            fitted[reciprocal] = frozen(slopes)
        return cls(fitted[reciprocal])

    def log_odds(self, contexts: FloatTable, terms: FloatTable) -> Floats:
        return np.asarray((contexts @ self.coefficients * terms).sum(axis=1))

    def hook(self) -> Hook:
        """The same model for the compiled step."""
        return Hook(_chance, _Coefficients(table=self.coefficients))

    def __call__(self, graph: Graph, user: int, contact: int) -> float:
        ends = (
            check_index("user", user, graph.n_users),
            check_index("contact", contact, graph.n_users),
        )
        pair = Events(*np.reshape(ends, (2, 1)))
        return 1 / (1 + math.exp(-self.log_odds(*describe(graph.adjacency, pair)).item()))


_fitted: WeakKeyDictionary[Split, dict[bool, FloatTable]] = WeakKeyDictionary()


def learn(past: Network, reciprocal: bool) -> tuple[FloatTable, float]:
    """Fit the last fifth of `past`. Also returns how many open pairs each of its edges closed.

    That is below 1 where new edges bring in new users, and up to 2 in an undirected graph.
    """
    cut = split_network(past, "test", reciprocal=reciprocal)
    found = examples(past, cut, cut.future, reciprocal)
    if not 0 < found.formed.sum() < len(found.formed):
        raise ValueError("the network's past is too small to fit acceptance='logistic' to")
    products = (found.contexts[:, :, None] * found.terms[:, None]).reshape(len(found.formed), -1)
    # The first product is always 1, and the intercept takes its place.
    fitted = fit_logistic(products[:, 1:], found.formed, found.weights, by_newton=True)
    share = float(found.weights @ found.formed) / len(cut.future)
    return np.roll(fitted, 1).reshape(len(CONTEXTS), len(TERMS)), share


def with_guessed_times(past: Network, reciprocal: bool) -> Network:
    """Give each pair a random time of first contact, which is earlier the more contacts it had."""
    events = past.events
    is_all_mutual = events.among(Events(events.target, events.source).edges()).all()
    pairs = events.pairs(ordered=reciprocal and not is_all_mutual)  # or a reverse would tell
    pair_of_event = np.unique(pairs, return_inverse=True)[1]
    n_contacts = np.fmax(np.bincount(pair_of_event, events.weight), 1)
    times = np.random.default_rng(0).exponential(1 / n_contacts)[pair_of_event]
    return past.only(Events(events.source, events.target, times)[times.argsort(kind="stable")])


class _Coefficients(Struct):
    table: FloatTable


def _chance(coefficients: _Coefficients, state: State, user: int, contact: int) -> float:
    contexts, terms = pair_terms(state.graph, state.turn.relation, user, contact)
    log_odds = 0.0
    for row, context in enumerate(contexts):
        if context:
            for column, term in enumerate(terms):
                log_odds += context * coefficients.table[row, column] * term
    return 1 / (1 + math.exp(-log_odds))
