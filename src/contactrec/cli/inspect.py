"""`contactrec inspect`."""

from typing import Annotated

import numpy as np
import typer

from contactrec.cli import options
from contactrec.cli.options import FileOptions
from contactrec.network import Network, Split, Timeline, split_network
from contactrec.network.events import Events


@options.command
def inspect(
    *,
    network: Annotated[str, typer.Argument(help="A file, or a built-in network or generator.")],
    file: FileOptions,
    reciprocal: options.Reciprocal = True,
) -> None:
    """Show what was read and dropped, the splits, and how much of the future can be reached."""
    loaded = file.load(network)
    events = loaded.events
    examples = ", ".join(map(repr, loaded.labels[:5].tolist()))
    typer.echo(f"ids: {examples}{', ...' * (loaded.n_users > 5)}")
    history = Timeline.of(events[:0], events, loaded.removals)
    typer.echo(f"rows that repeat an edge: {len(events) - history.is_first_contact.sum():,}")
    for name, removals in (("rows", loaded.removals), ("future rows", loaded.future_removals)):
        if removals:
            typer.echo(f"{name} that remove an edge: {len(removals):,}")
    spans = {"times": history.events.time, "weights": events.weight}
    if loaded.future_events:
        coming = Timeline.of(events[:0], loaded.future_events, loaded.future_removals)
        spans["future times"] = coming.events.time
    for name, values in spans.items():
        if values is not None:
            typer.echo(f"{name}: {_span(name, values)}")
    for name, values in loaded.attributes.items():
        known = [str(value) for value in values.tolist() if value is not None and value == value]
        typer.echo(
            f"attribute {name!r}: {len(set(known)):,} different values for {len(known):,} users"
        )
    for name in ("train", "validation", "test"):
        try:
            split = split_network(loaded, name, reciprocal=reciprocal)
        except ValueError as error:
            typer.echo(str(error))
        else:
            reachable = _count_reachable(loaded, split, reciprocal)
            typer.echo(f"{split.description}, of which {reachable:,} can be reached")


def _span(name: str, values: np.ndarray) -> str:
    ends = np.array([values.min(), values.max()])
    if name.endswith("times") and 1e8 < ends[0] <= ends[1] < 1e10:
        return (
            " to ".join(np.datetime_as_string(ends.astype(np.int64).astype("datetime64[s]")))
            + " UTC"
        )
    return " to ".join(f"{end:,.12g}" for end in ends)


def _count_reachable(network: Network, split: Split, reciprocal: bool) -> int:
    """Future edges from a target user to a present one that no rule masks."""
    start, future = split.start, split.future
    is_target, is_present = np.zeros((2, network.n_users), bool)
    is_target[start.source] = is_target[start.target] = is_present[split.present] = True
    reachable = is_target[future.source] & is_present[future.target]
    if not network.directed:
        reachable |= is_target[future.target] & is_present[future.source]
    elif not reciprocal:
        reachable &= ~Events(future.target, future.source).among(start)
    return int(reachable.sum())
