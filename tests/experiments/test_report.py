"""The report and the plots, mostly of made-up histories whose right picture is known."""

import base64
import re
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from matplotlib.colors import to_rgb

import contactrec
from contactrec.experiments import plots
from helpers import STORED, started

AWKWARD = '</td><script>alert(1)</script>"$\\x$_{{7*7}}'
NOISE = (-0.01, 0.0, 0.01)


def made_up(grid=None, agents=("none", "up", "down"), n_seeds=3, metric="mine", **fields):
    """By round 2, "up" has added 0.2 to the metric and "down" has taken away 0.1.

    Where the grid has the key "x", it scales both.
    """
    grid, rows = grid or {}, []
    for *values, seed, agent, round_ in product(*grid.values(), range(n_seeds), agents, range(3)):
        cell = dict(zip(grid, values, strict=True))
        slope = {"none": 0, "down": -0.05}.get(agent, 0.1) * cell.get("x", 1)
        value = -5 + seed + round_ * (slope + NOISE[seed] * (agent != "none") / 2)
        run = {"agent": agent, "mode": "whole network", "objective": "acceptance", "seed": seed}
        totals = dict.fromkeys(("accepted", "reward"), round_ * (agent != "none"))
        rows.append(cell | run | {"round": round_, "steps": round_} | totals | {metric: value})
    return contactrec.Comparison(pd.DataFrame(rows), list(grid), **fields)


def picture(**changes):
    """User b leaves with their edge, and the newcomer d follows a."""
    return {
        "ids": ["a", "b", "c", "d"],
        "present_before": [True, True, True, False],
        "present_after": [True, False, True, True],
        "before": [[0, 1], [0, 2]],
        "after": [[0, 2], [3, 0]],
        "community": [0, 0, 1, 0],
        **dict.fromkeys(("group", "opinion_before", "opinion_after")),
        "directed": True,
        "n_users": 4,
    } | changes


@pytest.fixture
def report(tmp_path):
    def page_of(comparison, **options):
        comparison.report(tmp_path / "report.html", **options)
        return BeautifulSoup((tmp_path / "report.html").read_text(encoding="utf-8"), "html.parser")

    return page_of


def sections(page):
    return [section["id"] for section in page.select("section")]


def words(tag):
    return " ".join(tag.text.split())


def svg_of(image):
    return base64.b64decode(image["src"].partition(",")[2]).decode()


def test_a_real_study_has_every_section_and_loads_nothing(small, tmp_path):
    options = {"seeds": 2, "rounds": 2, "workers": 1, "grid": {"fatigue": [0, 0.5]}}
    contactrec.compare(["none", "mcn"], small, metrics=["gini"], out=tmp_path, **options)
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = BeautifulSoup(text, "html.parser")
    assert sections(page) == ["grid", "effects", "curves", "network", "finals", "settings"]
    assert [link["href"] for link in page.select("[href]")] == [f"#{one}" for one in sections(page)]
    assert all(tag["src"].startswith("data:") for tag in page.select("[src]"))
    assert len(page.select_one(".network").select("circle")) == len(started(small).graph.present)
    contactrec.Comparison.load(tmp_path).report(tmp_path / "again.html")
    assert (tmp_path / "again.html").read_text(encoding="utf-8") == text
    assert "unfinished" not in text
    (tmp_path / "runs" / "1.json").unlink()
    contactrec.Comparison.load(tmp_path).report(tmp_path / "again.html")
    assert "it lacks 1 run," in (tmp_path / "again.html").read_text(encoding="utf-8")


def test_a_folder_of_the_first_format(report):
    page = report(contactrec.Comparison.load(STORED / "results-1"))
    assert sections(page) == ["curves", "finals", "settings"]
    assert "Degree Gini complement (DGC)" in words(page.select_one("#curves"))


def test_effects_are_written_and_drawn_to_scale(report):
    up, down = report(made_up()).select_one(".forest").select("tr")[1:]
    assert words(up).startswith("up 0.200 0.175 to 0.225")
    assert words(down).startswith("down -0.100 -0.125 to -0.075")
    zero = float(up.line["x1"].rstrip("%"))
    rise, fall = (float(row.circle["cx"].rstrip("%")) - zero for row in (up, down))
    assert rise / fall == pytest.approx(-2, abs=0.02)


