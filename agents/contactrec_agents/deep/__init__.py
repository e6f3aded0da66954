"""Deep RL with Stable-Baselines3. Needs the extra `rl`."""

from contactrec.toolkit import require

require("sb3_contrib", extra="rl")

from contactrec_agents.deep.adapter import SB3Streams, SB3VecEnv  # noqa: E402
from contactrec_agents.deep.agent import ModelAgent  # noqa: E402
from contactrec_agents.deep.policies import MaskableRowPolicy, RowPolicy, RowQPolicy  # noqa: E402
from contactrec_agents.deep.recipes import build_model  # noqa: E402
from contactrec_agents.deep.training import train  # noqa: E402

__all__ = [
    "MaskableRowPolicy",
    "ModelAgent",
    "RowPolicy",
    "RowQPolicy",
    "SB3Streams",
    "SB3VecEnv",
    "build_model",
    "train",
]
