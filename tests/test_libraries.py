"""The examples for other RL libraries learn to plan. `.ci/check-libraries` installs each."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples" / "libraries"
MODULES = {"torchrl": "torchrl", "tianshou": "tianshou", "rllib": "ray.rllib"}


@pytest.mark.parametrize("extra", MODULES)
def test_the_trained_policy_beats_the_myopic_oracle(extra, tmp_path):
    pytest.importorskip(MODULES[extra])
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / f"train_{extra}.py"],
        env=os.environ | {"HOME": str(tmp_path)},  # RLlib makes a folder there
        text=True,
    )
    print(printed)
    rewards = {name: int(value) for name, value in re.findall(r"^([\w -]+): (\d+)$", printed, re.M)}
    assert rewards["trained policy"] > 2 * rewards["myopic-oracle"] > 2 * rewards["random"] > 0
