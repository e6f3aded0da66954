"""Trade another agent's scores against what each edge would do to the network."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from contactrec.toolkit import (
    EDGE_METRICS,
    Floats,
    Int32s,
    Observation,
    check_count,
    check_names,
    check_range,
    checked_scores,
    edge_effects,
    make_agent,
    top_k,
)
from contactrec_agents.base.rows import RowAgent
from contactrec_agents.base.scoring import ScoringAgent


def _min_max(values: Floats) -> Floats:
    return (values - values.min()) / np.ptp(values)


def _z_score(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


def _rank(values: Floats) -> Floats:
    """1 - rank / count, where the rank is the number of higher values."""
    return np.searchsorted(np.sort(values), values, side="right") / len(values)


_NORMS: dict[str, Callable[[Floats], Floats]] = {
    "min-max": _min_max,
    "z-score": _z_score,
    "rank": _rank,
}


class Reranker(ScoringAgent):
    """Reorders another agent's best contacts in favour of edges that raise a metric.

    Each of that agent's `pool` best contacts is valued at (1 - weight) times its score plus
    `weight` times the metric of today's graph with that one edge added. Both are first normalised
    over the pool. Everyone else scores minus infinity, so a list has at most `pool` entries.

    RELISON adds everyone's whole list to the graph and then swaps entries. Here an edge counts
    only once it has been accepted, so the other entries of a list or a slate do not count.

    Args:
        agent: The scoring agent, or its name. It learns from every outcome.
        metric: "dgc", "ccc" or "cegc", or "aew" for the weakness of the edge itself.
        weight: The metric's share, from 0 to 1, which RELISON calls lambda.
        pool: How many of the agent's best contacts are reranked.
        norm: "min-max", "z-score" or "rank".
        options: For the agent, if it is given by name.

    Examples:
        User 3 is closer to user 0 than user 4 is, but has more followers already.

        >>> import networkx as nx
        >>> graph = nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3), (2, 4)])
        >>> [Reranker("mcn", "dgc", w).fit(graph).recommend(0, k=1) for w in (0.2, 0.8)]
        [[3], [4]]
    """

    def __init__(
        self,
        agent: str | ScoringAgent = "adamic-adar",
        metric: str = "dgc",
        weight: float = 0.5,
        pool: int = 100,
        norm: str = "min-max",
        **options: Any,
    ) -> None:
        check_names("metric", [metric], EDGE_METRICS)
        check_names("norm", [norm], _NORMS)
        if options and not isinstance(agent, str):
            raise ValueError(f"give {', '.join(options)} to the agent itself, or name the agent")
        self.agent: ScoringAgent = make_agent(agent, **options) if isinstance(agent, str) else agent
        if not isinstance(self.agent, ScoringAgent):
            raise ValueError("only an agent with scores can be reranked; subclass ScoringAgent")
        self.metric, self.weight = metric, check_range("weight", weight, high=1)
        self.pool, self.norm = check_count("pool", pool), norm
        self.pass_score = -sys.float_info.max  # so it passes only if the pool is empty
        self.env_options = getattr(self.agent, "env_options", {})
        self.task = getattr(self.agent, "task", None)
        self.is_oracle = any(getattr(self.agent, one, False) for one in ("is_oracle", "is_ceiling"))

    def forget(self) -> None:
        self.agent.reset(self.env, int(self.rng.integers(2**63)))

    def learn_from_past(self) -> None:
        self.agent.learn_from_past()

    def update(self, user: int, contact: int, reward: float) -> None:
        self.agent.update(user, contact, reward)

    def act(self, observation: Observation) -> Any:
        self.follow_env()
        if self.env.candidates is None or not len(contacts := self.listed()):
            return super().act(observation)
        self.agent.act(observation)  # one that learns from rows must see them
        if not isinstance(self.agent, RowAgent):
            return super().act(observation)
        scores = self.agent.score_rows(observation[: len(contacts)])
        return self.action_for(contacts, self._reranked(self.env.user, contacts, scores))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return self._reranked(user, contacts, self.agent.scores(user, contacts))

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        if type(self.agent).nonzero_scores is ScoringAgent.nonzero_scores:
            contacts, scores = self.agent.options_for(user)
        else:  # it can find its best without scoring everyone
            contacts = self.agent.top(user, self.pool)
            scores = self.agent.scores(user, contacts)
        values = self._reranked(user, contacts, scores)
        return contacts[values > -np.inf], values[values > -np.inf]

    def best_of_all(self, user: int) -> int:
        contacts, values = self.options_for(user)
        return (
            int(self.action_for(contacts, values)) if len(contacts) else super().best_of_all(user)
        )

    def _reranked(self, user: int, contacts: Int32s, scores: Floats) -> Floats:
        scores = checked_scores(self.agent, scores, len(contacts))
        places = top_k(scores, self.pool, self.rng)
        places = places[scores[places] > -np.inf]
        if self.env.can_pass:
            places = places[scores[places] >= self.agent.pass_score]
        effects = edge_effects(self.env_state, self.metric, user, contacts[places])
        values = np.full(len(contacts), -np.inf)
        values[places] = (1 - self.weight) * self._normalised(scores[places])
        values[places] += self.weight * self._normalised(effects)
        return values

    def _normalised(self, values: Floats) -> Floats:
        if len(values) and values.max() == np.inf:  # as UCB1 scores an untried contact
            values = (values == np.inf).astype(np.float64)
        if not len(values) or values.min() == values.max():
            return np.zeros(len(values))
        return _NORMS[self.norm](values)
