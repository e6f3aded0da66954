"""Train stock PPO, and then the tuned recipe. Needs the extra `rl`. Usage: ppo.py [STEPS]"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO

import contactrec
from contactrec_agents.deep import ModelAgent, train

steps = int(sys.argv[1]) if sys.argv[1:] else 100_000

stock = PPO("MlpPolicy", gym.make("ContactRec-v0"), seed=0).learn(steps)
tuned = train("synthetic", steps=steps, seed=0).model

agents = {"stock PPO": ModelAgent(stock), "recipe": ModelAgent(tuned), "random": "random"}
print(contactrec.compare(agents, candidates=32, seeds=1, workers=1))
