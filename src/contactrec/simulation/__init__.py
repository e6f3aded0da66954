"""The step, the episode and its start: all that may know the future."""
