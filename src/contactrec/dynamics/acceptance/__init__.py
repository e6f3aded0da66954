"""Whether a user accepts a recommended contact: by replay, or by a model of users."""

from contactrec.dynamics.acceptance.homophily import Homophily
from contactrec.dynamics.acceptance.logistic import LogisticUsers
from contactrec.dynamics.acceptance.models import AcceptanceLike, UserModel, parse_acceptance

__all__ = ["AcceptanceLike", "Homophily", "LogisticUsers", "UserModel", "parse_acceptance"]
