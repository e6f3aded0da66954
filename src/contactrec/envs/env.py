"""The Gymnasium environment."""

import operator
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from contactrec._utils.arguments import (
    check_count,
    check_index,
    check_indices,
    check_names,
    check_range,
)
from contactrec._utils.plugins import own_copy
from contactrec.compiled import Bound, Floats, Int32s
from contactrec.compiled.ahead import compiled_meanwhile
from contactrec.dynamics.acceptance import AcceptanceLike
from contactrec.dynamics.acceptance.declaring import PairHooks
from contactrec.dynamics.acceptance.replay import future_contacts
from contactrec.dynamics.base import check_dynamics
from contactrec.graph.labelling import Labelling
from contactrec.metrics import MAIN_METRICS
from contactrec.metrics.recommendations import Recommendations
from contactrec.network import NetworkLike, load_network
from contactrec.observations.layout import DEFAULT_LENGTH, Layout
from contactrec.observations.shortlist import MAX_CANDIDATES, PADDING, listed
from contactrec.observations.sources import ShortlistLike
from contactrec.rewards import RewardLike
from contactrec.rewards.declaring import portable_reward
from contactrec.rewards.payoff import parse_reward
from contactrec.simulation.foresight import foresee
from contactrec.simulation.measure import measure
from contactrec.simulation.settings import Settings
from contactrec.simulation.slate import Slate, step_slate
from contactrec.simulation.starting_state import starting_state
from contactrec.simulation.step import ACCEPTED, SKIP, compile_step, step
from contactrec.state.state import State

Observation = NDArray[np.float32]
_PASS = np.array([PADDING], np.int32)


def _read_only(name: str, source: str | None = None) -> Any:
    """An attribute that refuses a new value, which the compiled step would never see."""

    def refuse(env: Any, value: object) -> None:
        raise AttributeError(f"{name} cannot be assigned; make a new env with other arguments")

    return property(operator.attrgetter(source or f"_settings.{name}"), refuse)


