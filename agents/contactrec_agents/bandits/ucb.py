"""UCB1, with an arm for each contact."""

import math

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import Bound, Random, State, Struct, kernel
from contactrec_agents.bandits.arms import ContactBandit
from contactrec_agents.base.choosing import challenge


class UCB1(ContactBandit):
    """The highest mean + sqrt(exploration ln t / tries), untried contacts first.

    Auer, Cesa-Bianchi and Fischer (2002). Their constant, 2, is for rewards in [0, 1].
    """

    def __init__(self, exploration: float = 2.0) -> None:
        self.exploration = check_range("exploration", exploration)

    def start_from(self, hits: Floats, tries: Floats) -> None:
        n_steps, divisors = int(tries.sum()), np.maximum(tries, 1)
        self._arms = _Arms(
            means=np.where(tries > 0, hits / divisors, np.inf),
            widths=(tries > 0) / np.sqrt(divisors),
            tries=tries,
            exploration=self.exploration,
            reach=math.sqrt(self.exploration * math.log(max(n_steps, 1))),
            n_steps=n_steps,
        )
        self._learn = Bound(_learn, (self._arms,), (0, 0.0))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        arms = self._arms
        return arms.means.take(contacts) + arms.reach * arms.widths.take(contacts)

    def best_of_all(self, user: int) -> int:
        return _highest_bound(self._arms, self.env_state, self.kernel_rng)


class _Arms(Struct):
    """An arm's bound is its mean plus `reach` times its width."""

    means: Floats
    widths: Floats
    tries: Floats
    exploration: float
    reach: float = 0.0
    n_steps: int = 0


@kernel
def _learn(arms: _Arms, arm: int, reward: float) -> None:
    tries = arms.tries[arm]
    arms.means[arm] = (arms.means[arm] * tries + reward) / (tries + 1) if tries else reward
    arms.tries[arm], arms.widths[arm] = tries + 1, 1 / math.sqrt(tries + 1)
    arms.n_steps += 1
    arms.reach = math.sqrt(arms.exploration * math.log(arms.n_steps))


@kernel
def _highest_bound(arms: _Arms, state: State, random: Random) -> int:
    means, widths, reach, allowed = arms.means, arms.widths, arms.reach, state.turn.allowed
    best = (-np.inf, -1, 0)
    for arm in range(len(means)):
        bound = means[arm] + reach * widths[arm]
        if bound >= best[0] and allowed[arm]:
            best = challenge(best, bound, arm, random)
    return best[1]
