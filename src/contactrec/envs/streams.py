"""Every user as a sub-env of one shared world."""

from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from contactrec._utils.arguments import check_count
from contactrec.compiled import Bools, Floats, Ints
from contactrec.envs.conventions import Infos, final_infos, masked_infos, take_actions
from contactrec.envs.env import ContactRecEnv, Observation
from contactrec.observations.shortlist import PADDING
from contactrec.simulation import streams as kernels

_ADDED_BY_MAKE = (gym.wrappers.PassiveEnvChecker, gym.wrappers.OrderEnforcing)


class UserStreams(VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """A vector env in which each sub-env, or stream, is one user of the same world.

    One step gives every stream's user one turn. A learner therefore sees each user's turns as
    one sequence, and credits a recommendation with what that user does later. There is one graph
    in memory, however many streams there are.

    The actions are applied in seeded order, and one that an earlier action has made illegal
    becomes a pass. The turns of a visit are interleaved across users, the round's dynamics run
    after the last, and any reward for them is shared equally. That order differs from the env's
    own, so train here and report on the env.

    Args:
        env: The env, whose world the streams take over. Reset it before stepping it again.
        num_envs: Draw so many users for each episode; the others pass. By default there is a
            stream for everyone who has turns or may join.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its value.

    Attributes:
        env: The unwrapped env, for its `graph` and `metrics`.

    Examples:
        >>> streams = UserStreams(gym.make("ContactRec-Introductions-v0"), num_envs=100)
        >>> observations, infos = streams.reset(seed=0)
        >>> observations.shape
        (100, 17, 10)
        >>> *_, later = streams.step(np.zeros(100, int))
        >>> np.array_equal(infos["user"], later["user"])
        True
    """

    def __init__(
        self,
        env: gym.Env[Any, Any],
        num_envs: int | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.env = core = _unwrapped(env)
        self._pool = _possible_users(core)
        most = len(self._pool)
        self.num_envs = n = most if num_envs is None else check_count("num_envs", num_envs, most)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = core.observation_space
        self.single_action_space = core.action_space
        self.observation_space = batch_space(core.observation_space, n)
        self.action_space = batch_space(core.action_space, n)
        self._n_actions = int(cast(Discrete, core.action_space).n)
        self._shape = (n, *(core.observation_space.shape or ()))
        self._everyone = np.ones(n, bool)
        self._episode, self._is_over = -1, False
        self._streams = kernels.Streams(
            users=np.zeros(n, np.int64),
            order=np.zeros(n, np.uint32),
            has_turn=np.zeros(n, bool),
            shortlists=np.zeros((n, core.layout.candidates or 0), np.int64),
            observations=np.zeros(self._shape, np.float32).reshape(n, -1),
            actions=np.zeros(n, np.int64),
            rewards=np.zeros(n),
            contacts=np.zeros(n, np.int64),
            accepted=np.zeros(n, bool),
        )

    @staticmethod
    def most_streams(env: gym.Env[Any, Any]) -> int:
        """How many streams `env` has room for, which is the default for `num_envs`."""
        return len(_possible_users(_unwrapped(env)))

    @property
    def users(self) -> Ints:
        """Each stream's user in this episode."""
        return self._streams.users.copy()

    def reset(
        self, *, seed: int | None = None, options: Infos | None = None
    ) -> tuple[Observation, Infos]:
        """Begin an episode for all streams, which cannot be reset one by one."""
        if not np.all((options or {}).get("reset_mask", True)):
            raise ValueError("the streams share one world; reset all of them or none")
        super().reset(seed=seed)
        streams, self._episode = self._streams, -1
        self.env.rewind(self.np_random)
        streams.users[:] = np.sort(self.np_random.choice(self._pool, self.num_envs, replace=False))
        streams.order[:] = np.arange(self.num_envs)
        streams.rewards[:], streams.contacts[:], streams.accepted[:] = 0, PADDING, False
        self._open_round()
        observations = self._observe()
        self._episode, self._is_over = self.env.n_episodes, False
        return observations, masked_infos(streams, self._everyone)

    def step(self, actions: NDArray[Any]) -> tuple[Observation, Floats, Bools, Bools, Infos]:
        """Give every stream one turn."""
        streams, nobody = self._streams, ~self._everyone
        restarts = self._is_over and self.autoreset_mode == AutoresetMode.NEXT_STEP
        if self._episode != self.env.n_episodes or (self._is_over and not restarts):
            raise gym.error.ResetNeeded("the episode is over or has not begun; call reset()")
        take_actions(actions, streams.actions, self._n_actions)
        if restarts:
            observations, infos = self.reset()
            return observations, np.zeros(self.num_envs), nobody, nobody.copy(), infos
        self._episode = -1  # if the user's own code raises, the episode cannot go on
        self._answer()
        rewards = streams.rewards + self._move_on() / self.num_envs
        # As in the env, the last observation repeats the one before.
        observations = (
            streams.observations.reshape(self._shape).copy() if self._is_over else self._observe()
        )
        self._episode, infos = self.env.n_episodes, masked_infos(streams, self._everyone)
        terminated = self._everyone & self._is_over
        if self._is_over and self.autoreset_mode == AutoresetMode.SAME_STEP:
            finals = final_infos(observations, infos, terminated)
            observations, infos = self.reset()
            infos |= finals
        return observations, rewards, terminated, nobody, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """A row of allowed actions for each stream, as of the latest observation."""
        streams, masks = self._streams, np.zeros((self.num_envs, self._n_actions), bool)
        if length := streams.shortlists.shape[1]:
            masks[:, :length] = streams.shortlists != PADDING
        else:
            for stream in np.flatnonzero(
                self.env.state.turn.is_active[streams.users] & streams.has_turn
            ):
                masks[stream, self.env.allowed_contacts(int(streams.users[stream]))] = True
        masks[:, -1] |= self.env.can_pass | ~masks.any(axis=1)
        return masks

    def _answer(self) -> None:
        episode, place = self.env.episode, 0
        kernels.shuffle_order(episode.live, self._streams.order)
        while place >= 0:
            place = kernels.answer_all(episode.stepper, self._streams, place)
            episode.live.state.make_room()

    def _observe(self) -> Observation:
        streams = self._streams
        kernels.observe_all(self.env.episode.stepper, streams)
        self.env.catch_up()
        return streams.observations.reshape(self._shape).copy()

    def _move_on(self) -> float:
        """Go to the visit's next turn or to the next round. Returns what is paid between rounds."""
        episode, turn = self.env.episode, self.env.state.turn
        turn.visit_turn = (turn.visit_turn + 1) % turn.turns_per_visit
        paid = 0.0
        if not turn.visit_turn:
            paid += episode.end_round()
            turn.round += 1
            self._is_over = turn.round == turn.rounds
            if not self._is_over:
                self._open_round()
                paid += episode.begin_round()
        turn.clock = turn.round + turn.visit_turn / turn.turns_per_visit
        self.env.catch_up()
        return paid

    def _open_round(self) -> None:
        turn, streams = self.env.state.turn, self._streams
        kernels.shuffle_order(self.env.episode.live, turn.order)
        streams.has_turn[:] = np.isin(streams.users, turn.order, kind="table")


def _possible_users(env: ContactRecEnv) -> Ints:
    if env.adds_users:
        return np.arange(env.graph.n_users)
    return env.episode.start.state.turn.order.astype(np.int64)


def _unwrapped(env: Any) -> ContactRecEnv:
    while isinstance(env, _ADDED_BY_MAKE):
        env = env.env
    if not isinstance(env, ContactRecEnv):
        raise TypeError(
            f"UserStreams would bypass {type(env).__name__}; pass what gym.make returns for a "
            "contactrec id, and wrap the streams in gymnasium.wrappers.vector instead"
        )
    if env.slate:
        raise ValueError("a stream recommends one contact a turn; make the env with slate=None")
    return env
