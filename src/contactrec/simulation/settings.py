"""An env's arguments, checked, and the episode that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from contactrec.compiled.jitted import is_jitted
from contactrec.compiled.random import Random
from contactrec.dynamics.acceptance import AcceptanceLike, parse_acceptance
from contactrec.dynamics.acceptance.draws import AnswerDraws
from contactrec.dynamics.acceptance.models import declared_models
from contactrec.dynamics.base import BuiltIn, StepHooks
from contactrec.dynamics.world import count_newcomers
from contactrec.graph.labelling import Labelling, by_id
from contactrec.metrics.groups import missing_groups
from contactrec.network import Network
from contactrec.observations.layout import Layout
from contactrec.observations.observer import Observer
from contactrec.rewards import RewardLike
from contactrec.rewards.jitted import reward_hook
from contactrec.rewards.payoff import Payoff, parse_reward
from contactrec.simulation.episode import Episode
from contactrec.simulation.own_code import OwnParts
from contactrec.simulation.starting_state import starting_state
from contactrec.simulation.step import Simulation


@dataclass(frozen=True)
class Settings:
    """`ContactRecEnv` explains each of these."""

    network: Network
    layout: Layout
    reward: RewardLike
    acceptance: AcceptanceLike
    split: str
    rounds: int
    reciprocal: bool
    communities: Labelling | None
    groups: Labelling | None
    fatigue: float
    growth: float
    slate: int | None
    dynamics: Sequence[Any]
    turns_per_visit: int
    retry_dropped: bool

    @property
    def adds_users(self) -> bool:
        """Whether anyone may join during an episode, as with any dynamic of the user's own."""
        return any(not isinstance(one, BuiltIn) or one.adds_users for one in self.dynamics)

    def with_newcomers(self) -> Network:
        """The network, with an index reserved for everyone whom a dynamic may bring in."""
        n_newcomers = sum(count_newcomers(self.dynamics, self.rounds))
        return self.network.with_newcomers(n_newcomers) if n_newcomers else self.network

    def episode(self) -> Episode:
        network, layout = self.with_newcomers(), self.layout
        terms, reward_functions = parse_reward(self.reward)
        models = declared_models(self.acceptance)
        built_in = [dynamic for dynamic in self.dynamics if isinstance(dynamic, BuiltIn)]
        jitted = [reward_hook(*term) for term in reward_functions if is_jitted(term[0])]
        reward_functions = [term for term in reward_functions if not is_jitted(term[0])]
        required = self._required([*layout.declarations, *terms, *models, *built_in])
        value_names = [name for name in required if name not in ("groups", "follow-order")]
        labellings = self.communities, self.groups
        if network is not self.network:
            labellings = (
                by_id(self.network, self.communities, "communities"),
                by_id(self.network, self.groups, "groups"),
            )

        start = starting_state(network, self.split, self.reciprocal)
        compiled_model, user_model = parse_acceptance(
            self.acceptance, network, start.split, self.reciprocal, self.slate
        )
        state = start.state(
            network,
            *labellings,
            used={*required, *(name for need in layout.needs for name in need.uses)},
            value_names=value_names,
            rounds=self.rounds,
            turns_per_visit=self.turns_per_visit,
            can_pass=layout.can_pass,
            pauses=bool(self.dynamics),
            retry_dropped=self.retry_dropped,
        )
        between_rounds = {term: weight for term, weight in terms.items() if term.paid == "always"}
        simulation = Simulation(
            state=state,
            replay=start.replay,
            user_model=compiled_model,
            draws=AnswerDraws(fatigue=self.fatigue, seed=Random()),
            dynamics=StepHooks(filter(None, (dynamic.step_hook() for dynamic in built_in))),
            world_seed=Random(),
            observer=Observer.of(layout, state),
            payoff=Payoff.of(terms, state.n_start_edges),
            round_payoff=Payoff.of(between_rounds, state.n_start_edges),
            own_payoff=Payoff(jitted),
            growth=self.growth,
            growth_random=Random(),
        )
        for dynamic in built_in:
            dynamic.prepare(start.split, network.n_users, network.directed)
        retriever = layout.shortlist if callable(layout.shortlist) else None
        parts = OwnParts(reward_functions, user_model, retriever, self.dynamics)
        return Episode(simulation, start.split, network.labels, value_names, parts)

    def _required(self, parts: Sequence[Any]) -> list[str]:
        """All that the compiled parts ask for, or an error if one plainly cannot have it."""
        required = {name: part for part in parts for name in part.requires}
        if "groups" in required and self.groups is None:
            raise missing_groups()
        if all(isinstance(dynamic, BuiltIn) for dynamic in self.dynamics):
            provided = {
                "groups",
                "follow-order",
                *(name for one in self.dynamics for name in one.sets),
            }
            for name in required.keys() - provided:
                reader = getattr(required[name], "name", required[name])
                raise ValueError(
                    f"{reader!r} reads the values {name!r}, but no dynamic sets them; "
                    "check the name, or add the dynamic that does to dynamics="
                )
        return list(required)
