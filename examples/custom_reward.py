"""Three ways to say what a good recommendation is."""

import gymnasium as gym

import contactrec
import contactrec_agents


def bridge(step: contactrec.Step) -> float:
    """Pay for accepted edges between communities."""
    community = step.graph.community
    return float(step.accepted and community[step.user] != community[step.contact])


def well_followed(graph: contactrec.Graph) -> float:
    """A metric of our own: how many users have five followers."""
    return (graph.in_degree >= 5).sum()


contactrec.register_reward("bridge", bridge)
rewards = {
    "a function": bridge,
    "a metric's rise": contactrec.metric_reward(well_followed),
    "a mix": {"acceptance": 0.5, "bridge": 2, "dgc-delta": 1},
}
for name, reward in rewards.items():
    env = gym.make("ContactRec-v0", reward=reward, split="test")
    result = contactrec.evaluate(contactrec_agents.make("thompson"), env, seed=0)
    print(f"{name}: {result.total_reward:.1f} from {result.accepted} accepted edges")
