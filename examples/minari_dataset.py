"""Record a data set for offline RL. Needs `pip install "minari[create,hdf5]"`."""

import gymnasium as gym
import minari

import contactrec
import contactrec_agents

# Minari stores the env's arguments as JSON, so give it names rather than objects.
env = minari.DataCollector(gym.make("contactrec:ContactRec-v0", rounds=1), record_infos=True)
for seed in range(2):
    contactrec.evaluate(contactrec_agents.make("epsilon-greedy"), env, seed, metrics=[])

name = "contactrec/epsilon-greedy-v0"
env.create_dataset(name, algorithm_name="epsilon-greedy", description="One round on synthetic")
dataset = minari.load_dataset(name)
print(f"{dataset.total_episodes} episodes and {dataset.total_steps} steps")
print(dataset.recover_environment())
