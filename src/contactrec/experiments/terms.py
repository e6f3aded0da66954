"""Which env an agent meets: the caller's choices, the agent's preferences and its needs."""

from collections.abc import Callable, Mapping
from typing import Any

from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks import TASKS
from contactrec.observations.layout import DEFAULT_LENGTH, Layout
from contactrec.rewards import RewardLike

Options = Mapping[str, Any]


class Preferences(dict[str, Any]):
    """`env_options` that follow the reward, and give way to what the caller asks for.

    As a dict it holds the options for the acceptance reward. Entries that are changed afterwards
    count as needs, like those of a plain dict.

    Args:
        for_reward: A function from a reward to the env's arguments.

    Examples:
        >>> Preferences(lambda reward: {"candidates": 8 if reward == "acceptance" else 32})
        {'candidates': 8}
    """

    def __init__(self, for_reward: Callable[[RewardLike], dict[str, Any]]) -> None:
        super().__init__(for_reward("acceptance"))
        self.for_reward = for_reward


def options_for_agent(agent: object, chosen: Options) -> dict[str, Any]:
    """The env's arguments: the agent's needs, then the `chosen` ones, then its preferences.

    Without any of them there is no shortlist. To choose a length or a shortlist is to choose
    both for every agent, so that rivals pick from the same contacts. A task's own settings count
    as chosen.
    """
    needs, preferred = getattr(agent, "env_options", {}), {}
    if isinstance(needs, Preferences):
        usual = needs.for_reward("acceptance")
        preferred = needs.for_reward(chosen.get("reward", "acceptance"))
        needs = {name: value for name, value in needs.items() if value != usual.get(name)}
    chosen = {name: value for name, value in chosen.items() if value is not None}
    if "task" in chosen:
        return chosen | needs
    if chosen.keys() & {"candidates", "shortlist"}:
        chosen = {"candidates": DEFAULT_LENGTH, "shortlist": None} | chosen
    options = {"candidates": None, **preferred, **chosen, **needs}
    if options["candidates"] is None and "shortlist" not in needs:
        options.pop("shortlist", None)  # the agent needs the whole network
    return options


def departures(agent: object, chosen: Options) -> list[str]:
    """The arguments in which an agent's env differs from that of an agent with no wishes."""
    own, common = (_spelt_out(options_for_agent(one, chosen)) for one in (agent, None))
    return [name for name in own if own[name] is not common[name] and own[name] != common[name]]


def _spelt_out(options: Options) -> dict[str, Any]:
    """Every argument in one form, so that a default equals the same thing written down."""
    values = dict(ContactRecEnv.__init__.__kwdefaults__ or {})
    if "task" in options:
        values |= TASKS[options["task"]].settings | {"can_pass": True}
    values |= options
    candidates, features = values["candidates"], values["features"]
    # Columns that were chosen for the agents who read rows need a shortlist to be checked.
    layout = Layout.parse(
        candidates or (features and DEFAULT_LENGTH),
        features,
        values["shortlist"],
        has_dynamics=True,
    )
    values["features"] = [name for name in layout.features if name != "pass"]
    values["shortlist"] = candidates and (
        list(layout.shares.items()) if layout.shares else layout.shortlist
    )
    return {
        name: value.tolist() if hasattr(value, "tolist") else value
        for name, value in values.items()
    }
