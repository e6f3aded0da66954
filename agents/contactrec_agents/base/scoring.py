"""What all agents share: both action modes, slates and top-k lists, from one scoring method."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, Self, cast

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from contactrec import ContactRecEnv
from contactrec.toolkit import (
    Floats,
    Int32s,
    NetworkLike,
    Observation,
    check_count,
    checked_scores,
    prepare_lists,
    top_k,
)
from contactrec.toolkit.kernels import Random
from contactrec_agents.base.choosing import argmax
from contactrec_agents.base.guards import guard_methods
from contactrec_agents.base.top_lists import Scored, sparse_top

_MOST_REHEARSED_STEPS = 200_000


def ask_kernel(agent: Any, user: int) -> int:
    """The `best_of_all` of an agent whose `_choose` is a kernel, which `act` calls directly."""
    contact: int = agent._choose()
    return contact


class ScoringAgent(ABC):
    """Recommends the allowed contact with the highest score. Subclasses define `scores`.

    Attributes:
        env: The unwrapped environment, from `reset` on.
        env_state: Its `State`, for kernels.
        rng: A seeded NumPy generator.
        kernel_rng: A seeded `Random`, for kernels.
        picks_one_of_all: Whether the env has neither a shortlist nor slates.
        pass_score: Where the env allows it, the agent passes rather than recommend a contact who
            scores less than this. By default it passes only if nobody is on offer.

    Examples:
        >>> import networkx as nx
        >>> class FewestFollowers(ScoringAgent):
        ...     def scores(self, user, contacts):
        ...         return -self.env.graph.in_degree[contacts]
        >>> FewestFollowers().fit(nx.path_graph(4)).recommend(0)
        [3, 2]
    """

    pass_score = -math.inf
    _episode = -1
    _choose: Callable[[], int]
    _unguarded_scores: Callable[[int, Int32s], Floats]
    _unguarded_best_of_all: Callable[[int], int]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Inherited `nonzero_scores` would know nothing of a subclass's own way to score.
        ways = {"scores", "options_for", "nonzero_scores"}
        latest = next(vars(base) for base in cls.__mro__ if ways & vars(base).keys())
        if "nonzero_scores" not in latest:
            cls.nonzero_scores = ScoringAgent.nonzero_scores  # type: ignore[method-assign]
        guard_methods(cls)

    def reset(self, env: gym.Env[Any, Any], seed: int | None = None) -> None:
        """Forget everything and get ready for an episode of `env`."""
        # The env may have been given the same seed; its draws must not mirror ours.
        self.rng = np.random.default_rng(seed).spawn(1)[0]
        self.kernel_rng = Random().seed(self.rng)
        self._enter(cast(ContactRecEnv, env.unwrapped))
        self.forget()
        self.prepare()

    def fit(self, network: NetworkLike, seed: int | None = 0, **env_options: Any) -> Self:
        """Get ready to `recommend` on a network, outside any episode, and return the agent.

        Args:
            network: As for the env.
            seed: For the agent's random choices.
            env_options: The env's other arguments. Here `split` defaults to "latest", so the
                agent sees all that is known of the network.

        Examples:
            >>> import networkx as nx
            >>> from contactrec_agents import make
            >>> make("mcn").fit(nx.path_graph(4)).env.graph.n_edges
            3
        """
        prepare_lists(self, network, seed, {"split": "latest"} | env_options)
        return self

    def forget(self) -> None:  # noqa: B027
        """Set up what the agent learns from rewards. Only the agent's own `reset` calls it."""

    def prepare(self) -> None:  # noqa: B027
        """Set up what the agent derives from the graph. It runs again for each new episode."""

    def learn_from_past(self) -> None:  # noqa: B027
        """Learn from the events before the cut. `fit` and `evaluate_static` call it."""

    def rehearse(self) -> None:
        """Learn by `update`, in an episode that replays the last fifth of the past."""
        env, rehearsal = self.env, self.env.rehearsal()
        observation, _ = rehearsal.reset(seed=int(self.rng.integers(2**63)))
        self._enter(rehearsal)
        self.prepare()
        for _ in range(_MOST_REHEARSED_STEPS):
            before = rehearsal.round
            observation, reward, is_over, _, info = rehearsal.step(self.act(observation))
            if info["contact"] >= 0:
                later = rehearsal.paid_between_rounds if rehearsal.round > before else 0
                self.update(info["user"], info["contact"], reward - later)
            if is_over:
                break
        self._enter(env)
        self.prepare()

    def follow_env(self) -> None:
        """Call `prepare` if the env has begun a new episode since it last ran."""
        if not hasattr(self, "env"):
            raise ValueError("the agent knows no network yet; call agent.fit(network) first")
        if self.env.n_episodes != self._episode:
            self._episode = self.env.n_episodes
            self.prepare()

    @abstractmethod
    def scores(self, user: int, contacts: Int32s) -> Floats:
        """A score for each of `contacts` as a recommendation to `user`; higher is better.

        Users and contacts are given as indices. A score may be minus infinity, but not NaN.
        """

    def act(self, observation: Observation) -> Any:
        """The action that recommends the best contact on offer to the env's current user.

        Examples:
            >>> from contactrec_agents import make
            >>> env, agent = ContactRecEnv(candidates=None), make("popularity")
            >>> observation, _ = env.reset(seed=0)
            >>> agent.reset(env, seed=0)
            >>> agent.act(observation) in env.allowed_contacts(env.user)
            True
        """
        env = self.env
        if env.n_episodes != self._episode:
            self.follow_env()
        if (user := env.user) < 0:
            raise ResetNeeded("the episode has not begun; call env.reset()")
        if self._asks_kernel:
            return self._choose()
        if self._pass_action is not None and not self.env_state.turn.n_allowed:
            return self.passing()
        if self.picks_one_of_all:
            return self._unguarded_best_of_all(user)
        contacts = self.listed()
        return self.action_for(contacts, self._unguarded_scores(user, contacts))

    def update(self, user: int, contact: int, reward: float) -> None:  # noqa: B027
        """Learn that recommending `contact` to `user` paid `reward`. By default, do nothing."""

    def recommend(self, user: Hashable, k: int = 10) -> list[Any]:
        """The `k` best allowed contacts for `user`, best first, all in the users' own ids.

        Examples:
            >>> import networkx as nx
            >>> from contactrec_agents import make
            >>> graph = nx.path_graph(["ana", "ben", "cleo", "dev"])
            >>> make("mcn").fit(graph).recommend("ana", k=1)
            ['cleo']
        """
        self.follow_env()
        network = self.env.network
        return list(network.labels[self.top(network.index(user), check_count("k", k))].tolist())

    def top(self, user: int, k: int) -> Int32s:
        """The `k` best contacts for `user`, as `recommend` gives them but all in indices."""
        if self.env_state.turn.is_present[user] and (scored := self.nonzero_scores(user)):
            with self.env.episode.visiting(user):
                best = sparse_top(
                    self.env_state, scored, check_count("k", k), self.rng, self._marks
                )
            if best is not None:
                return best
        contacts, scores = self.options_for(user)
        return contacts[top_k(checked_scores(self, scores, len(contacts)), k, self.rng)]

    def nonzero_scores(self, user: int) -> Scored | None:
        """Distinct contacts, allowed or not, and their scores, such that everyone else scores 0.

        Define it if most contacts score 0, and lists then cost no more on a larger network. The
        arrays must be int32 and float64. By default it gives None, and `top` scores everyone.
        """
        return None

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        """The contacts that the agent would consider for any user, and their scores.

        Examples:
            >>> import networkx as nx
            >>> from contactrec_agents import make
            >>> contacts, scores = make("mcn").fit(nx.path_graph(4)).options_for(0)
            >>> contacts.tolist(), scores.tolist()
            ([2, 3], [1.0, 0.0])
        """
        contacts = self.env.allowed_contacts(user)
        return contacts, checked_scores(self, self._unguarded_scores(user, contacts), len(contacts))

    def best_of_all(self, user: int) -> int:
        """The choice without a shortlist. Override it if there is a way not to score everyone."""
        contacts = self.listed()
        return int(self.action_for(contacts, self._unguarded_scores(user, contacts)))

    def listed(self) -> Int32s:
        """The contacts that an action can recommend now."""
        candidates = self.env.candidates
        if candidates is None:
            turn = self.env_state.turn
            return np.flatnonzero(turn.allowed if turn.n_allowed else []).astype(np.int32)
        return candidates if candidates[-1] >= 0 else candidates[candidates >= 0]

    def action_for(self, contacts: Int32s, scores: Floats) -> Any:
        """The action for the best of the `listed` contacts, or the pass if that is better."""
        if not len(contacts):
            return self.passing()
        if type(scores) is not np.ndarray or scores.shape != (len(contacts),):
            scores = checked_scores(self, scores, len(contacts))  # `choose` checks the rest
        places = self.choose(scores)
        actions = places if self._has_shortlist else contacts[places]
        if self._pass_action is None:
            return actions
        if self.env.slate:
            return np.where(scores[places] < self.pass_score, self._pass_action, actions)
        return self._pass_action if scores[places] < self.pass_score else actions

    def passing(self) -> Any:
        """The action that recommends nobody."""
        if self._pass_action is None:
            raise ValueError(f"{type(self).__name__} must pass; make the env with can_pass=True")
        return np.full(self.env.slate, self._pass_action) if self.env.slate else self._pass_action

    def choose(self, scores: Floats) -> Any:
        """The place of the best score, or a slate of places that repeats if there are too few."""
        scores = checked_scores(self, scores, len(scores))
        if slate := self.env.slate:
            return np.resize(top_k(scores, slate, self.rng), slate)
        return argmax(scores, self.kernel_rng)

    def _enter(self, env: ContactRecEnv) -> None:
        self.env, self.env_state, self._episode = env, env.state, env.n_episodes
        self._has_shortlist, self._pass_action = env.candidates is not None, env.pass_action
        self._marks = np.zeros(env.graph.n_users, bool)
        self.picks_one_of_all = not (self._has_shortlist or env.slate)
        is_plain = self.picks_one_of_all and self._pass_action is None
        best_of_all: object = type(self)._unguarded_best_of_all
        self._asks_kernel = is_plain and best_of_all is ask_kernel
