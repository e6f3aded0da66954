"""Fair lists from a provider's pages, and what the pages give away. Writes recovery.png."""

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import KDTree, procrustes

from contactrec_agents.userside import FairList, alignment_error, consul, recover_embedding

# The provider knows where everyone is, and shows each user their ten nearest.
hidden = np.random.default_rng(0).uniform((0, 0), (1.5, 1), (600, 2))
pages = KDTree(hidden).query(hidden, 11)[1][:, 1:]
groups = (hidden[:, 0] > 1).astype(int)

user = int(np.abs(hidden - (0.96, 0.5)).sum(axis=1).argmin())
fair = consul(pages.__getitem__, user, FairList(groups, k=10, quota=5, excluded=[user]))
print("Groups on the provider's page:", groups[pages[user]])
print(f"Groups in Consul's list:       {groups[fair.contacts]}, from {fair.accesses} pages")

recovered = recover_embedding(pages)
error = alignment_error(recovered, hidden)
print(f"Error of the recovered embedding: {error:.5f}")

figure = Figure((8, 3), layout="constrained")
titles = ("Hidden", f"Recovered from the pages (error {error:.5f})")
for axes, points, title in zip(
    figure.subplots(1, 2), procrustes(hidden, recovered), titles, strict=False
):
    axes.scatter(*points.T, c=hidden[:, 0], s=10)
    axes.set(title=title, aspect=1, xticks=[], yticks=[])
figure.savefig("recovery.png", dpi=100)
