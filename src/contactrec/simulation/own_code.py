"""The user's own Python functions, as the step calls them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from contactrec._utils.arguments import check_indices, checked_number
from contactrec._utils.plugins import reset_methods
from contactrec.dynamics.acceptance import UserModel
from contactrec.dynamics.world import World
from contactrec.graph import Graph
from contactrec.observations.shortlist import Shortlist
from contactrec.observations.sources import Retriever
from contactrec.rewards.batches import Batched
from contactrec.rewards.deltas import Deltas
from contactrec.rewards.payoff import WeightedFunctions
from contactrec.rewards.snapshot import Snapshot
from contactrec.rewards.step import Step
from contactrec.simulation.step import COMPILED_CHANCE, Simulation, Stepper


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
        self.rewards, self.user_model = parts.rewards, parts.user_model
        self._retriever, self._world = parts.retriever, world
        self._has_after_step = any(hasattr(one, "after_step") for one in parts.dynamics)
        self._takes_snapshots = world is not None and (self._has_after_step or bool(parts.rewards))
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

    def stepper(self, simulation: Simulation, *, in_batch: bool = False) -> Stepper:
        """`in_batch` leaves out the batched functions, which the vector env calls itself."""

        def is_called(function: object) -> bool:
            return function is not None and not (in_batch and isinstance(function, Batched))

        rewards = [term for term in self.rewards if is_called(term[0])]
        calls = {
            "before_answer": (self._takes_snapshots or is_called(self.user_model))
            and self._before_answer,
            "after_step": self._has_after_step and self._after_step,
            "add_rewards": bool(rewards) and partial(self._add_rewards, rewards),
            "retrieve": self._retriever is not None and self.retrieve,
        }
        stepper = Stepper(
            simulation=simulation, **{name: id(call) for name, call in calls.items() if call}
        )
        vars(stepper)["_kept_alive"] = calls
        return stepper

    def retrieve(self, shortlist: Shortlist | None = None) -> float:
        if self._retriever is not None and self._turn.n_allowed:
            found = self._retriever(self._graph, self._turn.user)
            indices = check_indices("the shortlist returned", found, self._graph.n_users)
            (shortlist or self._shortlist).given = indices.view(np.uint32)
        return 0.0

    def _before_answer(self, user: int, contact: int, chance: float) -> float:
        if self._takes_snapshots:
            # A step's built-in parts change only its two users' values, community and group.
            rows = slice(None) if self._has_after_step else [user, contact]
            self.deltas.before_step(Snapshot(self._graph, rows))
        if (model := self.user_model) is None or chance != COMPILED_CHANCE:
            return chance
        return checked_number(model(self._graph, user, contact), model, is_chance=True)

    def _after_step(self, user: int, contact: int, accepted: bool) -> float:
        assert self._world is not None
        deltas = self.deltas
        step = Step(user, contact, accepted, self._graph, deltas)
        deltas.current, deltas.is_step_over = step, False
        self._world.end_step(step)
        deltas.current, deltas.is_step_over = None, True
        return 0.0

    def _add_rewards(
        self, terms: WeightedFunctions, user: int, contact: int, accepted: bool, reward: float
    ) -> float:
        deltas = self.deltas
        step = deltas.current = Step(user, contact, accepted, self._graph, deltas)
        for function, weight in terms:
            value = function(step)
            is_plain = type(value) is float and value - value == 0  # spares most steps a call
            reward += weight * (value if is_plain else checked_number(value, function))
        deltas.current = None
        return reward
