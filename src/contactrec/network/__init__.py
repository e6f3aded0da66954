"""Networks and their splits: immutable, and shared between environments."""

from contactrec.network.catalogue import GENERATORS, NetworkLike, load_network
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
    "load_network",
    "read_network",
    "split_network",
    "synthetic_network",
]
