"""A dynamic that changes the world at random, and keeps its own account of it in NetworkX."""

from collections import defaultdict

import numpy as np

CHANGES = ("add", "remove", "join", "leave", "delete", "rethink")


class Churn:
    """Only the start, the steps' answers and growth's edges are read from the env.

    Attributes:
        graph, community, group, left: What the world should be now.
        tried: Whom each user has been recommended or has dropped, oldest first.
        joined: Who has joined since the start.
        new_edges: (source, target, clock) for each edge added since the start.
        clock: The rounds gone, which whoever plays the episode keeps.
    """

    def __init__(self, odds=(6, 6, 2, 0.3, 1, 2), per_step=0.5, per_round=12, wipes_after=None):
        self.odds, self.per_step, self.per_round = np.divide(odds, sum(odds)), per_step, per_round
        self.wipes_after, self.retry_dropped = wipes_after, False

    def n_newcomers(self, rounds):
        return 4

    def reset(self, world):
        n_users, group = world.graph.n_users, world.graph.group
        world.values["opinion"], world.values["mood"] = world.rng.random((2, n_users)) - [
            [0],
            [0.5],
        ]
        self.graph, self.community = world.graph.to_networkx(), world.graph.community.copy()
        self.group = None if group is None else group.copy()
        self.left, self.tried, self.new_edges, self.clock = set(), defaultdict(list), [], 0
        self.n_changes, self.joined = dict.fromkeys(CHANGES, 0), set()
        self._group_on_joining = {}
        if group is not None:
            self._group_on_joining = dict(enumerate(world.state.tracked.groups.on_joining.tolist()))

    def after_step(self, world, step):
        self.tried[step.user].append(step.contact)
        if step.accepted:
            self._note_edge(step.user, step.contact)
        for _ in range(world.rng.poisson(self.per_step)):
            self._change(world, step)

    def after_round(self, world):
        self.clock = world.round + 1
        for _ in range(self.per_round):
            self._change(world, None)
        if world.round == self.wipes_after:
            world.remove_edge(*world.graph.edges().T)
            for edge in [*self.graph.edges]:
                self._note_removal(*edge)
            self.n_edges_after_wipe = world.graph.n_edges

    def note_growth(self, graph):
        for user, contact in graph.edges().tolist():
            if not self.graph.has_edge(user, contact):
                self._note_edge(user, contact)

    def allowed(self, user, reciprocal):
        if user in self.left or user not in self.graph:
            return set()
        barred = self.graph if reciprocal else self.graph.to_undirected(as_view=True)
        return set(self.graph) - {user, *barred[user], *self.tried[user]}

    def _change(self, world, step):
        rng, graph, users = world.rng, self.graph, sorted(self.graph)
        change = rng.choice(CHANGES, p=self.odds)
        user, contact = rng.choice(users, 2, replace=False).tolist()
        if step and rng.random() < 0.4 and step.user in graph and step.contact in graph:
            user, contact = rng.permutation([step.user, step.contact]).tolist()
        absent = sorted(set(range(world.graph.n_users)) - set(users))
        if change == "add" and not graph.has_edge(user, contact):
            world.add_edge(user, contact)
            self._note_edge(user, contact)
        elif change == "remove" and graph[user]:
            contact = contact if contact in graph[user] else int(rng.choice([*graph[user]]))
            world.remove_edge(user, contact)
            self._note_removal(user, contact)
        elif change == "join" and absent:
            world.join(user := int(rng.choice(absent)))
            self._note_arrival(user)
        elif change == "leave":
            world.leave(user)
            self.left.add(user)
        elif change == "delete" and len(users) > 3:
            world.delete(user)
            self._note_deletion(user)
        elif change == "rethink":
            world.values["opinion"][user], world.values["mood"][contact] = (
                rng.random(),
                rng.normal(),
            )
        else:
            return
        self.n_changes[change] += 1

    def _arcs(self, user, contact):
        return [(user, contact), (contact, user)][: 1 if self.graph.is_directed() else 2]

    def _note_arrival(self, user):
        self.graph.add_node(user, community=-1)
        self.left.discard(user)
        self.joined.add(user)
        if self.group is not None:
            self.group[user] = self._group_on_joining[user]

    def _note_edge(self, user, contact):
        for one, other in ((user, contact), (contact, user)):
            if self.community[one] < 0:
                self.community[one] = max(self.community[other], 0)
                self.graph.nodes[one]["community"] = self.community[one]
                if self.group is not None and self.group[one] < 0:
                    self.group[one] = max(self.group[other], 0)
        self.graph.add_edge(user, contact)
        self.new_edges.append((user, contact, self.clock))

    def _note_removal(self, user, contact):
        self.graph.remove_edge(user, contact)
        for one, other in self._arcs(user, contact):
            if self.retry_dropped:
                self.tried[one] = [tried for tried in self.tried[one] if tried != other]
            elif other not in self.tried[one]:
                self.tried[one].append(other)

    def _note_deletion(self, user):
        for contact in sorted(self.graph[user]):
            self._note_removal(user, contact)
        for follower in sorted(self.graph.to_directed(as_view=True).pred[user]):
            self._note_removal(follower, user)
        self.graph.remove_node(user)
        self.community[user] = -1
        if self.group is not None:
            self._group_on_joining[user], self.group[user] = int(self.group[user]), -1


class Chronicle(Churn):
    """Changes nothing, and keeps account of a `Timeline` that comes before it.

    Attributes:
        contacts: (source, target, weight) for each contact in the slices so far, or None for a
            removal.
    """

    def __init__(self):
        super().__init__(per_step=0)

    def reset(self, world):
        super().reset(world)
        self.contacts = []

    def after_round(self, world):
        timeline, self.clock = world.split.timeline, world.round + 1
        events = timeline.events
        for row in range(len(self.contacts), timeline.slice_ends(world.rounds)[world.round]):
            edge = int(events.source[row]), int(events.target[row])
            for user in set(edge) - set(self.graph):
                self._note_arrival(user)
            if timeline.is_removal[row]:
                self._note_removal(*edge)
            elif not self.graph.has_edge(*edge):
                self._note_edge(*edge)
            weight = 1 if events.weight is None else events.weight[row]
            self.contacts.append(None if timeline.is_removal[row] else (*edge, weight))
