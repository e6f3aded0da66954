"""Trust, experts and interests, put together from whatever data there is."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from contactrec import ContactRecEnv
from contactrec.toolkit import (
    Floats,
    Int32s,
    NetworkLike,
    check_count,
    check_index,
    check_names,
    check_range,
)
from contactrec.toolkit.files import TableLike
from contactrec_agents.experts import equations, tables
from contactrec_agents.experts.equations import Matrix
from contactrec_agents.experts.rows import Rows
from contactrec_agents.experts.text import TOKENISERS, Tokeniser, count_words

_DAY = 86_400  # seconds

logger = logging.getLogger("contactrec")


@dataclass(frozen=True)
class ExpertModel:
    """Who trusts whom, who the experts are and what interests each user, all in user indices.

    `expert_model` builds one.

    Attributes:
        trusted: The level of trust of each link that reaches its owner's threshold.
        authority: Each user's authority.
        experts: The users with the most authority, best first: the paper's second set.
        interests: A unit TF-IDF row for each user.
        omitted: What the reduced form left out for want of data; empty in the full form.

    Examples:
        >>> import networkx as nx
        >>> expert_model(nx.star_graph(3)).trust_community(1).tolist()
        [0]
    """

    trusted: Matrix
    authority: Floats
    experts: Int32s
    interests: Matrix
    omitted: tuple[str, ...]

    def trust_community(self, user: int) -> Int32s:
        """The friends whom `user` trusts: the paper's first set."""
        return self.trusted[[user]].indices

    def scores(self, user: int) -> tuple[Int32s, Floats]:
        """The trusted users and the experts, with a score for each.

        Friends cannot be recommended and strangers have no trust, so trust passes on one step.
        """
        user = check_index("user", user, len(self.authority))
        trusted, interests, holders = self._rows
        friends, levels = trusted.row(user)
        reached = [friends, self.experts, *(trusted.row(friend)[0] for friend in friends.tolist())]
        contacts = np.unique(np.concatenate(reached))
        trust = trusted.weighted_sum(friends, levels, contacts)
        trust[contacts.searchsorted(friends)] += levels
        return contacts, equations.score(
            trust, holders.weighted_sum(*interests.row(user), contacts)
        )

    @cached_property
    def _rows(self) -> tuple[Rows, Rows, Rows]:
        """Whom each user trusts, each user's interests, and who holds each interest."""
        interests = self.interests.sorted_indices()
        return Rows.of(self.trusted), Rows.of(interests), Rows.of(csr_array(interests.T))


def expert_model(
    source: "ContactRecEnv | NetworkLike",
    *,
    users: TableLike | None = None,
    posts: TableLike | None = None,
    interactions: TableLike | None = None,
    items: TableLike | None = None,
    topic: str | None = None,
    tokeniser: str | Tokeniser = "words",
    alpha: float = 0.5,
    theta: float = 0.2,
    n_experts: int = 120,
    min_comments: int = 50,
) -> ExpertModel:
    """Fit the model to an env's graph, or to all that is known of a network.

    Args:
        source: An unwrapped env, or any network.
        users: Columns user, and any of followers, verification (its type), description, vip.
        posts: Columns author and time, and any of text, original, reposts, comments.
        interactions: Columns source and target, and any of time, count. By default, the
            network's own past events.
        items: Columns source, target, supplied and useful, and perhaps topic: how many items
            target supplied to source, and how many were useful.
        topic: Use only the items on this topic. By default all are pooled.
        tokeniser: "words", "hashtags", "chinese", or a function from text to words.
        alpha: The weight of interaction, against expertise, in trust.
        theta: How fast posts decay, per day.
        n_experts: The size of the second set.
        min_comments: Posts with fewer comments add no authority.

    Examples:
        >>> import networkx as nx
        >>> expert_model(nx.star_graph(3)).authority.tolist()
        [1.0, 0.0, 0.0, 0.0]

    References:
        Ma, Wang, Zheng and Wang, "A microblog recommendation algorithm based on the authority of
        community expert users".
    """
    if not callable(tokeniser):
        check_names("tokeniser", [tokeniser], TOKENISERS)
        tokeniser = TOKENISERS[tokeniser]
    env = source
    if not isinstance(env, ContactRecEnv):
        env = ContactRecEnv(env, split="latest", candidates=None)
    given = {"users": users, "posts": posts, "interactions": interactions, "items": items}
    data = {
        kind: tables.load(kind, table, env) for kind, table in given.items() if table is not None
    }
    data.setdefault("interactions", _past_interactions(env))
    omitted = tuple(part for kind, part in _NEEDS.items() if kind not in data)
    if omitted:
        logger.warning("expert-authority runs in reduced form, without %s.", "; ".join(omitted))

    graph, present = env.graph, env.graph.present
    authority = np.zeros(graph.n_users)
    parts = _authority_parts(env, data, tokeniser, check_range("theta", theta), min_comments)
    authority[present] = equations.authority(*parts)
    experts = present[np.argsort(-authority[present], kind="stable")]
    counts = graph.to_scipy(undirected=True)
    if "posts" in data:
        originals = data["posts"].query("original > 0")
        written = count_words(originals["author"], originals["text"], graph.n_users, tokeniser)
        counts = written if written.nnz else counts
    return ExpertModel(
        trusted=_trusted(env, data, topic, check_range("alpha", alpha, high=1)),
        authority=authority,
        experts=experts[: check_count("n_experts", n_experts)],
        interests=equations.interest_vectors(counts, len(present)),
        omitted=omitted,
    )


