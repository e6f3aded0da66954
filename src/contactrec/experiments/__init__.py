"""Run agents through the environment, and keep and show the results."""