def test_only_a_clear_effect_is_marked(report):
    forest = report(made_up({"x": [0, 1]}, ["none", "up"])).select_one(".forest")
    marks = [(bool(row.select(".clear")), row.circle["fill"]) for row in forest.select("tr")[1:]]
    assert marks == [(False, "white"), (True, "#1f77b4")]


def test_effects_against_another_agent(report):
    page = report(made_up(agents=["up", "down"]), versus="up")
    assert words(page.select(".forest tr")[1]).startswith("down -0.3")
    with pytest.raises(ValueError, match="no agent 'gone'"):
        report(made_up(), versus="gone")


def test_a_map_of_effects_is_centred_on_none(report):
    page = report(made_up({"x": [0, 1, -2], "kind": ["b", "a"]}, ["none", "up"]))
    table = page.select_one(".map")
    assert words(page.select_one("#grid .legend")) == "Rows: xColumns: kind"
    assert [one.text for one in table("th")] == ["", "b", "a", "0", "1", "-2"]
    squares = [row.select("td")[0] for row in table.select("tr")[1:]]
    assert [float(square.text) for square in squares] == [0, 0.2, -0.4]
    zero, rise, fall = (to_rgb(square["style"].partition(":")[2]) for square in squares)
    assert min(zero) > 0.95
    assert rise[0] > rise[2] and fall[2] > fall[0] and sum(fall) < sum(rise)


def test_without_a_control_a_map_shows_final_values(report):
    table = report(made_up({"x": [1, 2]}, ["up", "down"])).select_one(".map")
    rows = {row.th.text: [float(one.text) for one in row("td")] for row in table("tr")[1:]}
    assert rows == {"up": [-3.8, -3.6], "down": [-4.1, -4.2]}


def test_three_keys_and_a_stopped_study(report):
    whole = made_up({"x": [1, 2], "flag": [True, False], "kind": ["b", "a"]}, ["none", "up"])
    stopped = whole.history.query("not (x == 2 and kind == 'a' and agent == 'up')")
    table = report(contactrec.Comparison(stopped, whole.grid)).select_one(".map")
    rows = {row.th.text: [one.text for one in row("td")] for row in table("tr")[1:]}
    assert rows["1, False"] == ["0.20", "0.20"]
    assert rows["2, True"] == ["0.40", ""]


def test_a_large_grid_stays_bounded_and_says_so(report):
    page = report(made_up({"x": range(60), "y": range(40)}, ["none", "up"], n_seeds=1))
    assert len(page.select("td")) < 3000 and len(page.select("img")) <= 24
    assert words(page.select(".map tr")[-1].th) == "59"
    for note in (
        "too large to show whole",
        "largest of 2,400 effects",
        "of the grid's 2,400 cells",
    ):
        assert note in words(page)


@pytest.mark.parametrize("grid", [{}, {"x": [1]}], ids=["plain", "grid"])
@pytest.mark.parametrize("agents", [["up"], ["none"], ["none", "up"]], ids=str)
def test_one_seed_and_missing_values(report, agents, grid, tmp_path):
    history = made_up(grid, agents, n_seeds=1).history.assign(blank=np.nan)
    history.loc[history["round"] == 1, "mine"] = np.nan
    page = report(comparison := contactrec.Comparison(history, list(grid)))
    assert ("effects" in sections(page)) == (len(agents) == 2)
    assert not re.search(r"\bnan\b", re.sub(r'src="[^"]*"', "", str(page)), re.IGNORECASE)
    plots.save_figures(comparison, tmp_path)


def test_no_metrics(report):
    history = made_up().history.drop(columns="mine")
    images = report(contactrec.Comparison(history)).select("img")
    assert [image["alt"] for image in images] == ["accepted by round"]


