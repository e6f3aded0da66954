"""All that a recommender may know: the turns, the feedback so far, and signals from the past."""
