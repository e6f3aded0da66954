"""Agents that know what no recommender can. They are yardsticks, and are labelled so."""
