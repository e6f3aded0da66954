"""`contactrec train`."""

from pathlib import Path
from typing import Annotated

import typer

from contactrec.cli import options
from contactrec.cli.options import EnvOptions, FileOptions, option


@options.command
def train(
    *,
    out: Annotated[Path, option("Where to save the model.")] = Path("model.zip"),
    algorithm: Annotated[str, option("ppo, maskable-ppo or dqn.")] = "ppo",
    steps: Annotated[int, option("How many env steps to train for.")] = 400_000,
    checkpoints: Annotated[int, option("How often to save and validate.")] = 5,
    seed: Annotated[int, option("For the model and the envs.")] = 0,
    network: options.NetworkName = "synthetic",
    file: FileOptions,
    reward: options.Reward = "acceptance",
    rounds: options.Rounds = 10,
    env: EnvOptions,
) -> None:
    """Train a policy on the train split, keeping the best on the validation split.

    If it is stopped, the same command resumes from the last checkpoint.
    """
    from importlib.metadata import entry_points

    (trainer,) = entry_points(group="contactrec.commands", name="train")
    training = trainer.load()(
        file.load(network),
        reward=options.parse_reward(reward),
        algorithm=algorithm,
        steps=steps,
        checkpoints=checkpoints,
        seed=seed,
        out=out,
        progress=True,
        rounds=rounds,
        **env.arguments(),
    )
    typer.echo(f"\nReward per step\n{training.curve.to_string(index=False)}\n")
    typer.echo(f"Saved the best on validation. Try: contactrec compare --agent {training.path} ...")