def test_each_cell_has_its_own_window_shaded(report):
    windows = {"None": None, "(1, None)": [1, None]}
    runs = [
        {"label": "up", "agent": "up", "cell": {"window": label}, "changes": {"window": window}}
        for label, window in windows.items()
    ]
    page = report(made_up({"window": [*windows]}, ["up"], settings={"runs": runs}))
    assert ["#fdf5dc" in svg_of(image) for image in page.select("img")[:2]] == [False, True]
    axes = plots.overview(made_up().history, ["mine"], (1, np.inf)).axes[0]
    assert axes.patches[0].get_bbox().intervalx.tolist() == [1, 2]


def test_the_network_keeps_its_places_and_tells_new_edges_from_lost(report):
    pictures = {"up": picture(), "down": picture(after=[[0, 2]])}
    before, after, _ = report(made_up(pictures=pictures)).select(".network")
    start, end = (
        {one.text: f"{one['cx']} {one['cy']}" for one in panel("circle")}
        for panel in (before, after)
    )
    assert ([*start], [*end]) == (["a", "b", "c"], ["a", "c", "d"])
    assert (start["a"], start["c"]) == (end["a"], end["c"])
    assert {path["class"][0]: path["d"] for path in after("path")} == {
        "kept": f"M{end['a']} {end['c']}",
        "lost": f"M{end['a']} {start['b']}",
        "new": f"M{end['d']} {end['a']}",
    }


def test_the_minority_is_orange_even_where_the_sample_has_more_of_it(report):
    page = report(made_up(pictures={"up": picture(group=[0, 0, 1, 0], minority=0)}))
    colours = [one["fill"] for one in page.select_one(".network")("circle")]
    assert colours == ["#ff7f0e", "#ff7f0e", "#1f77b4"]


def test_opinions_colour_a_network_without_edges(report):
    opinions = {"opinion_before": [0.5] * 4, "opinion_after": [0, 0.5, 0.5, 1]}
    panels = report(made_up(pictures={"up": picture(before=[], after=[], **opinions)}))(
        class_="network"
    )
    assert [len({one["fill"] for one in panel("circle")}) for panel in panels] == [1, 3]


@pytest.mark.parametrize("grid", [{}, {f"key {AWKWARD}": [AWKWARD, "$^$"]}], ids=["plain", "grid"])
def test_labels_stay_text(report, grid, tmp_path):
    pictures = {AWKWARD: picture(ids=[AWKWARD, "b", "c", "d"])}
    fields = {"metric": AWKWARD, "settings": {AWKWARD: AWKWARD}, "pictures": pictures}
    page = report(comparison := made_up(grid, ["none", AWKWARD], **fields))
    assert not page.select("script")
    for place in ("h1", "#curves h3", ".legend", ".forest td", "circle title", "#settings td"):
        assert any(AWKWARD in tag.text for tag in page.select(place))
    assert all(ElementTree.fromstring(svg_of(image)).tag.endswith("svg") for image in page("img"))
    plots.save_figures(comparison, tmp_path)  # as mathematics, these labels would raise


def test_an_own_metric_is_plotted_with_its_whole_band():
    axes = plots.overview(made_up().history).axes[0]
    assert axes.get_title("left") == "mine"
    assert axes.lines[1].get_ydata() == pytest.approx([-4, -3.9, -3.8])
    band = axes.collections[0].get_paths()[0].vertices[:, 1]
    assert [band.min(), band.max()] == pytest.approx([-4 - 2.4841, -4 + 2.4841], abs=1e-4)


def test_a_sweep_counts_each_seed_once():
    comparison = made_up({"x": [3, 1], "kind": ["b", "a"]}, ["up"])
    numbers, names = plots.sweep(comparison.history, comparison.grid, ["mine"]).axes
    assert numbers.lines[0].get_xydata() == pytest.approx(np.array([[1, -3.8], [3, -3.4]]))
    assert np.ptp(numbers.collections[0].get_segments()[0][:, 1]) == pytest.approx(
        2 * 2.509, abs=1e-3
    )
    assert [label.get_text() for label in names.get_xticklabels()] == ["b", "a"]
