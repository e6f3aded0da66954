"""Draw up the current user's shortlist, and describe it."""

from contactrec.compiled import Int32s, Struct, inline
from contactrec.compiled.hooks import Hook, Hooks, call_each
from contactrec.graph.adjacency import prefetch_neighbours
from contactrec.observations.columns import Columns, describe
from contactrec.observations.layout import Layout
from contactrec.observations.shortlist import Shortlist, empty, listed
from contactrec.observations.sources import SourceHooks
from contactrec.state.state import State


class NeedHooks(Hooks, takes=[State, Int32s]):
    """Shared work for the sources and the columns."""


class Observer(Struct):
    """A layout at work. It is given the `State` alone, so it cannot see the future."""

    early_needs: NeedHooks
    sources: SourceHooks
    shortlist: Shortlist
    late_needs: NeedHooks
    columns: Columns

    @classmethod
    def of(cls, layout: Layout, state: State) -> "Observer":
        length = layout.candidates or 0
        return cls(
            early_needs=NeedHooks(Hook(need) for need in layout.needs if not need.after_shortlist),
            sources=SourceHooks.of(length, layout.shares),
            shortlist=Shortlist.of(length, len(state.graph.in_degree)),
            late_needs=NeedHooks(Hook(need) for need in layout.needs if need.after_shortlist),
            columns=Columns.of(layout.columns, length, layout.can_pass, state),
        )


@inline
def look(observer: Observer, state: State) -> None:
    """Without a shortlist, the observation is one row about the user."""
    shortlist = observer.shortlist
    if len(shortlist.contacts):
        empty(shortlist)
        if state.turn.n_allowed:
            call_each(observer.early_needs, (state, listed(shortlist)))
            call_each(observer.sources, (shortlist, state))
            prefetch_neighbours(state.graph, listed(shortlist))
            call_each(observer.late_needs, (state, listed(shortlist)))
    describe(observer.columns, state, listed(shortlist), len(shortlist.contacts))
