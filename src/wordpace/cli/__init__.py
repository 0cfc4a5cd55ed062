"""The `wordpace` command."""

from typing import Annotated

import typer

import wordpace
from wordpace.cli.demo import demo
from wordpace.cli.proxy import proxy
from wordpace.cli.record import record
from wordpace.cli.replay import replay
from wordpace.cli.report import report
from wordpace.cli.terminal import OneLineErrors

app = typer.Typer(
    help="Make streamed LLM text flow evenly.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"wordpace {wordpace.__version__}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


for command in (demo, replay, record, report):
    app.command()(command)
app.command(cls=OneLineErrors)(proxy)
