"""What one more edge would do to a metric, for any user and contacts."""

from typing import Any

import numpy as np

from contactrec._utils.arguments import check_index, check_indices, check_names
from contactrec.compiled import Bytes, Floats, Int32s, kernel
from contactrec.graph.adjacency import IN, OUT, mark_relations, neighbours, overlaps
from contactrec.metrics.clustering import ccc_change, new_paths
from contactrec.metrics.degrees import dgc_change
from contactrec.metrics.mixing import cegc_change
from contactrec.metrics.recommendations import weakness
from contactrec.state.state import State

EDGE_METRICS = ("dgc", "ccc", "cegc", "aew")
_DGC, _CCC, _CEGC, _AEW = range(4)


def edge_effects(state: State, metric: str, user: int, contacts: Any) -> Floats:
    """The change in a metric if `user` followed each of `contacts`, one at a time.

    The graph must lack those edges. `metric` is "dgc", "ccc" or "cegc". It may also be "aew",
    which gives each edge's own weakness, 1 - Jaccard(out(user), in(contact)).

    Examples:
        On a path of four users, an edge between the ends evens out the degrees.

        >>> import contactrec, networkx as nx
        >>> env = contactrec.ContactRecEnv(nx.path_graph(4), split="latest")
        >>> edge_effects(env.state, "dgc", 0, [2, 3]).round(2).tolist()
        [-0.03, 0.22]
    """
    check_names("metric", [metric], EDGE_METRICS)
    n_users = len(state.graph.in_degree)
    user = check_index("user", user, n_users)
    contacts = check_indices("the contacts are", contacts, n_users)
    effects, relation = np.empty(len(contacts)), np.zeros(n_users, np.uint8)
    _fill(effects, state, EDGE_METRICS.index(metric), user, contacts, relation)
    return effects


@kernel
def _fill(
    effects: Floats, state: State, kind: int, user: int, contacts: Int32s, relation: Bytes
) -> None:
    graph, tracked = state.graph, state.tracked
    mark_relations(graph, user, relation)
    for place, contact in enumerate(contacts):
        if kind == _DGC:
            effects[place] = dgc_change(tracked.degrees, graph, user, contact)
        elif kind == _CEGC:
            effects[place] = cegc_change(tracked.mixing, user, contact)
        else:
            ins = overlaps(relation, neighbours(graph, contact, IN))
            if kind == _AEW:
                effects[place] = weakness(graph, user, contact, ins[0])
            else:
                outs = overlaps(relation, neighbours(graph, contact, OUT))
                paths = new_paths(graph, user, contact, relation[contact] == IN, ins, outs)
                effects[place] = ccc_change(tracked.paths, paths)
