"""Epsilon-greedy, with a record of rewards for each contact."""

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import (
    Bound,
    Random,
    Ranking,
    State,
    Struct,
    kernel,
    random_allowed,
    rerank,
    uniform,
)
from contactrec_agents.bandits.contact_bandit import ContactBandit
from contactrec_agents.base.choosing import top_allowed
from contactrec_agents.base.scoring import ask_kernel


class EpsilonGreedy(ContactBandit):
    """With probability `epsilon` a random contact, else the one with the best mean reward.

    An untried contact has mean 0. Rewards of any size and sign are averaged as they are.

    Examples:
        Of the 3 other users, 2 follow user 2 and 1 follows user 3, so those are their means.

        >>> import networkx as nx
        >>> agent = EpsilonGreedy(epsilon=0).fit(nx.path_graph(4))
        >>> agent.update(user=0, contact=3, reward=1.0)
        >>> agent.scores(0, [2, 3]).round(2).tolist()  # 2/3, 2/4
        [0.67, 0.5]
    """

    def __init__(self, epsilon: float = 0.2) -> None:
        self.epsilon = check_range("epsilon", epsilon, high=1)

    def start_from(self, hits: Floats, tries: Floats) -> None:
        by_mean = Ranking.of(self.members, hits / np.maximum(tries, 1))
        self._records = _Records(totals=hits, tries=tries, by_mean=by_mean)
        self._learn = Bound(_learn, (self._records,), (0, 0.0))

    def prepare(self) -> None:
        self._choose = Bound(
            _choose, (self._records, self.env_state, self.epsilon, self.kernel_rng)
        )

    def scores(self, user: int, contacts: Int32s) -> Floats:
        if self.rng.random() < self.epsilon:
            return self.rng.random(len(contacts))
        ranking = self._records.by_mean
        return ranking.keys.take(ranking.rank.take(contacts))

    best_of_all = ask_kernel


class _Records(Struct):
    totals: Floats
    tries: Floats
    by_mean: Ranking


@kernel
def _choose(records: _Records, state: State, epsilon: float, random: Random) -> int:
    if uniform(random) < epsilon:
        return random_allowed(state.turn, state.graph, random)
    return top_allowed(records.by_mean, state.turn, random)


@kernel
def _learn(records: _Records, contact: int, reward: float) -> None:
    records.totals[contact] += reward
    records.tries[contact] += 1
    rerank(records.by_mean, contact, records.totals[contact] / records.tries[contact])
