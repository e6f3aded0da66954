"""Sort the present users into classes by labels that the user gives."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Indices, Int32s, frozen
from contactrec.network import Network
from contactrec.network.labels import as_ids, index_ids

Labelling = str | Mapping[Any, Hashable] | Sequence[Hashable] | NDArray[Any]


def classify(
    network: Network, present: Indices, given: Labelling, argument: str
) -> tuple[NDArray[Any], Int32s]:
    """The distinct labels of present users, and each user's place in them; -1 if absent.

    `given` is an attribute's name, a dict by user id, or a label for each index.
    """
    ids, labels = network.labels[present].tolist(), labels_of(network, present, given, argument)
    for id_, label in zip(ids, labels, strict=True):
        if label is None or label != label:
            raise ValueError(f"{argument}= has no label for user {id_!r}; give everyone one")
    classes = np.full(network.n_users, -1, np.int32)
    names, (classes[present],) = index_ids(as_ids(labels))
    is_flag = all(isinstance(label, bool | np.bool_) for label in labels)
    return names.astype(bool) if is_flag else names, frozen(classes)


def labels_of(network: Network, users: Indices, given: Labelling, argument: str) -> list[Any]:
    """The labels of some users, with None for any that a dict lacks."""
    source: Any = network.attribute(given) if isinstance(given, str) else given
    if hasattr(source, "keys"):
        return [source.get(id_) for id_ in network.labels[users].tolist()]
    if len(source) != network.n_users:
        raise ValueError(
            f"{argument}= has {len(source):,} labels for {network.n_users:,} users; give one for "
            "each of network.labels, or a dict from user id to label"
        )
    return list(np.fromiter(source, object)[users].tolist())


def by_id(network: Network, given: Labelling | None, argument: str) -> Labelling | None:
    """`given` in a form that still holds once indices have been reserved for newcomers."""
    if given is None or isinstance(given, str) or hasattr(given, "keys"):
        return given
    labels = labels_of(network, np.arange(network.n_users, dtype=np.uint32), given, argument)
    return dict(zip(network.labels.tolist(), labels, strict=True))
