"""A study's report as one HTML file, and its tables as Markdown and LaTeX."""

from contactrec.experiments.report.study import write_report
from contactrec.experiments.report.tables import to_latex, to_markdown

__all__ = ["to_latex", "to_markdown", "write_report"]
