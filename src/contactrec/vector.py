"""Many copies of the environment, stepped in one compiled call."""

import copy
from collections.abc import Sequence
from typing import Any, cast

import gymnasium as gym
import numba
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from contactrec import simulation
from contactrec.arguments import check_count
from contactrec.compiled import Bools, Bound, Float32Table, Floats, Ints, Struct, kernel
from contactrec.compiled.kernels import threaded
from contactrec.compiled.structs import address, struct_at
from contactrec.env import ContactRecEnv, Observation
from contactrec.network import NetworkLike, load_network
from contactrec.shortlist import PADDING
from contactrec.simulation import ACCEPTED, Simulation

Infos = dict[str, Any]


class ContactRecVectorEnv(VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """What `gym.make_vec("ContactRec-v0")` builds. It matches `SyncVectorEnv` step for step.

    With a reward, user model or shortlist written in Python, the copies step one by one.

    Args:
        num_envs: The number of copies.
        network: As for `ContactRecEnv`.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its value.
        threads: How many threads share the copies. By default, one for each core.
        options: The other arguments of `ContactRecEnv`, except `slate`.
    """

    metadata = {"render_modes": ["rgb_array", "ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        network: NetworkLike = "synthetic",
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        **options: Any,
    ) -> None:
        if options.get("slate") or options.get("render_mode") == "human":
            raise ValueError("slate= and render_mode='human' need vectorization_mode='sync'")
        self.num_envs = check_count("num_envs", num_envs, 100_000)
        threads = numba.config.NUMBA_NUM_THREADS if threads is None else threads
        self._n_threads = min(check_count("threads", threads), num_envs)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        network = load_network(network)
        # Each copy gets its own reward objects, which may keep state.
        self.envs = [ContactRecEnv(network, **copy.deepcopy(options)) for _ in range(num_envs)]
        self.render_mode = self.envs[0].render_mode
        self.single_observation_space = self.envs[0].observation_space
        self.single_action_space = self.envs[0].action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._n_actions = int(cast(Discrete, self.single_action_space).n)
        self._is_over = np.ones(num_envs, bool)
        self._has_begun = np.zeros(num_envs, bool)
        self._bind()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Infos | None = None
    ) -> tuple[Observation, Infos]:
        """An integer seed gives the copies seed, seed + 1 and so on."""
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, Sequence):
            seeds = seed
        elif seed is not None:
            super().reset(seed=seed)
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
        batch, first = self._batch, self.envs[0]
        if np.count_nonzero(self._is_over) and not (
            self.autoreset_mode == AutoresetMode.NEXT_STEP and self._has_begun.all()
        ):
            raise gym.error.ResetNeeded("an episode is over or has not begun; call reset()")
        self._take(actions)
        observations = np.empty(self._shape, np.float32)
        rows = observations.reshape(self.num_envs, -1)
        if first.episode.is_compiled and not self.render_mode:
            self._step_all(rows, 0, self._n_threads)
            unfinished = (batch.outcomes > ACCEPTED).nonzero()[0]
        else:
            unfinished = self._step_one_by_one()
        terminated, truncated = np.zeros(self.num_envs, bool), np.zeros(self.num_envs, bool)
        finals = self._finish(unfinished, rows, terminated) if len(unfinished) else {}
        return observations, batch.rewards.copy(), terminated, truncated, self._infos() | finals

    def stagger(self) -> Observation:
        """After a reset, spread the copies evenly over an episode, and return their observations.

        Otherwise they would all be in the same round, and on a large network training could end
        before any had seen the later ones. The skipped steps take the shortlist's first row.
        """
        scout = copy.deepcopy(self.envs[0])
        stride = scout.rounds * len(scout.state.turn.order) // self.num_envs
        for env in self.envs[1:]:
            if any(scout.step(0)[2] for _ in range(stride)):
                break
            env.episode.live.restore(scout.episode.live)
            env.episode.live.seed(env.np_random)
            env.follow_up(0)
        return self._observations()

    def action_masks(self) -> NDArray[np.bool_]:
        return np.stack([env.action_masks() for env in self.envs])

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Each copy's attribute, such as "user", or the result of its method, such as "metrics"."""
        for env in self.envs:
            env.follow_up(0)
        values = (getattr(env, name) for env in self.envs)
        return tuple(
            value(*arguments, **keywords) if callable(value) else value for value in values
        )

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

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
        self._batch = _Batch(
            example=lives[0],
            addresses=np.array([address(live) for live in lives]),
            is_over=self._is_over,
            actions=np.zeros(n_envs, np.int64),
            rewards=np.zeros(n_envs),
            outcomes=np.zeros(n_envs, np.int64),
            users=np.zeros(n_envs, np.int64),
            contacts=np.zeros(n_envs, np.int64),
            accepted=np.zeros(n_envs, bool),
        )
        function = _step_parts if self._n_threads > 1 else _step_part
        self._step_all = Bound(function, (self._batch,), (np.zeros((1, 1), np.float32), 0, 0))

    def _observations(self) -> Observation:
        return np.reshape([env.episode.live.features.observation for env in self.envs], self._shape)

    def _take(self, actions: NDArray[Any]) -> None:
        actions, ours = np.asarray(actions), self._batch.actions
        if actions.shape == ours.shape and actions.dtype.kind in "iu":
            ours[:] = actions
            if not np.count_nonzero(ours.view(np.uint64) >= self._n_actions):
                return
        raise ValueError(
            f"the actions {actions!r} are outside the space; "
            f"give {self.num_envs} integers from 0 to {self._n_actions - 1}"
        )

    def _finish(self, numbers: Ints, rows: Float32Table, terminated: Bools) -> Infos:
        """Do Python's part of these copies' steps, and return any final infos."""
        restarting = self._is_over.copy()
        for number in numbers[~restarting[numbers]]:
            self.envs[number].follow_up(self._batch.outcomes[number])
            terminated[number] = self._is_over[number] = not self.envs[number].episode.is_running
        finals = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and terminated.any():
            finals, restarting = self._finals(terminated), terminated
        for number in numbers:
            if restarting[number]:
                self._restart(number, None)
            rows[number] = self.envs[number].episode.live.features.observation.ravel()
        return finals

    def _restart(self, number: int, seed: int | None) -> None:
        self.envs[number].reset(seed=seed)
        self._is_over[number], self._has_begun[number] = False, True
        self._record(number, self.envs[number].user, PADDING, False)

    def _record(self, number: int, user: int, contact: int, accepted: bool) -> None:
        batch = self._batch
        batch.users[number], batch.contacts[number] = user, contact
        batch.accepted[number], batch.outcomes[number] = accepted, 0

    def _step_one_by_one(self) -> Ints:
        self._batch.rewards[:] = 0
        for number in np.flatnonzero(~self._is_over).tolist():
            _, self._batch.rewards[number], *_, info = self.envs[number].step(
                self._batch.actions[number]
            )
            self._record(number, **info)
        return np.arange(self.num_envs)

    def _infos(self, valid: Bools | None = None) -> Infos:
        """Gymnasium's layout: each key has a mask, and is zero where that is false."""
        batch, mask = self._batch, self._everyone if valid is None else valid
        infos: Infos = {
            "user": batch.users.copy(),
            "contact": batch.contacts.copy(),
            "accepted": batch.accepted.copy(),
        }
        if valid is not None:
            infos = {key: values * valid for key, values in infos.items()}
        return infos | {"_user": mask.copy(), "_contact": mask.copy(), "_accepted": mask.copy()}

    def _finals(self, terminated: Bools) -> Infos:
        observations = np.full(self.num_envs, None, object)
        for number in np.flatnonzero(terminated):
            last = self.envs[number].episode.live.features.observation
            observations[number] = last.reshape(self._shape[1:]).copy()
        return {
            "final_obs": observations,
            "_final_obs": terminated.copy(),
            "final_info": self._infos(terminated),
            "_final_info": terminated.copy(),
        }


class _Batch(Struct):
    example: Simulation
    addresses: Ints
    is_over: Bools
    actions: Ints
    rewards: Floats
    outcomes: Ints
    users: Ints
    contacts: Ints
    accepted: Bools


@threaded
def _step_parts(batch: _Batch, observations: Float32Table, first: int, n_parts: int) -> None:
    for part in numba.prange(first, n_parts):
        _step_part(batch, observations, part, n_parts)


@kernel
def _step_part(batch: _Batch, observations: Float32Table, part: int, n_parts: int) -> None:
    n_envs = len(batch.addresses)
    for number in range(part * n_envs // n_parts, (part + 1) * n_envs // n_parts):
        if batch.is_over[number]:
            batch.rewards[number], batch.outcomes[number] = 0, simulation.FINISHED
            continue
        live = struct_at(batch.example, batch.addresses[number])
        batch.users[number] = live.state.turn.user
        reward, outcome, contact, _ = simulation.step(live, batch.actions[number])
        batch.rewards[number], batch.outcomes[number] = reward, outcome
        batch.contacts[number], batch.accepted[number] = contact, outcome & ACCEPTED
        source, target = live.features.observation.reshape(-1), observations[number]
        for place in range(len(source)):
            target[place] = source[place]
