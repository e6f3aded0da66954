"""Thompson sampling, with a record of rewards for each contact."""

import numpy as np

from contactrec.toolkit import Floats, Int32s, check_range
from contactrec.toolkit.kernels import Bound
from contactrec_agents.bandits.beta_arms import BetaArms, draw_each, largest_draw, learn, retune
from contactrec_agents.bandits.contact_bandit import ContactBandit


class Thompson(ContactBandit):
    """The contact with the largest draw from Beta(a0 + hits, b0 + misses).

    A reward is clipped to [0, 1] and counts as that share of a hit, and the rest of a miss.

    Examples:
        >>> import networkx as nx
        >>> agent = Thompson().fit(nx.path_graph(4))
        >>> for _ in range(100):
        ...     agent.update(user=0, contact=2, reward=0.0)
        ...     agent.update(user=0, contact=3, reward=1.0)
        >>> agent.recommend(0)
        [3, 2]
    """

    def __init__(self, a0: float = 1.0, b0: float = 1.0) -> None:
        self.a0, self.b0 = check_range("a0", a0, low=0.05), check_range("b0", b0, low=0.05)

    def start_from(self, hits: Floats, tries: Floats) -> None:
        self._arms = BetaArms.of(self.members, self.a0 + hits, self.b0 + tries - hits)
        self._learn = Bound(learn, (self._arms,), (0, 0.0))

    def prepare(self) -> None:
        self._choose = Bound(largest_draw, (self._arms, self.env_state.turn, self.kernel_rng))

    def scores(self, user: int, contacts: Int32s) -> Floats:
        draws = np.empty(len(contacts))
        draw_each(self._arms, contacts, draws, self.kernel_rng)
        return draws

    def best_of_all(self, user: int) -> int:
        while (contact := self._choose()) < 0:
            retune(self._arms, self.env_state.turn)
        return contact
