"""The chance element in a user's answer."""

import numpy as np

from contactrec.compiled import Struct, inline
from contactrec.compiled.random import Random, uniform


class Mood(Struct):
    """Each pair has one fixed draw in an episode, so all agents meet the same users.

    Each refusal in a row multiplies a user's chance of accepting by 1 - `fatigue`.
    """

    fatigue: float
    seed: Random
    draw: Random


@inline
def accepts(mood: Mood, chance: float, user: int, contact: int, n_refusals: int) -> bool:
    if chance == 0:
        return False
    pair = np.uint64(user << 32 | contact) * np.uint64(0xD1342543DE82EF95)  # spreads the bits
    mood.draw.state = mood.seed.state ^ np.int64(pair)  # type: ignore[assignment]
    return bool(uniform(mood.draw) < chance * (1 - mood.fatigue) ** n_refusals)
