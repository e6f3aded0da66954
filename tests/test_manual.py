"""The examples, and the code in the README and the docs, all run."""

import pkgutil
import re
import runpy
import sys
import tomllib
from dataclasses import replace

import pytest
from matplotlib import pyplot

import contactrec
from contactrec.metrics import METRICS
from contactrec.observations import COLUMNS, SOURCES
from contactrec_agents import AGENTS
from manual import DOCS, PAGES, ROOT, TUTORIALS, code_of, picture_of, run, text_of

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


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix().removeprefix("docs/")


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


@pytest.mark.parametrize(
    "page", [page for page in PAGES if code_of(page) and page not in TUTORIALS], ids=name_of
)
def test_the_code_on_a_page_runs(page, capsys):
    run(page)
    assert capsys.readouterr().out


@pytest.mark.parametrize("page", TUTORIALS, ids=name_of)
def test_a_tutorial_draws_the_picture_that_it_shows(page, monkeypatch):
    from contactrec_agents.deep.task_recipes import TASK_RECIPES

    for task, recipe in TASK_RECIPES.items():
        monkeypatch.setitem(TASK_RECIPES, task, replace(recipe, steps=1))  # one rollout
    compare, brief = contactrec.compare, {"rounds": 2, "seeds": 2, "workers": 1}
    monkeypatch.setattr(contactrec, "compare", lambda *given, **own: compare(*given, **own | brief))
    run(page)
    drawn, shown = pyplot.imread(picture_of(page).name), pyplot.imread(picture_of(page))
    pyplot.close("all")
    assert drawn.shape == shown.shape


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_links_to_every_page():
    pages = [page.relative_to(ROOT).as_posix() for page in (*DOCS.glob("*.md"), *TUTORIALS)]
    assert [page for page in pages if f"]({page}" not in text_of(ROOT / "README.md")] == []


def test_the_api_reference_has_every_agent_class():
    listed = re.findall(r"^::: (\S+)", text_of(DOCS / "api/agents.md"), re.MULTILINE)
    shown = []
    for one in map(pkgutil.resolve_name, listed):  # a class, or a package
        shown += [one] if isinstance(one, type) else [getattr(one, name) for name in one.__all__]
    assert [
        agent for agent in AGENTS.values() if isinstance(agent, type) and agent not in shown
    ] == []


def test_the_citation_is_of_this_version():
    version = tomllib.loads(text_of(ROOT / "pyproject.toml"))["project"]["version"]
    assert f"\nversion: {version}\n" in text_of(ROOT / "CITATION.cff")


def test_the_manual_names_everything():
    manual = "".join(map(text_of, PAGES))
    assert [
        name for name in (*COLUMNS, *SOURCES, *METRICS, *AGENTS) if f"`{name}`" not in manual
    ] == []
