"""Judge an agent's top-k lists on the starting graph, with no episode."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from contactrec._utils.arguments import check_count, check_indices, check_names
from contactrec._utils.selection import top_k
from contactrec.compiled import Floats, Int32s
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks import make_env
from contactrec.experiments.agents import Agent, checked_scores, make_agent
from contactrec.experiments.terms import Options, options_for_agent
from contactrec.network import NetworkLike

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def evaluate_static(
    agent: str | Agent,
    network: NetworkLike = "synthetic",
    *,
    k: int = 10,
    seed: int = 0,
    ties: str = "random",
    max_users: int | None = None,
    **env_options: Any,
) -> dict[str, float]:
    """Measure one list of `k` contacts for each present user who has a future edge.

    Args:
        agent: A name, or an agent with `options_for`, as all built-in ones have.
        network: As for the env.
        k: The length of the lists.
        seed: For the agent, the ties and the sample of users.
        ties: "random", or "larger-id" as in RELISON.
        max_users: Judge a random sample of this many users.
        env_options: The env's other arguments. Here `split` defaults to "test".

    Returns:
        The means over users of "precision", "recall" and "ndcg", and the "f1" of the first two;
        "auc", the chance that a future edge outscores an allowed non-edge of the same user;
        "coverage", "entropy" and "intra-list-similarity" of the lists.

    Examples:
        User 0 has one future edge, which is the first of the two in their list.

        >>> import networkx as nx
        >>> from contactrec import Network
        >>> network = Network.from_networkx(nx.path_graph(4, nx.DiGraph), nx.DiGraph([(0, 2)]))
        >>> measures = evaluate_static("mcn", network, k=2)
        >>> measures["precision"], measures["recall"], measures["ndcg"]
        (0.5, 1.0, 1.0)
    """
    check_names("tie rule", [ties], ("random", "larger-id"))
    k = check_count("k", k)
    ranker: Any = make_agent(agent) if isinstance(agent, str) else agent
    if not hasattr(ranker, "options_for"):
        raise ValueError("lists need an agent that scores contacts; subclass ScoringAgent")
    env = prepare_lists(ranker, network, seed, {"split": "test"} | env_options)
    rng, replay = np.random.default_rng(seed), env.episode.live.replay
    users = np.intersect1d(np.flatnonzero(np.diff(replay.starts)), env.graph.present)
    if not len(users):
        raise ValueError("no present user has a future edge in this split; choose another split")

    discounts = 1 / np.log2(np.arange(min(k, env.graph.n_users)) + 2)
    lists, accuracy, wins = [], [], []
    for user in rng.permutation(users)[:max_users].tolist():
        contacts, scores = ranker.options_for(user)
        contacts = check_indices(f"{type(ranker).__name__} listed", contacts, env.graph.n_users)
        scores = checked_scores(ranker, scores, len(contacts))
        order = np.argsort(contacts, kind="stable")
        contacts, scores = contacts[order], scores[order]
        future = env.future_contacts(user)
        lists.append(contacts[top_k(scores, k, rng if ties == "random" else None)])
        hits = np.isin(lists[-1], future)
        gain = discounts[: len(hits)] @ hits / discounts[: len(future)].sum()
        accuracy.append((hits.sum() / k, hits.sum() / len(future), gain))
        wins.extend(_wins(env, user, contacts, scores, future))
    precision, recall, ndcg = np.mean(accuracy, axis=0).tolist()
    return {
        "precision": precision,
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall or 1),
        "ndcg": ndcg,
        "auc": float(np.mean(wins or 0.5)),
        "coverage": len(np.unique(np.concatenate(lists))),
        "entropy": entropy_diversity(lists),
        "intra-list-similarity": intra_list_similarity(lists, env.graph.to_scipy(undirected=True)),
    }


def prepare_lists(
    agent: Any, network: NetworkLike, seed: int | None, env_options: Options
) -> ContactRecEnv:
    """Get an agent ready to list contacts outside an episode, where it could learn nothing.

    This builds an env, resets the agent on it, lets it learn from the past, and returns the env.

    Examples:
        >>> import networkx as nx
        >>> agent = make_agent("mcn")
        >>> env = prepare_lists(agent, nx.path_graph(4), 0, {"split": "latest"})
        >>> agent.recommend(0, k=1)
        [2]
    """
    chosen = {"task": getattr(agent, "task", None), **env_options}
    env = make_env(network, **options_for_agent(agent, chosen))
    env.reset(seed=seed)
    agent.reset(env, seed)
    if hasattr(agent, "learn_from_past"):
        agent.learn_from_past()
    return env


def entropy_diversity(lists: Sequence[Int32s]) -> float:
    """The entropy, in nats, of each contact's share of all places in the lists."""
    _, counts = np.unique(np.concatenate(lists), return_counts=True)
    shares = counts / counts.sum()
    return float(-shares @ np.log(shares))


def intra_list_similarity(lists: Sequence[Int32s], features: "csr_array[np.float64]") -> float:
    """The mean over lists of the mean cosine between the rows of `features` of its pairs."""
    from scipy.sparse import csr_array, diags_array

    lists = [contacts for contacts in lists if len(contacts) > 1]
    if not lists:
        return 0.0
    norms = np.sqrt(features.power(2).sum(axis=1))
    units = diags_array(1 / np.maximum(norms, 1e-300)) @ features
    sizes, members = np.array([*map(len, lists)]), np.concatenate(lists)
    starts = np.append(0, np.cumsum(sizes))
    member_of = csr_array((np.ones(len(members)), members, starts), (len(lists), len(norms)))
    # The squared length of a sum of unit vectors is their number plus twice each pair's cosine.
    blocks = (member_of[first : first + 1024] @ units for first in range(0, len(lists), 1024))
    squares = np.concatenate([block.power(2).sum(axis=1) for block in blocks])
    return float(np.mean((squares - member_of @ (norms > 0)) / (sizes * (sizes - 1))))


def _wins(
    env: ContactRecEnv, user: int, contacts: Int32s, scores: Floats, future: Int32s
) -> list[float]:
    """For each allowed future edge, the share of allowed non-edges that it outscores."""
    everyone, is_future = np.full(env.graph.n_users, -np.inf), np.zeros(env.graph.n_users, bool)
    everyone[contacts], is_future[future] = scores, True
    allowed = env.allowed_contacts(user)
    edges, others = (
        everyone[allowed[is_future[allowed]]],
        np.sort(everyone[allowed[~is_future[allowed]]]),
    )
    beaten = np.searchsorted(others, edges, "left") + np.searchsorted(others, edges, "right")
    return list(beaten / (2 * len(others))) if len(others) else []
