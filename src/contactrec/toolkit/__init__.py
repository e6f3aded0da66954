"""The public interface for writing agents. The bundled agents use nothing else of contactrec.

`toolkit.kernels` has what compiled agents, columns and sources share, and `toolkit.files` reads
tables and writes results.
"""

from contactrec._utils.arguments import (
    check_count,
    check_index,
    check_indices,
    check_names,
    check_range,
)
from contactrec._utils.extras import require
from contactrec._utils.regression import fit_logistic
from contactrec._utils.selection import top_k
from contactrec.compiled import (
    Bools,
    Float32s,
    Float32Table,
    Floats,
    FloatTable,
    Indices,
    Int32s,
    Ints,
    IntTable,
)
from contactrec.envs.env import Observation
from contactrec.envs.tasks import reward_of, task_id
from contactrec.envs.vector import ContactRecVectorEnv
from contactrec.experiments.agents import checked_scores, make_agent
from contactrec.experiments.static import prepare_lists
from contactrec.experiments.terms import Preferences
from contactrec.metrics import metric
from contactrec.metrics.groups import low_degree
from contactrec.network import NetworkLike
from contactrec.network.events import Events
from contactrec.observations.layout import DEFAULT_FEATURES, LAYOUT_VERSION
from contactrec.rewards import RewardLike
from contactrec.rewards.declaring import reward_terms
from contactrec.state.what_if import EDGE_METRICS, edge_effects

__all__ = [
    "DEFAULT_FEATURES",
    "EDGE_METRICS",
    "LAYOUT_VERSION",
    "Bools",
    "ContactRecVectorEnv",
    "Events",
    "Float32Table",
    "Float32s",
    "FloatTable",
    "Floats",
    "Indices",
    "Int32s",
    "IntTable",
    "Ints",
    "NetworkLike",
    "Observation",
    "Preferences",
    "RewardLike",
    "check_count",
    "check_index",
    "check_indices",
    "check_names",
    "check_range",
    "checked_scores",
    "edge_effects",
    "fit_logistic",
    "low_degree",
    "make_agent",
    "metric",
    "prepare_lists",
    "require",
    "reward_of",
    "reward_terms",
    "task_id",
    "top_k",
]
