"""The user's own Python functions, as the step calls them."""

import numpy as np

from contactrec._utils.arguments import check_indices, checked_number
from contactrec._utils.plugins import reset_methods
from contactrec.dynamics.acceptance import UserModel
from contactrec.graph import Graph
from contactrec.observations.shortlist import Shortlist
from contactrec.observations.sources import Retriever
from contactrec.rewards.deltas import Deltas
from contactrec.rewards.payoff import WeightedFunctions
from contactrec.rewards.step import Step
from contactrec.simulation.step import BY_REPLAY, Simulation


class OwnFunctions:
    """Calls them with what they were promised, and checks what they return."""

    def __init__(
        self,
        simulation: Simulation,
        graph: Graph,
        rewards: WeightedFunctions,
        user_model: UserModel | None,
        retriever: Retriever | None,
    ) -> None:
        self._turn, self._shortlist = simulation.state.turn, simulation.observer.shortlist
        self._graph, self._deltas = graph, Deltas(simulation.state)
        self._rewards, self._user_model, self._retriever = rewards, user_model, retriever
        functions = [*(function for function, _ in rewards), user_model, retriever]
        self._reset_methods = reset_methods(functions)

    def reset(self) -> None:
        self._deltas.forget()
        for reset in self._reset_methods:
            reset()

    def chance(self, contact: int) -> float:
        if (model := self._user_model) is None:
            return BY_REPLAY
        return checked_number(model(self._graph, self._turn.user, contact), model, is_chance=True)

    def add_rewards(self, reward: float, contact: int, accepted: bool) -> float:
        if self._rewards:
            deltas = self._deltas
            step = deltas.current = Step(self._turn.user, contact, accepted, self._graph, deltas)
            for function, weight in self._rewards:
                reward += weight * checked_number(function(step), function)
            deltas.current = None
        return reward

    def retrieve(self, shortlist: Shortlist | None = None) -> None:
        if self._retriever is not None:
            found = self._retriever(self._graph, self._turn.user)
            indices = check_indices("the shortlist returned", found, self._graph.n_users)
            (shortlist or self._shortlist).given = indices.view(np.uint32)
