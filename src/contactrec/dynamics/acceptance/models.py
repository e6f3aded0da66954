"""User models: the chance that a user accepts a contact."""

from collections.abc import Callable, Sequence
from typing import Any

from contactrec._utils.arguments import check_names
from contactrec.compiled.hooks import Hook
from contactrec.compiled.jitted import is_jitted
from contactrec.dynamics.acceptance.declaring import USER_MODELS, CompiledUsers, PairHooks
from contactrec.dynamics.acceptance.fixed import fixed_chance
from contactrec.dynamics.acceptance.homophily import Homophily
from contactrec.dynamics.acceptance.jitted import user_model_hook
from contactrec.dynamics.acceptance.logistic import LogisticUsers
from contactrec.graph import Graph
from contactrec.network import Network, Split

UserModel = Callable[[Graph, int, int], float]
AcceptanceLike = str | float | Sequence[float] | UserModel


def declared_models(acceptance: AcceptanceLike) -> list[CompiledUsers]:
    """The declared model that `acceptance=` names, if it names one."""
    is_declared = isinstance(acceptance, str) and acceptance in USER_MODELS
    return USER_MODELS.choose([str(acceptance)] * is_declared)


def parse_acceptance(
    acceptance: Any, network: Network, split: Split, reciprocal: bool, slate: int | None
) -> tuple[PairHooks, UserModel | None]:
    """What `acceptance=` stands for: a compiled model or a Python one. Replay has neither."""
    if isinstance(acceptance, str):
        check_names("acceptance", [acceptance], ("replay", "logistic", "homophily", *USER_MODELS))
        if acceptance == "replay":
            split.check_replay()
        if acceptance == "logistic":
            acceptance = LogisticUsers.fit(network, split, reciprocal)
        elif acceptance == "homophily":
            acceptance = Homophily()
        else:
            return PairHooks(map(Hook, declared_models(acceptance))), None
    if type(acceptance) in (Homophily, LogisticUsers):  # a subclass may answer in its own way
        return PairHooks([acceptance.hook()]), None
    if is_jitted(acceptance):
        return PairHooks([user_model_hook(acceptance)]), None
    if callable(acceptance):
        return PairHooks(), acceptance
    return PairHooks([fixed_chance(acceptance, slate)]), None
