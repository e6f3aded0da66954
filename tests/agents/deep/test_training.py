import json
import shutil

import pytest

import contactrec
from helpers import STORED

pytest.importorskip("sb3_contrib")
from torch import nn

from contactrec_agents.deep import ModelAgent, checkpoints, train

SAMPLE = {
    "steps": 3072,
    "checkpoints": 3,
    "candidates": 4,
    "features": ["mcn", "follows-back"],
    "shortlist": {"followers": 1, "adamic-adar": 1},
    "settings": {"n_steps": 8, "policy_kwargs": {"net_arch": [4], "activation_fn": nn.Tanh}},
}


def sample_network():
    pairs = [(user, (user * step + 1) % 23) for step in range(2, 12) for user in range(23)]
    return contactrec.Network.from_edges(pairs, times=range(len(pairs)))


def stopped(network, out, writes, **options):
    """Train, but stop just before the file that would follow the first `writes`."""
    write, left = checkpoints._write, iter(range(writes))

    def write_or_stop(path, contents):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(path, contents)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "_write", write_or_stop)
        train(network, out=out, **options)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("writes", range(7))
def test_training_resumes_wherever_it_was_stopped(small, tmp_path, writes):
    stopped(small, out := tmp_path / "model.zip", writes, **SAMPLE)
    assert not out.exists()
    saved = [tmp_path / "model-training" / f"{1024 * (n + 1)}.zip" for n in range(writes // 2)]
    before = [path.read_bytes() for path in saved]
    training = train(small, out=out, rounds=10, **SAMPLE)
    assert training.curve["steps"].tolist() == [1024, 2048, 3072]
    assert [path.read_bytes() for path in saved] == before
    for agent in (ModelAgent(out), ModelAgent(training.model)):
        env = contactrec.ContactRecEnv(small, split="validation", **agent.env_options)
        result = contactrec.evaluate(agent, env, metrics=[])
        assert result.total_reward / result.steps == training.curve["validation"].max()


@pytest.mark.parametrize("algorithm", ["ppo", "maskable-ppo", "dqn"])
def test_a_resumed_training_goes_on_where_its_optimiser_was(small, tmp_path, algorithm):
    options = {"algorithm": algorithm, "steps": 16_384, "checkpoints": 4, "candidates": 4}
    stopped(small, tmp_path / "model.zip", 4, **options)
    resumed = train(small, out=tmp_path / "model.zip", **options).model
    unbroken = train(small, **options).model
    ours, theirs = (model.policy.optimizer.state_dict() for model in (resumed, unbroken))
    assert resumed.num_timesteps == unbroken.num_timesteps
    assert ours["param_groups"][0]["lr"] == theirs["param_groups"][0]["lr"]
    # The rollout that was under way at the checkpoint is lost.
    assert 0.7 < ours["state"][0]["step"] / theirs["state"][0]["step"] <= 1


def test_another_training_is_refused_and_changes_nothing(small, tmp_path):
    stopped(small, out := tmp_path / "model.zip", 2, **SAMPLE)
    before = files(tmp_path)
    for name, value in {"seed": 1, "steps": 9, "reward": "dgc", "rounds": 2}.items():
        with pytest.raises(FileExistsError, match=rf"other settings \({name}\)"):
            train(small, out=out, **SAMPLE | {name: value})
    with pytest.raises(FileExistsError, match=r"other settings \(network\)"):
        train(out=out, **SAMPLE)
    assert files(tmp_path) == before
    (tmp_path / "model-training" / "1024.zip").unlink()
    with pytest.raises(FileNotFoundError, match=r"1024\.zip is missing"):
        train(small, out=out, **SAMPLE)


def test_a_folder_without_settings_is_left_alone(small, tmp_path):
    (tmp_path / "model-training").mkdir()
    for name in ("model.zip", "model-training/80000.zip"):
        shutil.copy(STORED / "model-1.zip", tmp_path / name)
    before = files(tmp_path)
    with pytest.raises(FileExistsError, match="does not record its settings"):
        train(small, out=tmp_path / "model.zip")
    assert files(tmp_path) == before


def test_checkpoints_of_format_1_resume_and_later_ones_are_refused(tmp_path):
    for name in ("model", "later"):
        shutil.copytree(STORED / "training-1", tmp_path / f"{name}-training")
    progress = json.loads((STORED / "training-1" / "progress.json").read_text())
    curve = train(sample_network(), out=tmp_path / "model", **SAMPLE).curve.to_dict("records")
    assert len(curve) == 3 and curve[:1] == progress["curve"]
    (tmp_path / "later-training" / "progress.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(ValueError, match="format 2"):
        train(sample_network(), out=tmp_path / "later", **SAMPLE)


@pytest.mark.parametrize(("steps", "taken"), [(4096, "4,096"), (10**7, "50,048")])
def test_training_stops_if_no_future_edge_can_be_reached(tmp_path, steps, taken):
    ring = [(user, (user + step) % 40) for step in (1, 2) for user in range(40)]
    newcomers = [(user, user + 100) for user in range(80)]
    network = contactrec.Network.from_edges(ring + newcomers, times=range(160))
    with pytest.raises(ValueError, match=f"first {taken} steps earned 0. No recommendation"):
        train(network, steps=steps, out=tmp_path / "model.zip", candidates=4)
    assert not list(tmp_path.iterdir())


def test_training_stops_if_the_reward_never_varies(small):
    with pytest.raises(ValueError, match="reward pays the same"):
        train(small, reward=lambda step: 0, steps=1, checkpoints=1)
