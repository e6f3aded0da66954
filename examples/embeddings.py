"""DeepWalk against div2vec. Needs the extra `embeddings`."""

import contactrec
from contactrec_agents.embeddings import LinkClassifier, embed

network = contactrec.synthetic_network(300)
for name in ("deepwalk", "div2vec"):
    found = contactrec.evaluate_static(name, network, k=10)
    print(f"{name}: precision {found['precision']:.3f}, coverage {found['coverage']}")

vectors = embed(network, bias=1, dimensions=32)  # the same parts, as plain functions
logits = LinkClassifier.fit(network, vectors).logits(network.index(7))
print("Likeliest links of user 7:", network.labels[logits.argsort()[::-1][:5]])
