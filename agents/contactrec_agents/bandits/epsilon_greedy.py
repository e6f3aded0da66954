"""Epsilon-greedy, with an arm for each contact."""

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
from contactrec_agents.bandits.arms import ContactBandit
from contactrec_agents.base.choosing import top_allowed


class EpsilonGreedy(ContactBandit):
    """With probability `epsilon` a random contact, else the one with the best mean reward.

    An untried contact has mean 0. Rewards of any size and sign are averaged as they are.
    """

    def __init__(self, epsilon: float = 0.2) -> None:
        self.epsilon = check_range("epsilon", epsilon, high=1)

    def start_from(self, hits: Floats, tries: Floats) -> None:
        by_mean = Ranking.of(self.env_state.graph.present, hits / np.maximum(tries, 1))
        self._arms = _Arms(totals=hits, tries=tries, by_mean=by_mean)
        self._learn = Bound(_learn, (self._arms,), (0, 0.0))

    def prepare(self) -> None:
        self._choose = Bound(_choose, (self._arms, self.env_state, self.epsilon, self.kernel_rng))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        if self.rng.random() < self.epsilon:
            return self.rng.random(len(contacts))
        ranking = self._arms.by_mean
        return ranking.keys.take(ranking.rank.take(contacts))

    def best_of_all(self, user: int) -> int:
        return int(self._choose())


class _Arms(Struct):
    totals: Floats
    tries: Floats
    by_mean: Ranking


@kernel
def _choose(arms: _Arms, state: State, epsilon: float, random: Random) -> int:
    if uniform(random) < epsilon:
        return random_allowed(state.turn, state.graph, random)
    return top_allowed(arms.by_mean, state.turn, random)


@kernel
def _learn(arms: _Arms, arm: int, reward: float) -> None:
    arms.totals[arm] += reward
    arms.tries[arm] += 1
    rerank(arms.by_mean, arm, arms.totals[arm] / arms.tries[arm])
