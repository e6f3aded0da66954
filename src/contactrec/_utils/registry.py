"""Things that are declared once and then chosen by name: columns, sources, metrics, rewards."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from contactrec._utils.arguments import check_names


@dataclass(frozen=True, eq=False)
class Declaration:
    """Subclasses set `registry`. Creating one enters it there, and so does unpickling it.

    Attributes:
        name: What users call it.
        function: What was declared.
    """

    registry: ClassVar["Registry[Any]"]
    name: str
    function: Any

    def __post_init__(self) -> None:
        if (known := self.registry.get(self.name)) and known.is_built_in:
            raise ValueError(
                f"{self.name!r} is a built-in {self.registry.kind}; choose another name"
            )
        self.registry[self.name] = self

    @property
    def is_built_in(self) -> bool:
        return str(getattr(self.function, "__module__", "")).startswith("contactrec.")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if self.is_built_in:
            return _look_up, (type(self), self.name)
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


Declared = TypeVar("Declared", bound=Declaration)


class Registry(dict[str, Declared]):
    """The declarations of one `kind`, by name."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self.kind = kind

    def choose(self, names: Iterable[str]) -> list[Declared]:
        """The declarations of these names, or an error that lists the known ones."""
        names = list(names)
        check_names(self.kind, names, self)
        return [self[name] for name in names]


def _look_up(kind: type[Declared], name: str) -> Declared:
    declaration: Declared = kind.registry[name]
    return declaration
