import math

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import contactrec
import contactrec_agents
from contactrec_agents.experts import chinese_words, equations, expert_model, words
from helpers import started

DAY = 86_400
FRIENDS = [("A", "B"), ("A", "E"), ("A", "F"), ("B", "C"), ("E", "D")]
NETWORK = contactrec.Network.from_edges(FRIENDS, directed=False)
A, B, C, D, E, F = range(6)
ITEMS = pd.DataFrame(
    [
        ("A", "B", "film", 10, 8),
        ("A", "E", "film", 5, 2),
        ("A", "F", "film", 12, 3),
        ("B", "C", "film", 4, 2),
        ("A", "F", "food", 1, 1),
    ],
    columns=["source", "target", "topic", "supplied", "useful"],
)
USERS = pd.DataFrame(
    [
        ("C", 100, "media", "film critic", 1),
        ("D", 50, "sport", "coach", 0),
        ("F", 0, "", "film", 0),
    ],
    columns=["user", "followers", "verification", "description", "vip"],
)
POSTS = pd.DataFrame(
    [
        ("C", 2 * DAY, "noir film", 1, 10, 60),
        ("D", DAY, "goal", 1, 5, 120),
        ("A", 0, "Noir", 1, 99, 49),
        ("A", 0, "goal", 0, 0, 0),
    ],
    columns=["author", "time", "text", "original", "reposts", "comments"],
)


def test_the_papers_example_trusts_only_b():
    levels = equations.level_of_expertise(np.array([8, 2, 3]), np.array([10, 5, 12]))
    assert levels.tolist() == [0.8, 0.4, 0.25]
    assert round(equations.trust_thresholds(csr_array([levels]))[0], 4) == 0.4833
    assert expert_model(NETWORK, items=ITEMS, topic="film", alpha=0).trust_community(
        A
    ).tolist() == [B]
    assert expert_model(NETWORK, items=ITEMS, topic="food", alpha=0).trust_community(
        A
    ).tolist() == [F]


def test_the_threshold_counts_each_value_once():
    assert equations.trust_thresholds(
        csr_array([[0.1, 0.1, 0.1, 0.7], [0, 0, 0, 0]])
    ) == pytest.approx([0.4, 0])


def test_both_profile_indices():
    assert equations.plain_profile_index(1, 3, 1, level_weight=0.1) == pytest.approx(1.3)
    assert equations.profile_index(1, 0, 2) == pytest.approx(2 * 0.6348)


def test_the_full_form_by_hand(caplog):
    model = expert_model(NETWORK, users=USERS, posts=POSTS, items=ITEMS, topic="film", n_experts=2)
    assert model.omitted == ()
    assert "reduced" not in caplog.text
    critic = math.log(2) * (math.log(3 / 2) + math.log(3)) / 2
    profile = 0.6348 * math.log(2) * math.log(3) / critic
    influences = 0.2614 + 0.5017 + 0.2359 / 2, 0.2614 / 2 + 0.5017 / 2 + 0.2359
    assert model.authority[[C, D]] == pytest.approx(
        [1, (profile + 1 / 1.2 + influences[1] / influences[0]) / 3]
    )
    assert model.experts.tolist() == [C, D]

    trust = (0.5 / 3 + 0.5 * 0.8) * (0.5 / 2 + 0.5 * 0.5)
    similarity = math.log(3) / math.hypot(math.log(3), math.log(6))
    scores = dict(zip(*model.scores(A), strict=True))
    assert (scores[C], scores[D]) == pytest.approx((trust + similarity, 0))


def test_tables_can_be_files_and_the_agent_takes_them(tmp_path):
    tables = {"users": USERS, "posts": POSTS, "items": ITEMS}
    for name, table in tables.items():
        table.rename(columns=str.upper).to_csv(tmp_path / f"{name}.csv", sep=";", index=False)
    agent = contactrec_agents.make(
        "expert-authority", **{name: tmp_path / f"{name}.csv" for name in tables}
    )
    assert agent.fit(NETWORK).recommend("A", 2) == ["C", "D"]
    assert agent.model.authority == pytest.approx(expert_model(NETWORK, **tables).authority)


def test_with_a_graph_alone_it_runs_the_reduced_form_and_says_so(caplog):
    edges = [(0, 1), (0, 1), (0, 1), (0, 2), (1, 3), (2, 3)]
    model = expert_model(contactrec.Network.from_edges(edges))
    assert "reduced form" in caplog.text
    assert model.trusted.toarray()[0].tolist() == [0, 0.75, 0, 0]
    influence = 0.2614 * np.array([0, 0.5, 0.5, 1]) + 0.7376 * np.array([0, 1, 1 / 3, 2 / 3])
    assert model.authority == pytest.approx(
        (np.array([1, 0.25, 0.25, 0]) + influence / influence.max()) / 2
    )


def test_rows_after_the_cut_and_held_out_pairs_are_hidden():
    network = contactrec.Network.from_edges(FRIENDS, [("A", "D")], times=[DAY] * 5)
    talk = pd.DataFrame(
        [("A", "B", 0), ("A", "D", 0), ("A", "E", 3 * DAY)], columns=["source", "target", "time"]
    )
    full, cut = (
        expert_model(started(network), posts=posts, interactions=events)
        for posts, events in ((POSTS, talk), (POSTS[1:], talk[:1]))
    )
    assert np.array_equal(full.authority, cut.authority)
    assert np.array_equal(full.trusted.toarray(), cut.trusted.toarray())
    assert np.array_equal(full.interests.toarray(), cut.interests.toarray())


def test_bad_tables_name_the_cause():
    with pytest.raises(ValueError, match="needs a column 'useful'"):
        expert_model(NETWORK, items=ITEMS.drop(columns="useful"))
    with pytest.raises(ValueError, match="cannot use 'many' as followers"):
        expert_model(NETWORK, users=USERS.assign(followers="many"))
    with pytest.raises(ValueError, match="check its ids"):
        expert_model(NETWORK, users=USERS.assign(user=7))


def test_tokenisers():
    assert words("Film, #Noir!") == ["film", "#noir"]
    interests = expert_model(NETWORK, posts=POSTS, tokeniser=lambda text: text[-1]).interests
    assert interests.shape[1] == 3
    pytest.importorskip("jieba")
    assert chinese_words("我喜欢电影。") == ["我", "喜欢", "电影"]
