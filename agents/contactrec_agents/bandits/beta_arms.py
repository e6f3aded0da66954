"""Find the largest of many Beta draws while making only a few, exact in distribution.

An arm is the bandit literature's word for an option. Here it is a contact, with the distribution
Beta(a, b) of its chance of being accepted.

Only draws above a threshold t are likely to win. Each arm has a `chance`, a power of two no
smaller than its probability of passing t. Arms are ranked by it, so geometric jumps visit each
with just that chance, and rejection sampling turns a visit into a draw from the arm's tail with
the right probability. In the rare step where no arm passes, all are drawn below t. The threshold
only affects speed.
"""

import math

import numpy as np

from contactrec.toolkit import Floats, Indices, Int32s
from contactrec.toolkit.kernels import (
    Random,
    Ranking,
    Struct,
    Turn,
    beta,
    end_of_tie,
    inline,
    kernel,
    rerank,
    uniform,
)

_EXPECTED_PASSES = 10.0  # if no arm passes, at odds of about e^-10, a step draws them all
_LEAST_CHANCE = 2.0**-24
_RETUNE_COST = 8  # in draws per arm


class BetaArms(Struct):
    """Each contact's Beta(a, b) distribution, which is called its arm.

    `tails` bounds each arm's mass above `threshold`; `waste` counts avoidable draws.
    """

    a: Floats
    b: Floats
    log_norms: Floats
    tails: Floats
    by_chance: Ranking
    threshold: float = 0.5
    waste: float = math.inf

    @classmethod
    def of(cls, members: Indices, a: Floats, b: Floats) -> "BetaArms":
        tails = np.ones(len(a))
        arms = cls(a=a, b=b, log_norms=tails * 0, tails=tails, by_chance=Ranking.of(members, tails))
        _normalise_all(arms)
        return arms


@kernel
def draw_each(arms: BetaArms, chosen: Int32s, draws: Floats, random: Random) -> None:
    for place, arm in enumerate(chosen):
        draws[place] = beta(random, arms.a[arm], arms.b[arm])


@kernel
def learn(arms: BetaArms, arm: int, reward: float) -> None:
    hit = min(max(reward, 0.0), 1.0)
    arms.a[arm] += hit
    arms.b[arm] += 1 - hit
    _normalise(arms, arm)
    arms.tails[arm] = _tail_bound(arms, arm, _with_logs(arms.threshold))
    rerank(arms.by_chance, arm, _chance(arms.tails[arm]))


@kernel
def largest_draw(arms: BetaArms, turn: Turn, random: Random) -> int:
    """The allowed arm with the largest draw, or -1 if it is time to `retune` first."""
    order, chances, allowed = arms.by_chance.order, arms.by_chance.keys, turn.allowed
    if arms.waste > _RETUNE_COST * len(order):
        return -1
    best, winner, n_draws, place = arms.threshold, -1, 0, 0
    while place < len(order):
        chance, end = chances[place], end_of_tie(chances, place, 1) + 1
        log_miss = math.log1p(-chance)
        while True:
            if chance < 1:
                place += int(min(math.log(uniform(random)) / log_miss, end - place))
            if place >= end:
                break
            arm = order[place]
            place += 1
            if allowed[arm]:
                n_draws += 1
                draw = _visit(arms, arm, chance, best, random)
                if draw > best:
                    best, winner = draw, arm
        place = end
    arms.waste += max(n_draws - 4 * _EXPECTED_PASSES, 0) + len(order) * (winner < 0)
    return winner if winner >= 0 else _largest_below_threshold(arms, turn, random)


@inline
def _largest_below_threshold(arms: BetaArms, turn: Turn, random: Random) -> int:
    best, winner = -1.0, -1
    for arm in arms.by_chance.order:
        if turn.allowed[arm]:
            draw = np.inf
            while draw > arms.threshold:
                draw = beta(random, arms.a[arm], arms.b[arm])
            if draw > best:
                best, winner = draw, arm
    return winner


def retune(arms: BetaArms, turn: Turn) -> None:
    """Choose the threshold that about `_EXPECTED_PASSES` of the arms allowed now would pass."""
    members = arms.by_chance.order
    chances = np.zeros(len(arms.a))
    _fit_threshold(arms, members[turn.allowed[members]], chances)
    arms.by_chance, arms.waste = Ranking.of(members, chances), 0


@kernel
def _fit_threshold(arms: BetaArms, allowed: Indices, chances: Floats) -> None:
    low, high = -20.0, 20.0  # on the logit scale
    for _ in range(14):
        middle = (low + high) / 2
        threshold = _with_logs(1 / (1 + math.exp(-middle)))
        expected = 0.0
        for arm in allowed:
            expected += _tail_bound(arms, arm, threshold)
            if expected >= _EXPECTED_PASSES:
                break
        low, high = (middle, high) if expected >= _EXPECTED_PASSES else (low, middle)
    arms.threshold = 1 / (1 + math.exp(-low))
    threshold = _with_logs(arms.threshold)
    for arm in arms.by_chance.order:
        arms.tails[arm] = _tail_bound(arms, arm, threshold)
        chances[arm] = _chance(arms.tails[arm])


@inline
def _visit(arms: BetaArms, arm: int, chance: float, best: float, random: Random) -> float:
    """The arm's draw, or 0 if that is known not to beat `best`."""
    a, b, t = arms.a[arm], arms.b[arm], arms.threshold
    if arms.tails[arm] == 1:
        return beta(random, a, b)
    if uniform(random) * chance > arms.tails[arm]:
        return 0.0
    slope = _slope(a, t)
    log_shrink = math.log(uniform(random)) / (b - slope)
    draw = 1 - (1 - t) * math.exp(log_shrink)
    if (
        draw <= best
        or math.log(uniform(random)) > (a - 1) * math.log(draw / t) + slope * log_shrink
    ):
        return 0.0
    return draw


@inline
def _tail_bound(arms: BetaArms, arm: int, threshold: tuple[float, float, float]) -> float:
    """The mass of an envelope (1 - x)^(b - slope - 1) that touches the density at t, up to 1."""
    a, b = arms.a[arm], arms.b[arm]
    t, log_t, log_rest = threshold
    power = b - _slope(a, t)
    if power <= 0:
        return 1.0
    return min(math.exp((a - 1) * log_t + b * log_rest - arms.log_norms[arm]) / power, 1.0)


@inline
def _with_logs(t: float) -> tuple[float, float, float]:
    return t, math.log(t), math.log1p(-t)


@inline
def _slope(a: float, t: float) -> float:
    """For x > t, (x / t)^(a - 1) <= ((1 - x) / (1 - t))^-slope, by concavity."""
    return max(a - 1, 0.0) * (1 - t) / t


@inline
def _chance(tail: float) -> float:
    return float(min(np.exp2(np.ceil(np.log2(max(tail, _LEAST_CHANCE)))), 1.0))


@inline
def _normalise(arms: BetaArms, arm: int) -> None:
    a, b = arms.a[arm], arms.b[arm]
    arms.log_norms[arm] = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


@kernel
def _normalise_all(arms: BetaArms) -> None:
    for arm in arms.by_chance.order:
        _normalise(arms, arm)
