"""Step through the env by hand, and then let an agent do it."""

import gymnasium as gym

import contactrec
import contactrec_agents

env = gym.make("ContactRec-v0", reward="dgc", render_mode="ansi")
observation, info = env.reset(seed=0)
adamic_adar = env.unwrapped.features.index("adamic-adar")
while not info["accepted"]:
    action = observation[:, adamic_adar].argmax()  # a row for each candidate
    observation, reward, terminated, truncated, info = env.step(action)
print(env.render())

result = contactrec.evaluate(contactrec_agents.make("jaccard"), env, seed=0)
print(result.history[["round", "accepted", "reward", "dgc", "ccc"]].to_string(index=False))
