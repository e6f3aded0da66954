"""Recommenders on node embeddings learnt from random walks."""

from contactrec_agents.embeddings.agent import EmbeddingAgent
from contactrec_agents.embeddings.links import OPERATORS, LinkClassifier
from contactrec_agents.embeddings.skip_gram import embed
from contactrec_agents.embeddings.walks import random_walks

__all__ = ["OPERATORS", "EmbeddingAgent", "LinkClassifier", "embed", "random_walks"]
