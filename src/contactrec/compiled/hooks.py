"""Lists of kernels that are chosen when an env is made, and called through their addresses.

Each is compiled and cached on its own. An env therefore compiles only the columns, sources and
rewards that it uses, and a new one needs no change to the step.
"""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from contactrec.compiled.kernels import inline, machine_code
from contactrec.compiled.structs import IntTable, Struct, address, numba_type


class Nothing(Struct):
    """The settings of a hook that has none."""


@dataclass(frozen=True)
class Hook:
    """A function to compile, and the struct that it gets as its first argument.

    Attributes:
        owner: The function, which must return a number, or a declaration that has it as `kernel`.
    """

    owner: Any
    settings: Struct = field(default_factory=Nothing)


class Hooks(Struct):
    """A subclass states the other arguments of its kernels: `class Steps(Hooks, takes=[State])`."""

    addresses: ClassVar[IntTable]  # of each hook's code, and of its settings

    @classmethod
    def _field_hints(cls) -> dict[str, Any]:
        return {"addresses": IntTable}

    def __init_subclass__(cls, takes: Iterable[Any]) -> None:
        super().__init_subclass__()
        cls._numba_type_.takes = tuple(map(numba_type, takes))

    def __init__(self, hooks: Iterable[Hook] = ()) -> None:
        self.__setstate__({"hooks": tuple(hooks)})

    @property
    def hooks(self) -> tuple[Hook, ...]:
        return cast(tuple[Hook, ...], vars(self)["_hooks"])

    def __getstate__(self) -> dict[str, Any]:
        return {"hooks": self.hooks}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self)["_hooks"] = fields["hooks"]
        rows = [(self._code(hook), address(hook.settings)) for hook in self.hooks]
        super().__setstate__({"addresses": np.reshape(rows, (-1, 2))})

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return type(self)(
            Hook(hook.owner, copy.deepcopy(hook.settings, memo)) for hook in self.hooks
        )

    def restore(self, original: Self) -> None:
        """Hooks and their settings never change during an episode."""

    def _code(self, hook: Hook) -> int:
        function = getattr(hook.owner, "kernel", hook.owner)
        return machine_code(function, (hook.settings._numba_type_, *self._numba_type_.takes))


@inline
def call_each(hooks: Any, arguments: tuple[Any, ...]) -> float:
    """Call every hook in order, and sum what they return."""
    total = 0.0
    for number in range(len(hooks.addresses)):
        total += _call(hooks, hooks.addresses[number, 0], hooks.addresses[number, 1], arguments)
    return total


@intrinsic
def _call(typing_context: Any, hooks: Any, code: Any, settings: Any, arguments: Any) -> Any:
    wanted = (types.voidptr, *hooks.takes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, values[3]), arguments, hooks.takes, strict=True)
        converted = [context.cast(builder, *argument) for argument in given]
        kind = context.call_conv.get_function_type(types.float64, wanted)
        status, result = context.call_conv.call_function(
            builder,
            builder.inttoptr(values[1], kind.as_pointer()),
            types.float64,
            wanted,
            [builder.inttoptr(values[2], cgutils.voidptr_t), *converted],
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return types.float64(hooks, types.int64, types.int64, arguments), generate
