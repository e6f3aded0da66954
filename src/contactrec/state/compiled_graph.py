"""The graph as a function compiled with numba sees it, under the names that `Graph` has."""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import (
    intrinsic,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
)

from contactrec.compiled import inline
from contactrec.compiled.lists import contains
from contactrec.graph.adjacency import IN, OUT, UND, neighbours
from contactrec.graph.values import key_of, values_of
from contactrec.state.state import State


class _View(types.Type):
    """A pointer to the state, which shows only the members that are declared for it below."""


class _GraphType(_View):
    pass


class _ValuesType(_View):
    pass


for _kind in (_GraphType, _ValuesType):
    register_model(_kind)(models.OpaqueModel)


def _seen_as(new_type: Any) -> Any:
    def declare(typing_context: Any, pointer: Any) -> Any:
        return new_type(pointer), lambda context, builder, signature, values: values[0]

    return intrinsic(declare)


GRAPH_TYPE = _GraphType("Graph")
compiled_graph = cast(Callable[[State], Any], _seen_as(GRAPH_TYPE))
state_of = cast(Callable[[Any], State], _seen_as(State._numba_type_))
_values = _seen_as(_ValuesType("Graph.values"))


@intrinsic
def _read_only(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return values[0]  # a struct's arrays have no count of references

    return array.copy(readonly=True)(array), generate


@inline
def _groups(state: State) -> Any:
    if not len(state.tracked.groups.group):
        raise ValueError("graph.group needs groups; make the env with groups=")
    return _read_only(state.tracked.groups.group)


@inline
def _checked_neighbours(graph: Any, user: int, side: int) -> Any:
    if not 0 <= user < graph.n_users:
        raise IndexError("a user index is outside range(graph.n_users)")
    return neighbours(state_of(graph).graph, user, side)


_ATTRIBUTES = {
    "directed": lambda graph: state_of(graph).graph.directed,
    "n_users": lambda graph: len(state_of(graph).graph.in_degree),
    "n_edges": lambda graph: state_of(graph).graph.n_edges,
    "present": lambda graph: _read_only(state_of(graph).graph.present.view(np.int32)),
    "in_degree": lambda graph: _read_only(state_of(graph).graph.in_degree),
    "out_degree": lambda graph: _read_only(state_of(graph).graph.out_degree),
    "community": lambda graph: _read_only(state_of(graph).tracked.mixing.community),
    "group": lambda graph: _groups(state_of(graph)),
    "minority": lambda graph: state_of(graph).tracked.groups.minority,
    "values": lambda graph: _values(graph),
}


def _declare_attribute(name: str, getter: Any) -> None:
    overload_attribute(_GraphType, name)(lambda graph: getter)


def _declare_neighbourhood(name: str, side: int) -> None:
    def in_order(graph: Any, user: int) -> Any:
        return np.sort(_checked_neighbours(graph, user, side)).view(np.int32)

    overload_method(_GraphType, name, strict=False)(lambda graph, user: in_order)


for _name, _getter in _ATTRIBUTES.items():
    _declare_attribute(_name, _getter)
for _name, _side in {"successors": OUT, "predecessors": IN, "neighbours": UND}.items():
    _declare_neighbourhood(_name, _side)


@overload_method(_GraphType, "has_edge", strict=False)
def _has_edge(graph: Any, user: Any, contact: Any) -> Any:
    return lambda graph, user, contact: contains(_checked_neighbours(graph, user, OUT), contact)


@overload(operator.getitem, prefer_literal=True, strict=False)
def _values_by_name(values: Any, name: Any) -> Any:
    if not isinstance(values, _ValuesType):
        return None
    if not isinstance(name, types.StringLiteral):
        raise TypingError('write the name out, as in graph.values["patience"]')
    key = key_of(name.literal_value)
    missing = (
        f"a compiled function cannot read the values {name.literal_value!r}; it sees only those "
        "that a built-in dynamic sets or that features= shows"
    )

    def find(values: Any, name: Any) -> Any:
        table = state_of(values).values
        if key not in table.keys:
            raise KeyError(missing)
        return _read_only(values_of(table, key))

    return find
