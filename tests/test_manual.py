"""The examples, and the code in the README and the docs, all run."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from contactrec.metrics import METRICS
from contactrec.observations import COLUMNS, SOURCES
from contactrec_agents import AGENTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PRINTS = {
    "custom_agent": "LocalHero",
    "custom_reward": "a mix: ",
    "embeddings": "div2vec: precision",
    "experts": "For a: ['critic', 'coach']",
    "gnn": "after training",
    "minari_dataset": "2 episodes",
    "own_data": "77 users, 254 undirected edges",
    "planning": "trained policy",
    "ppo": "stock PPO",
    "quick_start": "accepted",
    "user_side": "Error of the recovered embedding: 0.0",
}


def code_of(page):
    """Blocks marked "py" rather than "python" need more than the tests install."""
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_examples_run(path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(path), "500"])
    runpy.run_path(str(path), run_name="__main__")
    assert PRINTS[path.stem] in capsys.readouterr().out


@pytest.mark.parametrize("page", [*filter(code_of, PAGES)], ids=lambda page: page.stem)
def test_the_code_on_a_page_runs(page, capsys):
    exec("\n".join(code_of(page)), {"__name__": "__main__"})
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_names_everything():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [
        name for name in (*COLUMNS, *SOURCES, *METRICS, *AGENTS) if f"`{name}`" not in manual
    ] == []
