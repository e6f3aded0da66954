"""The best that an agent can do without looking ahead."""

from contactrec.toolkit import Floats, Int32s
from contactrec_agents.base.scoring import ScoringAgent


class MyopicOracle(ScoringAgent):
    """Knows each true chance, and takes the contact with the highest expected reward now.

    It passes if every contact on offer is expected to lose reward. What a trained policy earns
    beyond it comes from planning, since no agent can know more about the present step.

    Examples:
        >>> import contactrec
        >>> agents, task = ["random", "myopic-oracle"], "ContactRec-Retention-v0"
        >>> table = contactrec.compare(agents, env=task, seeds=1, metrics=[], workers=1).table
        >>> table["reward"].is_monotonic_increasing
        True
    """

    is_oracle = True
    pass_score = 0.0

    def scores(self, user: int, contacts: Int32s) -> Floats:
        chances, rewards = self.env.foresee(user, contacts)
        return chances * rewards
