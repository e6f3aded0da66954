"""Agents that follow a fixed score or rule."""
