"""Rewards and user models that take the steps of all a vector env's copies in one call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import update_wrapper
from typing import Any

import numpy as np

from contactrec._utils.arguments import check_indices, checked_number
from contactrec.compiled import Bools, Floats, Ints, kernel
from contactrec.compiled.structs import address, struct_at
from contactrec.graph import Graph
from contactrec.graph.adjacency import IN, OUT, Adjacency, degree
from contactrec.rewards.step import MetricLike, Step


class Graphs:
    """The graph of each copy of an env."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.graphs = graphs
        self.addresses = np.array([address(graph.adjacency) for graph in graphs])


@dataclass
class Pairs:
    """What a `batched` user model is given: an entry for each user who is about to answer.

    Attributes:
        user: The indices of the users.
        contact: The indices of the contacts recommended to them.
        copy: Which of a vector env's copies each entry comes from; 0 in a single env.

    Examples:
        >>> import contactrec
        >>> @batched
        ... def star_struck(pairs):
        ...     return np.where(pairs.in_degree(pairs.contact) > 50, 1.0, 0.0)
        >>> env = contactrec.ContactRecEnv(acceptance=star_struck, shortlist="popular")
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[1]
        1.0
    """

    user: Ints
    contact: Ints
    copy: Ints
    _graphs: Graphs = field(repr=False)

    @property
    def graphs(self) -> list[Graph]:
        """Each entry's graph."""
        return [self._graphs.graphs[number] for number in self.copy.tolist()]

    def in_degree(self, users: Ints) -> Ints:
        """The number of followers of one user for each entry, in that entry's graph."""
        return self._degrees(users, IN)

    def out_degree(self, users: Ints) -> Ints:
        """The number of contacts of one user for each entry, in that entry's graph."""
        return self._degrees(users, OUT)

    def _degrees(self, users: Ints, side: int) -> Ints:
        first = self._graphs.graphs[0]
        degrees = check_indices("the users are", users, first.n_users).astype(np.int64)
        if len(degrees) != len(self.copy):
            raise ValueError(f"got {len(degrees)} users; give one for each of {len(self.copy)}")
        _replace_by_degrees(first.adjacency, self._graphs.addresses[self.copy], degrees, side)
        return degrees


@dataclass
class Steps(Pairs):
    """What a `batched` reward is given: the members of `Pairs`, after the answers, and these.

    Attributes:
        accepted: Whether each edge joined its graph.

    Examples:
        >>> import contactrec
        >>> effort = batched(lambda steps: steps.accepted - 0.25)
        >>> env = contactrec.ContactRecEnv(reward=effort, acceptance=lambda *pair: 1)
        >>> _ = env.reset(seed=0)
        >>> env.step(0)[1]
        0.75
    """

    accepted: Bools
    _deltas: Callable[[MetricLike], Sequence[float]] | None = field(repr=False)

    def delta(self, metric: MetricLike) -> Floats:
        """`Step.delta` for each entry, which is worked out one entry at a time."""
        if self._deltas is None:
            raise RuntimeError(
                "these Steps are over and the graphs have moved on; "
                "call steps.delta inside the reward function, and keep the numbers"
            )
        return np.array(self._deltas(metric))


class Batched:
    """A function of `Steps` or `Pairs`. A single env calls it with a batch of one."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function
        update_wrapper(self, function, updated=())

    def __deepcopy__(self, memo: dict[int, Any]) -> "Batched":
        return self  # one function serves all copies

    def __call__(self, subject: Step | Graph, user: int = 0, contact: int = 0) -> float:
        first = np.zeros(1, np.int64)
        if isinstance(subject, Graph):
            pairs = Pairs(first + user, first + contact, first, Graphs([subject]))
            return self.of_batch(pairs).item()
        ends = first + subject.user, first + subject.contact
        accepted, graphs = np.array([subject.accepted]), Graphs([subject.graph])
        steps = Steps(*ends, first, graphs, accepted, lambda metric: [subject.delta(metric)])
        return self.of_batch(steps).item()

    def of_batch(self, batch: Pairs) -> Floats:
        """The function's answer, checked: finite rewards for `Steps`, and chances for `Pairs`."""
        size, values = len(batch.user), np.asarray(self.function(batch))
        if values.shape != (size,) or values.dtype.kind not in "biuf":
            raise TypeError(
                f"{getattr(self, '__qualname__', self.function)} returned {values.dtype} of shape "
                f"{values.shape}; it must return a number for each of the batch's {size} entries"
            )
        for extreme in (values.min(), values.max()):
            checked_number(extreme, self.function, is_chance=not isinstance(batch, Steps))
        return values.astype(np.float64)


def batched(function: Callable[[Any], Any]) -> Batched:
    """Mark a reward or a user model as taking a whole batch, and returning an array.

    A vector env calls it once in each step, for all copies that put a contact to a user. A reward
    gets `Steps`, and a user model gets `Pairs`. All copies share the one function, which is
    neither copied nor reset.

    Examples:
        >>> import gymnasium as gym
        >>> @batched
        ... def for_the_unknown(steps):
        ...     return steps.accepted / (1 + steps.in_degree(steps.contact))
        >>> envs = gym.make_vec("ContactRec-v0", num_envs=4, reward=for_the_unknown)
        >>> _ = envs.reset(seed=0)
        >>> envs.step([0, 0, 0, 0])[1].shape
        (4,)
        >>> envs.close()
    """
    if not callable(function):
        raise TypeError(f"batched takes a function, not {function!r}")
    return Batched(function)


@kernel
def _replace_by_degrees(example: Adjacency, graphs: Ints, users: Ints, side: int) -> None:
    for entry in range(len(users)):
        users[entry] = degree(struct_at(example, graphs[entry]), users[entry], side)
