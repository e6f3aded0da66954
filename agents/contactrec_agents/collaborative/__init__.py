"""Collaborative filtering: recommenders that treat those whom users follow as items."""
