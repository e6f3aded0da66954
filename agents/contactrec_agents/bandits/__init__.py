"""Agents that learn from the reward as the episode goes."""
