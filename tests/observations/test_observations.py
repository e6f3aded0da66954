import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import contactrec
from contactrec.observations import COLUMNS, SOURCES
from helpers import make, play, random_network, started


def test_columns_are_chosen_by_name(small):
    dynamics = [contactrec.Opinions(), contactrec.Patience(), contactrec.Timeline()]
    full, few = (
        make(small, features=features, dynamics=dynamics, groups="degree", can_pass=True)
        for features in (list(COLUMNS), ["jaccard", "allowed"])
    )
    places = [list(COLUMNS).index(name) for name in few.unwrapped.features]
    assert np.array_equal(full.reset(seed=0)[0][:, places], few.reset(seed=0)[0])


@pytest.mark.parametrize("source", [name for name in SOURCES if name != "live-attention"])
def test_a_shortlist_holds_distinct_allowed_contacts(source):
    network = random_network(0, n_users=20)
    env = started(
        network, candidates=6, shortlist=source, groups="degree", dynamics=[contactrec.Opinions()]
    )
    whole = started(network, candidates=None)
    for *_, is_over, _, info in play(env):
        whole.step(info["contact"])
        if not is_over:
            listed = env.candidates[env.action_masks()]
            assert len(set(listed)) == len(listed) == min(6, whole.action_masks().sum())
            assert whole.action_masks()[listed].all()


def test_a_shortlist_can_be_a_function(small):
    env = started(small, candidates=3, shortlist=lambda graph, user: [user, *graph.present[::-1]])
    barred = {env.user, *env.graph.successors(env.user)}
    assert env.candidates.tolist() == [v for v in env.graph.present[::-1] if v not in barred][:3]
    with pytest.raises(ValueError, match="user indices from 0 to 59"):
        started(small, shortlist=lambda graph, user: [60])


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("candidates", [4, None])
def test_graph_observation_is_the_graph(directed, candidates):
    env = contactrec.GraphObservation(make(random_network(0, directed), candidates=candidates))
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    core, n_accepted = env.unwrapped, 0
    for observation, *_, info in play(env, steps=30):
        n_accepted += info["accepted"]
        assert observation in env.observation_space
        links = {tuple(link) for link in core.graph.present[observation.edge_links]}
        assert links == set(core.graph.to_networkx().to_directed().edges)
        assert observation.edges.sum() == n_accepted * (1 if directed else 2)
        assert core.graph.present[observation.nodes[:, 2].argmax()] == core.user
        assert set(observation.nodes[:, -1]) - {-1} == set(np.flatnonzero(core.action_masks()))


def test_render_shows_the_recommendation_and_its_outcome():
    network = contactrec.Network.from_edges([("ann", "$\\bob$"), ("\x1b[2J", "ann")], [])
    env = started(network, render_mode="ansi")
    info = env.step(0)[-1]
    user, contact = (network.labels[info[key]].replace("\x1b", "?") for key in ("user", "contact"))
    assert env.render().startswith(f"User {user} did not accept {contact}")
    assert "\x1b" not in env.render()


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_render_draws_frames(small):
    import matplotlib
    from matplotlib import pyplot

    matplotlib.use("agg")
    env = started(small, render_mode="rgb_array")
    first = env.render()
    env.step(0)
    assert (first.dtype, first.shape) == (np.uint8, (560, 560, 3))
    assert not np.array_equal(first, env.render())
    env = started(small, render_mode="human")
    assert pyplot.fignum_exists("contactrec")
    env.close()
    assert not pyplot.fignum_exists("contactrec")
