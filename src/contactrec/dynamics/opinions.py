"""Users who change their minds by listening to their contacts."""

from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_count, check_names, check_range
from contactrec.compiled import Indices, Struct, inline, kernel
from contactrec.compiled.hooks import Hook
from contactrec.compiled.random import uniform_at
from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.adjacency import OUT, neighbours
from contactrec.graph.values import key_of, values_of
from contactrec.metrics.opinions import OPINION, move_opinion
from contactrec.state.state import State

_INNATE = key_of("innate-opinion")
_SETTLED = 1e-10


@dataclass
class Opinions(BuiltIn):
    """Each user holds `values["opinion"]`, from 0 to 1, which moves towards their contacts'.

    Under "bounded-confidence", a user u who listens to v moves by `rate` (z_v - z_u) if the two
    differ by less than `confidence`. A user listens to a contact on accepting them, and to
    `partners` random contacts after each round.

    Under "friedkin-johnsen", z_u = (s_u + the sum of their contacts' z) / (1 + out-degree), where
    s_u is `values["innate-opinion"]`. A user does that on accepting, and after each round
    everyone does until all opinions have settled.

    At the start, half of the communities lean to each side of 0.5. A user takes their
    community's opinion with the chance `homophily`, and otherwise, like any newcomer, a uniform
    one. If an earlier dynamic has set `values["opinion"]`, those are kept instead.

    Examples:
        >>> import contactrec
        >>> env = contactrec.ContactRecEnv(dynamics=[Opinions()], can_pass=True)
        >>> _ = env.reset(seed=0)
        >>> before = env.metrics("disagreement")["disagreement"]
        >>> while not env.step(env.pass_action)[2]:
        ...     pass
        >>> env.metrics("disagreement")["disagreement"] != before
        True

    References:
        The defaults and the start are those of Cinus et al., 2022.
    """

    model: str = "bounded-confidence"
    confidence: float = 0.2
    rate: float = 0.2
    partners: int = 2
    homophily: float = 0.8
    sets = ("opinion", "innate-opinion")

    def __post_init__(self) -> None:
        check_names("opinion model", [self.model], ("bounded-confidence", "friedkin-johnsen"))
        for name in ("confidence", "rate", "homophily"):
            setattr(self, name, check_range(name, getattr(self, name), high=1))
        self.partners = check_count("partners", self.partners)

    def reset(self, world: World) -> None:
        self._rng = rng = world.rng.spawn(1)[0]
        if "opinion" not in world.values:
            present = world.graph.present
            community, opinions = world.graph.community[present], np.zeros(world.graph.n_users)
            n_communities = community.max() + 1
            leanings = (rng.permutation(n_communities) % 2 + rng.random(n_communities)) / 2
            conforms = rng.random(len(present)) < self.homophily
            opinions[present] = np.where(conforms, leanings[community], rng.random(len(present)))
            world.values["opinion"] = opinions
        world.values["innate-opinion"] = world.values["opinion"]
        if self.model == "friedkin-johnsen":
            _settle(world.state)

    def after_join(self, world: World, users: Indices) -> None:
        if "innate-opinion" in world.values:  # or `reset` is yet to run, and will see to them
            drawn = self._rng.random(len(users))
            world.values["opinion"][users] = world.values["innate-opinion"][users] = drawn

    def step_hook(self) -> Hook:
        return Hook(_on_accepting, self._settings())

    def after_round(self, world: World) -> None:
        if self.model == "friedkin-johnsen":
            _settle(world.state)
        else:
            _converse(self._settings(), world.state, int(world.rng.integers(2**63)))

    def _settings(self) -> "_Settings":
        return _Settings(
            is_bounded=self.model == "bounded-confidence",
            confidence=self.confidence,
            rate=self.rate,
            partners=self.partners,
        )


class _Settings(Struct):
    is_bounded: bool
    confidence: float
    rate: float
    partners: int


@inline
def persuaded(own: float, other: float, confidence: float, rate: float) -> float:
    """An opinion after hearing another, under bounded confidence."""
    return own + rate * (other - own) if abs(other - own) < confidence else own


def _on_accepting(
    settings: _Settings, state: State, seed: int, user: int, contact: int, accepted: bool
) -> float:
    if accepted:
        opinions = values_of(state.values, OPINION)
        if settings.is_bounded:
            new = persuaded(opinions[user], opinions[contact], settings.confidence, settings.rate)
        else:
            new = _compromise(state, user)
        move_opinion(state.tracked.opinions, opinions, user, new)
    return 0.0


@kernel
def _converse(settings: _Settings, state: State, seed: int) -> None:
    opinions = values_of(state.values, OPINION)
    for place, user in enumerate(state.turn.order):
        contacts = neighbours(state.graph, user, OUT)
        for partner in range(settings.partners if len(contacts) else 0):
            draw = uniform_at(seed, place * settings.partners + partner)
            other = opinions[contacts[int(draw * len(contacts))]]
            opinions[user] = persuaded(opinions[user], other, settings.confidence, settings.rate)


@kernel
def _settle(state: State) -> None:
    opinions, largest_move = values_of(state.values, OPINION), 1.0
    while largest_move > _SETTLED:
        largest_move = 0.0
        for user in state.graph.present:
            new = _compromise(state, user)
            move = abs(new - opinions[user]) / max(abs(new), 1.0)  # or rounding might never settle
            largest_move, opinions[user] = max(largest_move, move), new


@inline
def _compromise(state: State, user: int) -> float:
    opinions, total = values_of(state.values, OPINION), values_of(state.values, _INNATE)[user]
    for contact in neighbours(state.graph, user, OUT):
        total += opinions[contact]
    return float(total / (1 + state.graph.out_degree[user]))
