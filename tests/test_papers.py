"""The scripts that reproduce papers run at a small size, on the public interface alone."""

import ast
import runpy
import sys
from pathlib import Path

import pytest

import contactrec

FOLDER = Path(__file__).parents[1] / "examples/papers"
PUBLIC = {"contactrec", "contactrec.toolkit.kernels", "contactrec_agents"}
SIZES = {"zhang": ["8", "2"], "fabbri": ["100", "1"], "cinus": ["80", "1", "50"]}


def run(name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, *SIZES[name]])
    found = runpy.run_path(str(FOLDER / f"{name}.py"), run_name="__main__")
    assert (tmp_path / f"{name}.png").exists()
    return found


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.py")), ids=lambda path: path.stem)
def test_a_script_uses_no_private_name(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [one.name for node in nodes if isinstance(node, ast.Import) for one in node.names]
    assert {name for name in modules if "contactrec" in name} <= PUBLIC
    for node in nodes:
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
            if getattr(node.value, "id", None) == "contactrec":
                assert node.attr in contactrec.__all__


def test_zhang(monkeypatch, tmp_path):
    effects = run("zhang", monkeypatch, tmp_path)["study"].effects(metrics=["group-homophily"])
    by_agent = effects.groupby("agent")["effect"].mean()
    assert by_agent["latent"] > 0 > by_agent["FoF"]


def test_fabbri(monkeypatch, tmp_path):
    found = run("fabbri", monkeypatch, tmp_path)
    first = found["summary"]["first", "mean"]
    assert (first["(0.45, 0.5, 0)"] > 0.45).all()
    assert first["(0.3, -0.25, 0)"].mean() < first["(0.3, 0.4, 0)"].mean()


def test_cinus(monkeypatch, tmp_path):
    finals = run("cinus", monkeypatch, tmp_path)["study"].finals.query("agent != 'none'")
    assert finals["accepted"].between(0.4 * 10 * 80, 0.4 * 13 * 80).all()  # the whole budget
