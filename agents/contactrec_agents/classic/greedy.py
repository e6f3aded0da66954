"""One-line rules on a single column."""

import numpy as np

from contactrec.toolkit import Floats, Observation, Preferences, check_range
from contactrec_agents.base.layouts import rich_layout
from contactrec_agents.base.rows import RowAgent


class Greedy(RowAgent):
    """Takes the row with the highest value in one column.

    Args:
        column: The column's name.
        lowest: Take the lowest value instead.
        at_least: If the env allows it, pass when the best value, as shown, is worse than this.

    Examples:
        >>> import contactrec
        >>> agents = ["greedy:column=dgc-change", "greedy:column=dgc-change,lowest=True"]
        >>> table = contactrec.compare(agents, reward="dgc-delta", seeds=1, workers=1).table
        >>> (table["reward"] > 0).tolist()
        [True, False]
    """

    def __init__(
        self, column: str = "adamic-adar", lowest: bool = False, at_least: float | None = None
    ) -> None:
        self.column, self.sign = column, -1 if lowest else 1
        if at_least is not None:
            self.pass_score = self.sign * check_range("at_least", at_least, -1, 1)
        self.env_options = Preferences(rich_layout)

    def prepare(self) -> None:
        super().prepare()
        (self._place,) = self.places_of(self.column)

    def score_rows(self, rows: Observation) -> Floats:
        return self.sign * rows[:, self._place].astype(np.float64)
