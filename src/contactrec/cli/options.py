"""Groups of options that several commands share."""

import functools
import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks import TASKS, task_id
from contactrec.network import Network, load_network, read_network
from contactrec.network.catalogue import NETWORKS


def option(text: str, *names: str, panel: str | None = None) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel)


_network = functools.partial(option, panel="Network")
_episode = functools.partial(option, panel="Episode")
_running = functools.partial(option, panel="Running")


@dataclass
class FileOptions:
    future: Annotated[Path | None, _network("A file of the edges to predict.")] = None
    users: Annotated[Path | None, _network("A table of users and their attributes.")] = None
    columns: Annotated[
        str | None, _network("By position, 'source,target,-,time', or by header, 'source=a'.")
    ] = None
    directed: Annotated[
        bool | None, _network("By default, as the file says.", "--directed/--undirected")
    ] = None
    header: Annotated[bool | None, _network("Whether the first row names the columns.")] = None
    separator: Annotated[str | None, _network("The character between fields.")] = None
    layout: Annotated[str | None, _network("What a table is: edges, adjlist or matrix.")] = None
    sheet: Annotated[str | None, _network("The sheet to read in an Excel workbook.")] = None
    date_format: Annotated[str | None, _network("Such as '%d/%m/%Y'.")] = None
    exact_ids: Annotated[bool | None, _network("Keep look-alike ids apart.", "--exact-ids")] = None
    hash_ids: Annotated[bool | None, _network("Whether '#ai' is an id, not a comment.")] = None

    def load(self, source: str) -> Network:
        """Read the network, and say what was read."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        if given and source in NETWORKS:
            flag = next(iter(given)).replace("_", "-")
            raise ValueError(
                f"--{flag} is for files, but {source!r} is built in; add --network FILE"
            )
        logger = logging.getLogger("contactrec")
        was_disabled, logger.disabled = logger.disabled, True  # the notes repeat every warning
        try:
            network = read_network(source, **given) if given else load_network(source)
        finally:
            logger.disabled = was_disabled
        typer.echo("\n".join([*network.notes, repr(network)]))
        return network


NetworkName = Annotated[str, _network(f"A file, or one of: {', '.join(NETWORKS)}.")]
EnvId = Annotated[
    str | None,
    option(f"A task, with its own settings: {', '.join(TASKS)}.", "--env", panel="Episode"),
]
Reward = Annotated[
    str | None, _episode("A name, or weights such as 'acceptance=1,dgc=2'. Default: acceptance.")
]
EpisodeRounds = Annotated[int | None, _episode("Each round visits every user once. Default: 10.")]
Split = Annotated[str, _episode("train, validation or test.")]
Rounds = Annotated[int, _episode("Each round visits every user once.")]
Reciprocal = Annotated[bool, _episode("Whether a user's followers may be recommended.")]
Seeds = Annotated[int, _running("How many episodes for each agent.")]


@dataclass
class EnvOptions:
    """None means "not given", so that a task's own setting stands."""

    reciprocal: Reciprocal = True
    acceptance: Annotated[str | None, _episode("replay (the default), logistic or homophily.")] = (
        None
    )
    fatigue: Annotated[
        float | None, _episode("Interest lost with each refusal in a row, 0 to 1.")
    ] = None
    growth: Annotated[
        float | None, _episode("Each user's chance of an unprompted edge a round.")
    ] = None
    groups: Annotated[str | None, _episode("A user attribute, or degree.")] = None
    communities: Annotated[str | None, _episode("A user attribute. Default: detected.")] = None
    shortlist: Annotated[
        str | None, _episode("A source, or shares such as 'jaccard=3,random=1', for every agent.")
    ] = None

    def arguments(self, env_id: str | None = None, **others: Any) -> dict[str, Any]:
        """Outside a task the defaults are spelt out, as stored studies have them."""
        options = others | vars(self)
        if shortlist := options.pop("shortlist"):
            options["shortlist"] = _parse_weights(shortlist, "--shortlist", "jaccard=3,random=1")
        if task_id(env_id):
            return {name: value for name, value in options.items() if value is not None}
        defaults = ContactRecEnv.__init__.__kwdefaults__ or {}
        return {name: defaults[name] if value is None else value for name, value in options.items()}


@dataclass
class RunOptions:
    every: Annotated[int | None, _running("Rounds between checkpoints.")] = None
    metrics: Annotated[
        list[str] | None, _running("One to record; repeat for more.", "--metric")
    ] = None
    workers: Annotated[int | None, _running("Runs at once; by default one per core.")] = None
    backend: Annotated[str, _running("processes or ray.")] = "processes"

    def arguments(self) -> dict[str, Any]:
        return dict(vars(self), progress=True)


def parse_reward(text: str | None) -> Any:
    return None if text is None else _parse_weights(text, "--reward", "acceptance=1,dgc=2")


def _parse_weights(text: str, flag: str, example: str) -> Any:
    if "=" not in text:
        return text
    try:
        return {
            name.strip(): float(weight) for name, weight in (t.split("=") for t in text.split(","))
        }
    except ValueError as error:
        raise ValueError(f"cannot read {flag} {text!r}; write {example!r}") from error


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Spread dataclass parameters into options, and report bad input without a traceback."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if is_dataclass(parameter.annotation):
            fields = inspect.signature(parameter.annotation).parameters  # type: ignore[arg-type]
            groups[name] = (parameter.annotation, list(fields))
            parameters += fields.values()
        else:
            parameters.append(parameter)

    @functools.wraps(function)
    def run(**values: Any) -> None:
        for name, (group, fields) in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields})  # type: ignore[operator]
        try:
            function(**values)
        except (ValueError, OSError, ModuleNotFoundError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from error

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
