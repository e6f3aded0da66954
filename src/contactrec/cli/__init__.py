"""The `contactrec` command."""

import typer

from contactrec.cli import compare, inspect, recommend, report, reproduce, train

app = typer.Typer(
    help="Simulate contact recommendation on a social network.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(compare.compare)
app.command()(report.report)
app.command()(train.train)
app.command()(recommend.recommend)
app.command()(reproduce.reproduce)
app.command()(inspect.inspect)
