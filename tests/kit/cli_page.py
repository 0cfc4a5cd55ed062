"""Prints docs/cli.md, from each command's help. `make format` runs it."""

import click

from wordpace.cli import app

print("# Command line\n\nThis page is each command's `--help`. `wordpace --version` shows the version.")
parent = click.Context(app, info_name="wordpace", terminal_width=110, **app.context_settings)
for name, command in app.commands.items():
    print(f"\n## `wordpace {name}`\n\n```text\n{click.Context(command, parent, name).get_help()}\n```")
