"""A slip in a user's kernel raises. Each runs in a process of its own, in case it does not."""

import subprocess
import sys

import pytest

PRELUDE = """
import faulthandler
import gymnasium as gym, numpy as np, contactrec
from contactrec.toolkit.kernels import *
network = contactrec.synthetic_network(60, 600, seed=1)

def play(**layout):
    contactrec.ContactRecEnv(network, **layout).reset(seed=0)

@inline
def dawdle(state):
    total = 0.0
    for number in range(10**7 * (state.turn.round == 2)):
        total += np.sqrt(number + total)
    return min(total, 1.0)

def play_on_threads(**layout):
    '''The first copy keeps the caller busy, so the second one's slip falls to a worker.'''
    for _ in range(6):  # now and then the worker misses its part
        envs = gym.make_vec("ContactRec-v0", 2, network=network, threads=2, **layout)
        envs.reset(seed=0)
        envs.envs[0].state.turn.round, envs.envs[1].state.turn.round = 2, 1
        faulthandler.dump_traceback_later(10, exit=True)  # or a fault would hang the test
        try:
            envs.step([0, 0])
        except Exception as error:
            raised = error
        else:
            return
    raise raised
"""


SLIPS = {
    "an index in a column": (
        "column('bad', 1)(lambda state, u, v: state.graph.in_degree[v + 10**9])",
        "play(features=['bad'])",
        "IndexError",
    ),
    "an index in a key": (
        "source('bad', inline(lambda state, u: state.graph.present))"
        "(lambda state, u, v: state.graph.in_degree[v + 10**9])",
        "play(shortlist='bad')",
        "IndexError",
    ),
    "too large an index in a pool": (
        "source('bad', inline(lambda state, u: np.array([10**9])))(lambda state, u, v: 1)",
        "play(shortlist='bad')",
        "IndexError",
    ),
    "a negative index in a pool": (
        "source('bad', inline(lambda state, u: -np.arange(1, 9)))(lambda state, u, v: 1)",
        "play(shortlist='bad')",
        "IndexError",
    ),
    "an index given to a helper": (
        "column('bad', 1)(lambda state, u, v: degree(state.graph, v + 10**9, IN))",
        "play(features=['bad'])",
        "IndexError",
    ),
    "a forgotten need": (
        "column('bad', 1)"
        "(lambda state, u, v: score(state.signals.scores.two_hop, state.graph, MCN, v))",
        "play(features=['bad'], shortlist='random')",
        "IndexError",
    ),
    "a NaN on a thread": (
        "user_column('bad')(lambda state, u: np.nan if state.turn.round == 1 else dawdle(state))",
        "play_on_threads(features=['bad'])",
        "ValueError: the values of the column 'bad'",
    ),
    "an index on a thread": (
        "user_column('bad', 1)"
        "(lambda state, u: dawdle(state) + state.graph.in_degree[state.turn.round % 2 * 10**9])",
        "play_on_threads(features=['bad'])",
        "IndexError",
    ),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_raises(slip):
    *lines, error = SLIPS[slip]
    command = [sys.executable, "-c", "\n".join([PRELUDE, *lines])]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 1, result.stderr
    assert result.stderr.splitlines()[-1].startswith(error), result.stderr
