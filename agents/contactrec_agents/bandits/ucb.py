"""UCB1, with a record of rewards for each contact."""

import math

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import Bound, Struct, kernel
from contactrec_agents.bandits.contact_bandit import ContactBandit
from contactrec_agents.bandits.tournament import Tournament, highest_allowed, set_line
from contactrec_agents.base.scoring import ask_kernel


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
        bounds = Tournament.of(
            self.members,
            heights=np.where(tries > 0, hits / divisors, np.inf),
            slopes=(tries > 0) / np.sqrt(divisors),
            x=math.sqrt(self.exploration * math.log(max(n_steps, 1))),
            tie_seed=self.kernel_rng.state,
        )
        self._records = _Records(
            bounds=bounds, tries=tries, exploration=self.exploration, n_steps=n_steps
        )
        self._learn = Bound(_learn, (self._records,), (0, 0.0))

    def prepare(self) -> None:
        self._choose = Bound(highest_allowed, (self._records.bounds, self.env_state.turn))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        bounds = self._records.bounds
        return bounds.heights.take(contacts) + bounds.x * bounds.slopes.take(contacts)

    best_of_all = ask_kernel


class _Records(Struct):
    """A bound is a line in x = sqrt(exploration ln t): the mean, plus x / sqrt(tries)."""

    bounds: Tournament
    tries: Floats
    exploration: float
    n_steps: int


@kernel
def _learn(records: _Records, contact: int, reward: float) -> None:
    bounds, tries = records.bounds, records.tries[contact]
    mean = (bounds.heights[contact] * tries + reward) / (tries + 1) if tries else reward
    records.tries[contact] = tries + 1
    records.n_steps += 1
    bounds.x = math.sqrt(records.exploration * math.log(records.n_steps))
    set_line(bounds, contact, mean, 1 / math.sqrt(tries + 1))
