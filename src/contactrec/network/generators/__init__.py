"""Seeded models that make networks with chosen groups, communities and homophily."""

from collections.abc import Callable

from contactrec.network.generators.dpah import dpah_network
from contactrec.network.generators.lfr import lfr_network
from contactrec.network.generators.rewired import rewired_network
from contactrec.network.network import Network
from contactrec.network.synthetic import synthetic_network

# Each takes its settings as keywords, `seed` among them.
GENERATORS: dict[str, Callable[..., Network]] = {
    "synthetic": synthetic_network,
    "dpah": dpah_network,
    "lfr": lfr_network,
    "rewired": rewired_network,
}

__all__ = ["GENERATORS", "dpah_network", "lfr_network", "rewired_network"]
