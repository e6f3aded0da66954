"""The base classes of agents, and what several families share."""
