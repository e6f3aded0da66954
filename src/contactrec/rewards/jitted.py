"""Rewards that the user has compiled with numba, which run inside the step."""

import math
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import (
    intrinsic,
    make_attribute_wrapper,
    models,
    overload_method,
    register_model,
)

from contactrec.compiled.hooks import Hook
from contactrec.compiled.jitted import Jitted
from contactrec.metrics import METRICS, Reads
from contactrec.metrics.groups import missing_groups
from contactrec.metrics.ratio import change_since_mark
from contactrec.rewards.declaring import Weight
from contactrec.state.compiled_graph import GRAPH_TYPE, compiled_graph, state_of
from contactrec.state.state import State

_FIELDS = {
    "user": types.int64,
    "contact": types.int64,
    "accepted": types.bool_,
    "graph": GRAPH_TYPE,
}


class _StepType(types.Type):
    """`Step`, as numba sees it."""


@register_model(_StepType)
class _StepModel(models.StructModel):
    def __init__(self, manager: Any, step_type: _StepType) -> None:
        super().__init__(manager, step_type, list(_FIELDS.items()))


for _name in _FIELDS:
    make_attribute_wrapper(_StepType, _name, _name)


@intrinsic
def _new_step(typing_context: Any, user: Any, contact: Any, accepted: Any, graph: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        step = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        for name, value in zip(_FIELDS, values, strict=True):
            setattr(step, name, value)
        return step._getvalue()

    return _StepType("Step")(*_FIELDS.values()), generate


@overload_method(_StepType, "delta", prefer_literal=True, strict=False)
def _delta(step: Any, metric: Any) -> Any:
    tracked = {name: one for name, one in METRICS.items() if one.reads is Reads.TRACKED}
    if (declared := tracked.get(getattr(metric, "literal_value", ""))) is None:
        raise TypingError(f"in a compiled reward, write out one of {', '.join(tracked)} in delta()")
    ratio_of, needs_groups = declared.function, declared.needs_groups
    message = str(missing_groups())

    def change(step: Any, metric: Any) -> float:
        state = state_of(step.graph)
        if needs_groups and not len(state.tracked.groups.group):
            raise ValueError(message)
        may_have_changed = step.accepted or state.turn.pauses
        return change_since_mark(ratio_of(state.tracked)) if may_have_changed else 0.0

    return change


def _weighting(pays: Any) -> Callable[..., float]:
    message = f"{pays.__qualname__} returned NaN or infinity; it must return a finite number"

    def weighted(settings: Weight, state: State, user: int, contact: int, accepted: bool) -> float:
        value = 1.0 * pays(_new_step(user, contact, accepted, compiled_graph(state)))
        if not math.isfinite(value):
            raise ValueError(message)
        return settings.weight * value

    return weighted


def reward_hook(function: Any, weight: float) -> Hook:
    """The hook for a function of a `Step` that `numba.njit` has decorated."""
    return Hook(Jitted(function, _weighting), Weight(weight=weight))
