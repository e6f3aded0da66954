"""User models: the chance that a user accepts a contact."""

from collections.abc import Callable

from contactrec._utils.arguments import check_names
from contactrec.dynamics.acceptance.declaring import USER_MODELS
from contactrec.dynamics.acceptance.homophily import Homophily
from contactrec.dynamics.acceptance.logistic import LogisticUsers
from contactrec.graph import Graph
from contactrec.network import Network, Split

UserModel = Callable[[Graph, int, int], float]
AcceptanceLike = str | UserModel


def parse_acceptance(
    acceptance: AcceptanceLike, network: Network, split: Split, reciprocal: bool
) -> UserModel | None:
    """The Python user model that `acceptance=` stands for; None for replay or a compiled one."""
    if callable(acceptance):
        return acceptance
    check_names("acceptance", [acceptance], ("replay", "logistic", "homophily", *USER_MODELS))
    if acceptance == "logistic":
        return LogisticUsers.fit(network, split, reciprocal)
    return Homophily() if acceptance == "homophily" else None
