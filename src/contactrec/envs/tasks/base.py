"""What a task is."""

from typing import Any, ClassVar

from contactrec.compiled.hooks import Hook
from contactrec.dynamics.acceptance.declaring import PairHooks
from contactrec.envs.env import ContactRecEnv
from contactrec.network import NetworkLike


class Task(ContactRecEnv):
    """An env with a versioned id and fixed settings.

    Any argument of `ContactRecEnv` may be given too, but only `network` and `split` leave the
    task as its reference scores describe it.

    Attributes:
        task: The id.
        settings: The env's arguments.
        worth: A kernel for what an acceptance would pay, if the dynamics add to the edge's own
            reward. The myopic oracle reads it.
    """

    task: str
    settings: ClassVar[dict[str, Any]]
    worth: ClassVar[Any] = None

    def __init__(self, network: NetworkLike = "synthetic", **options: Any) -> None:
        arguments: dict[str, Any] = {**self.settings, "can_pass": True, **options}
        super().__init__(network, **arguments)
        is_as_set = self.reward == self.settings["reward"]
        if (worth := type(self).worth) and is_as_set and "dynamics" not in options:
            self._worth = PairHooks([Hook(worth)])
