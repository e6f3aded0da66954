"""Tables as text for a paper or a message, in which labels stay text."""

import math
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FIGURE = re.compile(r"(-?(\d[\d,.]*(e[-+]\d+)?|inf)( ± [\d,.]+(e[-+]\d+)?)?)?")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\S)|(?<=www)\.")  # the last three would make links
# pandas escapes fewer: a row that starts with [ or * would become an option of the \\ before it.
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def to_markdown(frame: "pd.DataFrame") -> str:
    """`frame` as a Markdown table, with numbers to four significant digits.

    Examples:
        >>> import pandas as pd
        >>> print(to_markdown(pd.DataFrame({"agent": ["a|b"], "effect": [-0.012345678]})))
        | agent   |   effect |
        |:--------|---------:|
        | a\\|b    | -0.01235 |
    """
    cells, is_number = _escaped(frame, lambda text: _MARKDOWN.sub(r"\\\g<0>", text), str)
    sides = ["right" if flag else "left" for flag in is_number] if len(cells) else None
    return cells.to_markdown(index=False, disable_numparse=True, colalign=sides)


def to_latex(frame: "pd.DataFrame") -> str:
    r"""`frame` as a LaTeX `tabular`, which needs the package booktabs.

    Examples:
        >>> import pandas as pd
        >>> print(to_latex(pd.DataFrame({"agent": ["top_5%"], "effect": [-0.012345678]})))
        \begin{tabular}{lr}
        \toprule
        agent & effect \\
        \midrule
        top\_5\% & $-0.01235$ \\
        \bottomrule
        \end{tabular}
    """
    cells, is_number = _escaped(frame, lambda text: text.translate(_LATEX), _as_mathematics)
    sides = "".join("r" if flag else "l" for flag in is_number)
    return cells.to_latex(index=False, escape=False, column_format=sides).rstrip()


def number(value: float, digits: int = 4) -> str:
    """So many significant digits, but all those before the point. NaN is blank."""
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value + 0.0:,.{digits}g}"


def on_scale(value: float, low: float, high: float, steps: int = 30) -> str:
    """With the decimals that tell apart at least so many steps from `low` to `high`."""
    if math.isnan(value):
        return ""
    span = (high - low) or abs(high) or 1
    decimals = max(math.ceil(math.log10(steps / span)), 0)
    return f"{value:z,.{decimals}f}" if decimals <= 8 else number(value, 3)


def as_cells(frame: "pd.DataFrame") -> "tuple[pd.DataFrame, list[bool]]":
    """Every value as one line of text, and for each column whether it holds only figures."""
    if any(frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), "").map(_text)
    cells.columns = [_text(name) for name in frame.columns]
    return cells, [all(map(_FIGURE.fullmatch, column)) for _, column in cells.items()]


def _escaped(
    frame: "pd.DataFrame", of_text: Callable[[str], str], of_figure: Callable[[str], str]
) -> "tuple[pd.DataFrame, list[bool]]":
    cells, is_number = as_cells(frame)
    for place, flag in enumerate(is_number):
        cells.iloc[:, place] = cells.iloc[:, place].map(of_figure if flag else of_text)
    return cells.rename(columns=of_text), is_number


def _text(value: Any) -> str:
    if isinstance(value, float):
        return number(value)
    parts = value if isinstance(value, tuple) else [value]  # the levels of a pivoted table
    text = " ".join(map(str, parts))
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _as_mathematics(figure: str) -> str:
    figure = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", figure)
    figure = figure.replace(",", "{,}").replace("±", r"\pm").replace("inf", r"\infty")
    return figure and f"${figure}$"
