"""Users who change their minds by listening to their contacts."""

from dataclasses import dataclass

import numpy as np

from contactrec._utils.arguments import check_count, check_names, check_range
from contactrec.compiled import Floats, Indices, Struct, inline, kernel
from contactrec.compiled.hooks import Hook
from contactrec.compiled.random import uniform_at
from contactrec.dynamics.base import BuiltIn
from contactrec.dynamics.world import World
from contactrec.graph.adjacency import OUT, neighbours
from contactrec.graph.values import BadCall, key_of, values_of
from contactrec.metrics.opinions import OPINION, move_opinion
from contactrec.network.generators.leanings import INNATE_OPINION, draw_opinions
from contactrec.state.state import State

_INNATE = key_of(INNATE_OPINION)
_SETTLED = 1e-10
_BOUNDED, _FRIEDKIN_JOHNSEN, _EPISTEMIC = range(3)
_MODELS = {
    "bounded-confidence": _BOUNDED,
    "friedkin-johnsen": _FRIEDKIN_JOHNSEN,
    "epistemic": _EPISTEMIC,
}
_N_TRIALS, _SUCCESS = 15, 0.505  # of each user's experiment in a round of the epistemic model
_STREAM = 0x5EED_0002  # sets the experiments apart from other dynamics' draws


@dataclass
class Opinions(BuiltIn):
    """Each user holds `values["opinion"]`, from 0 to 1, which moves towards their contacts'.

    Under "bounded-confidence", a user u who listens to v moves by `rate` (z_v - z_u) if the two
    differ by less than `confidence`. A user listens to a contact on accepting them, and to
    `partners` random contacts after each round.

    Under "friedkin-johnsen", z_u = (s_u + the sum of their contacts' z) / (1 + out-degree), where
    s_u is `values["innate-opinion"]`. A user does that on accepting, and after each round
    everyone does until all opinions have settled.

    Under "epistemic", an opinion is the belief that some action succeeds with the chance 0.505,
    as it does, rather than 0.495. In each round, whoever believes that at least 0.5 tries it 15
    times. A user who hears of k successes multiplies their odds z / (1 - z) by
    (0.505 / 0.495)^(2k - 15). They hear their own result, and listen as under bounded confidence.

    At the start, half of the communities lean to each side of 0.5. A user takes their
    community's opinion with the chance `homophily`, and otherwise, like any newcomer, a uniform
    one. If an earlier dynamic has set `values["opinion"]`, or else if the network has the user
    attribute "innate-opinion", those opinions are used instead.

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
        check_names("opinion model", [self.model], _MODELS)
        for name in ("confidence", "rate", "homophily"):
            setattr(self, name, check_range(name, getattr(self, name), high=1))
        self.partners = check_count("partners", self.partners)

    def reset(self, world: World) -> None:
        self._rng = world.rng.spawn(1)[0]
        if "opinion" not in world.values:
            world.values["opinion"] = self._starting_opinions(world)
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
            _converse(self._settings(), world.state, world.seed, int(world.rng.integers(2**63)))

    def _starting_opinions(self, world: World) -> Floats:
        present, opinions = world.graph.present, np.zeros(world.graph.n_users)
        if INNATE_OPINION in world.split.attributes:
            opinions[present] = world.attribute(INNATE_OPINION)[present]
            if not 0 <= opinions.min() <= opinions.max() <= 1:
                raise BadCall(f"the attribute {INNATE_OPINION!r} must lie from 0 to 1; rescale it")
        else:
            community = world.graph.community[present]
            opinions[present] = draw_opinions(community, self.homophily, self._rng)
        return opinions

    def _settings(self) -> "_Settings":
        return _Settings(
            model=_MODELS[self.model],
            confidence=self.confidence,
            rate=self.rate,
            partners=self.partners,
        )


class _Settings(Struct):
    model: int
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
        if settings.model == _FRIEDKIN_JOHNSEN:
            new = _compromise(state, user)
        else:
            new = _after_hearing(settings, state, seed, opinions, user, contact)
        move_opinion(state.tracked.opinions, opinions, user, new)
    return 0.0


@kernel
def _converse(settings: _Settings, state: State, seed: int, round_seed: int) -> None:
    opinions = values_of(state.values, OPINION)
    for place, user in enumerate(state.turn.order):
        if settings.model == _EPISTEMIC:
            opinions[user] = _after_hearing(settings, state, seed, opinions, user, user)
        contacts = neighbours(state.graph, user, OUT)
        for partner in range(settings.partners if len(contacts) else 0):
            draw = uniform_at(round_seed, place * settings.partners + partner)
            other = contacts[int(draw * len(contacts))]
            opinions[user] = _after_hearing(settings, state, seed, opinions, user, other)


@inline
def _after_hearing(
    settings: _Settings, state: State, seed: int, opinions: Floats, user: int, other: int
) -> float:
    own = float(opinions[user])
    if settings.model == _BOUNDED:
        return persuaded(own, opinions[other], settings.confidence, settings.rate)
    if opinions[other] < 0.5:
        return own
    # All who listen to a user in one round hear of the same experiment.
    first_trial, n_successes = (state.turn.round * len(opinions) + other) * _N_TRIALS, 0
    for trial in range(first_trial, first_trial + _N_TRIALS):
        n_successes += uniform_at(seed ^ _STREAM, trial) < _SUCCESS
    weighted = own * (_SUCCESS / (1 - _SUCCESS)) ** (2 * n_successes - _N_TRIALS)
    return weighted / (weighted + 1 - own)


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
