"""UCB1, with a record of rewards for each contact."""

import math

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import Bound, Random, State, Struct, kernel
from contactrec_agents.bandits.contact_bandit import ContactBandit
from contactrec_agents.base.choosing import challenge


class UCB1(ContactBandit):
    """Recommends the contact whose mean reward has the highest upper confidence bound.

    The bound is mean + sqrt(exploration ln t / tries), where t is the total of all contacts'
    tries. Untried contacts come first. The paper's constant, 2, is for rewards in [0, 1].

    Examples:
        Each of 4 users starts with 3 tries, and a hit for each follower.

        >>> import networkx as nx
        >>> agent = UCB1().fit(nx.path_graph(4))
        >>> agent.scores(0, [2, 3]).round(2).tolist()  # 2/3 and 1/3, plus sqrt(2 ln 12 / 3)
        [1.95, 1.62]

    References:
        Auer, Cesa-Bianchi and Fischer (2002).
    """

    def __init__(self, exploration: float = 2.0) -> None:
        self.exploration = check_range("exploration", exploration)

    def start_from(self, hits: Floats, tries: Floats) -> None:
        n_steps, divisors = int(tries.sum()), np.maximum(tries, 1)
        self._records = _Records(
            means=np.where(tries > 0, hits / divisors, np.inf),
            widths=(tries > 0) / np.sqrt(divisors),
            tries=tries,
            exploration=self.exploration,
            reach=math.sqrt(self.exploration * math.log(max(n_steps, 1))),
            n_steps=n_steps,
        )
        self._learn = Bound(_learn, (self._records,), (0, 0.0))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        records = self._records
        return records.means.take(contacts) + records.reach * records.widths.take(contacts)

    def best_of_all(self, user: int) -> int:
        return _highest_bound(self._records, self.env_state, self.kernel_rng)


class _Records(Struct):
    """A contact's bound is its mean plus `reach` times its width."""

    means: Floats
    widths: Floats
    tries: Floats
    exploration: float
    reach: float = 0.0
    n_steps: int = 0


@kernel
def _learn(records: _Records, contact: int, reward: float) -> None:
    tries = records.tries[contact]
    records.means[contact] = (
        (records.means[contact] * tries + reward) / (tries + 1) if tries else reward
    )
    records.tries[contact], records.widths[contact] = tries + 1, 1 / math.sqrt(tries + 1)
    records.n_steps += 1
    records.reach = math.sqrt(records.exploration * math.log(records.n_steps))


@kernel
def _highest_bound(records: _Records, state: State, random: Random) -> int:
    means, widths, reach, allowed = records.means, records.widths, records.reach, state.turn.allowed
    best = (-np.inf, -1, 0)
    for contact in range(len(means)):
        bound = means[contact] + reach * widths[contact]
        if bound >= best[0] and allowed[contact]:
            best = challenge(best, bound, contact, random)
    return best[1]
