"""Generated networks have the groups, homophily and communities that were asked for."""

import networkx as nx
import numpy as np
import pytest

import contactrec
from contactrec import Network, dpah_network, lfr_network, rewired_network
from contactrec.network import GENERATORS, split_network


def pairs(network):
    return np.column_stack([network.events.source, network.events.target])


def inside_share(network, members):
    source, target = pairs(network).T
    return members[target[members[source]]].mean()


@pytest.mark.parametrize("generate", GENERATORS.values(), ids=GENERATORS)
def test_a_seed_gives_one_simple_graph(generate):
    network = generate(seed=1)
    assert network.digest() == generate(seed=1).digest() != generate(seed=2).digest()
    edges = pairs(network)
    assert len(np.unique(edges, axis=0)) == len(edges)
    assert (edges[:, 0] != edges[:, 1]).all()


@pytest.mark.parametrize("generate", [dpah_network, lfr_network, rewired_network])
def test_every_split_is_the_whole_network_and_none_is_replayed(generate):
    network = generate()
    for name in ("train", "validation", "test"):
        split = split_network(network, name)
        assert (len(split.start), len(split.future)) == (network.n_edges, 0)
        with pytest.raises(ValueError, match="choose a user model"):
            split.check_replay()
    split_network(network, "latest").check_replay()
    env = contactrec.ContactRecEnv(network, acceptance="homophily")
    assert env.graph.n_edges == network.n_edges


def plain_dpah(minority, activity, homophily, n_edges, rng):
    n_users, edges = len(minority), set()
    in_degree, out_degree = np.zeros((2, n_users))
    while len(edges) < n_edges:
        user = rng.choice(n_users, p=activity / activity.sum())
        own = homophily[int(minority[user])]
        weights = np.where(minority == minority[user], own, 1 - own) * (in_degree + 1)
        weights *= (out_degree > 0) | (len(edges) <= n_users / 100)
        contact = rng.choice(n_users, p=weights / weights.sum())
        if contact != user and (user, contact) not in edges:
            edges.add((user, contact))
            out_degree[user] += 1
            in_degree[contact] += 1
    return np.array([*edges])


def test_dpah_agrees_with_its_definition():
    def summary(edges, minority):
        own, other = minority[edges.T]
        return other[own].mean(), other[~own].mean(), np.bincount(edges[:, 1]).std() / 20

    ours, plain = [], []
    for seed in range(25):
        network = dpah_network(120, minority_homophily=0.8, majority_homophily=0.6, seed=seed)
        minority, activity = network.attribute("minority"), network.attribute("activity")
        assert (minority.sum(), network.n_edges) == (36, 428)
        edges = plain_dpah(minority, activity, (0.6, 0.8), 428, np.random.default_rng(seed))
        ours.append(summary(pairs(network), minority))
        plain.append(summary(edges, minority))
    differences = np.subtract(ours, plain)
    assert (abs(differences.mean(axis=0)) < 3 * differences.std(axis=0) / 5).all()


@pytest.mark.parametrize("homophily", [0, 1])
def test_dpah_at_the_extremes(homophily):
    network = dpah_network(minority_homophily=homophily, majority_homophily=homophily)
    minority = network.attribute("minority")
    for members in (minority, ~minority):
        assert inside_share(network, members) == pytest.approx(homophily, abs=0.01)


@pytest.mark.parametrize(
    ("share", "small", "large"),
    [(0.1, 0.4, 0), (0.45, 0.5, 0), (0.3, -0.25, 0.2), (0.3, 0.7, -0.7)],
)
def test_rewiring_reaches_the_share_and_both_homophilies(share, small, large):
    before = contactrec.synthetic_network(2000, 10_000)
    network = rewired_network(
        before, minority_share=share, minority_homophily=small, majority_homophily=large
    )
    minority, old = network.attribute("minority"), before.attribute("minority")
    assert minority.mean() == pytest.approx(share, abs=1e-3)
    assert inside_share(network, minority) - share == pytest.approx(small, abs=2e-3)
    assert inside_share(network, ~minority) - (1 - share) == pytest.approx(large, abs=2e-3)
    assert (np.bincount(network.events.source) == np.bincount(before.events.source)).all()
    assert (minority != old[network.labels]).sum() == abs(
        minority.sum() - old[network.labels].sum()
    )


