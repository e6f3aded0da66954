"""One episode of a study, and the agent, network and env that it stands for."""

import copy
from collections import ChainMap
from dataclasses import dataclass, field
from typing import Any

from contactrec._utils.user_code import Loader
from contactrec.experiments.agents import Agent, agent_kind, load_agent
from contactrec.experiments.parts import rebuilt, with_parts
from contactrec.experiments.recording import name_of
from contactrec.experiments.terms import Options
from contactrec.experiments.treatment import TREATMENT_OPTIONS, Treatment
from contactrec.rewards import RewardLike

_OF_GRID = ("changes", "cell")


@dataclass(frozen=True)
class Run:
    """One episode of a study.

    Attributes:
        agent: A name, or an agent to copy.
        objective: The reward's label.
        changes: The values of those keys of the grid that affect this run.
        cell: Their labels, by column. The run counts for every value of the other columns.
    """

    label: str
    agent: str | Agent
    reward: RewardLike
    seed: int
    objective: str = ""
    changes: Options = field(default_factory=dict)
    cell: Options = field(default_factory=dict)

    @property
    def agent_names(self) -> list[str]:
        """What a grid's key may call the agent."""
        kind = agent_kind(self.agent) if isinstance(self.agent, str) else self.agent
        return list(dict.fromkeys([self.label, name_of(kind)]))

    def new_agent(self, loader: Loader) -> Agent:
        changes = dict(ChainMap(*map(self._changes_to, self.agent_names)))
        if isinstance(self.agent, str):
            return load_agent(self.agent, changes, loader)
        return rebuilt(copy.deepcopy(self.agent), changes)

    def network(self) -> tuple[tuple[Any, ...], Options]:
        """The labels and the values of the changes that concern the network."""
        keys = [key for key in self.changes if key.partition(".")[0] == "network"]
        return tuple(self.cell[key] for key in keys), {key: self.changes[key] for key in keys}

    def terms(self, common: Options, loader: Loader) -> tuple[dict[str, Any], Treatment]:
        """The env's arguments as the caller chose them, and the treatment."""
        options = {**common, **self._changes_to(""), "reward": self.reward}
        options.pop("network", None)
        treatment = {name: options.pop(name) for name in TREATMENT_OPTIONS if name in options}
        owners = {key.rpartition(".")[0] for key in self.changes}
        changes = {owner: self._changes_to(owner) for owner in owners}
        return with_parts(options, loader, changes), Treatment(**treatment)

    def settings(self) -> dict[str, Any]:
        """A network in the grid is left out, as the study records a hash of each."""
        changes = dict(self.changes)
        if not (callable(network := changes.get("network")) or isinstance(network, str)):
            changes.pop("network", None)
        settings = vars(self) | {"changes": changes}
        return {name: one for name, one in settings.items() if name not in _OF_GRID or one}

    def _changes_to(self, owner: str) -> dict[str, Any]:
        """The changes "owner.argument", by argument. The env's own have no owner."""
        parts = ((*key.rpartition("."), value) for key, value in self.changes.items())
        return {argument: value for name, _, argument, value in parts if name == owner}
