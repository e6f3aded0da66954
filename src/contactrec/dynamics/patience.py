"""Users who tire of bad recommendations."""

from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_count
from contactrec.compiled import Indices
from contactrec.compiled.hooks import Hook, Nothing
from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.values import values_of
from contactrec.observations.outcomes import FULL_PATIENCE, PATIENCE
from contactrec.state.state import State


@dataclass
class Patience(BuiltIn):
    """A refusal costs a user 1 patience, an acceptance restores 1 up to `n`, and at 0 they leave.

    A pass costs nothing. It sets the values "patience" and "full-patience", and the column
    `patience` shows the first as a share of the second.

    Examples:
        >>> import contactrec
        >>> never = lambda graph, user, contact: 0
        >>> env = contactrec.ContactRecEnv(
        ...     dynamics=[Patience(2)], acceptance=never, can_pass=True, turns_per_visit=3
        ... )
        >>> _ = env.reset(seed=0), env.step(0), env.step(0)
        >>> env.action_masks().nonzero()[0].tolist() == [env.pass_action]
        True
    """

    n: int = 4
    sets = ("patience", "full-patience")
    needs_pass = True

    def __post_init__(self) -> None:
        self.n = check_count("n", self.n)

    def reset(self, world: World) -> None:
        world.values["patience"] = np.full(world.graph.n_users, self.n)
        world.values["full-patience"] = world.values["patience"]

    def after_join(self, world: World, users: Indices) -> None:
        if "full-patience" in world.values:  # someone who comes back starts afresh
            world.values["patience"][users] = world.values["full-patience"][users]

    def step_hook(self) -> Hook:
        return Hook(_spend)


def _spend(_: Nothing, state: State, seed: int, user: int, contact: int, accepted: bool) -> float:
    patience, full = values_of(state.values, PATIENCE), values_of(state.values, FULL_PATIENCE)
    patience[user] = min(patience[user] + 1, full[user]) if accepted else patience[user] - 1
    if patience[user] <= 0:
        state.turn.is_active[user] = False
    return 0.0
