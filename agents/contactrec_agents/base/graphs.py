"""A graph for the plain functions to work on."""

from contactrec import ContactRecEnv, Graph
from contactrec.toolkit import NetworkLike


def as_graph(source: "Graph | NetworkLike") -> Graph:
    """An env's graph as it is, or all that is known of a network."""
    if isinstance(source, Graph):
        return source
    return ContactRecEnv(source, split="latest", candidates=None).graph
