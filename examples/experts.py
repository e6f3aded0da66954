"""Recommend by trust and expert authority, from tables of users, posts and shared items."""

import pandas as pd

import contactrec
import contactrec_agents

friends = [("a", "b"), ("a", "c"), ("b", "critic"), ("c", "coach")]
users = pd.DataFrame(
    {
        "user": ["critic", "coach"],
        "followers": [9000, 4000],
        "verification": ["media", "sport"],
        "description": ["film critic", "football coach"],
    }
)
posts = pd.DataFrame(
    {
        "author": ["a", "critic", "coach"],
        "time": ["2024-03-01", "2024-03-02", "2024-03-02"],
        "text": ["any good film tonight?", "the film of the year", "what a goal"],
        "comments": [3, 240, 80],
    }
)
items = pd.DataFrame({"source": "a", "target": ["b", "c"], "supplied": [10, 5], "useful": [8, 2]})

agent = contactrec_agents.make("expert-authority", users=users, posts=posts, items=items)
network = contactrec.Network.from_edges(friends, directed=False)
print("For a:", agent.fit(network).recommend("a", k=2))
print("a trusts:", network.labels[agent.model.trust_community(network.index("a"))])
