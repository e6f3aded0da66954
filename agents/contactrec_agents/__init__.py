"""Recommenders that step through ContactRec-v0. `make(name)` builds one."""

from collections.abc import Callable
from functools import partial
from typing import Any

from contactrec import Agent
from contactrec.toolkit import make_agent as make
from contactrec_agents.bandits.epsilon_greedy import EpsilonGreedy
from contactrec_agents.bandits.knn import KNNBandit
from contactrec_agents.bandits.linear import LinearThompson, LinUCB, LogisticUCB
from contactrec_agents.bandits.thompson import Thompson
from contactrec_agents.bandits.ucb import UCB1
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.base.rows import RowAgent
from contactrec_agents.base.scoring import ScoringAgent
from contactrec_agents.classic.baselines import Popularity, RandomAgent
from contactrec_agents.classic.greedy import Greedy
from contactrec_agents.classic.katz import Katz
from contactrec_agents.classic.neighbourhood import (
    BM25,
    AdamicAdar,
    FollowsBackFirst,
    Jaccard,
    MostCommonNeighbours,
    ResourceAllocation,
)
from contactrec_agents.classic.pagerank import PersonalisedPageRank
from contactrec_agents.classic.passing import NoRecommender
from contactrec_agents.classic.raises_first import RaisesFirst
from contactrec_agents.classic.reranking import Reranker
from contactrec_agents.classic.salsa import Money, PersonalisedSALSA
from contactrec_agents.collaborative.factorisation import ImplicitMF
from contactrec_agents.collaborative.neighbours import ItemKNN, UserKNN
from contactrec_agents.embeddings import EmbeddingAgent
from contactrec_agents.oracles.future import Oracle
from contactrec_agents.oracles.myopic import MyopicOracle
from contactrec_agents.oracles.planners import IntroductionsPlanner, RetentionPlanner
from contactrec_agents.userside import Consul, FairOracle, PrivateRank, PrivateWalk


def _expert_authority(**options: Any) -> Agent:
    from contactrec_agents.experts import ExpertAuthority  # imports SciPy and pandas

    return ExpertAuthority(**options)


def _model(path: str, vec_normalize: str | None = None, check_observations: bool = True) -> Agent:
    from contactrec_agents.deep import ModelAgent  # imports torch

    return ModelAgent(path, vec_normalize, check_observations=check_observations)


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
    "salsa": PersonalisedSALSA,
    "money": Money,
    "katz": Katz,
    "imf": ImplicitMF,
    "user-knn": UserKNN,
    "item-knn": ItemKNN,
    "rerank": Reranker,
    "ucb1": UCB1,
    "knn-bandit": KNNBandit,
    "linucb": LinUCB,
    "logistic-ucb": LogisticUCB,
    "linear-thompson": LinearThompson,
    "raises-first": RaisesFirst,
    "deepwalk": EmbeddingAgent,
    "node2vec": partial(EmbeddingAgent, q=0.5),
    "div2vec": partial(EmbeddingAgent, bias=1),
    "rooted-div2vec": partial(EmbeddingAgent, bias=0.5),
    "consul": Consul,
    "private-rank": PrivateRank,
    "private-walk": PrivateWalk,
    "fair-oracle": FairOracle,
    "expert-authority": _expert_authority,
    "model": _model,
    "oracle": Oracle,
    "none": NoRecommender,
    "greedy": Greedy,
    "myopic-oracle": MyopicOracle,
    "retention-planner": RetentionPlanner,
    "introductions-planner": IntroductionsPlanner,
}

__all__ = ["AGENTS", "RowAgent", "ScoringAgent", "make", "rich_layout"]
