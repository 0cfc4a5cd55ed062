"""Running the snippets in the docs."""

import ast
import asyncio
import inspect
import re

from tests.kit.data import ROOT


def snippets(page):
    """Each Python snippet of a page, with the heading above it."""
    text = (ROOT / page).read_text(encoding="utf-8")
    found, heading = [], ""
    for match in re.finditer(r"^```(\w*)\n(.*?)^```|^#+ ([^\n]*)", text, re.MULTILINE | re.DOTALL):
        heading = match[3] or heading
        if match[1] == "python":
            found.append((heading, match[2]))
    return found


def snippet_with(page, words):
    """The one snippet of a page that has these words."""
    (found,) = [snippet for _, snippet in snippets(page) if words in snippet]
    return found


def execute(snippet, namespace):
    code = compile(snippet, "<docs>", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if inspect.iscoroutine(result := eval(code, namespace)):
        asyncio.run(result)
    return namespace
