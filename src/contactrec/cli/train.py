"""`contactrec train`."""

from pathlib import Path
from typing import Annotated

import typer

from contactrec._utils.user_code import Loader
from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, option
from contactrec.cli.parsing import parse_setting
from contactrec.experiments.parts import with_parts


@options.command
def train(
    *,
    out: Annotated[Path, option("Where to save the model.")] = Path("model.zip"),
    algorithm: Annotated[str, option("ppo, maskable-ppo or dqn.")] = "ppo",
    steps: Annotated[
        int | None, option("Env steps to train for. Default: 400,000, or the task's recipe.")
    ] = None,
    checkpoints: Annotated[int, option("How often to save and validate.")] = 5,
    seed: Annotated[int, option("For the model and the envs.")] = 0,
    network: options.NetworkName = "synthetic",
    file: FileOptions,
    env_id: options.EnvId = None,
    reward: options.Reward = None,
    rounds: options.EpisodeRounds = None,
    env: EnvOptions,
) -> None:
    """Train a policy on the train split, keeping the best on the validation split.

    If it is stopped, the same command resumes from the last checkpoint.
    """
    from importlib.metadata import entry_points

    (trainer,) = entry_points(group="contactrec.commands", name="train")
    arguments = env.arguments(env_id, rounds=rounds) | {"reward": parse_setting("reward", reward)}
    training = trainer.load()(
        file.load(network),
        algorithm=algorithm,
        steps=steps,
        checkpoints=checkpoints,
        seed=seed,
        out=out,
        progress=True,
        env=env_id,
        **with_parts(arguments, Loader(is_traced=True)),
    )
    typer.echo(f"\nReward per step\n{training.curve.to_string(index=False)}\n")
    flags = f"--env {env_id} " * bool(env_id) + f"--agent {training.path}"
    typer.echo(f"Saved the best on validation. Try: contactrec compare {flags} ...")
