"""The contacts that an action chooses from."""

import numpy as np

from contactrec.compiled import Bools, Float32s, Indices, Int32s, Struct, inline
from contactrec.compiled.random import Random
from contactrec.state.state import State

PADDING = -1
MAX_CANDIDATES = 100_000


class Shortlist(Struct):
    """The first `size` of `contacts`; the rest hold PADDING.

    Attributes:
        given: What the user's own shortlist function has found for this turn.
        best: Scratch space for a source's best contacts, with `best_keys`.
    """

    random: Random
    contacts: Int32s
    is_listed: Bools
    given: Indices
    best: Indices
    best_keys: Float32s
    size: int = 0

    @classmethod
    def of(cls, length: int, n_users: int) -> "Shortlist":
        return cls(
            random=Random(),
            contacts=np.full(length, PADDING, np.int32),
            is_listed=np.zeros(n_users, bool),
            given=np.zeros(0, np.uint32),
            best=np.zeros(length, np.uint32),
            best_keys=np.zeros(length, np.float32),
        )


@inline
def listed(shortlist: Shortlist) -> Int32s:
    return shortlist.contacts[: shortlist.size]


@inline
def empty(shortlist: Shortlist) -> None:
    for contact in listed(shortlist):
        shortlist.is_listed[contact] = False
    shortlist.contacts[:] = PADDING
    shortlist.size = 0


@inline
def offer(shortlist: Shortlist, state: State, contact: int) -> None:
    """List `contact`, unless they are barred or listed already."""
    if state.turn.allowed[contact] and not shortlist.is_listed[contact]:
        shortlist.is_listed[contact] = True
        shortlist.contacts[shortlist.size] = contact
        shortlist.size += 1


@inline
def offer_in_order(shortlist: Shortlist, state: State, contacts: Indices, end: int) -> None:
    """Offer `contacts` one by one, until the shortlist has `end` entries."""
    for contact in contacts:
        if shortlist.size == end:
            break
        offer(shortlist, state, contact)
