"""A Gymnasium environment for contact recommendation. Importing it registers its ids."""

import gymnasium

from contactrec.dynamics.acceptance import Homophily
from contactrec.dynamics.arrivals import Arrivals
from contactrec.dynamics.opinions import Opinions
from contactrec.dynamics.patience import Patience
from contactrec.dynamics.timeline import Timeline
from contactrec.dynamics.unfollow import Unfollow
from contactrec.dynamics.world import World
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.local_graph import LocalGraphObservation
from contactrec.envs.streams import UserStreams
from contactrec.envs.tasks import PLAIN_ID, TASKS, make_env
from contactrec.envs.wrappers import ActionMaskObservation, GraphObservation
from contactrec.experiments.agents import Agent
from contactrec.experiments.compare import compare
from contactrec.experiments.comparison import Comparison
from contactrec.experiments.evaluate import Result, evaluate
from contactrec.experiments.static import evaluate_static
from contactrec.graph import Graph
from contactrec.network import (
    Network,
    dpah_network,
    lfr_network,
    load_network,
    read_network,
    rewired_network,
    synthetic_network,
)
from contactrec.rewards import Pairs, Step, Steps, batched, metric_reward, register_reward

__all__ = [
    "TASKS",
    "ActionMaskObservation",
    "Agent",
    "Arrivals",
    "Comparison",
    "ContactRecEnv",
    "Graph",
    "GraphObservation",
    "Homophily",
    "LocalGraphObservation",
    "Network",
    "Opinions",
    "Pairs",
    "Patience",
    "Result",
    "Step",
    "Steps",
    "Timeline",
    "Unfollow",
    "UserStreams",
    "World",
    "batched",
    "compare",
    "dpah_network",
    "evaluate",
    "evaluate_static",
    "lfr_network",
    "load_network",
    "make_env",
    "metric_reward",
    "read_network",
    "register_reward",
    "rewired_network",
    "synthetic_network",
]

_VECTOR_ENV = "contactrec.envs.vector:ContactRecVectorEnv"
gymnasium.register(PLAIN_ID, "contactrec:ContactRecEnv", vector_entry_point=_VECTOR_ENV)
for _id in TASKS:
    gymnasium.register(
        _id, "contactrec:make_env", vector_entry_point=_VECTOR_ENV, kwargs={"task": _id}
    )
