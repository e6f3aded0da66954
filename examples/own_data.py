"""Use your own network: a file, a NetworkX graph or an array."""

import tempfile
from pathlib import Path

import gymnasium as gym
import networkx as nx
import numpy as np

import contactrec
import contactrec_agents

graph = nx.les_miserables_graph()
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "edges.csv")
    nx.to_pandas_edgelist(graph).to_csv(path, index=False)
    network = contactrec.read_network(path, directed=False)
print(network, *network.notes, sep="\n")

env = gym.make("ContactRec-v0", network=network, split="test", candidates=None)
agent = contactrec_agents.make("resource-allocation")
print("Accepted:", contactrec.evaluate(agent, env, seed=0).accepted)
print("For Cosette:", agent.fit(graph).recommend("Cosette", k=3))

pairs = np.array([[10, 20], [20, 30], [30, 10], [10, 40]])
print(contactrec.Network.from_edges(pairs, future=[(20, 40)]))
