"""Many copies of the environment, stepped in one compiled call."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, cast

import gymnasium as gym
import numba
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from contactrec._utils.arguments import check_count
from contactrec.compiled import Bools, Floats, Ints
from contactrec.compiled.structs import address
from contactrec.envs.batch import Batch, crew_for, resolve_all
from contactrec.envs.batched_calls import BatchedCalls
from contactrec.envs.conventions import Infos, final_infos, masked_infos, take_actions
from contactrec.envs.env import ContactRecEnv, Observation
from contactrec.envs.tasks import make_env
from contactrec.network import NetworkLike, load_network
from contactrec.observations.shortlist import PADDING
from contactrec.rewards.declaring import reward_terms
from contactrec.simulation.step import ACCEPTED, COMPILED_CHANCE

_PER_PROCESS = ("_batch", "_crew", "_steppers", "_batched")


class ContactRecVectorEnv(VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """What `gym.make_vec("ContactRec-v0")` builds. It matches `SyncVectorEnv` step for step.

    Functions written in Python are called on the caller's thread, in the order of the copies, or
    once for all of them if they are `batched`.

    Args:
        num_envs: The number of copies.
        network: As for `ContactRecEnv`.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its value.
        max_episode_steps: Truncate each episode after this many steps. None or -1 sets no limit.
        threads: The most threads that share the copies; by default, one for each core. While
            sharing is slower, as when the cores are busy, one thread steps them all.
        copy: Accepted as by `SyncVectorEnv`. Observations are new arrays either way.
        disable_env_checker: Accepted as by `gym.make`. The copies have no checker either way.
        options: The other arguments of `ContactRecEnv`, except `slate`, and `task` for a task's id.

    Examples:
        >>> envs = gym.make_vec("ContactRec-v0", num_envs=2, max_episode_steps=1)
        >>> observations, infos = envs.reset(seed=0)
        >>> observations, rewards, terminated, truncated, infos = envs.step([0, 0])
        >>> truncated.tolist()
        [True, True]
        >>> envs.close()
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        network: NetworkLike = "synthetic",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        copy: bool = True,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        if options.get("slate") or options.get("render_mode") == "human":
            raise ValueError("slate= and render_mode='human' need vectorization_mode='sync'")
        self.num_envs = check_count("num_envs", num_envs, 100_000)
        self.max_episode_steps = (
            None
            if max_episode_steps in (None, -1)
            else check_count("max_episode_steps", max_episode_steps, 2**63 - 1)
        )
        threads = numba.config.NUMBA_NUM_THREADS if threads is None else threads
        self._n_threads = min(check_count("threads", threads), num_envs)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        network = load_network(network)
        self.envs = [make_env(network, **options) for _ in range(num_envs)]
        self.render_mode = self.envs[0].render_mode
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._n_actions = int(cast(Discrete, self.single_action_space).n)
        self._is_over = np.ones(num_envs, bool)
        self._has_begun = np.zeros(num_envs, bool)
        self._n_steps = np.zeros(num_envs, np.int64)
        self._bind()

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        """Each copy's generator."""
        return self.get_attr("np_random")

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        """Each copy's seed."""
        return self.get_attr("np_random_seed")

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Infos | None = None
    ) -> tuple[Observation, Infos]:
        """An integer seed gives the copies seed, seed + 1 and so on."""
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, Sequence):
            seeds = seed
        elif seed is not None:
            seeds = range(seed, seed + self.num_envs)
        chosen = np.array((options or {}).get("reset_mask", [True] * self.num_envs), bool)
        if not len(seeds) == len(chosen) == self.num_envs:
            raise ValueError(
                f"give one seed and one reset_mask entry for each of {self.num_envs} envs"
            )
        for number in np.flatnonzero(chosen).tolist():
            self._restart(number, seeds[number])
        return self._observations(), self._infos(chosen)

    def step(self, actions: NDArray[Any]) -> tuple[Observation, Floats, Bools, Bools, Infos]:
        """Step every copy with its action."""
        batch = self._batch
        if np.count_nonzero(self._is_over) and not (
            self.autoreset_mode == AutoresetMode.NEXT_STEP and self._has_begun.all()
        ):
            raise gym.error.ResetNeeded("an episode is over or has not begun; call reset()")
        take_actions(actions, batch.actions, self._n_actions)
        observations = np.empty(self._shape, np.float32)
        batch.observations = observations.reshape(self.num_envs, -1)
        if not self.render_mode:
            try:
                self._crew.run() if self._batched is None else self._step_in_halves(self._batched)
            except Exception:
                self._abandon()
                raise
            is_unfinished = batch.outcomes > ACCEPTED
        else:
            self._step_one_by_one()
            is_unfinished = self._everyone
        self._n_steps += 1
        terminated, truncated = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, bool)
        if self.max_episode_steps:
            truncated = (self._n_steps >= self.max_episode_steps) & ~self._is_over
            is_unfinished = is_unfinished | truncated
        unfinished = is_unfinished.nonzero()[0]
        try:
            finals = self._finish(unfinished, terminated, truncated) if len(unfinished) else {}
        except Exception:
            self._abandon()
            raise
        return observations, batch.rewards.copy(), terminated, truncated, self._infos() | finals

    def stagger(self) -> Observation:
        """After a reset, spread the copies evenly over an episode, and return their observations.

        Otherwise they would all be in the same round, and on a large network training could end
        before any had seen the later ones. The skipped steps take the shortlist's first row, and
        count towards `max_episode_steps`.
        """
        if self._is_over.any() or self._n_steps.any():
            raise gym.error.ResetNeeded("stagger() must directly follow a reset of every copy")
        first = self.envs[0]
        length = first.rounds * first.turns_per_visit * len(first.state.turn.order)
        length = min(length, self.max_episode_steps or length)
        self._n_steps[:] = np.arange(self.num_envs) * (length // self.num_envs)
        parts = [
            first.acceptance,
            first.shortlist,
            *(term for term, _ in reward_terms(first.reward)),
        ]
        if any(map(callable, parts)) or first.dynamics or self.render_mode:
            self._play_skipped_steps()
        else:
            self._copy_skipped_steps()
        return self._observations()

    @property
    def episode_steps(self) -> Ints:
        """How many steps each copy's episode has had, including any that `stagger` skipped."""
        return self._n_steps.copy()

    def action_masks(self) -> NDArray[np.bool_]:
        """A row for each copy, with True for each allowed action."""
        return np.stack([env.action_masks() for env in self.envs])

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each copy's attribute, such as "user", or the result of its method, such as "metrics"."""
        for env in self.envs:
            env.catch_up()
        values = (getattr(env, name) for env in self.envs)
        return tuple(
            value(*arguments, **keywords) if callable(value) else value for value in values
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give every copy the same value, or each its own from a list or tuple."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise ValueError(
                f"got {len(values)} values for {self.num_envs} envs; give one for each"
            )
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def close_extras(self, **keywords: Any) -> None:
        if hasattr(self, "_crew"):  # Gymnasium 1.2 also closes an env whose __init__ raised
            self._crew.close()
            for env in self.envs:
                env.close()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _PER_PROCESS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def _bind(self) -> None:
        """Point the batch at this process's simulations."""
        lives, n_envs = [env.episode.live for env in self.envs], self.num_envs
        for part in range(self._n_threads):  # shared scratch space stays in the thread's cache
            first, last = (end * n_envs // self._n_threads for end in (part, part + 1))
            for live in lives[first + 1 : last]:
                live.share_scratch(lives[first])
        self._shape = (n_envs, *(self.single_observation_space.shape or ()))
        self._everyone = np.ones(n_envs, bool)
        episodes = [env.episode for env in self.envs]
        self._steppers = [
            one.own.stepper(one.live, in_batch=True) if one.own else one.stepper for one in episodes
        ]
        self._batched = BatchedCalls(episodes) if episodes[0].own else None
        self._batch = Batch(
            example=self._steppers[0],
            addresses=np.array([*map(address, self._steppers)]),
            is_over=self._is_over,
            actions=np.zeros(n_envs, np.int64),
            observations=np.zeros((n_envs, 0), np.float32),
            rewards=np.zeros(n_envs),
            outcomes=np.zeros(n_envs, np.int64),
            users=np.zeros(n_envs, np.int64),
            contacts=np.zeros(n_envs, np.int64),
            accepted=np.zeros(n_envs, bool),
            was_asked=np.zeros(n_envs, bool),
            chances=np.full(n_envs, COMPILED_CHANCE),
        )
        self._crew = crew_for(self._batch, self._n_threads)
        if self.closed:
            self._crew.close()

    def _abandon(self) -> None:
        """Ask for a reset, as the user's own code left some copy in the middle of a step."""
        self._is_over[:], self._has_begun[:] = True, False

    def _play_skipped_steps(self) -> None:
        """Each copy takes its own steps, so that all it keeps in Python has seen them."""
        for number, env in enumerate(self.envs):
            if _ends_within(env, self._n_steps[number]):
                self._restart(number, None)

    def _copy_skipped_steps(self) -> None:
        """One scout plays one episode, and each copy takes on its state in passing."""
        scout = deepcopy(self.envs[0])
        for number, stride in enumerate(np.diff(self._n_steps), 1):
            if _ends_within(scout, stride):
                self._n_steps[number:] = 0
                break
            env = self.envs[number]
            env.episode.live.restore(scout.episode.live)
            env.episode.live.seed(env.np_random)
            env.catch_up()

    def _observations(self) -> Observation:
        return np.reshape(
            [env.episode.live.observer.columns.observation for env in self.envs], self._shape
        )

    def _finish(self, numbers: Ints, terminated: Bools, truncated: Bools) -> Infos:
        """Do Python's part of these copies' steps, and return any final infos."""
        restarting, rows = self._is_over.copy(), self._batch.observations
        for number in numbers[~restarting[numbers]]:
            env, outcome = self.envs[number], self._batch.outcomes[number]
            if outcome:
                self._batch.rewards[number] += env.finish_step(outcome)
            terminated[number] = not env.episode.is_running
        ended = terminated | truncated
        self._is_over |= ended
        finals = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            finals, restarting = self._finals(ended), ended
        for number in numbers:
            if restarting[number]:
                self._restart(number, None)
            rows[number] = self.envs[number].episode.live.observer.columns.observation.ravel()
        return finals

    def _restart(self, number: int, seed: int | None) -> None:
        self.envs[number].reset(seed=seed)
        self._is_over[number], self._has_begun[number], self._n_steps[number] = False, True, 0
        self._record(number, self.envs[number].user, PADDING, False)

    def _record(self, number: int, user: int, contact: int, accepted: bool) -> None:
        batch = self._batch
        batch.users[number], batch.contacts[number] = user, contact
        batch.accepted[number], batch.outcomes[number] = accepted, 0

    def _step_in_halves(self, batched: BatchedCalls) -> None:
        """Take the answers, which call Python, on this thread, and share out the observations."""
        batch, crew = self._batch, self._crew
        if batched.has_any:
            resolve_all(batch)
        batched.set_chances(batch)
        batch.answers, batch.moves_on = True, False
        crew.run_alone()
        batched.add_rewards(batch)
        batch.answers, batch.moves_on = False, True
        crew.run_alone() if batch.example.retrieve else crew.run()

    def _step_one_by_one(self) -> None:
        """Each copy notes its step, for rendering."""
        self._batch.rewards[:] = 0
        for number in np.flatnonzero(~self._is_over).tolist():
            _, self._batch.rewards[number], *_, info = self.envs[number].step(
                self._batch.actions[number]
            )
            self._record(number, **info)

    def _infos(self, valid: Bools | None = None) -> Infos:
        return masked_infos(self._batch, self._everyone, valid)

    def _finals(self, ended: Bools) -> Infos:
        tables = (env.episode.live.observer.columns.observation for env in self.envs)
        observations = [table.reshape(self._shape[1:]) for table in tables]
        return final_infos(observations, self._infos(ended), ended)


def _ends_within(env: ContactRecEnv, n_steps: int) -> bool:
    return any(env.step(0)[2] for _ in range(n_steps))
