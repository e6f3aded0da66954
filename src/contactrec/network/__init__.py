"""Networks and their splits: immutable, and shared between environments."""

from contactrec.network.catalogue import NetworkLike, load_network
from contactrec.network.generators import GENERATORS, dpah_network, lfr_network, rewired_network
from contactrec.network.network import Network
from contactrec.network.reading import read_network
from contactrec.network.splits import Split, split_network
from contactrec.network.synthetic import synthetic_network
from contactrec.network.timeline import Timeline

__all__ = [
    "GENERATORS",
    "Network",
    "NetworkLike",
    "Split",
    "Timeline",
    "dpah_network",
    "lfr_network",
    "load_network",
    "read_network",
    "rewired_network",
    "split_network",
    "synthetic_network",
]
