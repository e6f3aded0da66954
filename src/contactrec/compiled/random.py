"""Random numbers for kernels (SplitMix64), with a state that copies and pickles."""

import math

import numpy as np

from contactrec.compiled import Indices, Struct, inline

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


class Random(Struct):
    """A stream of random numbers, from which `uniform`, `below` and `beta` draw in a kernel."""

    state: int = 0

    def seed(self, generator: np.random.Generator) -> "Random":
        """Start the stream from a draw of `generator`, and return it."""
        self.state = int(generator.integers(2**63))
        return self


@inline
def uniform(random: Random) -> float:
    """A draw from the open interval (0, 1)."""
    random.state = np.int64(np.uint64(random.state) + _STRIDE)  # type: ignore[assignment]
    return uniform_at(random.state, 0)


@inline
def uniform_at(seed: int, position: int) -> float:
    """The draw at any `position` in the stream of `seed`, with no state to keep."""
    bits = np.uint64(seed) + np.uint64(position) * _STRIDE
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return (float(np.int64(bits >> np.uint64(12))) + 0.5) / 2.0**52


@inline
def below(random: Random, bound: int) -> int:
    """A draw from `range(bound)`."""
    return int(uniform(random) * bound)


@inline
def shuffle(random: Random, items: Indices) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(random, last + 1)
        items[last], items[other] = items[other], items[last]


@inline
def beta(random: Random, a: float, b: float) -> float:
    """A draw from the Beta(a, b) distribution."""
    first = _gamma(random, a)
    return first / (first + _gamma(random, b))


@inline
def _gamma(random: Random, shape: float) -> float:
    """Marsaglia and Tsang's method."""
    if shape == 1:
        return -math.log(uniform(random))
    boost = 1.0
    if shape < 1:
        boost = uniform(random) ** (1 / shape)
        shape += 1
    centre = shape - 1 / 3
    while True:
        normal = _normal(random)
        cube = (1 + normal / math.sqrt(9 * centre)) ** 3
        draw = uniform(random)
        if cube > 0 and (
            draw < 1 - 0.0331 * normal**4
            or math.log(draw) < normal**2 / 2 + centre * (1 - cube + math.log(cube))
        ):
            return boost * centre * cube


@inline
def _normal(random: Random) -> float:
    """The polar method."""
    while True:
        x, y = 2 * uniform(random) - 1, 2 * uniform(random) - 1
        radius = x * x + y * y
        if radius < 1:
            return x * math.sqrt(-2 * math.log(radius) / radius)
