"""Random walks on the undirected graph: DeepWalk's, div2vec's and node2vec's."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np

from contactrec import Graph
from contactrec.toolkit import Floats, Indices, Int32s, Ints, NetworkLike, check_count, check_range
from contactrec.toolkit.kernels import Struct, inline, kernel, uniform_at
from contactrec_agents.base.graphs import as_graph

_BLOCK = 64  # walks that advance together, so that their waits for memory overlap
_TASK = 64  # blocks that a thread takes at a time


def random_walks(
    graph: "Graph | NetworkLike",
    *,
    walks: int = 10,
    length: int = 40,
    bias: float = 0.0,
    p: float = 1.0,
    q: float = 1.0,
    seed: int | None = 0,
) -> Int32s:
    """A row of user indices for each walk.

    Args:
        graph: An env's graph, or any network.
        walks: How many start from each user with an edge.
        length: The number of users in a walk.
        bias: Step to x with weight deg(x)^-bias. 0 is DeepWalk, 0.5 rooted div2vec, 1 div2vec.
        p: node2vec divides the weight of stepping back by this.
        q: And by this, the weight of stepping to a user not adjacent to the previous one.
        seed: The same seed gives the same walks, on any number of threads.

    Examples:
        >>> import networkx as nx
        >>> sorted(random_walks(nx.path_graph(2), walks=1, length=4).tolist())
        [[0, 1, 0, 1], [1, 0, 1, 0]]

    References:
        Perozzi et al., "DeepWalk"; Grover and Leskovec, "node2vec"; Jeong et al., "div2vec".
    """
    graph, rng = as_graph(graph), np.random.default_rng(seed)
    links = graph.adjacency.edges().both_ways()
    starts = np.searchsorted(links.source, np.arange(graph.n_users + 1))
    degrees = np.diff(starts)
    walker = _Walker(
        starts=starts,
        neighbours=links.target.view(np.uint32),
        is_biased=check_range("bias", bias, -4, 4) != 0,
        keep=degrees[links.target].astype(np.float64) ** -bias,
        alias=links.target.astype(np.uint32),
        back=1 / check_range("p", p, 0.01, 100),
        away=1 / check_range("q", q, 0.01, 100),
    )
    if walker.is_biased:
        _build_alias_tables(walker, np.zeros(degrees.max(), np.int64))
    origins = [rng.permutation(np.flatnonzero(degrees)) for _ in range(check_count("walks", walks))]
    paths = np.empty((sum(map(len, origins)), check_count("length", length, 10_000)), np.int32)
    paths[:, 0] = np.concatenate(origins)
    seeds = rng.integers(2**63, size=-(-len(paths) // _BLOCK))
    # Plain threads, because a forked child cannot use numba's.
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        list(pool.map(partial(_walk_task, walker, paths, seeds), range(0, len(seeds), _TASK)))
    return paths


class _Walker(Struct):
    """Sorted adjacency lists. A biased step keeps its draw with chance `keep`, or takes `alias`."""

    starts: Ints
    neighbours: Indices
    is_biased: bool
    keep: Floats
    alias: Indices
    back: float
    away: float


@kernel
def _walk_task(walker: _Walker, paths: Int32s, seeds: Ints, first: int) -> None:
    for block in range(first, min(first + _TASK, len(seeds))):
        _walk_block(walker, paths[block * _BLOCK : (block + 1) * _BLOCK], seeds[block])


@kernel
def _walk_block(walker: _Walker, paths: Int32s, seed: int) -> None:
    starts, neighbours, keep, alias = walker.starts, walker.neighbours, walker.keep, walker.alias
    back, away, is_biased = walker.back, walker.away, walker.is_biased
    most, n_draws = max(back, away, 1.0), 0
    for step in range(1, paths.shape[1]):
        for path in paths:
            first, last = starts[np.uint32(path[step - 1])], starts[np.uint32(path[step - 1] + 1)]
            while True:  # node2vec's weights are met by rejecting draws from the others
                point = uniform_at(seed, n_draws) * (last - first)
                link = np.uint64(first + int(point))
                n_draws += 2
                is_kept = not is_biased or point - int(point) < keep[link]
                path[step] = choice = neighbours[link] if is_kept else alias[link]
                if step == 1 or back == away == 1:
                    break
                bar, previous = uniform_at(seed, n_draws - 1) * most, path[step - 2]
                if choice == previous:
                    if bar < back:
                        break
                elif bar < min(away, 1.0) or (
                    bar < max(away, 1.0) and _is_adjacent(walker, previous, choice) == (away < 1)
                ):
                    break


@inline
def _is_adjacent(walker: _Walker, one: int, other: int) -> bool:
    neighbours, place = walker.neighbours, walker.starts[one]
    size = walker.starts[one + 1] - place
    while size > 1:
        half = size // 2
        place += half * (neighbours[np.uint64(place + half)] <= other)
        size -= half
    return bool(neighbours[place] == other)


@kernel
def _build_alias_tables(walker: _Walker, queue: Ints) -> None:
    """Vose's method. `keep` comes in holding the weights; `queue` has light and heavy ends."""
    keep = walker.keep
    for user in range(len(walker.starts) - 1):
        first, last = walker.starts[user], walker.starts[user + 1]
        scale, n_light, heavy = (last - first) / keep[first:last].sum(), 0, last - first
        for link in range(first, last):
            keep[link] *= scale
            if keep[link] < 1:
                queue[n_light], n_light = link, n_light + 1
            else:
                queue[heavy - 1], heavy = link, heavy - 1
        for place in range(last - first):
            if place >= heavy or heavy == last - first:
                break
            light, donor = queue[place], queue[heavy]
            walker.alias[light] = walker.neighbours[donor]
            keep[donor] -= 1 - keep[light]
            heavy += keep[donor] < 1  # it is light now, and waits its turn in the same queue
