"""The observation: a row of named, bounded columns for each candidate."""

from collections.abc import Sequence
from typing import Annotated, Any

import numba
import numpy as np
from numpy.typing import NDArray

from contactrec._utils.arguments import check_names
from contactrec.compiled import Float32s, Float32Table, Indices, Int32s, Struct, inline, kernel
from contactrec.compiled.lists import contains, items
from contactrec.graph import affinity
from contactrec.graph.adjacency import (
    IN,
    OUT,
    UND,
    degree,
    neighbours,
    overlaps,
    prefetch_neighbours,
)
from contactrec.graph.scores import (
    ADAMIC_ADAR,
    JACCARD,
    MCN,
    RESOURCE_ALLOCATION,
    common_by_side,
    score,
)
from contactrec.metrics.clustering import ccc_change, new_paths
from contactrec.metrics.degrees import dgc_change
from contactrec.metrics.mixing import cegc_change
from contactrec.state.signals import NEW_CONTACTS, NEW_FOLLOWERS, RECEIVED, SENT, trend
from contactrec.state.state import State

# Each column's scale c. A value x shows as sign(x) s / (1 + s) with s = sqrt(|x| / c), which keeps
# heavy tails apart and shows c as 0.5. Saved models rely on these: add columns, never alter one.
_AS_IS, _MEAN_DEGREE = 0.0, -1.0
USER_FEATURES = {
    "user-in-degree": _MEAN_DEGREE,
    "user-out-degree": _MEAN_DEGREE,
    "user-activity": 1.0,
    "user-hits": 1.0,
    "user-misses": 4.0,
    "user-refusal-streak": 2.0,
    "progress": _AS_IS,
}
_BASIC_FEATURES = USER_FEATURES | {
    "allowed": _AS_IS,
    "mcn": 4.0,
    "jaccard": 0.1,
    "adamic-adar": 1.0,
    "resource-allocation": 0.01,
    "follows-back": _AS_IS,
    "attention": 1.0,
    "same-community": _AS_IS,
    "contact-in-degree": _MEAN_DEGREE,
    "contact-out-degree": _MEAN_DEGREE,
    "contact-activity": 1.0,
    "contact-hits": 2.0,
    "contact-misses": 20.0,
    "dgc-change": 0.5,
    "ccc-change": 0.1,
    "cegc-change": 0.1,
}
EXTENDED_FEATURES = {
    "taste": 0.2,
    "strong-ties": 2.0,
    "peer-hits": 0.2,
    "similarity": 0.05,
    "like-hits": 0.05,
    "like-tries": 0.1,
    "like-contacts": 0.1,
    "like-followers": 0.1,
    "common-out-in": 2.0,
    "common-in-in": 2.0,
    "common-out-out": 2.0,
    "common-in-out": 2.0,
    "new-follower": _AS_IS,
    "refused-user": _AS_IS,
    "user-reciprocity": _AS_IS,
    "user-new-contacts": 1.0,
    "contact-reciprocity": _AS_IS,
    "contact-received": 1.0,
    "contact-new-contacts": 1.0,
    "contact-new-followers": 1.0,
    "contact-trend": 1.0,
    "contact-hit-rate": 0.05,
    "contact-own-hits": 1.0,
    "raises-dgc": _AS_IS,
    "raises-ccc": _AS_IS,
    "raises-cegc": _AS_IS,
}
FEATURES = _BASIC_FEATURES | EXTENDED_FEATURES
DEFAULT_FEATURES = tuple(_BASIC_FEATURES)

_WIDTH = len(FEATURES)
_ROW = np.dtype([(name, np.float32) for name in FEATURES])
Rows = Annotated[NDArray[np.void], numba.from_dtype(_ROW)[::1]]
Row = Any


def parse_features(names: Sequence[str] | None, has_shortlist: bool) -> tuple[str, ...]:
    if names is None:
        return DEFAULT_FEATURES if has_shortlist else tuple(USER_FEATURES)
    names = (names,) if isinstance(names, str) else tuple(names)
    if not names:
        raise ValueError("features= is empty; name at least one column")
    check_names("feature", names, FEATURES)
    if not has_shortlist:
        check_names("feature for candidates=None:", names, USER_FEATURES)
    return names


class Features(Struct):
    """`raw` holds every column unscaled, and `observation` the chosen `columns`, scaled."""

    raw: Rows
    columns: Indices
    inverse_scales: Float32s
    observation: Float32Table
    n_start_edges: int

    @classmethod
    def of(cls, names: Sequence[str], n_rows: int, state: State) -> "Features":
        graph = state.graph
        scales = np.array([FEATURES[name] for name in names])
        scales[scales == _MEAN_DEGREE] = graph.in_degree[graph.present].mean()
        inverses = np.divide(1, scales, out=np.zeros(len(names)), where=scales != _AS_IS)
        return cls(
            raw=np.zeros(n_rows, _ROW),
            columns=np.array([list(FEATURES).index(name) for name in names]),
            inverse_scales=np.tile(inverses, n_rows),
            observation=np.zeros((n_rows, len(names)), np.float32),
            n_start_edges=graph.n_edges,
        )


@kernel
def observe_user(features: Features, state: State) -> None:
    _describe_user(features.raw[0], state)
    _scale(features, 1)


@kernel
def observe_candidates(features: Features, state: State, contacts: Int32s) -> None:
    """Write a row for each of `contacts`, and zeros below."""
    prefetch_neighbours(state.graph, contacts)
    for place, contact in enumerate(contacts):
        row = features.raw[place]
        _describe_user(row, state)
        _describe_contact(row, state, contact, features.n_start_edges)
        if state.signals.extended:
            _describe_further(row, state, contact)
    _scale(features, len(contacts))


