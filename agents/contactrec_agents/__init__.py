"""Recommenders that step through ContactRec-v0. `make(name)` builds one."""

from collections.abc import Callable

from contactrec.experiments.agents import Agent
from contactrec.experiments.agents import make_agent as make
from contactrec_agents.bandits.epsilon_greedy import EpsilonGreedy
from contactrec_agents.bandits.thompson import Thompson
from contactrec_agents.base import ScoringAgent
from contactrec_agents.baselines import Popularity, RandomAgent
from contactrec_agents.neighbourhood import (
    AdamicAdar,
    Jaccard,
    MostCommonNeighbours,
    ResourceAllocation,
)

AGENTS: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "popularity": Popularity,
    "mcn": MostCommonNeighbours,
    "jaccard": Jaccard,
    "adamic-adar": AdamicAdar,
    "resource-allocation": ResourceAllocation,
    "epsilon-greedy": EpsilonGreedy,
    "thompson": Thompson,
}

__all__ = ["AGENTS", "ScoringAgent", "make"]
