"""Groups of options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from contactrec._utils.quiet import Quietly
from contactrec._utils.user_code import Loader
from contactrec.cli.parsing import parse_setting
from contactrec.envs.env import ContactRecEnv
from contactrec.envs.tasks import TASKS, task_id
from contactrec.experiments.networks import Networks, is_generator
from contactrec.experiments.parts import built_in_dynamics
from contactrec.network import GENERATORS, Network, read_network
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
        if source in NETWORKS or is_generator(source):
            self.refuse(f"{source!r}; add --network FILE")
        with Quietly():  # the notes repeat every warning
            if given := self._given():
                network = read_network(source, **given)
            else:
                network = Networks(source).get((), {}, 0, Loader())
        typer.echo("\n".join([*network.notes, repr(network)]))
        return network

    def refuse(self, instead: str) -> None:
        """Raise if any of these options was given, as no file is read."""
        for name in self._given():
            raise ValueError(f"--{name.replace('_', '-')} is for files, not for {instead}")

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


NetworkName = Annotated[
    str,
    _network(
        f"A file; or {', '.join(NETWORKS)}; or a generator ({', '.join(GENERATORS)}, file.py:name) "
        "with any options, as in dpah:n_users=500."
    ),
]
EnvId = Annotated[
    str | None,
    option(f"A task, with its own settings: {', '.join(TASKS)}.", "--env", panel="Episode"),
]
Reward = Annotated[
    str | None,
    _episode("A name, file.py:name, or weights such as 'acceptance=1,dgc=2'. Default: acceptance."),
]
EpisodeRounds = Annotated[int | None, _episode("Each round visits every user once. Default: 10.")]
Split = Annotated[str, _episode("train, validation or test.")]
Rounds = Annotated[int, _episode("Each round visits every user once.")]
Reciprocal = Annotated[bool, _episode("Whether a user's followers may be recommended.")]
Versus = Annotated[
    str | None, option("The agent to measure effects against. Default: none.", panel="Study")
]
Seeds = Annotated[int, _running("How many episodes for each agent.")]


@dataclass
class EnvOptions:
    """None means "not given", so that a task's own setting stands."""

    reciprocal: Reciprocal = True
    acceptance: Annotated[
        str | None,
        _episode("replay (the default), logistic, homophily, a chance, or file.py:name."),
    ] = None
    fatigue: Annotated[
        float | None, _episode("Interest lost with each refusal in a row, 0 to 1.")
    ] = None
    growth: Annotated[
        float | None, _episode("Each user's chance of an unprompted edge a round.")
    ] = None
    groups: Annotated[str | None, _episode("A user attribute, or degree.")] = None
    communities: Annotated[str | None, _episode("A user attribute. Default: detected.")] = None
    shortlist: Annotated[
        str | None,
        _episode(
            "A source, shares such as 'jaccard=3,random=1', or file.py:name, for every agent."
        ),
    ] = None
    dynamics: Annotated[
        list[str] | None,
        _episode(
            f"{', '.join(built_in_dynamics())} or file.py:name, with any options, as in "
            "patience:n=3. Repeat for more.",
            "--dynamic",
        ),
    ] = None
    can_pass: Annotated[bool | None, _episode("Let agents recommend nobody.", "--can-pass")] = None

    def arguments(self, env_id: str | None = None, **others: Any) -> dict[str, Any]:
        """Outside a task the defaults are spelt out, as stored studies have them."""
        options = others | vars(self)
        for name in ("shortlist", "dynamics", "can_pass"):
            if not options[name]:
                del options[name]
        for name in ("shortlist", "acceptance"):
            if options.get(name):
                options[name] = parse_setting(name, options[name])
        if task_id(env_id):
            return {name: value for name, value in options.items() if value is not None}
        defaults = ContactRecEnv.__init__.__kwdefaults__ or {}
        return {name: defaults[name] if value is None else value for name, value in options.items()}


@dataclass
class RunOptions:
    every: Annotated[int | None, _running("Rounds between checkpoints.")] = None
    metrics: Annotated[
        list[str] | None, _running("A name or file.py:name to record. Repeat for more.", "--metric")
    ] = None
    workers: Annotated[int | None, _running("Runs at once; by default one per core.")] = None
    backend: Annotated[str, _running("processes or ray.")] = "processes"

    def arguments(self) -> dict[str, Any]:
        return dict(vars(self), progress=True)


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
