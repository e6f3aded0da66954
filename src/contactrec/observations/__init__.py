"""What an agent is shown. Importing a family declares its columns and shortlist sources."""

from contactrec.observations import (
    activity,
    bridges,
    degrees,
    effects,
    factors,
    neighbourhood,
    opinions,
    outcomes,
    similarity,
)
from contactrec.observations.columns import COLUMNS, column, user_column
from contactrec.observations.sources import SOURCES, source

__all__ = ["COLUMNS", "SOURCES", "column", "source", "user_column"]
_FAMILIES = (
    *(activity, bridges, degrees, effects, factors),
    *(neighbourhood, opinions, outcomes, similarity),
)
