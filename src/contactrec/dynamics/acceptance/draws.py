"""The chance element in a user's answer."""

from contactrec.compiled import Struct, inline
from contactrec.compiled.random import Random, uniform_at


class AnswerDraws(Struct):
    """Each pair has one fixed draw in an episode, so all agents meet the same users.

    Each refusal in a row multiplies a user's chance of accepting by 1 - `fatigue`.
    """

    fatigue: float
    seed: Random


@inline
def accepts(draws: AnswerDraws, chance: float, user: int, contact: int, n_refusals: int) -> bool:
    if chance == 0:
        return False
    draw = uniform_at(draws.seed.state, user << 32 | contact)
    return bool(draw < tired(draws, chance, n_refusals))


@inline
def tired(draws: AnswerDraws, chance: float, n_refusals: int) -> float:
    return float(chance * (1 - draws.fatigue) ** n_refusals)
