"""The base of agents that fit a model to the graph."""

from abc import abstractmethod

from contactrec.toolkit import check_count
from contactrec_agents.base.scoring import ScoringAgent


class RefittingAgent(ScoringAgent):
    """Calls `refit` when an episode begins, and again once `refit_every` rounds have passed."""

    def __init__(self, refit_every: int | None) -> None:
        self.refit_every = None if refit_every is None else check_count("refit_every", refit_every)

    @abstractmethod
    def refit(self) -> None:
        """Fit the model to the graph as it is now."""

    def prepare(self) -> None:
        self.refit()
        self._fitted_in = self.env.round

    def refit_if_due(self) -> None:
        """Subclasses call this before they read their model."""
        if self.refit_every and self.env.round >= self._fitted_in + self.refit_every:
            self.prepare()
