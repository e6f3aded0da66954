"""User-side methods as agents, around any other agent."""

from abc import abstractmethod
from functools import cache, partial
from typing import Any

import numpy as np

from contactrec.toolkit import (
    Bools,
    Floats,
    Int32s,
    Observation,
    check_count,
    check_names,
    low_degree,
    make_agent,
)
from contactrec_agents.base.scoring import ScoringAgent
from contactrec_agents.userside.methods import consul, private_rank, private_walk
from contactrec_agents.userside.pages import Pages
from contactrec_agents.userside.quotas import FairList, Membership, check_quotas


class UserSideAgent(ScoringAgent):
    """Builds each user a fair list from the provider's pages, and serves it over `k` rounds.

    Quotas hold for whole lists. With a shortlist, the provider chooses whenever no entry of the
    list is on offer. The groups are the env's, or else the two halves by starting in-degree.

    Args:
        provider: An agent, or its name. It learns from every outcome.
        k: The length of pages and lists.
        quota: The least places for each group. By default, an equal share of `k`.
        source: Start from the "user", or from the "contact" of theirs that the provider rates best.
        limit: Consul's pages per list, or PrivateWalk's steps per place.

    Attributes:
        accesses: The pages read for each list so far.
    """

    def __init__(
        self,
        provider: str | ScoringAgent = "adamic-adar",
        k: int = 10,
        quota: int | None = None,
        source: str = "user",
        limit: int = 100,
    ) -> None:
        check_names("source", [source], ("user", "contact"))
        self.provider: ScoringAgent = (
            make_agent(provider) if isinstance(provider, str) else provider
        )
        if not isinstance(self.provider, ScoringAgent):
            raise ValueError("the provider must be able to list contacts; subclass ScoringAgent")
        self.k, self.quota, self.source = check_count("k", k, 1000), quota, source
        self.limit = check_count("limit", limit)
        self.env_options = getattr(self.provider, "env_options", {})

    @abstractmethod
    def fill(self, result: FairList, source: int, is_shown: Bools) -> FairList:
        """Complete `result`, starting from the page of `source`."""

    def forget(self) -> None:
        self.provider.reset(self.env, int(self.rng.integers(2**63)))
        self.accesses: list[int] = []

    def learn_from_past(self) -> None:
        self.provider.learn_from_past()

    def prepare(self) -> None:
        graph = self.env.graph
        halves = np.where(graph.community < 0, -1, low_degree(graph.adjacency))
        self._groups = halves if graph.group is None else graph.group
        sizes = np.bincount(self._groups[graph.present]).tolist()
        self._quota = max(self.k // len(sizes), 1) if self.quota is None else self.quota
        check_quotas([self._quota] * len(sizes), sizes, self.k)
        self._membership = Membership(self._groups)
        self._pages, self._period = Pages(self.provider, self.k), 0
        self._bonus = np.zeros(graph.n_users)
        self._lists: dict[int, Int32s] = {}

    def act(self, observation: Observation) -> Any:
        if self.env.candidates is not None:
            self.provider.act(observation)  # one that learns from rows must see them
        return super().act(observation)

    def update(self, user: int, contact: int, reward: float) -> None:
        self.provider.update(user, contact, reward)

    def best_of_all(self, user: int) -> int:
        pending = self._pending(user)
        return int(pending[0]) if len(pending) else self.provider.best_of_all(user)

    def scores(self, user: int, contacts: Int32s) -> Floats:
        _, ranks = np.unique(self.provider.scores(user, contacts), return_inverse=True)
        pending, bonus = self._pending(user), self._bonus
        bonus[pending] = len(contacts) * np.arange(len(pending), 0, -1)
        scores: Floats = bonus[contacts] + ranks.astype(np.float64)
        bonus[pending] = 0
        return scores

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        contacts = self._new_list(user)
        return contacts, -np.arange(len(contacts), dtype=np.float64)

    def top(self, user: int, k: int) -> Int32s:
        if k != self.k:
            raise ValueError(f"quotas hold for lists of {self.k}; set k, as in 'consul:k={k}'")
        return self._new_list(user)

    def _pending(self, user: int) -> Int32s:
        """What is left of the current user's list, or a new list for anyone else."""
        if user != self.env.user:
            return self._new_list(user)
        if self.env.round // self.k != self._period:
            self._period, self._lists = self.env.round // self.k, {}
            self._pages.forget()
        pending = self._lists.get(user, np.zeros(0, np.int32))
        pending = pending[self.env_state.turn.allowed[pending]]
        self._lists[user] = pending if len(pending) else self._new_list(user)
        return self._lists[user]

    def _new_list(self, user: int) -> Int32s:
        env, turn, membership = self.env, self.env_state.turn, self._current_membership()
        if not turn.is_present[user]:
            raise ValueError(f"{user!r} is not the index of a user who is present in this split")
        with env.episode.visiting(user):
            # A newcomer who has no group cannot be listed.
            is_shown, is_active = turn.allowed & membership.has_group, turn.n_allowed > 0
        excluded = (membership.has_group > is_shown).nonzero()[0]
        available = membership.count(is_shown)
        if not (is_active and available.any()):
            return np.zeros(0, np.int32)
        # A user may have used up a group, or nearly everyone; that must not end the episode.
        quotas, k = np.minimum(available, self._quota), min(self.k, int(available.sum()))
        result, source = FairList(membership, k, quotas, excluded), user
        if self.source == "contact" and len(own := env.graph.successors(user)):
            source = int(own[self.provider.scores(user, own).argmax()])
        self._pages.forget(source)
        self.accesses.append(self.fill(result, source, is_shown).accesses)
        return np.array(result.contacts, np.int32)

    def _current_membership(self) -> Membership:
        """Only dynamics change who is in which group."""
        if self.env.dynamics and not np.array_equal(self._groups, self._membership.groups):
            self._membership = Membership(self._groups)
        return self._membership


class Consul(UserSideAgent):
    """Builds a fair list from a few of the provider's pages, read depth first, as in `consul`.

    `UserSideAgent` describes the arguments.

    Examples:
        Users 2 and 3 are in one group and user 4 in the other, which is owed a place.

        >>> import networkx as nx
        >>> agent = Consul("mcn", k=2).fit(nx.path_graph(5), groups=[0, 0, 0, 0, 1])
        >>> sorted(agent.recommend(0, k=2))
        [2, 4]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """

    def fill(self, result: FairList, source: int, is_shown: Bools) -> FairList:
        page = partial(self._pages.page, is_shown=is_shown)
        return consul(page, source, result, page_limit=self.limit, seed=self.rng)


class PrivateWalk(UserSideAgent):
    """Builds a fair list by random walks over the provider's pages, as in `private_walk`.

    `UserSideAgent` describes the arguments.

    Examples:
        Users 2 and 3 are in one group and user 4 in the other, which is owed a place.

        >>> import networkx as nx
        >>> agent = PrivateWalk("mcn", k=2).fit(nx.path_graph(5), groups=[0, 0, 0, 0, 1])
        >>> sorted(agent.recommend(0, k=2))
        [2, 4]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """

    def fill(self, result: FairList, source: int, is_shown: Bools) -> FairList:
        page = cache(partial(self._pages.page, is_shown=is_shown))
        return private_walk(page, source, result, step_limit=self.limit, seed=self.rng)


class PrivateRank(UserSideAgent):
    """Builds a fair list by personalised PageRank on every page, as in `private_rank`.

    `UserSideAgent` describes the arguments.

    Examples:
        Users 2 and 3 are in one group and user 4 in the other, which is owed a place.

        >>> import networkx as nx
        >>> agent = PrivateRank("mcn", k=2).fit(nx.path_graph(5), groups=[0, 0, 0, 0, 1])
        >>> sorted(agent.recommend(0, k=2))
        [2, 4]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """

    def fill(self, result: FairList, source: int, is_shown: Bools) -> FairList:
        return private_rank(self._pages.table(is_shown), source, result, seed=self.rng)


class FairOracle(UserSideAgent):
    """Builds a fair list from the provider's hidden scores, which no real user can read.

    It never sees the future.

    `UserSideAgent` describes the arguments.

    Examples:
        Users 2 and 3 are in one group and user 4 in the other, which is owed a place.

        >>> import networkx as nx
        >>> agent = FairOracle("mcn", k=2).fit(nx.path_graph(5), groups=[0, 0, 0, 0, 1])
        >>> sorted(agent.recommend(0, k=2))
        [2, 4]

    References:
        Sato, "Private Recommender Systems" and "Towards Principled User-side Recommender Systems".
    """

    def fill(self, result: FairList, source: int, is_shown: Bools) -> FairList:
        for ranking in self._pages.deeper_rankings(source):
            result.offer_all(ranking[result.is_free[ranking]].tolist())
            if result.is_full:
                break
        result.fill_at_random(self.rng)
        return result