@inline
def _describe_user(row: Row, state: State) -> None:
    user = np.uint32(state.turn.user)
    row["user-in-degree"] = state.graph.in_degree[user]
    row["user-out-degree"] = state.graph.out_degree[user]
    row["user-activity"] = state.signals.profile[user, SENT]
    row["user-hits"] = state.feedback.user_hits[user]
    row["user-misses"] = state.feedback.user_misses[user]
    row["user-refusal-streak"] = state.feedback.refusal_streak[user]
    row["progress"] = state.turn.clock / state.turn.rounds


@inline
def _describe_contact(row: Row, state: State, index: int, n_start_edges: int) -> None:
    graph, turn, signals, tracked = state.graph, state.turn, state.signals, state.tracked
    user, two_hop, community = turn.user, signals.scores.two_hop, tracked.mixing.community
    contact: Any = np.uint32(index)
    follows_back = turn.relation[contact] == IN
    row["allowed"] = 1
    row["mcn"] = score(two_hop, graph, MCN, contact)
    row["jaccard"] = score(two_hop, graph, JACCARD, contact)
    row["adamic-adar"] = score(two_hop, graph, ADAMIC_ADAR, contact)
    row["resource-allocation"] = score(two_hop, graph, RESOURCE_ALLOCATION, contact)
    row["follows-back"] = follows_back
    row["attention"] = signals.scores.attention.values[contact]
    row["same-community"] = community[user] == community[contact]
    row["contact-in-degree"] = graph.in_degree[contact]
    row["contact-out-degree"] = graph.out_degree[contact]
    row["contact-activity"] = signals.profile[contact, SENT]
    row["contact-hits"] = state.feedback.contact_hits[contact]
    row["contact-misses"] = state.feedback.contact_misses[contact]

    ins = common_by_side(two_hop, contact)
    outs = overlaps(turn.relation, neighbours(graph, contact, OUT))
    row["common-out-in"], row["common-in-in"] = ins
    row["common-out-out"], row["common-in-out"] = outs
    new = new_paths(graph, user, contact, follows_back, ins, outs)
    row["dgc-change"] = n_start_edges * dgc_change(tracked.degrees, graph, user, contact)
    row["ccc-change"] = n_start_edges * ccc_change(tracked.paths, new)
    row["cegc-change"] = n_start_edges * cegc_change(tracked.mixing, user, contact)


@inline
def _describe_further(row: Row, state: State, contact: int) -> None:
    turn, signals, user = state.turn, state.signals, state.turn.user
    scores, follows_back = signals.scores, row["follows-back"] > 0
    hits, misses = row["contact-hits"], row["contact-misses"]
    row["taste"] = scores.taste.values[contact]
    row["strong-ties"] = scores.strong_ties.values[contact]
    row["peer-hits"] = scores.peer_hits.values[contact]
    row["similarity"] = scores.similarity.values[contact]
    row["like-hits"] = scores.like_hits.values[contact]
    row["like-tries"] = scores.like_tries.values[contact]
    row["like-contacts"], row["like-followers"] = _likeness(state, contact)
    row["new-follower"] = follows_back and row["attention"] == 0
    row["refused-user"] = not follows_back and contains(items(turn.tried, contact), user)
    row["user-reciprocity"] = _reciprocity(state, user)
    row["user-new-contacts"] = signals.profile[user, NEW_CONTACTS]
    row["contact-reciprocity"] = _reciprocity(state, contact)
    row["contact-received"] = signals.profile[contact, RECEIVED]
    row["contact-new-contacts"] = signals.profile[contact, NEW_CONTACTS]
    row["contact-new-followers"] = signals.profile[contact, NEW_FOLLOWERS]
    row["contact-trend"] = trend(signals, contact, turn.clock)
    row["contact-hit-rate"] = (hits + 0.5) / (hits + misses + 10)
    row["contact-own-hits"] = state.feedback.user_hits[contact]
    row["raises-dgc"] = row["dgc-change"] > 0
    row["raises-ccc"] = row["ccc-change"] > 0
    row["raises-cegc"] = row["cegc-change"] > 0


@inline
def _likeness(state: State, contact: int) -> tuple[float, float]:
    """The weighted shares of those like `contact` whom the user follows, and who follow them."""
    others, weights = affinity.row(state.signals.similar, contact)
    relation = state.turn.relation
    followed = following = total = 0.0
    for place, other in enumerate(others):
        followed += weights[place] * (relation[other] & OUT)
        following += weights[place] * (relation[other] >> 1)
        total += weights[place]
    return (followed / total, following / total) if total else (0.0, 0.0)


@inline
def _reciprocity(state: State, user: int) -> float:
    """The share of their followers whom `user` follows, drawn towards a half."""
    followers = degree(state.graph, user, IN)
    mutual = followers + degree(state.graph, user, OUT) - degree(state.graph, user, UND)
    return (mutual + 1) / (followers + 2)


@inline
def _scale(features: Features, n_rows: int) -> None:
    raw, columns = features.raw.view(np.float32), features.columns
    values, inverse_scales = features.observation.reshape(-1), features.inverse_scales
    for row in range(n_rows):
        source, target = raw[row * _WIDTH :], values[row * len(columns) :]
        for place in range(len(columns)):
            target[place] = source[columns[place]]
    values[n_rows * len(columns) :] = 0
    for place in range(len(values)):  # one flat loop, so that it is vectorised
        value = values[place]
        root = np.sqrt(abs(value) * inverse_scales[place])
        squashed = np.copysign(root / (np.float32(1) + root), value)
        values[place] = value if inverse_scales[place] == 0 else squashed
