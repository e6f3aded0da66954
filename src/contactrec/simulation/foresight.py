"""What only an oracle may know: the true chance of an acceptance, and what it would pay."""

import numpy as np

from contactrec._utils.arguments import checked_number
from contactrec.compiled import Floats, Int32s, kernel
from contactrec.compiled.hooks import call_each
from contactrec.dynamics.acceptance.declaring import PairHooks
from contactrec.dynamics.acceptance.draws import tired
from contactrec.metrics.tracked import count_edge, mark_all
from contactrec.simulation.episode import Episode
from contactrec.simulation.step import COMPILED_CHANCE, Simulation, compiled_chance, pay


def foresee(
    episode: Episode, worth: PairHooks, user: int, contacts: Int32s
) -> tuple[Floats, Floats]:
    """For each contact, the chance that `user` accepts now and the reward if so; 0 if barred.

    `worth` may hold a task's own kernel for the reward. Without one, the reward is that for the
    edge alone, before any dynamic reacts.
    """
    chances, rewards = np.full(len(contacts), COMPILED_CHANCE), np.zeros(len(contacts))
    if episode.own and (model := episode.own.user_model) is not None:
        chances[:] = [
            checked_number(model(episode.graph, user, contact), model, is_chance=True)
            for contact in contacts.tolist()
        ]
    with episode.visiting(user):
        _foresee(episode.live, worth, contacts, chances, rewards)
    return chances, rewards


@kernel
def _foresee(
    simulation: Simulation, worth: PairHooks, contacts: Int32s, chances: Floats, rewards: Floats
) -> None:
    state = simulation.state
    turn, user = state.turn, state.turn.user
    for place, contact in enumerate(contacts):
        if not (turn.n_allowed and turn.allowed[contact]):
            chances[place] = 0
            continue
        if chances[place] == COMPILED_CHANCE:
            chances[place] = compiled_chance(simulation, user, contact)
        chances[place] = tired(
            simulation.draws, chances[place], state.feedback.refusal_streak[user]
        )
        if len(worth.addresses):
            rewards[place] = call_each(worth, (state, user, contact))
        else:  # counting an edge in and out again leaves the metrics exactly as they were
            mark_all(state.tracked)
            count_edge(state.tracked, state.graph, turn.relation, user, contact, 1)
            rewards[place] = pay(simulation, contact, True)
            count_edge(state.tracked, state.graph, turn.relation, user, contact, -1)
