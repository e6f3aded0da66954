"""Fair lists that a user builds from nothing but a provider's pages (Sato, 2022)."""

from contactrec_agents.userside.agents import Consul, FairOracle, PrivateRank, PrivateWalk
from contactrec_agents.userside.methods import consul, fair_top, private_rank, private_walk
from contactrec_agents.userside.quotas import FairList, Membership
from contactrec_agents.userside.recovery import alignment_error, recover_embedding

__all__ = [
    "Consul",
    "FairList",
    "FairOracle",
    "Membership",
    "PrivateRank",
    "PrivateWalk",
    "alignment_error",
    "consul",
    "fair_top",
    "private_rank",
    "private_walk",
    "recover_embedding",
]
