"""Wrappers that change what the agent observes."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Graph, GraphInstance, MultiBinary

from contactrec.envs.env import ContactRecEnv, Observation

NODE_FEATURES = ("in-degree", "out-degree", "is-user", "is-allowed", "same-community", "action")


class ActionMaskObservation(
    gym.ObservationWrapper[dict[str, Any], Any, Observation], gym.utils.RecordConstructorArgs
):
    """Put the action mask into the observation, where most RL libraries look for it.

    The observation becomes a dict with PettingZoo's keys. "observation" is that of the wrapped
    env, and "action_mask" is `action_masks()` as int8, with a 1 for each allowed action.

    Examples:
        >>> env = ActionMaskObservation(gym.make("ContactRec-Retention-v0"))
        >>> seen, info = env.reset(seed=0)
        >>> seen["observation"].shape, seen["action_mask"].shape
        ((17, 8), (17,))
        >>> action = env.action_space.sample(seen["action_mask"])
    """

    def __init__(self, env: gym.Env[Observation, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        self._env = _core_of(env)
        super().__init__(env)
        mask = MultiBinary(len(self._env.action_masks()))
        self.observation_space = Dict(observation=env.observation_space, action_mask=mask)

    def observation(self, observation: Observation) -> dict[str, Any]:
        return {"observation": observation, "action_mask": self._env.action_masks().view(np.int8)}

    def action_masks(self) -> Any:
        return self._env.action_masks()


class GraphObservation(
    gym.ObservationWrapper[GraphInstance, Any, Observation], gym.utils.RecordConstructorArgs
):
    """Observe the graph itself, as a `gymnasium.spaces.Graph`.

    The nodes are the present users, in the order of `graph.present`, with the columns of
    `NODE_FEATURES`. Degrees are log(1 + degree). "is-allowed" marks the nodes that an action
    can recommend, and "action" is that action, or -1. An undirected edge appears in both
    directions. Each edge's feature is 1 if it was added in this episode.

    Every step copies the whole graph, so `LocalGraphObservation` suits a large network better.

    Examples:
        >>> env = GraphObservation(gym.make("ContactRec-v0", split="test"))
        >>> graph, info = env.reset(seed=0)
        >>> graph.nodes.shape, graph.edge_links.shape
        ((940, 6), (12000, 2))
    """

    def __init__(self, env: gym.Env[Observation, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        self._env = _core_of(env)
        super().__init__(env)
        nodes = Box(-1, np.finfo(np.float32).max, (len(NODE_FEATURES),), np.float32)
        self.observation_space = Graph(nodes, Discrete(2))
        self._listed_at: tuple[int, bytes] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[GraphInstance, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._start = self._env.graph.adjacency.edges()
        self._listed_at = None
        return self.observation(observation), info

    def observation(self, observation: Any) -> GraphInstance:
        env, graph = self._env, self._env.graph
        if (now := (graph.adjacency.version, graph.present.tobytes())) != self._listed_at:
            self._list_edges()
            self._listed_at = now
        mask = env.action_masks().reshape(env.slate or 1, -1)[0]
        actions = np.flatnonzero(mask[: env.pass_action])
        row = np.full(graph.n_users, -1)
        row[actions if env.candidates is None else env.candidates[actions]] = actions
        columns = (
            np.log1p(graph.in_degree),
            np.log1p(graph.out_degree),
            np.arange(graph.n_users) == env.user,
            row >= 0,
            graph.community == graph.community[env.user],
            row,
        )
        nodes = np.column_stack(columns)[graph.present].astype(np.float32)
        return GraphInstance(nodes, self._is_new.copy(), self._links.copy())

    def action_masks(self) -> Any:
        return self._env.action_masks()

    def _list_edges(self) -> None:
        graph = self._env.graph
        edges = graph.adjacency.edges()
        links = np.searchsorted(graph.present, np.column_stack([edges.source, edges.target]))
        is_new = (~edges.among(self._start)).astype(np.int64)
        if not graph.directed:
            links, is_new = np.concatenate([links, links[:, ::-1]]), np.tile(is_new, 2)
        self._links, self._is_new = links.astype(np.int32), is_new


def _core_of(env: Any) -> ContactRecEnv:
    if not isinstance(core := getattr(env, "unwrapped", env), ContactRecEnv):
        raise TypeError(
            f"this wrapper needs a single contactrec env, not {type(core).__name__}; for a vector "
            'env, use gym.make_vec(..., vectorization_mode="sync", wrappers=[the wrapper])'
        )
    return core