def test_rewiring_keeps_ids_and_attributes_and_moves_no_more_than_it_must():
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, {name: len(name) for name in graph}, "length")
    relabelled, rewired = rewired_network(graph), rewired_network(graph, minority_homophily=0.1)
    before = {*map(tuple, relabelled.labels[pairs(relabelled)])}
    assert before == set(graph.to_directed().edges)
    assert rewired.attribute("length").tolist() == [*map(len, rewired.labels)]
    minority = rewired.attribute("minority")
    n_moved = len(before - {*map(tuple, rewired.labels[pairs(rewired)])})
    gain = inside_share(rewired, minority) - inside_share(relabelled, minority)
    assert 0 < n_moved == round(abs(gain) * minority[rewired.events.source].sum())


@pytest.mark.parametrize("n_users", [400, 5000])
@pytest.mark.parametrize("mixing", [0.05, 0.5, 0.95])
def test_lfr_has_its_mixing_degrees_and_communities(n_users, mixing):
    network = lfr_network(n_users, mixing=mixing)
    community, edges = network.attribute("community"), pairs(network)
    graph = nx.DiGraph(edges.tolist())
    assert nx.is_strongly_connected(graph)
    assert nx.reciprocity(graph) == 1
    assert (np.diff(community[edges]) != 0).mean() == pytest.approx(mixing, abs=0.02)
    assert len(edges) / n_users == pytest.approx(12, rel=0.05)
    assert (
        n_users / 20 <= np.bincount(community).min() <= np.bincount(community).max() <= n_users / 5
    )
    assert 0.45 <= network.attribute("side").mean() <= 0.55


def test_lfr_degrees_have_their_exponent():
    degrees = np.bincount(lfr_network(20_000, degree_exponent=2.5).events.source)
    tail = degrees[degrees >= 20]
    assert 1 + 1 / np.log(tail / 19.5).mean() == pytest.approx(2.5, abs=0.15)


@pytest.mark.parametrize("homophily", [0.2, 0.8])
def test_lfr_opinions_follow_communities_and_start_the_dynamic(homophily):
    network = lfr_network(2000, homophily=homophily)
    opinions = network.attribute("innate-opinion")
    _, counts = np.unique(opinions, return_counts=True)
    assert counts[counts > 1].sum() / 2000 == pytest.approx(homophily, abs=0.04)
    assert (pairs(network) == pairs(lfr_network(2000, homophily=0.5))).all()
    dynamics = [contactrec.Opinions(), contactrec.Arrivals()]
    env = contactrec.ContactRecEnv(
        network, acceptance="homophily", groups="side", dynamics=dynamics
    )
    env.reset(seed=0)
    assert (env.graph.values["opinion"][:2000] == opinions).all()


COMPLETE = Network.from_edges([(user, other) for user in range(10) for other in range(10)])


@pytest.mark.parametrize(
    ("generate", "options", "message"),
    [
        (dpah_network, {"n_users": 10**6}, "past contactrec's limit"),
        (dpah_network, {"n_users": 2.5}, "whole number"),
        (dpah_network, {"density": 0}, "no edge"),
        (dpah_network, {"minority_share": 0}, "one group empty"),
        (dpah_network, {"minority_homophily": 2}, "from 0 to 1"),
        (dpah_network, {"n_users": 50, "density": 1, "majority_homophily": 1}, "lower the density"),
        (lfr_network, {"n_users": 10**7, "mean_degree": 50}, "past contactrec's limit"),
        (lfr_network, {"n_users": 20}, "cannot form communities"),
        (lfr_network, {"min_community": 150, "max_community": 160}, "cannot add up"),
        (lfr_network, {"mixing": 0}, "raise mixing"),
        (lfr_network, {"mean_degree": 2, "degree_exponent": 1.1}, "cannot be as low"),
        (rewired_network, {"minority_homophily": 0.8}, "from -0.3 to 0.7"),
        (rewired_network, {"network": COMPLETE, "minority_homophily": 0.5}, "out of reach"),
        (
            rewired_network,
            {"network": COMPLETE.with_attributes(minority=["a"] * 10)},
            "True or False",
        ),
        (COMPLETE.with_attributes, {"age": [1, 2]}, "each of the 10 users"),
    ],
)
def test_bad_settings_are_refused(generate, options, message):
    with pytest.raises(ValueError, match=message):
        generate(**options)
