"""What a reference may know: the past and the steps so far, in plain NetworkX and NumPy."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

import reference
from churn import Churn
from contactrec.toolkit.kernels import factorise

RECENT, LASTING, N_SIMILAR = 0.04, 0.15, 64


class Answer(NamedTuple):
    user: int
    contact: int
    accepted: bool


class Past:
    """The start of an episode. The tables are dicts by user, in which a missing entry is 0."""

    def __init__(self, env):
        past, self.directed = env.past, env.graph.directed
        self.pairs = list(zip(past.source.tolist(), past.target.tolist(), strict=True))
        self.times, self.weights = past.time, past.weight
        self.graph = (nx.DiGraph if self.directed else nx.Graph)(self.pairs)
        self.targets = set(self.graph)
        self.graph.add_nodes_from(env.graph.present.tolist())
        self.community = env.graph.community.copy()
        self.mean_degree = self.graph.to_directed().number_of_edges() / len(self.graph)

    def arcs(self, source, target):
        return [(source, target)] if self.directed else [(source, target), (target, source)]

    def faded(self, half_life, firsts_only=False):
        """(source, target, amount) for each event, or for each pair's first, unweighted."""
        rows, weights = range(len(self.pairs)), np.ones(len(self.pairs))
        if firsts_only:
            rows = {min(self.arcs(*self.pairs[row])): row for row in reversed(rows)}.values()
        elif self.weights is not None:
            weights = self.weights / np.median(self.weights[self.weights > 0])
        for row in rows:
            age = 0 if self.times is None else np.mean(self.times[list(rows)] > self.times[row])
            for arc in self.arcs(*self.pairs[row]):
                yield *arc, weights[row] * 0.5 ** (age / half_life)

    @cached_property
    def activity(self):
        """Four tables of recent amounts, each scaled so that the mean user has 1."""
        tables = defaultdict(Counter)
        for names in (("sent", "received"), ("new-contacts", "new-followers")):
            events = list(self.faded(RECENT, firsts_only=names[0] != "sent"))
            mean = sum(amount for *_, amount in events) / len(self.graph)
            for source, target, amount in events:
                tables[names[0]][source] += amount / mean
                tables[names[1]][target] += amount / mean
        return dict(tables)

    @cached_property
    def ties(self):
        """`ties[u][v]` is how strongly u contacted v."""
        totals, ties = Counter(), defaultdict(Counter)
        for source, target, amount in self.faded(LASTING):
            totals[source, target] += amount
        for (source, target), total in totals.items():
            ties[source][target] = math.log(1.001 + 4 * total)
        return ties

    @cached_property
    def similar(self):
        """`similar[u][v]` is their Adamic-Adar cosine, if v is among the most similar to u."""
        graph, similar = nx.Graph(self.graph), defaultdict(Counter)
        for user in graph:
            pairs = nx.adamic_adar_index(graph, [(user, v) for v in graph if v != user])
            ranked = Counter(
                {v: x / math.sqrt(graph.degree[u] * graph.degree[v]) for u, v, x in pairs if x}
            ).most_common()
            if len(ranked) > N_SIMILAR:
                last, following = ranked[N_SIMILAR - 1][1], ranked[N_SIMILAR][1]
                assert last > following * 1.00001, "a tie at the cut; choose another network"
            similar[user] = Counter(dict(ranked[:N_SIMILAR]))
        return similar

    @cached_property
    def imf(self):
        """The vectors p and q of a factorisation of the edges."""
        return vectors(self._tie_table() > 0)

    @cached_property
    def imf_ties(self):
        table = self._tie_table()
        table /= table[table > 0].mean()
        table = table + 0.3 * self.directed * table.T
        return vectors(table + np.diag(table.any(axis=1)))

    def _tie_table(self):
        table = np.zeros((len(self.community),) * 2)
        for user, ties in self.ties.items():
            table[user, list(ties)] = list(ties.values())
        return table


def vectors(table):
    """tests/agents/test_baselines.py checks `factorise` itself against exact least squares."""
    factors = factorise(csr_array(table.astype(float)), n_factors=256, n_sweeps=8, seed=0)
    return factors.users.astype(float), factors.contacts.astype(float)


