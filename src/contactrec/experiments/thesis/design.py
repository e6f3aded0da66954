"""Which agents and rewards the experiments use."""

import pandas as pd

NEIGHBOURHOOD = ["mcn", "jaccard", "adamic-adar", "resource-allocation"]
BANDITS = ["epsilon-greedy", "thompson"]
PLAIN = NEIGHBOURHOOD + BANDITS
REWARDED_METRICS = ["dgc", "ccc", "cegc"]


def rewarded(bandit: str, metric: str) -> str:
    """The label of a bandit that is paid for raising `metric`."""
    return f"{bandit} + {metric}"


def contenders(table: pd.DataFrame, metric: str) -> list[str]:
    """The second experiment: the best neighbourhood agent, and both bandits plain and rewarded."""
    best = str(table.set_index("agent").loc[NEIGHBOURHOOD, metric].idxmax())
    return [best, *(label for bandit in BANDITS for label in (bandit, rewarded(bandit, metric)))]
