"""Gymnasium's conventions for the actions and infos of a vector env."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contactrec.compiled import Bools, Ints

Infos = dict[str, Any]


def take_actions(actions: NDArray[Any], ours: Ints, n_actions: int) -> None:
    """Copy the caller's actions into `ours`, or raise if they are outside the space."""
    actions = np.asarray(actions)
    if actions.shape == ours.shape and actions.dtype.kind in "iu":
        ours[:] = actions
        if not np.count_nonzero(ours.view(np.uint64) >= n_actions):
            return
    raise ValueError(
        f"the actions {actions!r} are outside the space; "
        f"give {len(ours)} integers from 0 to {n_actions - 1}"
    )


def masked_infos(step: Any, everyone: Bools, valid: Bools | None = None) -> Infos:
    """Each key has a mask, and is zero where that is false. `step` holds the three arrays."""
    infos = {
        "user": step.users.copy(),
        "contact": step.contacts.copy(),
        "accepted": step.accepted.copy(),
    }
    if valid is not None:
        infos = {key: values * valid for key, values in infos.items()}
    mask = everyone if valid is None else valid
    return infos | {"_user": mask.copy(), "_contact": mask.copy(), "_accepted": mask.copy()}


def final_infos(observations: Sequence[Any] | NDArray[Any], infos: Infos, ended: Bools) -> Infos:
    """What a reset in the same step would otherwise hide."""
    last = np.full(len(ended), None, object)
    for number in np.flatnonzero(ended).tolist():
        last[number] = observations[number].copy()
    return {
        "final_obs": last,
        "_final_obs": ended.copy(),
        "final_info": infos,
        "_final_info": ended.copy(),
    }
