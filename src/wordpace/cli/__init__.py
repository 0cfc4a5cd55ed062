"""The `wordpace` command."""

import typer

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
for command in (demo, replay, record, report):
    app.command()(command)
app.command(cls=OneLineErrors)(proxy)
