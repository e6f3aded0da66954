"""An observation of the graph around the current user and the candidates."""

import copy
from collections.abc import Sequence
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from contactrec._utils.arguments import check_count
from contactrec.compiled import Int32s
from contactrec.envs.env import Observation
from contactrec.envs.sampling import MOST_LOG_DEGREE, NODE_FEATURES, Sample, draw
from contactrec.envs.wrappers import ActionMaskObservation
from contactrec.observations.shortlist import PADDING

MAX_NEIGHBOURS, MAX_NODES = 1000, 1_000_000


class LocalGraphObservation(ActionMaskObservation):
    """Observe a sample of the graph around the user and the shortlist's candidates.

    The sample starts from the user and the candidates. In each hop, every node that the hop before
    added draws so many of its neighbours, uniformly and without replacement, whichever way the
    edge points. The sample holds the edges between each node and those it drew, and every edge
    between the user and any node. The work depends on `neighbours` and the shortlist's length,
    and not on the size of the network or on anyone's degree.

    The observation is a dict of arrays with fixed shapes:

    - "observation" and "action_mask" are as in `ActionMaskObservation`.
    - "nodes" has a row for each node. Node i is the candidate of action i, the user comes right
      after the candidates, and nobody appears twice. The columns are `NODE_FEATURES`, with degrees
      in the whole graph as log(1 + degree). Unused rows are 0.
    - "edges" has a column (follower, followed) for each edge, as PyTorch Geometric's `edge_index`
      does. An undirected edge appears in both directions. Unused columns come last, and are -1.

    The env's seed settles the samples, and the env's own trajectory is as it would be unwrapped.

    Args:
        env: An env with a shortlist.
        neighbours: How many neighbours a node draws in each hop. The default is one hop.

    Examples:
        >>> env = LocalGraphObservation(gym.make("ContactRec-v0", candidates=4), neighbours=(3, 2))
        >>> seen, info = env.reset(seed=0)
        >>> seen["nodes"].shape  # 5 to start from, then 15 and 30
        (50, 7)
        >>> edge_index = seen["edges"][:, seen["edges"][0] >= 0]
        >>> env.node_users[:5].tolist() == [*env.unwrapped.candidates, info["user"]]
        True

    References:
        W. Hamilton, R. Ying and J. Leskovec, "Inductive representation learning on large graphs",
        NeurIPS 2017.
    """

    NODE_FEATURES = NODE_FEATURES

    def __init__(self, env: gym.Env[Observation, Any], neighbours: Sequence[int] = (8,)) -> None:
        counts = _checked(neighbours)
        gym.utils.RecordConstructorArgs.__init__(self, neighbours=counts)
        super().__init__(env)
        if not (length := self._env.layout.candidates):
            raise ValueError(
                "a local graph is drawn around a shortlist; make the env with candidates=32, "
                "or use GraphObservation for the whole graph"
            )
        n_nodes = _most_nodes(length + 1, counts)
        self._sample = Sample.of(counts, n_nodes, self._env.graph.n_users)
        # Each node but the user is drawn once and may be tied to the user, both ways each time.
        self._shapes = (n_nodes, len(NODE_FEATURES)), (2, 4 * n_nodes - 2 * length - 4)
        spaces = cast(Dict, self.observation_space)
        spaces["nodes"] = Box(0, MOST_LOG_DEGREE, self._shapes[0], np.float32)
        spaces["edges"] = Box(PADDING, n_nodes - 1, self._shapes[1], np.int32)

    @property
    def node_users(self) -> Int32s:
        """The user's index for each node of the latest observation, or -1 for an unused row."""
        return self._sample.users.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        # The env's next draw will seed its next episode, so peek at it and then mix it anew.
        next_draw = copy.deepcopy(self.np_random).integers(2**63)
        self._sample.random.seed(np.random.default_rng(next_draw))
        return self.observation(observation), info

    def observation(self, observation: Any) -> dict[str, NDArray[Any]]:
        live, seen = self._env.episode.live, super().observation(observation)
        nodes = seen["nodes"] = np.empty(self._shapes[0], np.float32)
        edges = seen["edges"] = np.empty(self._shapes[1], np.int32)
        draw(self._sample, live.state, live.observer.shortlist, nodes, edges)
        return seen


def _checked(neighbours: Any) -> list[int]:
    if np.ndim(neighbours) != 1:
        raise ValueError(
            f"neighbours is {neighbours!r}; give a count for each hop, such as (8,) or (8, 4)"
        )
    return [check_count("a count in neighbours", count, MAX_NEIGHBOURS) for count in neighbours]


def _most_nodes(n_first: int, counts: list[int]) -> int:
    n_nodes = n_added = n_first
    for count in counts:
        n_added *= count
        if (n_nodes := n_nodes + n_added) > MAX_NODES:
            raise ValueError(
                f"a sample could have over {MAX_NODES:,} nodes; "
                "use fewer neighbours, hops or candidates"
            )
    return n_nodes