class ContactRecEnv(gym.Env[Observation, Any]):
    """Recommend one contact to one user at a time, in a social graph that changes as they accept.

    ## Actions
    `Discrete(candidates)`: a row of the shortlist. With `candidates=None`, `Discrete(n_users)`:
    any user's index. Oneself, an existing contact, a pair already tried and an absent user are
    masked; a masked action is a wasted step, with reward 0. With `can_pass`, one more action,
    the last, recommends nobody.

    ## Observations
    `Box(-1, 1, (candidates, len(features)))`: a row for each candidate. With `candidates=None`,
    a vector about the current user; agents then read `graph`. With `can_pass`, a shortlist gets
    a last row, which has the user's columns and a 1 in the column `pass`.

    ## Episode end
    It terminates after `rounds` rounds, or earlier if nobody has anyone left. A round visits
    each user who has an edge in the starting graph once, in seeded random order.

    ## Info
    `user`, `contact` and `accepted` describe the step just taken. After a reset they are the
    first user, -1 and False.

    Args:
        network: "synthetic", "collegemsg", a path, a NetworkX graph or a `Network`.
        reward: A name, a function of a `Step`, or a dict of weights over those. A function,
            here or in `acceptance`, may be compiled with `numba.njit` or be `batched`.
        candidates: The length of the shortlist, or None for the whole network.
        acceptance: "replay" accepts a contact if the edge is among the split's future edges.
            Or a user model: "logistic", "homophily", a fixed chance such as 0.5 (with a slate,
            also a list with one for each place), or a function `(graph, user, contact)` that
            returns the chance of acceptance.
        split: "train", "validation" or "test".
        rounds: The number of rounds in an episode.
        reciprocal: False bars recommending a user's own followers.
        communities: A dict from user id to label, a label for each index, or the name of a user
            attribute. By default they are detected on the starting graph.
        groups: Labels like `communities`, or "degree", for the group metrics.
        fatigue: Each refusal in a row multiplies a user's chance of accepting by 1 - fatigue.
        growth: Each user's chance, between rounds, of following a contact's contact unprompted.
        slate: Recommend this many contacts a step. The action is then `MultiDiscrete`, the
            reward is their sum, and info has "contact-0", "accepted-0", "reward-0" and so on.
        features: The names of the observation's columns.
        shortlist: A dict of shares over sources, or a function `(graph, user)` that returns
            user indices, best first.
        dynamics: Objects that move the world, such as `Patience(4)`, or your own with any of the
            methods `reset(world)`, `after_step(world, step)` and `after_round(world)`.
        can_pass: Add the action that recommends nobody. No user is then skipped.
        turns_per_visit: How many turns in a row each user gets in each round.
        retry_dropped: Let an edge that was removed be recommended again.
        render_mode: "rgb_array", "human" or "ansi".

    Attributes:
        user: The index of the user whom the next action is for.
        round: The number of finished rounds.
        graph: A live, read-only view of the graph.
        past: The events before the cut, with any times and weights.
        n_episodes: How many episodes have begun.
        pass_action: The action that recommends nobody, or None without `can_pass`.
        paid_between_rounds: The part of the latest round's last reward that came after its step.
        task: The id of the task that the env was made as, if any.
        reward, acceptance, shortlist, dynamics: This env's own copies of those arguments. The other
            arguments are attributes too. None of them can be assigned.

    Examples:
        >>> env = gym.make("ContactRec-v0", reward="dgc", candidates=8)
        >>> observation, info = env.reset(seed=0)
        >>> observation.shape
        (8, 23)
        >>> observation, reward, terminated, truncated, info = env.step(0)
        >>> sorted(info)
        ['accepted', 'contact', 'user']

    References:
        A. Amor Mourelle, "Evolución de redes sociales con recomendación interactiva de
        contactos", master's thesis, UAM, 2020.
    """

    metadata = {"render_modes": ["rgb_array", "human", "ansi"], "render_fps": 4}  # noqa: RUF012

    task: str | None = None
    network, reward, acceptance = (
        _read_only("network", "_network"),
        *map(_read_only, ("reward", "acceptance")),
    )
    split, rounds, reciprocal = map(_read_only, ("split", "rounds", "reciprocal"))
    communities, groups, slate = map(_read_only, ("communities", "groups", "slate"))
    fatigue, growth = map(_read_only, ("fatigue", "growth"))
    dynamics, turns_per_visit = map(_read_only, ("dynamics", "turns_per_visit"))
    retry_dropped, layout, adds_users = map(_read_only, ("retry_dropped", "layout", "adds_users"))
    features = _read_only("features", "layout.features")
    shortlist = _read_only("shortlist", "layout.shortlist")
    can_pass = _read_only("can_pass", "layout.can_pass")
    user, round = _read_only("user", "_user"), _read_only("round", "_round")
    graph, past = _read_only("graph", "episode.graph"), _read_only("past", "episode.split.past")
    n_episodes = _read_only("n_episodes", "_n_episodes")
    pass_action = _read_only("pass_action", "_pass_action")

    def __init__(
        self,
        network: NetworkLike = "synthetic",
        *,
        reward: RewardLike = "acceptance",
        candidates: int | None = DEFAULT_LENGTH,
        acceptance: AcceptanceLike = "replay",
        split: str = "train",
        rounds: int = 10,
        reciprocal: bool = True,
        communities: Labelling | None = None,
        groups: Labelling | None = None,
        fatigue: float = 0.0,
        growth: float = 0.0,
        slate: int | None = None,
        features: Sequence[str] | None = None,
        shortlist: ShortlistLike | None = None,
        dynamics: Sequence[Any] = (),
        can_pass: bool = False,
        turns_per_visit: int = 1,
        retry_dropped: bool = False,
        render_mode: str | None = None,
    ) -> None:
        check_names("render_mode", filter(None, [render_mode]), self.metadata["render_modes"])
        self.render_mode = render_mode
        reward, acceptance, shortlist, dynamics = own_copy(
            (portable_reward(reward), acceptance, shortlist, check_dynamics(dynamics, can_pass))
        )
        layout = Layout.parse(candidates, features, shortlist, can_pass, bool(dynamics))
        length = layout.candidates or 0
        self._slate = (
            None if slate is None else check_count("slate", slate, length or MAX_CANDIDATES)
        )
        with compiled_meanwhile(step, compile_step):
            self._settings = Settings(
                rounds=check_count("rounds", rounds),
                network=load_network(network),
                layout=layout,
                reward=reward,
                acceptance=acceptance,
                split=split,
                reciprocal=reciprocal,
                communities=communities,
                groups=groups,
                fatigue=check_range("fatigue", fatigue, high=1),
                growth=check_range("growth", growth, high=1),
                slate=self._slate,
                dynamics=dynamics,
                turns_per_visit=check_count("turns_per_visit", turns_per_visit),
                retry_dropped=bool(retry_dropped),
            )
            self._network, self.episode = self._settings.with_newcomers(), self._settings.episode()
        self._user, self._round, self._n_episodes = PADDING, 0, 0
        self._live, self._has_shortlist = self.episode.live, length > 0
        self._contacts = self._live.observer.shortlist.contacts
        self._pass_action = (length or self.network.n_users) if can_pass else None
        self._n_actions = (length or self.network.n_users) + layout.can_pass
        self._last = (PADDING, PADDING, False, 0.0)
        self._slate_keys = [
            f"{name}-{place}"
            for place in range(self._slate or 0)
            for name in ("reward", "accepted", "contact")
        ]
        self._worth = PairHooks()
        self.paid_between_rounds = 0.0

        self.action_space = gym.spaces.Discrete(self._n_actions)
        if self.slate:
            self.action_space = gym.spaces.MultiDiscrete([self._n_actions] * self.slate)
        shape = (self._n_actions, len(self.features)) if length else (len(self.features),)
        self.observation_space = gym.spaces.Box(-1, 1, shape, np.float32)
        # SB3 saves the space with a model, so every model records what it was trained to read.
        vars(self.observation_space)["layout"] = layout.record(self.task)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin an episode from the starting graph. Returns the first observation and info."""
        super().reset(seed=seed)
        self.rewind(self.np_random)
        self.episode.begin()
        self._bind()
        self.catch_up()
        self._show(self.user, PADDING, False, 0.0)
        info = {"user": self.user, "contact": PADDING, "accepted": False}
        if self._slate:
            info |= zip(self._slate_keys, [0.0, False, PADDING] * self._slate, strict=True)
        return self._observation.copy(), info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Recommend a contact, or a slate, to the current user, and go on to the next turn."""
        episode, user = self.episode, self._user
        if not episode.is_running:
            raise gym.error.ResetNeeded("the episode is over or has not begun; call env.reset()")
        if self._slate:
            return self._step_slate(action)
        if type(action) is not int or not 0 <= action < self._n_actions:  # spares most a call
            action = self._checked(action)
        episode.is_running = False  # if the user's own code raises, the episode cannot go on
        reward, outcome, contact, self._user = self._step(action, True)
        episode.is_running = True
        if outcome > ACCEPTED:
            reward += self.finish_step(outcome)
        accepted = outcome & ACCEPTED > 0
        if self.render_mode:
            self._show(user, contact, accepted, reward)
        info = {"user": user, "contact": contact, "accepted": accepted}
        return self._observation.copy(), reward, not episode.is_running, False, info

    @property
    def candidates(self) -> Int32s | None:
        """Each action's user index, with -1 for padding and the pass; None if no shortlist."""
        if not self._has_shortlist:
            return None
        contacts = self._contacts
        return contacts.copy() if self._pass_action is None else np.concatenate([contacts, _PASS])

    @property
    def state(self) -> State:
        """All that a recommender may know, for agents written as numba kernels."""
        return self._live.state

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each action that is allowed now. At least one always is.

        With a slate, the mask is repeated for each place, as MaskablePPO expects.
        """
        mask = self._contacts != PADDING if self._has_shortlist else self._live.state.turn.allowed
        if self._pass_action is not None:
            mask = np.concatenate([mask & (self._live.state.turn.n_allowed > 0), [True]])
        return np.tile(mask, self._slate) if self._slate else mask.copy()

    def allowed_contacts(self, user: int) -> Int32s:
        """The indices of all who could be recommended to any present `user` now."""
        with self.episode.visiting(self._present(user)):
            turn = self.state.turn
            return np.flatnonzero(turn.allowed & (turn.n_allowed > 0)).astype(np.int32)

    def preview(self, user: int) -> tuple[Int32s, Observation]:
        """The contacts on offer and the observation, if it were the turn of `user` now.

        Padding is left out of both.
        """
        observer = self.episode.preview(self._present(user))
        contacts, rows = listed(observer.shortlist).copy(), observer.columns.observation
        if not self._has_shortlist:
            return self.allowed_contacts(user), rows[0].copy()
        return contacts, rows[: len(contacts)].copy()

    def future_contacts(self, user: int) -> Int32s:
        """Whom `user` really went on to follow in this split. Only an oracle may ask."""
        user = check_index("user", user, self.graph.n_users)
        return future_contacts(self._live.replay, user).view(np.int32)

    def foresee(self, user: int, contacts: Any) -> tuple[Floats, Floats]:
        """The true chance that `user` accepts each contact now, and what that would pay.

        Only an oracle may ask. Outside a task, the reward is that for the edge alone, before any
        dynamic reacts.
        """
        terms, functions = parse_reward(self.reward)
        reads_values = any({*term.requires} - {"groups"} for term in terms)
        if not self._worth.hooks and (functions or reads_values):
            raise ValueError(
                "what this reward would pay cannot be known beforehand; an oracle needs a task, "
                "or built-in rewards for acceptance or for the graph's metrics"
            )
        contacts = check_indices("the contacts are", contacts, self.graph.n_users)
        return foresee(self.episode, self._worth, self._present(user), contacts)

    def rehearsal(self) -> "ContactRecEnv":
        """An env like this one that replays the last fifth of its past, for an agent to learn in.

        It holds nothing from the cut on.
        """
        past = self._settings.network.only(self.past)
        try:
            starting_state(past, "test", self.reciprocal, quiet=True)
        except ValueError as error:
            raise ValueError(
                "the past has too few edges or distinct times to learn from; "
                "use an agent that needs no practice, such as adamic-adar"
            ) from error
        options = {field.name: getattr(self._settings, field.name) for field in fields(Settings)}
        options |= vars(options.pop("layout"))
        options |= {"network": past, "split": "test", "slate": None}
        if not self.task:  # a task's users are part of its rules
            options["acceptance"] = "replay"
        return ContactRecEnv(**options)

    def metrics(self, *names: str) -> dict[str, float]:
        """The current values of the named metrics, or of the eight main ones.

        All are quick but "rd" and "rae", which search the whole graph.
        """
        return measure(self._live, self.graph, names or MAIN_METRICS)

    def recommendations(self) -> Recommendations:
        """The totals so far. `(later - earlier).metrics()` gives aew, ltn and pgc in between."""
        return self.state.recommendations()

    def render(self) -> Any:
        from contactrec.envs.render import render

        return render(self.render_mode, self.graph, *self._last) if self.render_mode else None

    def close(self) -> None:
        if self.render_mode == "human":
            from contactrec.envs.render import close_window

            close_window()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_step"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def rewind(self, generator: np.random.Generator) -> None:
        """Go back to before the first turn of a new episode, for `reset` or for `UserStreams`."""
        self._n_episodes += 1
        self.episode.rewind(generator)

    def finish_step(self, outcome: int) -> float:
        """Finish a compiled step, whether this env or a vector env took it.

        Returns what is paid for the changes between rounds.
        """
        self.paid_between_rounds = self.episode.finish_step(outcome)
        self.catch_up()
        return self.paid_between_rounds

    def catch_up(self) -> None:
        """Read the user and the round from the simulation, which a vector env may have moved."""
        self._user, self._round = self.state.turn.user, self.state.turn.round

    def _bind(self) -> None:
        """Set the shortcuts that `step` uses, which a copy cannot inherit."""
        observation = self._live.observer.columns.observation
        self._observation = observation if self._has_shortlist else observation[0]
        self._step = Bound(step, (self.episode.stepper,), (0, True))
        if self._slate:
            self._places = Slate.of(self._slate, self._n_actions)
            self._step = Bound(step_slate, (self.episode.stepper, self._places), (0,))

    def _checked(self, action: Any) -> int:
        try:
            if 0 <= (index := operator.index(action)) < self._n_actions or index == SKIP:
                return index
        except TypeError:
            pass
        raise ValueError(
            f"the action {action!r} is outside {self.action_space}; "
            f"use an integer from 0 to {self._n_actions - 1}"
        )

    def _present(self, user: int) -> int:
        if not self.state.turn.is_present[check_index("user", user, self.graph.n_users)]:
            raise ValueError(f"{user!r} is not the index of a user who is present in this split")
        return int(user)

    def _step_slate(self, actions: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        places, episode, user = self._places, self.episode, self._user
        if getattr(actions, "dtype", None) != np.int64 or actions.shape != places.actions.shape:
            actions = self._checked_slate(actions)
        places.actions[:] = actions
        episode.is_running, place = False, 0
        while (done := self._step(place))[0] < len(actions):
            if (place := done[0]) < 0:
                episode.is_running = True
                self._checked_slate(actions)
            self.state.make_room()
        _, reward, outcome, contact, self._user = done
        episode.is_running = True
        if outcome > ACCEPTED:
            reward += self.finish_step(outcome)
        accepted = outcome & ACCEPTED > 0
        if self.render_mode:
            self._show(user, contact, accepted, reward)
        info = {"user": user, "contact": contact, "accepted": accepted}
        info.update(zip(self._slate_keys, places.answers(), strict=False))
        return self._observation.copy(), reward, not episode.is_running, False, info

    def _checked_slate(self, actions: Any) -> list[int]:
        if np.shape(actions) != (self.slate,):
            raise ValueError(f"the action {actions!r} is no slate; give {self.slate} integers")
        return [*map(self._checked, actions)]

    def _show(self, user: int, contact: int, accepted: bool, reward: float) -> None:
        self._last = (user, contact, accepted, reward)
        if self.render_mode == "human":
            self.render()
