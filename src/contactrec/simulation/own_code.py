"""The user's own Python functions, as the step calls them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from contactrec._utils.arguments import check_indices, checked_number
from contactrec._utils.plugins import reset_methods
from contactrec.compiled import Floats
from contactrec.dynamics.acceptance import UserModel
from contactrec.dynamics.world import World
from contactrec.graph import Graph
from contactrec.observations.shortlist import Shortlist
from contactrec.observations.sources import Retriever
from contactrec.rewards.deltas import Deltas
from contactrec.rewards.payoff import WeightedFunctions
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
        if self._world:
            self.deltas.before_step(self._remember_values())
        if (model := self.user_model) is None:
            return COMPILED_CHANCE
        return checked_number(model(self._graph, self._turn.user, contact), model, is_chance=True)

    def after_step(self, contact: int, accepted: bool) -> bool:
        if self._has_after_step and self._world:
            deltas = self.deltas
            deltas.current = Step(self._turn.user, contact, accepted, self._graph, deltas)
            self._world.run("after_step", deltas.current)
            deltas.current = None
            deltas.forget_latest()
        return self._has_after_step

    def add_rewards(self, reward: float, contact: int, accepted: bool) -> float:
        if self._rewards:
            deltas = self.deltas
            step = deltas.current = Step(self._turn.user, contact, accepted, self._graph, deltas)
            for function, weight in self._rewards:
                reward += weight * checked_number(function(step), function)
            deltas.current = None
        return reward

    def _remember_values(self) -> Callable[[], Mapping[str, Floats]]:
        """A function that gives the values as they are now, for a reward's `Step.delta`.

        A built-in dynamic changes only the current user's in a step, so only with the user's own
        `after_step` must all be copied.
        """
        values, user = self._graph.values, self._turn.user
        rows = slice(None) if self._has_after_step and self._rewards else slice(user, user + 1)
        return partial(
            _restored, values, rows, {name: values[name][rows].copy() for name in values}
        )

    def retrieve(self, shortlist: Shortlist | None = None) -> None:
        if self._retriever is not None and self._turn.n_allowed:
            found = self._retriever(self._graph, self._turn.user)
            indices = check_indices("the shortlist returned", found, self._graph.n_users)
            (shortlist or self._shortlist).given = indices.view(np.uint32)


def _restored(
    values: Mapping[str, Floats], rows: slice, saved: Mapping[str, Floats]
) -> dict[str, Floats]:
    copies = {name: values[name].copy() for name in values}
    for name, part in saved.items():
        copies[name][rows] = part
    return copies
