"""Helpers that know nothing of social networks: argument checks, optional imports, statistics."""
