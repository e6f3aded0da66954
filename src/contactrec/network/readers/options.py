"""The caller's answers to the questions that a file can raise."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from contactrec._utils.arguments import check_names

Columns = str | Sequence[str] | Mapping[str, str]


@dataclass(frozen=True)
class Options:
    """The options of `read_network`, and whether the source holds the future edges."""

    columns: Columns | None = None
    directed: bool | None = None
    header: bool | None = None
    separator: str | None = None
    layout: str | None = None
    sheet: str | None = None
    date_format: str | None = None
    exact_ids: bool = False
    hash_ids: bool | None = None
    is_future: bool = False

    def __post_init__(self) -> None:
        if self.layout is not None:
            check_names("layout", [self.layout], ("edges", "adjlist", "matrix"))
        if self.separator == r"\t":  # as a shell passes it
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not re.fullmatch(r"[\t !#-~]", self.separator):
            raise ValueError(
                f"separator is {self.separator!r}; give one ASCII character, such as ';'"
            )


def question(place: object, doubt: str, option: str, answers: str) -> ValueError:
    """The error that asks the caller to settle a doubt."""
    flag = "--" + option.replace("_", "-")
    return ValueError(f"{place}: {doubt}; say which with {option}= ({flag}): {answers}")
