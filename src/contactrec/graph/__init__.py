"""The growing graph and its neighbourhood kernels."""

from contactrec.graph.view import Graph

__all__ = ["Graph"]
