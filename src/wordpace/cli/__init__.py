"""The `wordpace` command."""

import click

from wordpace.cli.demo import demo
from wordpace.cli.proxy import proxy
from wordpace.cli.record import record
from wordpace.cli.replay import replay
from wordpace.cli.report import report


@click.group(commands=[demo, replay, record, report, proxy], context_settings={"show_default": True})
@click.version_option(package_name="wordpace", message="wordpace %(version)s", help="Show the version.")
def app() -> None:
    """Make streamed LLM text flow evenly."""
