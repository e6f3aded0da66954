"""Run one agent through one episode."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import gymnasium as gym

from contactrec._utils.arguments import check_count
from contactrec._utils.user_code import Loader
from contactrec.envs.env import ContactRecEnv
from contactrec.experiments.agents import Agent
from contactrec.experiments.kept import LogRow, log_table
from contactrec.experiments.recording import (
    Checkpoints,
    Metrics,
    by_column,
    default_metrics,
    loaded_metrics,
)
from contactrec.experiments.treatment import Gate, Treatment, Window

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Result:
    """The outcome of an episode, as `evaluate` returns it.

    Attributes:
        total_reward: The sum of all steps' rewards.
        accepted: How many recommendations were accepted.
        steps: How many steps were taken, passes included.
        history: A row per checkpoint, with the round, the totals so far and the metrics.
            "aew-interval" and the like cover only the steps since the previous checkpoint.
        log: If it was asked for, a row per recommendation: the round, the user and the contact
            in their own ids, whether it was accepted, and its reward.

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
    log: "pd.DataFrame | None" = None


def evaluate(
    agent: Agent,
    env: gym.Env[Any, Any],
    seed: int | None = 0,
    *,
    every: int | None = None,
    metrics: Metrics | None = None,
    window: Window | None = None,
    share: float | None = None,
    redraw: bool = False,
    log: bool = False,
) -> Result:
    """Step `agent` through an episode of `env`.

    Args:
        agent: It is reset first.
        env: A ContactRec-v0 env, wrapped or not.
        seed: For both the env and the agent.
        every: Rounds between checkpoints. By default there are at most about a hundred.
        metrics: What to record at checkpoints: names of metrics and functions of the `Graph`, in
            a list or in a dict by column name. By default, the main built-in metrics.
        window: The rounds (first, stop) in which the recommender is on, counted from 0 and
            without `stop`. In all others, every turn is a pass and the agent is not asked.
        share: The share of users for whom it is on. The seed alone decides who they are.
        redraw: Whether to draw those users anew in each round, rather than once.
        log: Whether to keep every recommendation, as `Result.log`.

    Examples:
        Each of three users gets one recommendation, and only user 0 accepts.

        >>> import networkx as nx
        >>> from contactrec import Network
        >>> from contactrec_agents import make
        >>> network = Network.from_networkx(nx.cycle_graph(3, nx.DiGraph), nx.DiGraph([(0, 2)]))
        >>> env = ContactRecEnv(network, split="test", rounds=1)
        >>> def edges(graph):
        ...     return graph.n_edges
        >>> result = evaluate(make("mcn"), env, metrics=[edges])
        >>> result.steps, result.accepted, result.history["edges"].tolist()
        (3, 1, [3.0, 4.0])
    """
    return run_episode(agent, env, seed, every, metrics, Treatment(window, share, redraw), log)


def run_episode(
    agent: Agent,
    env: gym.Env[Any, Any],
    seed: int | None,
    every: int | None,
    metrics: Metrics | None,
    treatment: Treatment,
    log: bool,
    at_start: Callable[[], None] | None = None,
) -> Result:
    """`evaluate`, with a call to `at_start` before the first step."""
    import pandas as pd

    core = cast(ContactRecEnv, env.unwrapped)
    every = max(1, core.rounds // 100) if every is None else check_count("every", every)
    observation, _ = env.reset(seed=seed)
    columns = by_column(default_metrics(core) if metrics is None else metrics)
    checkpoints = Checkpoints(core, loaded_metrics(columns, Loader()))
    gate = None if treatment == Treatment() else Gate(treatment, core, seed, agent.act)
    agent.reset(env, seed)
    if at_start:
        at_start()
    total_reward, accepted, n_taken, steps, is_over = 0.0, 0, 0, 0, False
    checkpoints.record(steps, accepted, total_reward)
    rows: list[LogRow] = []
    world_moves, slate = bool(core.dynamics or core.growth), core.slate
    act, update = (gate or agent).act, agent.update
    step: Callable[[Any], tuple[Any, Any, bool, bool, dict[str, Any]]] = env.step
    while not is_over:
        due = (core.round // every + 1) * every
        while (now := core.round) < due and not is_over:
            observation, reward, terminated, truncated, info = step(act(observation))
            if slate:
                for contact, is_accepted, own in _answers_to_slate(info, slate):
                    update(info["user"], contact, own)
                    accepted += is_accepted
                    if log:
                        rows.append((now, info["user"], contact, is_accepted, own))
            elif info["contact"] >= 0:
                # What happens between rounds is not this one recommendation's doing.
                is_last = world_moves and core.round > now
                own = reward - core.paid_between_rounds if is_last else reward
                update(info["user"], info["contact"], own)
                accepted += info["accepted"]
                if log:
                    rows.append((now, info["user"], info["contact"], info["accepted"], own))
            total_reward += reward
            n_taken += 1
            is_over = terminated or truncated
        steps = n_taken + (gate.n_skipped if gate else 0)
        checkpoints.record(steps, accepted, total_reward)
    history, table = pd.DataFrame(checkpoints.rows), log_table(rows, core.graph) if log else None
    return Result(float(total_reward), accepted, steps, history, table)


def _answers_to_slate(info: dict[str, Any], size: int) -> Iterator[tuple[int, bool, float]]:
    """Each contact once, with the answer and the reward."""
    contacts = [info[f"contact-{place}"] for place in range(size)]
    for place, contact in enumerate(contacts):
        if contact >= 0 and contact not in contacts[:place]:
            yield contact, info[f"accepted-{place}"], info[f"reward-{place}"]
