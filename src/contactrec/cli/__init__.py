"""The `contactrec` command."""

import typer

from contactrec.cli.compare import compare

app = typer.Typer(
    help="Simulate contact recommendation on a social network.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _main() -> None:
    pass


app.command()(compare)
