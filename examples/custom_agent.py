"""Write an agent as one scoring method, and compare it with the built-in ones."""

import numpy as np

import contactrec
from contactrec_agents import ScoringAgent


class LocalHero(ScoringAgent):
    """The most followed user in one's own community."""

    def scores(self, user: int, contacts: np.ndarray) -> np.ndarray:
        graph = self.env.graph
        return graph.in_degree[contacts] * (graph.community[contacts] == graph.community[user])


print(contactrec.compare([LocalHero(), "popularity", "adamic-adar"], seeds=2, rounds=5))
print("For user 7:", LocalHero().fit("synthetic").recommend(7, k=5))
