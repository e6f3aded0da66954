"""Find the character between the fields of a table."""

import re
from collections import Counter

from contactrec.network.readers.options import question
from contactrec.network.readers.table.names import names_both_ends

BLANKS = " "  # stands for any run of spaces and tabs
SEPARATORS = "\t;,| "
QUOTED = r'(?<![^\s;,|])"[^"]*(?:""[^"]*)*"'
_BLANK_SEPARATED = re.compile(
    r"""
    \ *\d+\ +\d+(\s.*)?                             # two integers, and then anything
    | [-\d.\s]+                                     # numbers alone
    | \ *[^\s;,|]+\ +[^\s;,|]+(\ +[-\d,.]+)+\ *     # two ids, and then decimal commas
    """,
    re.VERBOSE,
)


def find_separator(name: str, top: str) -> str:
    """The separator that splits most lines at the top of a file, or the likeliest of several."""
    top = re.sub(QUOTED, lambda quoted: re.sub(r"[\s;,|\"]", "_", quoted[0]), top)
    lines = [line for line in top.split("\n") if line.strip(SEPARATORS + "_")]
    tables = {mark: [_split(line, mark) for line in lines] for mark in SEPARATORS}
    rivals = [mark for mark, rows in tables.items() if _splits_most(rows)]
    if "\t" in rivals and _mixes_blanks(tables["\t"], tables[BLANKS]):
        rivals.remove("\t")
    if len(rivals) > 1 and BLANKS in rivals:  # blanks are common inside names and dates
        rivals = [BLANKS] if _needs_blanks(lines) else rivals[:-1]
    if len(rivals) < 2:
        return rivals[0] if rivals else ","

    for mark in rivals:
        if any(map(names_both_ends, tables[mark][:10])):
            return mark
    for mark in rivals:  # under the wrong separator, the ids would contain the right one
        ids = "".join(field for row in tables[mark][len(lines) // 2 :] for field in row[:2])
        if not any(other in ids for other in rivals if other != mark):
            return mark
    has_prose_commas = rivals == [";", ","] and top.count(",") == top.count(", ")
    if rivals[0] != "\t" and not has_prose_commas:
        doubt = f"the fields could be separated by {rivals[0]!r} or by {rivals[1]!r}"
        raise question(name, doubt, "separator", f"such as {rivals[0]!r}")
    return rivals[0]


def _split(line: str, mark: str) -> list[str]:
    return line.split() if mark == BLANKS else [field.strip() for field in line.split(mark)]


def _splits_most(rows: list[list[str]]) -> bool:
    lower_half = rows[len(rows) // 2 :]  # titles may fill the upper half of a short file
    return any(2 * sum(len(row) > 1 for row in part) >= len(part) for part in (rows, lower_half))


def _needs_blanks(lines: list[str]) -> bool:
    """Whether spaces plainly separate the first fields, whatever other marks follow."""
    lower_half = lines[len(lines) // 2 :]
    is_spaced = any(re.match(r"\s*(\S+ *\t\s*)?\S+ +\S", line) for line in lower_half)
    return is_spaced and all(_BLANK_SEPARATED.fullmatch(line) for line in lower_half)


def _mixes_blanks(by_tab: list[list[str]], by_blank: list[list[str]]) -> bool:
    """Whether reading spaces as separators too makes more rows equally wide."""
    if not by_tab or any("" in row for row in by_tab):
        return False
    tab_widths, blank_widths = (Counter(map(len, rows)) for rows in (by_tab, by_blank))
    width, count = blank_widths.most_common(1)[0]
    return width in tab_widths and count > max(tab_widths.values())
