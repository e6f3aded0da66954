import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from contactrec.experiments.report import to_latex, to_markdown

LABELS = [
    *("a|b", "<b>bold</b>", "*stars* _and_ `code`", "[link](target)", "![image](source)"),
    *("back\\slash\\", "&amp;", "~~gone~~", "$x$", "007", "1e5", "<ftp://name>", "名前"),
]


def rendered(frame):
    page = MarkdownIt("js-default", {"html": True}).render(to_markdown(frame))
    rows = BeautifulSoup(page, "html.parser").select("tr")
    assert not any(cell.find() for row in rows for cell in row.select("th, td"))
    return [[cell.text for cell in row.select("th, td")] for row in rows]


def test_labels_read_the_same_once_markdown_is_rendered():
    assert rendered(pd.DataFrame([LABELS], columns=LABELS)) == [LABELS, LABELS]


def test_a_line_break_does_not_end_a_row():
    assert rendered(pd.DataFrame({"a\nb": ["c\r\nd"]})) == [["a b"], ["c  d"]]


@pytest.mark.parametrize(
    ("value", "markdown", "latex"),
    [
        (0.123456, "0.1235", "$0.1235$"),
        (-0.0, "0", "$0$"),
        (-1234567.8, "-1,234,568", "$-1{,}234{,}568$"),
        (9999.7, "10,000", "$10{,}000$"),
        (1.5e-7, "1.5e-07", r"$1.5 \times 10^{-7}$"),
        (-np.inf, "-inf", r"$-\infty$"),
        (np.nan, "", ""),
        (123456, "123456", "$123456$"),
        ("1,200.5 ± 3.1", "1,200.5 ± 3.1", r"$1{,}200.5 \pm 3.1$"),
    ],
)
def test_numbers(value, markdown, latex):
    frame = pd.DataFrame({"agent": ["a"], "value": [value]})
    assert rendered(frame)[1] == ["a", markdown]
    assert rf"a & {latex} \\" in to_latex(frame)


@pytest.mark.parametrize(
    ("label", "latex"),
    [
        (r"\input{file}", r"\textbackslash{}input\{file\}"),
        ("50% & #1_$", r"50\% \& \#1\_\$"),
        ("[1cm]*", "{[}1cm{]}{*}"),
        ("<a|b>", r"\textless{}a\textbar{}b\textgreater{}"),
        ("~^^41", r"\textasciitilde{}\textasciicircum{}\textasciicircum{}41"),
    ],
)
def test_labels_stay_text_in_latex(label, latex):
    lines = to_latex(pd.DataFrame({label: [label]})).splitlines()
    assert lines[2] == lines[4] == rf"{latex} \\"


def test_a_pivoted_table_keeps_its_labels():
    frame = pd.DataFrame({"agent": ["a", "a"], "rounds": [1, 2], "gini": [0.5, 0.25]})
    pivoted = frame.pivot_table("gini", "agent", "rounds")
    assert rendered(pivoted) == [["agent", "1", "2"], ["a", "0.5", "0.25"]]


def test_a_table_without_rows_keeps_its_heading():
    frame = pd.DataFrame({"agent": [], "effect": []})
    assert rendered(frame) == [["agent", "effect"]]
    assert r"agent & effect \\" in to_latex(frame)
