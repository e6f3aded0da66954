"""A Gymnasium environment for contact recommendation. Importing it registers ContactRec-v0."""

import gymnasium

from contactrec.acceptance import Homophily
from contactrec.env import ContactRecEnv
from contactrec.experiments.agents import Agent
from contactrec.experiments.compare import Comparison, compare
from contactrec.experiments.evaluate import Result, evaluate
from contactrec.experiments.static import evaluate_static
from contactrec.graph import Graph
from contactrec.network import Network, load_network, read_network, synthetic_network
from contactrec.rewards import Step, metric_reward, register_reward
from contactrec.wrappers import GraphObservation

__all__ = [
    "Agent",
    "Comparison",
    "ContactRecEnv",
    "Graph",
    "GraphObservation",
    "Homophily",
    "Network",
    "Result",
    "Step",
    "compare",
    "evaluate",
    "evaluate_static",
    "load_network",
    "metric_reward",
    "read_network",
    "register_reward",
    "synthetic_network",
]

gymnasium.register(
    "ContactRec-v0",
    entry_point="contactrec.env:ContactRecEnv",
    vector_entry_point="contactrec.vector:ContactRecVectorEnv",
)
