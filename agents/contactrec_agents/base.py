"""What all agents share: both action modes and random tie-breaking, from one scoring method."""

from abc import ABC, abstractmethod
from typing import Any, cast

import gymnasium as gym
import numpy as np

from contactrec import ContactRecEnv
from contactrec.compiled import Floats, Int32s, inline, kernel
from contactrec.compiled.random import Random, below
from contactrec.compiled.ranking import Ranking, end_of_tie
from contactrec.env import Observation
from contactrec.turns import Turn, random_among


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
        self.prepare()

    def prepare(self) -> None:  # noqa: B027
        """Set up whatever depends on `env`."""

    @abstractmethod
    def scores(self, user: int, contacts: Int32s) -> Floats:
        """A score for each of `contacts`; higher is better."""

    def act(self, observation: Observation) -> int:
        candidates = self.env.candidates
        if candidates is None:
            return self.best_of_all(self.env.user)
        return self._best_place(candidates if candidates[-1] >= 0 else candidates[candidates >= 0])

    def update(self, user: int, contact: int, reward: float) -> None:  # noqa: B027
        """Learn from the outcome of a recommendation."""

    def best_of_all(self, user: int) -> int:
        """The choice without a shortlist. Override it if there is a way not to score everyone."""
        contacts = np.flatnonzero(self.env.action_masks()).astype(np.int32)
        return int(contacts[self._best_place(contacts)])

    def arm(self, contact: int) -> int:
        """`contact`, checked, since kernels do not check their indices."""
        if not 0 <= contact < len(self._community) or self._community.item(contact) < 0:
            raise ValueError(f"cannot learn about {contact!r}, which is no present user's index")
        return contact

    def _best_place(self, contacts: Int32s) -> int:
        scores = np.asarray(self.scores(self.env.user, contacts), np.float64)
        if scores.shape != contacts.shape or (place := argmax(scores, self._random)) < 0:
            raise ValueError(f"{type(self).__name__}.scores must give a number for each contact")
        return place


@kernel
def argmax(scores: Floats, random: Random) -> int:
    """The place of the highest score, at random among ties, or -1 if all are NaN."""
    best = (-np.inf, -1, 0)
    for place, score in enumerate(scores):
        if score >= best[0]:
            best = challenge(best, score, place, random)
    return best[1]


@inline
def challenge(
    best: tuple[float, int, int], score: float, item: int, random: Random
) -> tuple[float, int, int]:
    """Update a running (score, item, ties) with an item that scores no less."""
    n_ties = best[2] + 1 if score == best[0] else 1
    return score, item if below(random, n_ties) == 0 else best[1], n_ties


@kernel
def top_allowed(ranking: Ranking, turn: Turn, random: Random) -> int:
    """The best-ranked allowed contact, at random among ties."""
    order, allowed, first = ranking.order, turn.allowed, 0
    while not allowed[order[first]]:
        first += 1
    return random_among(turn, order[first : end_of_tie(ranking.keys, first, 1) + 1], random)
