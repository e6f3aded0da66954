"""A Gymnasium environment for contact recommendation. Importing it registers ContactRec-v0."""

import gymnasium

from contactrec.env import ContactRecEnv
from contactrec.graph import Graph
from contactrec.network import Network, load_network, read_network, synthetic_network
from contactrec.rewards import Step, metric_reward, register_reward
from contactrec.wrappers import GraphObservation

gymnasium.register("ContactRec-v0", entry_point="contactrec.env:ContactRecEnv")
