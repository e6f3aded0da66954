"""Run one agent through one episode."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import gymnasium as gym

from contactrec._utils.arguments import check_count
from contactrec.envs.env import ContactRecEnv
from contactrec.experiments.agents import Agent
from contactrec.metrics import MAIN_METRICS
from contactrec.metrics.opinions import OPINION_METRICS

if TYPE_CHECKING:
    import pandas as pd

_MOST_DISTANCE_WORK = 2e10  # users times edges; the thesis's network has a quarter of that
_PER_INTERVAL = ("aew", "ltn", "pgc")

logger = logging.getLogger("contactrec")


@dataclass(frozen=True)
class Result:
    """The outcome of an episode, as `evaluate` returns it.

    Attributes:
        total_reward: The sum of all steps' rewards.
        accepted: How many recommendations were accepted.
        steps: How many steps were taken.
        history: A row per checkpoint, with the round, the totals so far and the metrics.
            "aew-interval" and the like cover only the steps since the previous checkpoint.

    Examples:
        >>> from contactrec_agents import make
        >>> result = evaluate(make("mcn"), ContactRecEnv(rounds=2), metrics=["ccc"])
        >>> list(result.history)
        ['round', 'steps', 'accepted', 'reward', 'ccc']
        >>> result.history["round"].tolist()
        [0, 1, 2]
    """

    total_reward: float
    accepted: int
    steps: int
    history: "pd.DataFrame"


def evaluate(
    agent: Agent,
    env: gym.Env[Any, Any],
    seed: int | None = 0,
    *,
    every: int | None = None,
    metrics: Sequence[str] | None = None,
) -> Result:
    """Step `agent` through an episode of `env`.

    Args:
        agent: It is reset first.
        env: A ContactRec-v0 env, wrapped or not.
        seed: For both the env and the agent.
        every: Rounds between checkpoints. By default there are at most about a hundred.
        metrics: What to record at checkpoints. By default, `default_metrics`.

    Examples:
        Each of three users gets one recommendation, and only user 0 accepts.

        >>> import networkx as nx
        >>> from contactrec import Network
        >>> from contactrec_agents import make
        >>> network = Network.from_networkx(nx.cycle_graph(3, nx.DiGraph), nx.DiGraph([(0, 2)]))
        >>> env = ContactRecEnv(network, split="test", rounds=1)
        >>> result = evaluate(make("mcn"), env, metrics=[])
        >>> result.steps, result.accepted
        (3, 1)
    """
    import pandas as pd

    core = cast(ContactRecEnv, env.unwrapped)
    every = max(1, core.rounds // 100) if every is None else check_count("every", every)
    observation, _ = env.reset(seed=seed)
    agent.reset(env, seed)
    checkpoints = _Checkpoints(core, default_metrics(core) if metrics is None else metrics)
    total_reward, accepted, steps, is_over = 0.0, 0, 0, False
    checkpoints.record(steps, accepted, total_reward)
    world_moves = bool(core.dynamics or core.growth)
    act, step, update = agent.act, env.step, agent.update
    while not is_over:
        due = (core.round // every + 1) * every
        while (now := core.round) < due and not is_over:
            observation, reward, terminated, truncated, info = step(act(observation))
            if core.slate:
                accepted += _learn_from_slate(agent, info, core.slate)
            elif info["contact"] >= 0:
                # What happens between rounds is not this one recommendation's doing.
                is_last = world_moves and core.round > now
                own = reward - core.paid_between_rounds if is_last else reward  # type: ignore[operator]
                update(info["user"], info["contact"], own)  # type: ignore[arg-type]
                accepted += info["accepted"]
            total_reward += reward  # type: ignore[operator]
            steps += 1
            is_over = terminated or truncated
        checkpoints.record(steps, accepted, total_reward)
    return Result(float(total_reward), accepted, steps, pd.DataFrame(checkpoints.rows))


def default_metrics(env: ContactRecEnv) -> list[str]:
    """The eight metrics, precision and recall; but not RD and RAE on a large graph."""
    names = [*MAIN_METRICS, "precision", "recall", "shortlist-recall"]
    names += ("homophily", "degree-gap", "exposure-share") * (env.graph.group is not None)
    names += OPINION_METRICS * ("opinion" in env.graph.values)
    if len(env.graph.present) * env.graph.n_edges <= _MOST_DISTANCE_WORK:
        return names
    logger.warning("RD and RAE are slow on so large a graph. Name them in metrics= to get them.")
    return [name for name in names if name not in ("rd", "rae")]


def _learn_from_slate(agent: Agent, info: dict[str, Any], size: int) -> int:
    """Tell the agent about each contact once, and count those accepted."""
    contacts = [info[f"contact-{place}"] for place in range(size)]
    for place, contact in enumerate(contacts):
        if contact >= 0 and contact not in contacts[:place]:
            agent.update(info["user"], contact, info[f"reward-{place}"])
    return sum(info[f"accepted-{place}"] for place in range(size))


class _Checkpoints:
    def __init__(self, env: ContactRecEnv, names: Sequence[str]) -> None:
        self.env, self.names = env, names
        self.rows: list[dict[str, float]] = []
        self.earlier = env.recommendations()

    def record(self, steps: int, accepted: int, reward: float) -> None:
        row = {"round": self.env.round, "steps": steps, "accepted": accepted, "reward": reward}
        if self.names:
            row |= self.env.metrics(*self.names)
            now = self.env.recommendations()
            interval, self.earlier = (now - self.earlier).metrics(), now
            row |= {f"{name}-interval": interval[name] for name in _PER_INTERVAL if name in row}
        self.rows.append(row)
