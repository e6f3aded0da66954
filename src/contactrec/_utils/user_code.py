"""The user's own code, named as "file.py:name" or "module:name", with any ":option=value"."""

import ast
import hashlib
import importlib
import importlib.util
import inspect
import operator
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

# A name holds no "=", which tells it from an option, and a path may hold a drive's colon.
_REFERENCE = re.compile(r"(.+?\.py|[^\W\d][\w.]*):([^\W\d][\w.]*)(?::(.*))?")
_OPTION_END = re.compile(r",(?=\s*[\w-]+\s*=|\s*$)")
_origins: dict[int, tuple[object, dict[str, str]]] = {}  # the object is held so that its id lasts


class Reference(NamedTuple):
    source: str
    name: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Source:
    """A file as it was when first read."""

    path: Path
    text: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text).hexdigest()


class Loader:
    """Runs each file once, so that all that it loads from one file shares that file's variables.

    Attributes:
        sources: What has been read. A loader that is given another's runs the same code afresh,
            in any process, even if the files have since been edited.
        is_traced: Whether `origin_of` is to know what it loads, for as long as the process lasts.
    """

    def __init__(
        self, sources: Mapping[str, Source] | None = None, is_traced: bool = False
    ) -> None:
        self.sources, self.is_traced = dict(sources or {}), is_traced
        self.modules: dict[str, ModuleType] = {}

    def function(self, text: str, **options: Any) -> Any:
        """Something to call: a function with its options bound, or an object of a class."""
        found, options = self._find(text, options)
        if isinstance(found, type):
            found = call_with(found, options, text)
        elif options and callable(found):
            _check_options(found, options, text, inspect.Signature.bind_partial)
            found = partial(found, **options)
        if not callable(found):
            raise ValueError(f"{text} is {found!r}; it must be a function or a class with __call__")
        return self._note(text, found)

    def instance(self, text: str, **options: Any) -> Any:
        """An object as it stands, or the one that a class or a function makes from the options."""
        found, options = self._find(text, options)
        if isinstance(found, type | partial) or inspect.isroutine(found):
            found = call_with(found, options, text)
        elif options:
            raise ValueError(f"{text} is an object, which takes no options; name its class")
        return self._note(text, found)

    def read(self, source: str) -> Source:
        if source not in self.sources:
            path = Path(source) if source.endswith(".py") else _file_of_module(source)
            if not path.is_file():
                raise FileNotFoundError(f"there is no file {source!r} to take code from")
            self.sources[source] = Source(path.resolve(), path.read_bytes())
        return self.sources[source]

    def _note(self, text: str, loaded: Any) -> Any:
        if self.is_traced:
            digest = self.read(_parsed(text).source).digest
            _origins[id(loaded)] = loaded, {"code": text, "sha256": digest}
        return loaded

    def _find(self, text: str, more: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
        source, name, options = _parsed(text)
        if source not in self.modules:
            run = _run_file if source.endswith(".py") else partial(_import, source)
            self.modules[source] = run(self.read(source))
        module = self.modules[source]
        try:
            return operator.attrgetter(name)(module), {**options, **more}
        except AttributeError:
            own = [
                key
                for key, value in vars(module).items()
                if getattr(value, "__module__", None) == module.__name__
            ]
            known = f"; it defines {', '.join(own)}" * bool(own)
            raise ValueError(f"{source} has nothing called {name!r}{known}") from None


def parse_reference(text: object) -> Reference | None:
    """The parts of a reference to code, or None for anything else. Nothing is read or run."""
    match = _REFERENCE.fullmatch(text) if isinstance(text, str) else None
    return Reference(match[1], match[2], parse_options(match[3] or "")) if match else None


def parse_options(text: str) -> dict[str, Any]:
    """The keywords in "a=1,b-c=x"."""
    pairs = (option.partition("=") for option in filter(str.strip, _OPTION_END.split(text)))
    return {key.strip().replace("-", "_"): literal(value) for key, _, value in pairs}


def literal(text: str) -> Any:
    """The number or other Python constant that `text` spells, or else the text."""
    text = text.strip()
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return {"true": True, "false": False}.get(text, text)  # as text, "false" would be true


def call_with(factory: Callable[..., Any], options: Mapping[str, Any], name: str) -> Any:
    """`factory(**options)`, or an error that lists the options that it does take."""
    _check_options(factory, options, name, inspect.Signature.bind)
    return factory(**options)


def origin_of(value: object) -> dict[str, str] | None:
    """The reference and its file's hash, for an object that a traced loader has loaded."""
    return _origins[id(value)][1] if id(value) in _origins else None


def _parsed(text: str) -> Reference:
    if not (reference := parse_reference(text)):
        raise ValueError(f"{text!r} names no code; write file.py:name or module:name")
    return reference


def _check_options(
    factory: Callable[..., Any], options: Mapping[str, Any], name: str, bind: Callable[..., Any]
) -> None:
    signature = inspect.signature(factory)
    try:
        bind(signature, **options)
    except TypeError as error:
        known = ", ".join(signature.parameters) or "no options"
        raise ValueError(f"{name}: {error}; it takes {known}") from error


def _file_of_module(name: str) -> Path:
    _search_in(Path.cwd())
    if not (spec := importlib.util.find_spec(name)) or not spec.has_location:
        raise ModuleNotFoundError(
            f"there is no module {name!r} to take code from; for a file, write {name}.py:name"
        )
    return Path(str(spec.origin))


def _import(name: str, source: Source) -> ModuleType:
    if name not in sys.modules and _file_of_module(name).read_bytes() != source.text:
        raise ValueError(f"the module {name} has changed since the study began; restore it")
    return importlib.import_module(name)


def _run_file(source: Source) -> ModuleType:
    # The file's own name might be that of an installed module.
    module = ModuleType(f"user_code_{source.digest[:16]}")
    module.__file__, sys.modules[module.__name__] = str(source.path), module
    _search_in(source.path.parent)
    exec(compile(source.text, source.path, "exec"), vars(module))
    return module


def _search_in(folder: Path) -> None:
    """Last, so that a user's random.py cannot stand in for a library's."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