_NEEDS = {
    "items": "expertise (no items table)",
    "users": "the profile index (no users table)",
    "posts": "post activity and text interests (no posts table)",
}
Data = dict[str, pd.DataFrame]


def _past_interactions(env: ContactRecEnv) -> pd.DataFrame:
    past = env.past
    time, count = (
        (np.nan if past.time is None else past.time),
        (1.0 if past.weight is None else past.weight),
    )
    frame = pd.DataFrame(
        {"source": past.source, "target": past.target, "time": time, "count": count}
    )
    mirrored = frame.rename(columns={"source": "target", "target": "source"})
    return frame if env.graph.directed else pd.concat([frame, mirrored], ignore_index=True)


def _by_pair(frame: pd.DataFrame, values: "Floats | pd.Series[float]", n_users: int) -> Matrix:
    entries = np.asarray(values, float), (frame["source"].to_numpy(), frame["target"].to_numpy())
    return csr_array(entries, shape=(n_users, n_users))


def _trusted(env: ContactRecEnv, data: Data, topic: str | None, alpha: float) -> Matrix:
    n_users, events = env.graph.n_users, data["interactions"]
    trust = equations.level_of_interaction(_by_pair(events, events["count"], n_users))
    if "items" in data:
        items = data["items"]
        if topic is not None:
            check_names("topic", [topic], sorted(set(items["topic"])))
            items = items[items["topic"] == topic]
        pairs = items.groupby(["source", "target"], as_index=False)[["useful", "supplied"]].sum()
        levels = equations.level_of_expertise(
            pairs["useful"].to_numpy(), pairs["supplied"].to_numpy()
        )
        follows = env.graph.to_scipy()
        trust = equations.level_of_trust(trust, _by_pair(pairs, levels, n_users), alpha)
        trust = csr_array(trust * follows * follows.T)  # the paper's friends follow each other
    thresholds = np.repeat(equations.trust_thresholds(trust), np.diff(trust.indptr))
    trust.data[trust.data < thresholds - 1e-12] = 0
    trust.eliminate_zeros()
    return trust


def _authority_parts(
    env: ContactRecEnv, data: Data, tokeniser: Tokeniser, theta: float, min_comments: int
) -> list[Floats]:
    """Activity, influence and, given a users table, the profile index, for the present users."""
    n_users, present = env.graph.n_users, env.graph.present
    followers, profile = env.graph.in_degree.astype(float), []
    if "users" in data:
        stated = data["users"].dropna(subset="followers")
        followers[stated["user"]] = stated["followers"]
        profile = [_profile_index(data["users"], n_users, tokeniser)[present]]
    active: Any
    reposts: Any
    comments: Any
    if "posts" in data:
        ages = _ages(data["posts"])
        is_kept = ~(data["posts"]["comments"] < min_comments).to_numpy()
        posts = data["posts"][is_kept].fillna(0)
        active = equations.activity(posts["author"].to_numpy(), ages[is_kept], n_users, theta)
        reposts, comments = (
            np.bincount(posts["author"], posts[name], n_users) for name in ("reposts", "comments")
        )
    else:
        events = data["interactions"]
        decayed = events["count"] * equations.decay(_ages(events), theta)
        active = np.bincount(events["source"], decayed, n_users)
        reposts = comments = np.bincount(events["target"], events["count"], n_users)
    influence = equations.influence(followers[present], reposts[present], comments[present])
    return [active[present], influence, *profile]


def _ages(frame: pd.DataFrame) -> Floats:
    """In days before the latest row; 0 where there is no time."""
    return ((frame["time"].max() - frame["time"]) / _DAY).fillna(0).to_numpy(float)


def _profile_index(users: pd.DataFrame, n_users: int, tokeniser: Tokeniser) -> Floats:
    is_verified = ~users["verification"].str.lower().isin(["", "0", "false", "no", "none"])
    kinds, names = pd.factorize(users["verification"].where(is_verified, ""))
    rows = np.arange(len(users))
    has_word = count_words(rows, users["description"], len(users), tokeniser).sign()
    of_kind = csr_array((np.ones(len(users)), (rows, kinds)), shape=(len(users), len(names)))
    weights = equations.description_weights(csr_array(of_kind.T @ has_word)).tocsr()
    owners, used = has_word.nonzero()
    totals = np.bincount(owners, weights[kinds[owners], used] if len(used) else None, len(users))
    mean_weight = totals / np.maximum(has_word.sum(axis=1), 1)
    index = np.zeros(n_users)
    is_vip = (users["vip"] > 0).to_numpy().astype(float)
    index[users["user"]] = equations.profile_index(
        is_verified.to_numpy().astype(float), is_vip, mean_weight
    )
    return index
