"""Graph metrics: a file per family, each with its value and its change for one edge."""
