"""Tell comments from ids that happen to contain # or %."""

import re

from contactrec.network.readers.options import question
from contactrec.network.readers.table.separators import BLANKS, QUOTED

_COMMENT = r"[#%]+(?:[ \t][^\n]*)?(?=\n|$)"
_MARKED = r"[#%][^\n]*"


def split_top(text: str) -> tuple[list[str], str]:
    """The empty and marked lines at the top of a text, and the rest of it."""
    top = re.match(r"(?:[ \t]*(?:[#%].*)?\n)*", text).group()  # type: ignore[union-attr]
    return top.split("\n")[:-1], text[len(top) :]


def is_comment(line: str) -> bool:
    """Whether a line is a comment wherever it stands: its marker has a blank or nothing after."""
    return bool(re.fullmatch(_COMMENT, line.strip()))


def without_comments(text: str, separator: str | None, hash_ids: bool | None) -> str:
    """The text with as many lines. Where ids may contain blanks, only whole lines are comments."""
    if "#" not in text and "%" not in text:
        return text
    comment = _MARKED if hash_ids is False else _COMMENT
    start = r"(?<!\S)" if separator == BLANKS or hash_ids is False else r"(?<![^\n])[ \t]*"
    return re.sub(f"({QUOTED})|{start}{comment}", r"\1", text)


def refuse_possible_comments(name: str, text: str, ids: set[str]) -> None:
    """Ask about an id like "bo # a note", unless it was quoted."""
    doubtful = {id_ for id_ in ids if re.search(rf"\s{_COMMENT}", id_)}
    if doubtful:
        doubtful -= {quoted[1:-1].replace('""', '"') for quoted in re.findall(QUOTED, text)}
    if doubtful:
        raise comment_question(name, min(doubtful))


def comment_question(place: str, text: str) -> ValueError:
    doubt = f"the marker in {text!r} could begin a comment or belong to an id"
    return question(place, doubt, "hash_ids", "True for an id, or False (--no-hash-ids)")
