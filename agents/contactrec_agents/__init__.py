"""Recommenders that step through ContactRec-v0. `make(name)` builds one."""

from collections.abc import Callable

from contactrec.experiments.agents import Agent
from contactrec.experiments.agents import make_agent as make
from contactrec_agents.bandits.epsilon_greedy import EpsilonGreedy
from contactrec_agents.bandits.knn import KNNBandit
from contactrec_agents.bandits.linear import LinearThompson, LinUCB
from contactrec_agents.bandits.thompson import Thompson
from contactrec_agents.bandits.ucb import UCB1
from contactrec_agents.base import ScoringAgent
from contactrec_agents.baselines import Popularity, RandomAgent
from contactrec_agents.neighbourhood import (
    BM25,
    AdamicAdar,
    FollowsBackFirst,
    Jaccard,
    MostCommonNeighbours,
    ResourceAllocation,
)
from contactrec_agents.oracle import Oracle
from contactrec_agents.pagerank import PersonalisedPageRank
from contactrec_agents.rows import RowAgent


def _model(path: str) -> Agent:
    from contactrec_agents.deep import ModelAgent  # imports torch

    return ModelAgent(path)


AGENTS: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "popularity": Popularity,
    "mcn": MostCommonNeighbours,
    "jaccard": Jaccard,
    "adamic-adar": AdamicAdar,
    "resource-allocation": ResourceAllocation,
    "epsilon-greedy": EpsilonGreedy,
    "thompson": Thompson,
    "bm25": BM25,
    "follows-back-first": FollowsBackFirst,
    "pagerank": PersonalisedPageRank,
    "ucb1": UCB1,
    "knn-bandit": KNNBandit,
    "linucb": LinUCB,
    "linear-thompson": LinearThompson,
    "model": _model,
    "oracle": Oracle,
}

__all__ = ["AGENTS", "RowAgent", "ScoringAgent", "make"]
