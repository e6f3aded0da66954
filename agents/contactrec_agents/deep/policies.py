"""SB3 policies that score every candidate row with the same weights.

The order of the rows therefore does not matter, and a policy moves between networks. Saved
models name these classes and their layers, so neither may be renamed or reshaped.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

POLICY_VERSION = 2
_PADDING_SCORE = -1e4
CENTRE, GAIN = 0.3, 3.0  # bring the columns, most of them in [0, 1], to about unit spread

Activation = Callable[[], nn.Module]
ArrayFunction = Callable[[Any], Any]


class RowScorer(nn.Module):
    """Maps flattened observations to a score for each row.

    A row x scores f(3 (x - 0.3)), where f is a perceptron. A row that sums to 0 is taken for
    padding, and scores -10,000.

    Args:
        shape: The number of rows and of columns in an observation.
        hidden: The widths of the perceptron's hidden layers.
        activation: Builds the layer that follows each hidden one.

    Examples:
        >>> scorer = RowScorer((2, 3), hidden=[8])
        >>> scores = scorer(torch.tensor([0.2, 0.9, 0.4, 0.0, 0.0, 0.0]))
        >>> len(scores), scores[1].item()
        (2, -10000.0)
    """

    def __init__(self, shape: Any, hidden: list[int], activation: Activation = nn.ReLU) -> None:
        super().__init__()
        if len(shape) != 2:
            raise ValueError("a row policy needs a shortlist; make the env with candidates=32")
        self.shape = shape
        self.layers = _perceptron([shape[1], *hidden, 1], activation)

    def forward(self, flat: Tensor) -> Tensor:
        scores: Tensor = _score(self.layers, flat.unflatten(-1, self.shape))
        return scores


def numpy_scorer(policy: Any) -> ArrayFunction | None:
    """A row policy's scores as a function of a NumPy array of rows; None for any other policy.

    For one observation, torch's overhead is ten times the arithmetic of a row scorer. A subclass
    or a features extractor may do more than the scorer does, so either gives None too.

    Examples:
        >>> from contactrec_agents.deep import SB3VecEnv, build_model
        >>> env = SB3VecEnv(8, candidates=4)
        >>> numpy_scorer(build_model(env).policy)(env.reset()[0]).shape
        (4,)
    """
    is_plain = type(policy) in (RowPolicy, MaskableRowPolicy, RowQPolicy)
    if not is_plain or policy.features_extractor_class is not FlattenExtractor:
        return None
    scorer = next(part for part in policy.modules() if isinstance(part, RowScorer))
    return partial(_score, [_for_numpy(layer) for layer in scorer.layers])


def _score(layers: Iterable[ArrayFunction], rows: Any) -> Any:
    """The forward pass, for tensors and NumPy arrays alike."""
    values = _standardised(rows)
    for layer in layers:
        values = layer(values)
    scores = values[..., 0]
    scores[rows.sum(-1) == 0] = _PADDING_SCORE
    return scores


def _standardised(rows: Any) -> Any:
    return (rows - CENTRE) * GAIN


def _for_numpy(layer: nn.Module) -> ArrayFunction:
    if type(layer) is nn.Linear:
        return partial(_affine, layer.weight.numpy(force=True).T, layer.bias.numpy(force=True))
    if type(layer) is nn.ReLU:
        return partial(np.maximum, np.float32(0))
    return partial(_through_torch, layer)


def _affine(weight: Any, bias: Any, values: Any) -> Any:
    return values.dot(weight) + bias


def _through_torch(layer: nn.Module, values: Any) -> Any:
    return layer(torch.from_numpy(values)).numpy(force=True)


class _ActorAndCritic(nn.Module):
    """Stands in for SB3's `MlpExtractor`. The critic sees the mean of each column."""

    def __init__(
        self, shape: Any, actor: list[int], critic: list[int], activation: Activation
    ) -> None:
        super().__init__()
        self.scorer = RowScorer(shape, actor, activation)
        widths = [shape[1], *critic]
        self.critic = nn.Sequential(
            _perceptron(widths, activation), activation() if critic else nn.Identity()
        )
        self.latent_dim_pi, self.latent_dim_vf = shape[0], widths[-1]

    def forward(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(flat), self.forward_critic(flat)

    def forward_actor(self, flat: Tensor) -> Any:
        return self.scorer(flat)

    def forward_critic(self, flat: Tensor) -> Any:
        return self.critic(_standardised(flat.unflatten(-1, self.scorer.shape).mean(-2)))


class _Versioned:
    """Keeps a version among the weights, and takes on the version of any weights it is given.

    Version 1 has no such entry. Its layers are ReLU, and its critic is as wide as its actor,
    whatever arguments were saved with it. SB3 builds a policy from those arguments before it
    reads the weights, so the layers are built again once the version is known.
    """

    def _build(self: Any, lr_schedule: Schedule) -> None:
        self.register_buffer("version", torch.tensor(POLICY_VERSION))

    def load_state_dict(
        self: Any, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> Any:
        weights = {"version": torch.tensor(1), **state_dict}
        version = int(weights["version"])
        if version > POLICY_VERSION:
            raise ValueError("the model comes from a newer contactrec; upgrade to use it")
        if version != self.version:
            self.version.fill_(version)
            device, rate = self.device, self.optimizer.param_groups[0]["lr"]
            with torch.random.fork_rng([]):
                self._build_layers(rate)
            self.to(device)
        return nn.Module.load_state_dict(self, weights, strict, assign)

    def _activation(self: Any) -> Any:
        return nn.ReLU if self.version == 1 else self.activation_fn

    def _check_width(self: Any, n_features: int) -> None:
        if n_features != (size := np.prod(self.observation_space.shape)):
            raise ValueError(
                f"a row policy needs the observation's {size} numbers, row by row, but its "
                f"features extractor gives {n_features}; leave features_extractor_class out, "
                "or use 'MlpPolicy'"
            )


class _ScoresAsLogits(_Versioned):
    mlp_extractor: Any
    action_net: Any

    def __init__(
        self: Any,
        observation_space: Any,
        action_space: Any,
        lr_schedule: Schedule,
        net_arch: list[int] | dict[str, list[int]] | None = None,
        activation_fn: Activation = nn.ReLU,
        ortho_init: bool = False,
        *others: Any,
        **named: Any,
    ) -> None:
        given = observation_space, action_space, lr_schedule, net_arch, activation_fn, ortho_init
        super().__init__(*given, *others, **named)  # type: ignore[call-arg]  # SB3's policy

    def _build(self: Any, lr_schedule: Schedule) -> None:
        super()._build(lr_schedule)
        self._check_width(self.features_dim)
        self._build_layers(lr_schedule(1))

    def _build_layers(self: Any, learning_rate: float) -> None:
        widths: Any = self.net_arch if isinstance(self.net_arch, dict) else {"pi": self.net_arch}
        actor: list[int] = widths.get("pi", [])
        critic = actor if self.version == 1 else widths.get("vf", actor)
        shape = self.observation_space.shape
        self.mlp_extractor = _ActorAndCritic(shape, actor, critic, self._activation())
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(self.mlp_extractor.latent_dim_vf, 1)
        if self.ortho_init:  # with SB3's gains
            self.apply(partial(self.init_weights, gain=2**0.5))
            self.init_weights(self.mlp_extractor.scorer.layers[-1], gain=0.01)
            self.init_weights(self.value_net, gain=1)
        self.optimizer = self.optimizer_class(
            self.parameters(), lr=learning_rate, **self.optimizer_kwargs
        )


class RowPolicy(_ScoresAsLogits, ActorCriticPolicy):
    """A policy for PPO, A2C and TRPO, whose logits are the rows' scores.

    It takes the arguments of SB3's `ActorCriticPolicy`, except that `activation_fn` defaults to
    ReLU and `ortho_init` to False. The critic sees the mean of each column, and has the actor's
    widths unless `net_arch` has a "vf" part.

    Examples:
        >>> from stable_baselines3 import PPO
        >>> from contactrec_agents.deep import SB3VecEnv
        >>> options = {"net_arch": [16], "activation_fn": nn.Tanh}
        >>> model = PPO(RowPolicy, SB3VecEnv(2), policy_kwargs=options)
        >>> [type(layer).__name__ for layer in model.policy.mlp_extractor.scorer.layers]
        ['Linear', 'Tanh', 'Linear']
    """


class MaskableRowPolicy(_ScoresAsLogits, MaskableActorCriticPolicy):
    """`RowPolicy` for MaskablePPO.

    Examples:
        >>> from sb3_contrib import MaskablePPO
        >>> from contactrec_agents.deep import SB3VecEnv
        >>> env = SB3VecEnv(1, candidates=4)
        >>> model = MaskablePPO(MaskableRowPolicy, env)
        >>> model.predict(env.reset(), action_masks=np.array([False, False, True, False]))[0]
        array([2])
    """


class RowQPolicy(_Versioned, DQNPolicy):
    """A policy for DQN, whose action values are the rows' scores.

    It takes the arguments of SB3's `DQNPolicy`.

    Examples:
        >>> from stable_baselines3 import DQN
        >>> from contactrec_agents.deep import SB3VecEnv
        >>> env = SB3VecEnv(2, candidates=4)
        >>> model = DQN(RowQPolicy, env, buffer_size=100, device="cpu")
        >>> model.q_net(torch.from_numpy(env.reset())).shape
        torch.Size([2, 4])
    """

    def _build(self, lr_schedule: Schedule) -> None:
        _Versioned._build(self, lr_schedule)
        DQNPolicy._build(self, lr_schedule)

    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        self._check_width(network.features_dim)
        network.q_net = self._scorer()
        return network.to(self.device)

    def _scorer(self) -> nn.Sequential:
        shape = self.observation_space.shape
        return nn.Sequential(RowScorer(shape, self.net_arch, self._activation()))

    def _build_layers(self: Any, learning_rate: float) -> None:
        for network in (self.q_net, self.q_net_target):  # in place, since DQN holds both too
            network.q_net = self._scorer().train(network.training)
        self.optimizer = self.optimizer_class(
            self.q_net.parameters(), lr=learning_rate, **self.optimizer_kwargs
        )


def _perceptron(widths: list[int], activation: Activation) -> nn.Sequential:
    if activation is nn.ReLU:
        activation = partial(nn.ReLU, inplace=True)
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), activation())]
    return nn.Sequential(*layers[:-1])
