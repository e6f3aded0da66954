"""A Gymnasium environment for contact recommendation. Importing it registers ContactRec-v0."""

import gymnasium

from contactrec.dynamics.acceptance import Homophily
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.wrappers import GraphObservation
from contactrec.experiments.agents import Agent
from contactrec.experiments.compare import Comparison, compare
from contactrec.experiments.evaluate import Result, evaluate
from contactrec.experiments.static import evaluate_static
from contactrec.graph import Graph
from contactrec.network import Network, load_network, read_network, synthetic_network
from contactrec.rewards import Step, metric_reward, register_reward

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
    entry_point="contactrec:ContactRecEnv",
    vector_entry_point="contactrec.envs.vector:ContactRecVectorEnv",
)
