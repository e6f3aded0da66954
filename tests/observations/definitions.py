"""Every built-in column and shortlist source, written slowly and plainly.

Each is a function of a `Moment` (see moments.py), the user u and the contact v. A column returns
its value before scaling. A source returns a key: the highest is listed first, and 0 never is.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean, median

import contactrec
import reference

MEAN_DEGREE = "the mean degree at the start"
COLUMN_REFERENCES, SOURCE_REFERENCES = {}, {}
LIVING = {
    "groups": "degree",
    "dynamics": [contactrec.Opinions(), contactrec.Patience(8)],
    "can_pass": True,
}


@dataclass(frozen=True)
class Reference:
    """The decorators `column` and `source` take a name, and then any of these but `function`.

    Attributes:
        scale: A column's scale, or None if it is shown as it is. Saved models rely on it.
        options: Further arguments that the env needs, such as `{"groups": "degree"}`.
        needs: The traits without which it is 0 throughout: "directed", "timed" or "weighted".
        is_constant: Whether it has one value only.
        needs_timeline: Whether it exists only under `Timeline`.
        error: How far rounding may move its value before scaling.
    """

    function: Callable
    scale: float | str | None = None
    options: dict = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    is_constant: bool = False
    needs_timeline: bool = False
    error: float = 0


def _declaring(table):
    def declare(name, *arguments, **keywords):
        assert name not in table

        def enter(function):
            table[name] = Reference(function, *arguments, **keywords)
            return function

        return enter

    return declare


column, source = _declaring(COLUMN_REFERENCES), _declaring(SOURCE_REFERENCES)


# Degrees


@column("user-in-degree", MEAN_DEGREE)
def user_in_degree(now, u, v):
    return len(now.followers(u))


@column("user-out-degree", MEAN_DEGREE)
def user_out_degree(now, u, v):
    return len(now.following(u))


@column("contact-in-degree", MEAN_DEGREE)
def contact_in_degree(now, u, v):
    return len(now.followers(v))


@column("contact-out-degree", MEAN_DEGREE)
def contact_out_degree(now, u, v):
    return len(now.following(v))


@column("user-reciprocity")
def user_reciprocity(now, u, v):
    return (len(now.followers(u) & now.following(u)) + 1) / (len(now.followers(u)) + 2)


@column("contact-reciprocity")
def contact_reciprocity(now, u, v):
    return user_reciprocity(now, v, u)


@source("popular")
def popular(now, u, v):
    return 1 + len(now.followers(v))


# Activity


@column("user-activity", 1)
def user_activity(now, u, v):
    return now.past.activity["sent"][u]


@column("user-new-contacts", 1)
def user_new_contacts(now, u, v):
    return now.past.activity["new-contacts"][u]


@column("contact-activity", 1)
def contact_activity(now, u, v):
    return now.past.activity["sent"][v]


@column("contact-received", 1)
def contact_received(now, u, v):
    return now.past.activity["received"][v]


@column("contact-new-contacts", 1)
def contact_new_contacts(now, u, v):
    return now.past.activity["new-contacts"][v]


@column("contact-new-followers", 1)
def contact_new_followers(now, u, v):
    return now.past.activity["new-followers"][v]


@column("contact-trend", 1)
def contact_trend(now, u, v):
    gains = [(0.001 + contact_new_followers(now, u, v), 0)]
    for *edge, clock in now.new_edges:
        gains += [(1, clock) for _, target in now.past.arcs(*edge) if target == v]
    return sum(gain * 0.5 ** ((now.clock - clock) / 4) for gain, clock in gains)


@column("attention", 1, needs=("directed",))
def attention(now, u, v):
    return now.past.ties[v][u]


@column("new-follower", needs=("directed",))
def new_follower(now, u, v):
    return now.graph.has_edge(v, u) and not now.past.graph.has_edge(v, u)


@source("followers", needs=("directed",))
def followers(now, u, v):
    return math.inf if new_follower(now, u, v) else attention(now, u, v) * follows_back(now, u, v)


@source("live-attention", needs=("directed",), needs_timeline=True)
@column("live-attention", 1, needs=("directed",), needs_timeline=True)
def live_attention(now, u, v):
    """Only the events of the last eight half-lives count."""
    half_life, weights = 0.04 * len(now.past.pairs), now.past.weights
    unit = 1 if weights is None else median(weights[weights > 0])
    contacts = filter(None, now.churn.contacts[-int(8 * half_life + 1) :])
    amounts = [
        weight / unit * 0.5 ** (age / half_life)
        for age, (*edge, weight) in enumerate(reversed([*contacts]))
        if (v, u) in now.past.arcs(*edge)
    ]
    return math.log(1.001 + 4 * sum(amounts)) if amounts else 0


@source("trending")
def trending(now, u, v):
    """Trends tie within steps of a quarter of a doubling, which are fixed as of clock 0."""
    return 2 ** (math.floor(4 * math.log2(contact_trend(now, u, v)) + now.clock) / 4)


# Outcomes


@column("progress")
def progress(now, u, v):
    return now.clock / now.env.rounds


@column("turns-left", 4)
def turns_left(now, u, v):
    return now.turns_left


@column("patience", options=LIVING)
def patience(now, u, v):
    return now.values["patience"][u] / 8


@column("pass", options=LIVING)
def is_pass(now, u, v):
    return v is None


@column("allowed", is_constant=True)
def allowed(now, u, v):
    return 1


@source("random", is_constant=True)
def random(now, u, v):
    return 1


@column("user-hits", 1)
def user_hits(now, u, v):
    return len(now.accepted(u))


@column("user-misses", 4)
def user_misses(now, u, v):
    return now.verdicts_of(u).count(False)


@column("user-refusal-streak", 2)
def user_refusal_streak(now, u, v):
    return [True, *now.verdicts_of(u)][::-1].index(True)


@column("contact-hits", 2)
def contact_hits(now, u, v):
    return now.verdicts_on(v).count(True)


@column("contact-misses", 20)
def contact_misses(now, u, v):
    return now.verdicts_on(v).count(False)


@column("contact-hit-rate", 0.05)
def contact_hit_rate(now, u, v):
    return (contact_hits(now, u, v) + 0.5) / (len(now.verdicts_on(v)) + 10)


@column("contact-own-hits", 1)
def contact_own_hits(now, u, v):
    return len(now.accepted(v))


@column("refused-user")
def refused_user(now, u, v):
    """Dropping the user counts as refusing them."""
    return u in now.tried(v) and not now.graph.has_edge(v, u)


# Shared neighbours


@column("mcn", 4)
def mcn(now, u, v):
    return reference.score(now.graph, "mcn", u, v)


@source("jaccard")
@column("jaccard", 0.1)
def jaccard(now, u, v):
    return reference.score(now.graph, "jaccard", u, v)


@source("adamic-adar")
@column("adamic-adar", 1)
def adamic_adar(now, u, v):
    return reference.score(now.graph, "adamic-adar", u, v)


@column("resource-allocation", 0.01)
def resource_allocation(now, u, v):
    return reference.score(now.graph, "resource-allocation", u, v)


@source("low-degree")
def low_degree(now, u, v):
    is_low = len(now.followers(v)) <= now.matrix.sum() / len(now.graph)
    return is_low * adamic_adar(now, u, v)


@column("common-out-out", 2)
def common_out_out(now, u, v):
    return len(now.following(u) & now.following(v))


@column("common-out-in", 2)
def common_out_in(now, u, v):
    return len(now.following(u) & now.followers(v))


@column("common-in-out", 2)
def common_in_out(now, u, v):
    return len(now.followers(u) & now.following(v))


@column("common-in-in", 2)
def common_in_in(now, u, v):
    return len(now.followers(u) & now.followers(v))


@column("follows-back", needs=("directed",))
def follows_back(now, u, v):
    return now.graph.has_edge(v, u)


@column("same-community")
def same_community(now, u, v):
    return now.community[u] == now.community[v]


# Similar users and close contacts


def _weighted_mean(weights, value):
    return sum(weight * value(peer) for peer, weight in weights.items()) / (weights.total() or 1)


def _closeness(now, u):
    """The ties in both directions, which count for less if the peer has many neighbours now."""
    ties = now.past.ties
    return {
        peer: (ties[u][peer] + ties[peer][u]) / math.sqrt(len(now.neighbours(peer)) or 1)
        for peer in now.past.graph
        if ties[u][peer] or ties[peer][u]
    }


@column("similarity", 0.05)
def similarity(now, u, v):
    return now.past.similar[u][v]


@source("taste")
@column("taste", 0.2)
def taste(now, u, v):
    return _weighted_mean(now.past.similar[u], lambda peer: now.past.ties[peer][v])


@source("strong-ties")
@column("strong-ties", 2)
def strong_ties(now, u, v):
    return sum(weight * now.past.ties[peer][v] for peer, weight in _closeness(now, u).items())


@source("peer-hits")
@column("peer-hits", 0.2)
def peer_hits(now, u, v):
    similar, close = now.past.similar[u], _closeness(now, u)
    peers = [peer for peer, contact, accepted in now.answers if accepted and contact == v]
    return sum(similar[peer] + close.get(peer, 0) / 4 for peer in peers)


@source("like-hits")
@column("like-hits", 0.05)
def like_hits(now, u, v):
    return sum(now.past.similar[contact][v] for contact in now.accepted(u)[-16:])


@column("like-tries", 0.1)
def like_tries(now, u, v):
    return sum(now.past.similar[contact][v] for contact in now.tried(u)[-16:])


@column("like-contacts", 0.1)
def like_contacts(now, u, v):
    return _weighted_mean(now.past.similar[v], lambda peer: now.graph.has_edge(u, peer))


@column("like-followers", 0.1)
def like_followers(now, u, v):
    return _weighted_mean(now.past.similar[v], lambda peer: now.graph.has_edge(peer, u))


# Effects on metrics


@column("dgc-change", 0.5)
def dgc_change(now, u, v):
    return now.past.graph.number_of_edges() * now.change(now.dgc, v)


@column("raises-dgc")
def raises_dgc(now, u, v):
    return now.change(now.dgc, v) > 0


@column("ccc-change", 0.1)
def ccc_change(now, u, v):
    return now.past.graph.number_of_edges() * now.change(now.ccc, v)


@column("raises-ccc")
def raises_ccc(now, u, v):
    return now.change(now.ccc, v) > 0


@column("cegc-change", 0.1)
def cegc_change(now, u, v):
    return now.past.graph.number_of_edges() * now.change(now.cegc, v)


@column("raises-cegc")
def raises_cegc(now, u, v):
    return now.change(now.cegc, v) > 0


@source("raises-dgc")
def taste_if_raises_dgc(now, u, v):
    return raises_dgc(now, u, v) * taste(now, u, v)


@source("raises-cegc")
def taste_if_raises_cegc(now, u, v):
    return raises_cegc(now, u, v) * taste(now, u, v)


@source("raises-ccc")
def taste_if_may_raise_ccc(now, u, v):
    """It overlooks the paths u>v>w that an edge u>w closes."""
    n_overlooked = common_out_out(now, u, v) * len(now.past.arcs(u, v))
    may_raise = now.ccc(now.matrix_with(v), n_overlooked) > now.ccc(now.matrix)
    return may_raise * taste(now, u, v)


@column("unfollow-dgc-change", 0.5)
def unfollow_dgc_change(now, u, v):
    odds = {contact: 1 / len(now.followers(contact)) for contact in now.following(u)}
    changes = [now.dgc(now.matrix_with(w, has_edge=False)) - now.dgc(now.matrix) for w in odds]
    return now.past.graph.number_of_edges() * fmean(changes, [*odds.values()]) if odds else 0


# Matrix factorisations, which are fitted in single precision


@column("imf", 0.3, error=1e-5)
def imf(now, u, v):
    p, q = now.past.imf
    return p[u] @ q[v]


@column("imf-ties", 0.3, error=1e-4)
def imf_ties(now, u, v):
    p, q = now.past.imf_ties
    return p[u] @ q[v]


@column("imf-ties-linear", error=1e-4)
def imf_ties_linear(now, u, v):
    return sorted([-1, imf_ties(now, u, v), 1])[1]


@column("imf-ties-cosine", error=1e-3)
def imf_ties_cosine(now, u, v):
    p, q = now.past.imf_ties
    return imf_ties(now, u, v) / (math.hypot(*p[u]) * math.hypot(*q[v]) + 0.001)


def _was_on_offer(now, u, v):
    """The lists hold 128 contacts, which is more than any of these worlds has."""
    had_edge = now.past.graph.has_edge
    return not (had_edge(u, v) or (had_edge(v, u) and not now.env.reciprocal))


@source("imf", error=1e-5)
def highest_imf(now, u, v):
    return imf(now, u, v) * _was_on_offer(now, u, v)


@source("imf-ties", error=1e-4)
def highest_imf_ties(now, u, v):
    return imf_ties(now, u, v) * _was_on_offer(now, u, v)


# Communities and groups


@column("same-group", options=LIVING)
def same_group(now, u, v):
    return now.group[u] == now.group[v]


@column("user-minority", options=LIVING)
def user_minority(now, u, v):
    return now.group[u] == 1


@column("contact-minority", options=LIVING)
def contact_minority(now, u, v):
    return now.group[v] == 1


@column("opens-minority", 4, options=LIVING)
def opens_minority(now, u, v):
    return sum(now.group[w] == 1 for w in now.following(v) & now.allowed())


def _is_near(now, u, v):
    return bool(now.neighbours(u) & now.followers(v))


@source("opens-minority", options=LIVING)
def opens_minority_nearby(now, u, v):
    return _is_near(now, u, v) * opens_minority(now, u, v)


@source("same-community")
def paths_inside(now, u, v):
    return common_out_in(now, u, v) * same_community(now, u, v)


@source("other-community")
def paths_across(now, u, v):
    return common_out_in(now, u, v) - paths_inside(now, u, v)


@source("minority", options=LIVING)
def paths_to_minority(now, u, v):
    return common_out_in(now, u, v) * contact_minority(now, u, v)


@source("majority", options=LIVING)
def paths_to_majority(now, u, v):
    return common_out_in(now, u, v) - paths_to_minority(now, u, v)


# Opinions


@column("opinion-distance", 0.2, options=LIVING)
def opinion_distance(now, u, v):
    return abs(now.values["opinion"][u] - now.values["opinion"][v])


@source("opinion-distance", options=LIVING)
def opinion_distance_nearby(now, u, v):
    return _is_near(now, u, v) * opinion_distance(now, u, v)


@column("user-extremity", 0.2, options=LIVING)
def user_extremity(now, u, v):
    return abs(now.values["opinion"][u] - now.values["opinion"][list(now.graph)].mean())


@column("contact-extremity", 0.2, options=LIVING)
def contact_extremity(now, u, v):
    return user_extremity(now, v, u)


@column("user-surroundings", 0.2, options=LIVING)
def user_surroundings(now, u, v):
    return fmean([opinion_distance(now, u, contact) for contact in now.following(u)] or [0])


@column("moderation-change", 0.5, options=LIVING)
def moderation_change(now, u, v):
    before, after = now.values["opinion"], now.values["opinion"].copy()
    after[u] += 0.2 * (before[v] - before[u]) * (opinion_distance(now, u, v) < 0.2)
    return 100 * len(now.graph) * (before[list(now.graph)].var() - after[list(now.graph)].var())


@source("moderating", options=LIVING)
def moderating(now, u, v):
    return _is_near(now, u, v) * moderation_change(now, u, v)


# The columns that any of `world.values` gives, here for "mood"

VALUE_REFERENCES = {
    "user-mood": Reference(lambda now, u, v: now.values["mood"][u], 1),
    "contact-mood": Reference(lambda now, u, v: now.values["mood"][v], 1),
}
