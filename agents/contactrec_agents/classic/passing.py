"""The control that every effect is measured against."""

from typing import Any

import numpy as np

from contactrec.toolkit import Floats, Int32s, Observation
from contactrec_agents.base.scoring import ScoringAgent


class NoRecommender(ScoringAgent):
    """Always passes, so that the world takes its own course. Its lists are empty.

    Examples:
        >>> import contactrec
        >>> contactrec.compare("none", seeds=1, rounds=1, workers=1).table["accepted"].item()
        0.0
    """

    def __init__(self) -> None:
        self.env_options = {"can_pass": True}

    def act(self, observation: Observation) -> Any:
        self.follow_env()
        return self.passing()

    def scores(self, user: int, contacts: Int32s) -> Floats:
        return np.full(len(contacts), -np.inf)

    def options_for(self, user: int) -> tuple[Int32s, Floats]:
        return np.zeros(0, np.int32), np.zeros(0)
