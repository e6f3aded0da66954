"""Train a policy that plans, and set it against an oracle that does not. Needs the extra `rl`.

Usage: planning.py [STEPS]
"""

import sys

import contactrec
from contactrec_agents.deep import ModelAgent, train

task = "ContactRec-Retention-v0"
steps = int(sys.argv[1]) if sys.argv[1:] else None

policy = ModelAgent(train(env=task, steps=steps).model)

agents = {"trained policy": policy, "myopic oracle": "myopic-oracle", "random": "random"}
print(contactrec.compare(agents, env=task, seeds=2, metrics=["precision"]))
