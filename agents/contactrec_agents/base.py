"""What all agents share: both action modes, slates and top-k lists, from one scoring method."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Self, cast

import gymnasium as gym
import numpy as np

from contactrec import ContactRecEnv
from contactrec.arguments import check_count
from contactrec.compiled import Floats, Int32s
from contactrec.compiled.random import Random
from contactrec.env import Observation
from contactrec.network import NetworkLike
from contactrec.selection import top_k
from contactrec_agents.choosing import argmax


class ScoringAgent(ABC):
    """Recommends the allowed contact with the highest score. Subclasses define `scores`.

    Attributes:
        env: The unwrapped environment, from `reset` on.
        rng: A seeded NumPy generator.
    """

    def reset(self, env: gym.Env[Any, Any], seed: int | None = None) -> None:
        """Forget everything and get ready for an episode of `env`."""
        self.env = cast(ContactRecEnv, env.unwrapped)
        # The env may have been given the same seed; its draws must not mirror ours.
        self.rng = np.random.default_rng(seed).spawn(1)[0]
        self._random = Random().seed(self.rng)
        self._state = self.env.state
        self._community = self.env.graph.community
        self._picks_one_of_all = self.env.candidates is None and not self.env.slate
        self.prepare()

    def fit(self, network: NetworkLike, seed: int | None = 0, **env_options: Any) -> Self:
        """Get ready to `recommend` on a network, outside any episode."""
        own = getattr(self, "env_options", {})
        env = ContactRecEnv(
            network, **{"split": "latest", "candidates": None, **env_options, **own}
        )
        env.reset(seed=seed)
        self.reset(env, seed)
        return self

    def prepare(self) -> None:  # noqa: B027
        """Set up whatever depends on `env`."""

    @abstractmethod
    def scores(self, user: int, contacts: Int32s) -> Floats:
        """A score for each of `contacts`; higher is better."""

    def act(self, observation: Observation) -> Any:
        user = self.env.user
        if self._picks_one_of_all:
            return self.best_of_all(user)
        contacts = self.listed()
        places = self.choose(self._checked_scores(user, contacts))
        return contacts[places] if self.env.candidates is None else places

    def update(self, user: int, contact: int, reward: float) -> None:  # noqa: B027
        """Learn from the outcome of a recommendation."""

    def recommend(self, user: Hashable, k: int = 10) -> list[Any]:
        """The `k` best allowed contacts for `user`, best first, all in the users' own ids."""
        if not hasattr(self, "env"):
            raise ValueError("the agent knows no network yet; call agent.fit(network) first")
        network = self.env.network
        return list(network.labels[self.top(network.index(user), check_count("k", k))].tolist())

    def top(self, user: int, k: int) -> Int32s:
        """`recommend`, in indices."""
        contacts, scores = self.options_for(user)
        return contacts[top_k(scores, k, self.rng)]

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        """The contacts that the agent would consider for any user, and their scores."""
        contacts = self.env.allowed_contacts(user)
        return contacts, self._checked_scores(user, contacts)

    def best_of_all(self, user: int) -> int:
        """The choice without a shortlist. Override it if there is a way not to score everyone."""
        contacts = self.listed()
        return int(contacts[self.choose(self._checked_scores(user, contacts))])

    def listed(self) -> Int32s:
        """The contacts that an action can recommend now."""
        candidates = self.env.candidates
        if candidates is None:
            return np.flatnonzero(self._state.turn.allowed).astype(np.int32)
        return candidates if candidates[-1] >= 0 else candidates[candidates >= 0]

    def choose(self, scores: Floats) -> Any:
        """The place of the best score, or a slate of places that repeats if there are too few."""
        if self.env.slate:
            return np.resize(top_k(scores, self.env.slate, self.rng), self.env.slate)
        if (place := argmax(scores, self._random)) < 0:
            raise ValueError(f"{type(self).__name__} scored every contact as NaN")
        return place

    def arm(self, contact: int) -> int:
        """`contact`, checked, since kernels do not check their indices."""
        if not 0 <= contact < len(self._community) or self._community.item(contact) < 0:
            raise ValueError(f"cannot learn about {contact!r}, which is no present user's index")
        return contact

    def _checked_scores(self, user: int, contacts: Int32s) -> Floats:
        scores = np.asarray(self.scores(user, contacts), np.float64)
        if scores.shape != contacts.shape:
            raise ValueError(f"{type(self).__name__}.scores must give a number for each contact")
        return scores
