"""The user's own Python functions, as the step calls them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from contactrec._utils.arguments import check_indices, checked_number
from contactrec._utils.plugins import reset_methods
from contactrec.dynamics.acceptance import UserModel
from contactrec.dynamics.world import World
from contactrec.graph import Graph
from contactrec.observations.shortlist import Shortlist
from contactrec.observations.sources import Retriever
from contactrec.rewards.deltas import Deltas
from contactrec.rewards.payoff import WeightedFunctions
from contactrec.rewards.snapshot import Snapshot
from contactrec.rewards.step import Step
from contactrec.simulation.step import COMPILED_CHANCE, Simulation


@dataclass(frozen=True)
class OwnParts:
    """All that an env was given which runs in Python."""

    rewards: WeightedFunctions
    user_model: UserModel | None
    retriever: Retriever | None
    dynamics: Sequence[Any]

    def take_part_in_steps(self) -> bool:
        has_functions = self.rewards or self.user_model is not None or self.retriever is not None
        return bool(has_functions) or any(hasattr(one, "after_step") for one in self.dynamics)


class OwnFunctions:
    """Calls them with what they were promised, and checks what they return."""

    def __init__(
        self, simulation: Simulation, graph: Graph, world: World | None, parts: OwnParts
    ) -> None:
        self._turn, self._shortlist = simulation.state.turn, simulation.observer.shortlist
        self._graph, self.deltas = graph, Deltas(simulation.state, world is not None)
        self._rewards, self.user_model = parts.rewards, parts.user_model
        self._retriever, self._world = parts.retriever, world
        self._has_after_step = any(hasattr(one, "after_step") for one in parts.dynamics)
        functions = [
            *(function for function, _ in parts.rewards),
            parts.user_model,
            parts.retriever,
        ]
        self._reset_methods = reset_methods(functions, but=parts.dynamics)

    def reset(self) -> None:
        self.deltas.forget()
        for reset in self._reset_methods:
            reset()

    def chance(self, contact: int) -> float:
        if self._world and (self._has_after_step or self._rewards):
            # A step's built-in parts change only its two users' values, community and group.
            rows = slice(None) if self._has_after_step else [self._turn.user, contact]
            self.deltas.before_step(Snapshot(self._graph, rows))
        if (model := self.user_model) is None:
            return COMPILED_CHANCE
        return checked_number(model(self._graph, self._turn.user, contact), model, is_chance=True)

    def after_step(self, contact: int, accepted: bool) -> bool:
        if self._has_after_step and self._world:
            deltas = self.deltas
            step = Step(self._turn.user, contact, accepted, self._graph, deltas)
            deltas.current, deltas.is_step_over = step, False
            self._world.end_step(step)
            deltas.current, deltas.is_step_over = None, True
        return self._has_after_step

    def add_rewards(self, reward: float, contact: int, accepted: bool) -> float:
        if self._rewards:
            deltas = self.deltas
            step = deltas.current = Step(self._turn.user, contact, accepted, self._graph, deltas)
            for function, weight in self._rewards:
                reward += weight * checked_number(function(step), function)
            deltas.current = None
        return reward

    def retrieve(self, shortlist: Shortlist | None = None) -> None:
        if self._retriever is not None and self._turn.n_allowed:
            found = self._retriever(self._graph, self._turn.user)
            indices = check_indices("the shortlist returned", found, self._graph.n_users)
            (shortlist or self._shortlist).given = indices.view(np.uint32)
