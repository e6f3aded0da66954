"""Columns from the episode so far: hits, misses and the clock."""

from contactrec.compiled.lists import contains, items
from contactrec.graph.adjacency import IN
from contactrec.graph.values import key_of, values_of
from contactrec.observations.columns import column, user_column
from contactrec.state.state import State
from contactrec.state.turns import turns_left

PATIENCE, FULL_PATIENCE = key_of("patience"), key_of("full-patience")


@user_column("progress")
def progress(state: State, user: int) -> float:
    return state.turn.clock / state.turn.rounds


@user_column("turns-left", 4)
def own_turns_left(state: State, user: int) -> float:
    return turns_left(state.turn)


@user_column("patience", requires=["patience", "full-patience"])
def patience(state: State, user: int) -> float:
    full = values_of(state.values, FULL_PATIENCE)[user]
    return min(max(values_of(state.values, PATIENCE)[user] / max(full, 1), 0), 1)


@column("pass")
def is_pass(state: State, user: int, contact: int) -> float:
    """The pass's own row has 1 here from the start."""
    return 0.0


@column("allowed")
def allowed(state: State, user: int, contact: int) -> float:
    """It tells a contact's row from padding."""
    return 1.0


@user_column("user-hits", 1)
def user_hits(state: State, user: int) -> float:
    return state.feedback.user_hits[user]


@user_column("user-misses", 4)
def user_misses(state: State, user: int) -> float:
    return state.feedback.user_misses[user]


@user_column("user-refusal-streak", 2)
def user_refusal_streak(state: State, user: int) -> float:
    return state.feedback.refusal_streak[user]


@column("contact-hits", 2)
def contact_hits(state: State, user: int, contact: int) -> float:
    return state.feedback.contact_hits[contact]


@column("contact-misses", 20)
def contact_misses(state: State, user: int, contact: int) -> float:
    return state.feedback.contact_misses[contact]


@column("contact-hit-rate", 0.05)
def contact_hit_rate(state: State, user: int, contact: int) -> float:
    hits = state.feedback.contact_hits[contact]
    return (hits + 0.5) / (hits + state.feedback.contact_misses[contact] + 10)


@column("contact-own-hits", 1)
def contact_own_hits(state: State, user: int, contact: int) -> float:
    return state.feedback.user_hits[contact]


@column("refused-user")
def refused_user(state: State, user: int, contact: int) -> float:
    return state.turn.relation[contact] != IN and contains(items(state.turn.tried, contact), user)
