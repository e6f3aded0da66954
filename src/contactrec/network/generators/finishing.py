"""What the generators of networks without a history share."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.network.events import Events
from contactrec.network.network import Network


def without_future(
    labels: NDArray[Any], edges: Events, note: str, attributes: dict[str, NDArray[Any]]
) -> Network:
    """A directed network of `edges` between indices, which every split takes whole."""
    everyone = np.ones(len(labels), bool)
    network = Network(labels, True, edges.edges(), None, everyone, notes=(note,))
    return replace(network, attributes=attributes, has_future=False)


def count_minority(share: float, n_users: int) -> int:
    """How many users make up a minority with this share."""
    if not 0 < (count := round(share * n_users)) < n_users:
        raise ValueError(
            f"minority_share is {share:g}, which leaves one group empty among {n_users:,} users; "
            "use a share further from 0 and 1"
        )
    return count
