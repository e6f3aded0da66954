"""KONECT's conventions. Its files open with a comment such as "% asym unweighted"."""

import re

COLUMNS = ("source", "target", "weight", "time")
SIGNED_KINDS = ("signed", "multisigned", "weighted", "multiweighted")


def weight_kind(comments: list[str]) -> str | None:
    """The second word of KONECT's first line, or None if the file has no such line."""
    found = re.fullmatch(r"a?sym(?:\s+(\w+).*)?", "".join(comments[:1]))
    return (found[1] or "") if found else None
