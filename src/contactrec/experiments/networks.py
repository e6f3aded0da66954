"""The network of each run: one for all, or one from a generator for each seed and grid cell."""

import inspect
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeAlias

from contactrec._utils.user_code import Loader, call_with, parse_options, parse_reference
from contactrec.experiments.recording import name_of
from contactrec.experiments.terms import Options
from contactrec.network import GENERATORS, Network, NetworkLike, load_network
from contactrec.network.catalogue import NETWORKS

NetworkSource: TypeAlias = "NetworkLike | Callable[..., NetworkLike]"


def is_generator(source: object, has_arguments: bool = False) -> bool:
    """A name that is both a network's and a generator's means the network, if it has no options."""
    if not isinstance(source, str):
        return callable(source)
    if source.partition(":")[0] in GENERATORS:
        return has_arguments if source in NETWORKS else not Path(source).is_file()
    return bool(parse_reference(source)) and not Path(source).exists()


def portable(generator: object) -> object:
    """A built-in generator as its name, which stored settings can hold."""
    return next((name for name, one in GENERATORS.items() if one is generator), generator)


class Networks:
    """Makes networks, and holds on to them for the runs that share them."""

    def __init__(self, source: NetworkSource) -> None:
        self.source = source
        self._fixed: dict[Hashable, Network] = {}
        self._latest: dict[Hashable, Network] = {}  # one only, as a study may have thousands

    def get(self, key: Hashable, changes: Options, seed: int, loader: Loader) -> Network:
        """`changes` are a run's values of the grid's network keys, and `key` stands for them."""
        if key in self._fixed:
            return self._fixed[key]
        if (key, seed) in self._latest:
            return self._latest[key, seed]
        source, arguments = self._split(changes)
        if not is_generator(source, bool(arguments)):
            if arguments:
                raise ValueError(
                    f"the grid changes network.{next(iter(arguments))}, but the network is fixed; "
                    f"give a function that makes one, or one of {', '.join(GENERATORS)}"
                )
            return self._fixed.setdefault(key, load_network(source))
        generator, arguments = _generator(source, arguments, loader)
        if not _wants_seed(generator, arguments):
            return self._fixed.setdefault(key, _generate(generator, arguments))
        self._latest = {(key, seed): _generate(generator, {**arguments, "seed": seed})}
        return self._latest[key, seed]

    def share(self, key: Hashable, changes: Options, loader: Loader) -> None:
        """Make a network now if it takes no seed, since each worker might make another one."""
        source, arguments = self._split(changes)
        is_generated = is_generator(source, bool(arguments))
        if not (is_generated and _wants_seed(*_generator(source, arguments, loader))):
            self.get(key, changes, 0, loader)

    def _split(self, changes: Options) -> tuple[Any, Options]:
        arguments = {key.removeprefix("network."): value for key, value in changes.items()}
        return arguments.pop("network", self.source), arguments

    def __getstate__(self) -> dict[str, Any]:
        source = self.source if is_generator(self.source, True) else None  # or it has been read
        return {"source": source, "_fixed": self._fixed, "_latest": {}}


def _generator(source: Any, arguments: Options, loader: Loader) -> tuple[Any, Options]:
    if not isinstance(source, str):
        return source, arguments
    name, _, written = source.partition(":")
    if name in GENERATORS:
        return GENERATORS[name], {**parse_options(written), **arguments}
    return loader.function(source), arguments


def _wants_seed(generator: Any, arguments: Options) -> bool:
    given = {*arguments, *getattr(generator, "keywords", ())}
    return "seed" in inspect.signature(generator).parameters and "seed" not in given


def _generate(generator: Any, arguments: Options) -> Network:
    name = name_of(generator)
    network = call_with(generator, arguments, f"the generator {name}")
    if network is None:
        raise ValueError(f"{name} returned None; it must return a Network or a NetworkX graph")
    return load_network(network)
