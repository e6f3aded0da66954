"""The tasks: worlds with fixed settings, in which a recommendation has later effects."""

from typing import Any

from contactrec._utils.arguments import check_names
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks.base import Task
from contactrec.envs.tasks.echo_chamber import EchoChamber
from contactrec.envs.tasks.equality import Equality
from contactrec.envs.tasks.introductions import Introductions
from contactrec.envs.tasks.retention import Retention
from contactrec.envs.tasks.timeline import RealTimeline
from contactrec.network import NetworkLike

PLAIN_ID = "ContactRec-v0"
TASKS: dict[str, type[Task]] = {
    task.task: task for task in (Retention, Introductions, EchoChamber, Equality, RealTimeline)
}


def task_id(env: str | None) -> str | None:
    """The task that an env's id names; None for ContactRec-v0, or if there is no id."""
    if env is None:
        return None
    check_names("env id", [name := str(env).removeprefix("contactrec:")], [PLAIN_ID, *TASKS])
    return None if name == PLAIN_ID else name


def reward_of(task: str | None) -> Any:
    """The reward of a task, or of ContactRec-v0."""
    return TASKS[task].settings["reward"] if task else "acceptance"


def make_env(
    network: NetworkLike = "synthetic", *, task: str | None = None, **options: Any
) -> ContactRecEnv:
    """An unwrapped env of the task with this id, or of ContactRec-v0.

    Examples:
        >>> make_env(task="ContactRec-Retention-v0").turns_per_visit
        30
    """
    name = task_id(task)
    return (TASKS[name] if name else ContactRecEnv)(network, **options)


make_env.metadata = ContactRecEnv.metadata  # type: ignore[attr-defined]  # `gym.make` reads it