class Moment:
    """One turn of an episode in which no user has been skipped.

    Attributes:
        env: The env, for its arguments.
        past: The `Past`.
        user: Whose turn it is.
        answers: An `Answer` for each step so far.
        new_edges: (source, target, clock) for each edge since the start, accepted or grown.
        graph: The NetworkX graph now.
        clock: The rounds gone.
        turns_left: The user's own, this one included.
        churn: The dynamic that keeps account of a world in which edges and users come and go.
        community, group, values: An entry for each user, now.
    """

    def __init__(self, env, past, answers, new_edges, clock, turns_left):
        self.env, self.past, self.user = env, past, env.user
        self.answers, self.new_edges = answers, new_edges
        self.clock, self.turns_left, self.churn = clock, turns_left, churn_of(env)
        self.graph, self.values = past.graph.copy(), env.graph.values
        self.graph.add_edges_from(edge[:2] for edge in new_edges)
        self.community, self.group = past.community, env.graph.group
        if churn := self.churn:
            self.graph, self.community, self.group = churn.graph, churn.community, churn.group

    def following(self, user):
        return set(self.graph.adj.get(user, ()))

    def followers(self, user):
        return set((self.graph.pred if self.past.directed else self.graph.adj).get(user, ()))

    def neighbours(self, user):
        return self.following(user) | self.followers(user)

    def tried(self, user):
        """Whom `user` has been recommended or has dropped, oldest first."""
        if self.churn:
            return self.churn.tried[user]
        return [answer.contact for answer in self._answers_of[user]]

    def verdicts_of(self, user):
        return [answer.accepted for answer in self._answers_of[user]]

    def accepted(self, user):
        return [answer.contact for answer in self._answers_of[user] if answer.accepted]

    def verdicts_on(self, contact):
        return [answer.accepted for answer in self.answers if answer.contact == contact]

    def allowed(self):
        if "patience" in self.values and self.values["patience"][self.user] <= 0:
            return set()
        if self.churn:
            return self.churn.allowed(self.user, self.env.reciprocal)
        barred = self.following if self.env.reciprocal else self.neighbours
        return set(self.graph) - {self.user, *barred(self.user), *self.tried(self.user)}

    def change(self, metric, contact):
        """The exact change that the user's edge to `contact` would make to a metric."""
        return metric(self.matrix_with(contact)) - metric(self.matrix)

    def matrix_with(self, contact, has_edge=True):
        changed = self.matrix.copy()
        for arc in self.past.arcs(self.user, contact):
            changed[arc] = has_edge
        return changed

    def dgc(self, matrix):
        return reference.gini_complement(matrix.sum(axis=0)[list(self.graph)].astype(int).tolist())

    def ccc(self, matrix, n_uncounted=0):
        paths = matrix @ matrix
        np.fill_diagonal(paths, 0)
        return 1 - Fraction(int((paths * matrix).sum()) - n_uncounted, int(paths.sum()) or 1)

    def cegc(self, matrix):
        labels = np.unique(self.past.community[list(self.past.graph)])
        members = self.community == labels[:, None]
        counts = (members @ matrix @ members.T).astype(int)
        between = np.triu(np.ones_like(counts, bool), 1)
        cells = counts[between | between.T if self.past.directed else between]
        n_edges = matrix.sum() // (1 if self.past.directed else 2)
        return reference.gini_complement(map(int, [n_edges - cells.sum(), *cells]))

    @cached_property
    def matrix(self):
        matrix = np.zeros((len(self.past.community),) * 2)
        for user, contacts in self.graph.adjacency():
            matrix[user, list(contacts)] = 1
        return matrix

    @cached_property
    def _answers_of(self):
        answers = defaultdict(list)
        for answer in self.answers:
            answers[answer.user].append(answer)
        return answers


def churn_of(env):
    return next((dynamic for dynamic in env.dynamics if isinstance(dynamic, Churn)), None)


def moments(env, past, n_moments=12):
    """Play an episode at random. Yield a `Moment` and its observation at turns spread over it."""
    rng, answers, churn = np.random.default_rng(0), [], churn_of(env)
    observation, _ = env.reset(seed=0)
    new_edges, known, per_visit = (
        churn.new_edges if churn else [],
        {*past.pairs},
        env.turns_per_visit,
    )
    n_steps, number, is_over = env.rounds * len(past.targets) * per_visit, 0, False
    stops = set(np.linspace(0, n_steps - 1, n_moments).astype(int).tolist())
    for round_ in range(env.rounds):
        if churn and env.growth:
            churn.note_growth(env.graph)
        elif env.growth:
            edges = env.graph.to_networkx().edges
            grown = [edge for edge in edges if known.isdisjoint(past.arcs(*edge))]
            new_edges += [(*edge, round_) for edge in grown]
            known.update(grown)
        n_targets = len(past.targets | (churn.joined if churn else set()))
        for place, turn in np.ndindex(n_targets, per_visit):
            assert not is_over, "a user was skipped; choose a larger network"
            clock, turns_left = round_ + place / n_targets, (env.rounds - round_) * per_visit - turn
            if churn:
                churn.clock = clock
            if number in stops:
                yield Moment(env, past, [*answers], [*new_edges], clock, turns_left), observation
            actions, number = np.flatnonzero(env.action_masks()), number + 1
            observation, _, is_over, _, info = env.step(actions[rng.integers(len(actions))])
            if info["contact"] >= 0:
                answers.append(Answer(info["user"], info["contact"], info["accepted"]))
            if info["accepted"] and not churn:
                new_edges.append((info["user"], info["contact"], clock))
                known.add((info["user"], info["contact"]))
    assert is_over
