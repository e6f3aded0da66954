"""The world as a dynamic sees it, and the running of the dynamics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from contactrec._utils.arguments import check_count, check_indices
from contactrec.compiled import Bools, Floats, Indices, Int32s, Ints, frozen, kernel
from contactrec.dynamics.base import BuiltIn
from contactrec.graph import Graph
from contactrec.graph.values import BadCall, Values
from contactrec.network import Split
from contactrec.rewards.step import Step
from contactrec.state.changes import add_users, change_edges, remove_users
from contactrec.state.state import State


class World:
    """What a dynamic's methods are given, to read and to change.

    Wherever a method takes a user, it also takes an array of users, which is much quicker than
    a call for each. A call that cannot be carried out raises a ValueError that names the dynamic.

    Attributes:
        graph: The live `Graph`.
        values: Named arrays with a number for each user. Rewards, user models and metrics read
            them as `graph.values`, and `features=` can name "mood" as "user-mood" and
            "contact-mood".
        rng: The dynamic's own seeded NumPy generator.
        newcomers: The indices that were reserved for the dynamic by its `n_newcomers(rounds)`.
        split: The env's split, future and all.
        state: The `State`, for kernels.
        seed: The episode's seed for the built-in dynamics' kernels.

    Examples:
        >>> import contactrec
        >>> class Tidy:
        ...     def after_round(self, world):
        ...         world.remove_edge(*world.graph.edges()[0])
        >>> env = contactrec.ContactRecEnv(dynamics=[Tidy()], can_pass=True, rounds=3)
        >>> n_edges, _ = env.graph.n_edges, env.reset(seed=0)
        >>> while not env.step(env.pass_action)[2]:
        ...     pass
        >>> n_edges - env.graph.n_edges
        3
    """

    rng: np.random.Generator
    newcomers: Int32s
    seed: int

    def __init__(
        self, state: State, graph: Graph, values: Values, split: Split, dynamics: Sequence[Any]
    ) -> None:
        self.state, self.graph, self.values, self.split = state, graph, values, split
        self._dynamics = dynamics
        self._reserved = _reserved_indices(dynamics, state.turn.rounds, graph.n_users)
        self._last_group = int(state.tracked.groups.group.max(initial=0))
        self._joined: list[Indices] = []
        self._is_open = False  # a change at any other time would pull the graph from under a step

    @property
    def round(self) -> int:
        """The round that is under way or has just ended, counted from 0."""
        return self.state.turn.round

    @property
    def rounds(self) -> int:
        return self.state.turn.rounds

    @property
    def active(self) -> np.ndarray:
        """For each user, whether they are present and have not left."""
        return frozen(self.state.turn.is_active.view())

    def attribute(self, name: str) -> Floats:
        """A copy of a user attribute of the network, as numbers; 0 for absent users who lack it."""
        if name not in self.split.attributes:
            known = ", ".join(self.split.attributes) or "none"
            raise BadCall(f"the network has no user attribute {name!r}; it has {known}")
        try:
            numbers = self.split.attributes[name].astype(float)
        except (TypeError, ValueError) as error:
            raise BadCall(f"the user attribute {name!r} must hold numbers: {error}") from None
        for user in self.split.present[np.isnan(numbers[self.split.present])][:1]:
            raise BadCall(f"user {self.graph.labels.item(user)!r} lacks the attribute {name!r}")
        return np.where(np.isnan(numbers), 0.0, numbers)

    def add_edge(self, user: Any, contact: Any) -> None:
        """Make `user` follow `contact`. It earns no reward for acceptance."""
        self._change(user, contact, is_removal=False)

    def remove_edge(self, user: Any, contact: Any) -> None:
        """Make `user` stop following `contact`. The pair then counts as tried."""
        self._change(user, contact, is_removal=True)

    def join(self, user: Any, group: Any = None) -> None:
        """Make an absent user present, and if `group` is given a member of that `graph.group`.

        They get turns from the next round, and the community of their first contact.
        """
        given = self._checked(user, present=False)
        if group is not None:
            self.state.tracked.groups.on_joining[given] = self._checked_groups(group, len(given))
        users = np.unique(given).view(np.uint32)
        if len(users):
            add_users(self.state, users)
            self._joined.append(users)
            for dynamic in self._dynamics:
                if isinstance(dynamic, BuiltIn):
                    dynamic.after_join(self, users)

    def leave(self, user: Any) -> None:
        """Make a user stop answering. They keep their edges and turns, but can only pass."""
        users = self._checked(user, present=True)
        if not self.state.turn.can_pass:
            raise BadCall("a user who leaves can only pass; make the env with can_pass=True")
        self.state.turn.is_active[users] = False

    def delete(self, user: Any) -> None:
        """Make a user leave, remove their edges, and make them absent."""
        users = np.unique(self._checked(user, present=True))
        if len(users) == len(self.graph.present):
            raise BadCall("that would delete every user; keep at least one")
        self.leave(users)
        for one in users.tolist():
            self.remove_edge(one, self.graph.successors(one))
            self.remove_edge(self.graph.predecessors(one), one)
        remove_users(self.state, users.view(np.uint32))

    def begin_episode(self, seed: int) -> None:
        """For the episode: seed every dynamic's stream, and call its `reset`."""
        self.seed = seed
        self._rngs = np.random.default_rng(seed).spawn(len(self._dynamics))
        self._joined.clear()
        self.values.clear()
        self._run("reset")
        if missing := self.values.missing():
            raise ValueError(
                f"the env reads the values {missing[0]!r}, but no dynamic sets them in its reset; "
                "check the names in features=, or add the dynamic that sets them"
            )
        self._settle()

    def end_step(self, step: Step) -> None:
        """For the episode: call every `after_step`."""
        self._run("after_step", step)
        self._count_opinions()

    def end_round(self) -> None:
        """For the episode: call every `after_round`."""
        self.state.turn.clock = self.round + 1
        self._run("after_round")
        self._settle()
        self.state.turn.place = len(self.state.turn.order) - 1

    def _run(self, method: str, *arguments: Any) -> None:
        """Call this method of every dynamic that has it."""
        for dynamic, rng, newcomers in zip(self._dynamics, self._rngs, self._reserved, strict=True):
            if function := getattr(dynamic, method, None):
                self.rng, self.newcomers, self._is_open = rng, newcomers, True
                try:
                    function(self, *arguments)
                    if not isinstance(dynamic, BuiltIn):
                        self.values.check_finite()
                except BadCall as error:
                    raise ValueError(f"{type(dynamic).__name__}.{method}: {error}") from error
                finally:
                    self._is_open = False

    def _settle(self) -> None:
        """Give turns to those who have joined, and count opinions afresh."""
        turn = self.state.turn
        if self._joined:
            is_new = np.zeros(self.graph.n_users, bool)
            is_new[np.concatenate(self._joined)], is_new[turn.order] = True, False
            turn.order = np.append(turn.order, np.flatnonzero(is_new).astype(np.uint32))
            self._joined.clear()
        self._count_opinions()

    def _count_opinions(self) -> None:
        if "opinion" in self.values:
            self.state.tracked.opinions.recount(self.values["opinion"][self.graph.present])

    def _checked(self, user: Any, present: bool) -> Int32s:
        if not self._is_open:
            raise RuntimeError(
                "the world can be changed only in a dynamic's reset, after_step or after_round"
            )
        users, is_present = np.array(user, ndmin=1), self.state.turn.is_present
        is_flat_integers = users.dtype.kind == "i" and users.ndim == 1
        if is_flat_integers and _are_all(is_present, users.astype(np.int64), present):
            return users.astype(np.int32)  # NumPy's checks below take ten times as long
        try:
            users = check_indices("unknown user in", users, self.graph.n_users)
        except ValueError as error:
            raise BadCall(str(error)) from None
        for wrong in users[is_present[users] != present][:1]:
            problem = "is absent; they must join first" if present else "is present already"
            raise BadCall(f"user {wrong} {problem}")
        return users

    def _checked_groups(self, group: Any, n_users: int) -> Int32s:
        if self.graph.group is None:
            raise BadCall("a user can join a group only if the env has groups=")
        groups, last = np.asarray(group), self._last_group
        is_known = groups.dtype.kind in "biu" and ((groups >= 0) & (groups <= last)).all()
        if groups.shape not in ((), (n_users,)) or (groups.size and not is_known):
            raise BadCall(
                f"group is {group!r}; give a number from 0 to {last}, or one for each user"
            )
        return groups

    def _change(self, user: Any, contact: Any, is_removal: bool) -> None:
        users, contacts = self._checked(user, present=True), self._checked(contact, present=True)
        if isinstance(user, int | np.integer):
            users = users.repeat(len(contacts))
        elif isinstance(contact, int | np.integer):
            contacts = contacts.repeat(len(users))
        if len(users) != len(contacts):
            raise BadCall(f"got {len(users)} users and {len(contacts)} contacts; give as many")
        if change_edges(self.state, users, contacts, np.full(len(users), is_removal)) < len(users):
            edge = f"the edge {users[0]} > {contacts[0]}" if len(users) == 1 else "one of the edges"
            problem = "is not there" if is_removal else "is there already, or is a loop"
            raise BadCall(f"{edge} {problem}; ask world.graph.has_edge first")


@kernel
def _are_all(flags: Bools, users: Ints, value: bool) -> bool:
    """Whether all `users` are indices into `flags`, and have this `value` there."""
    n_good = 0
    for user in users:
        n_good += 0 <= user < len(flags) and flags[user] == value
    return n_good == len(users)


def count_newcomers(dynamics: Sequence[Any], rounds: int) -> list[int]:
    """How many indices each dynamic wants reserved."""
    counts = [one.n_newcomers(rounds) if hasattr(one, "n_newcomers") else 0 for one in dynamics]
    return [
        count and check_count(f"{type(dynamic).__name__}.n_newcomers", count)
        for dynamic, count in zip(dynamics, counts, strict=True)
    ]


def _reserved_indices(dynamics: Sequence[Any], rounds: int, n_users: int) -> list[Int32s]:
    counts = count_newcomers(dynamics, rounds)
    indices = frozen(np.arange(n_users - sum(counts), n_users, dtype=np.int32))
    return np.split(indices, np.cumsum(counts, dtype=int))[:-1]
