"""The two experiments of A. Amor Mourelle's master's thesis (UAM, 2020)."""

from contactrec.experiments.thesis.run import reproduce

__all__ = ["reproduce"]
