"""A stream that is read where it cannot work says why, and what to do."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
import trio

from tests.asgi.exchange import SSE
from tests.kit.servers import PATIENCE
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware

FORKING = """
import os, threading
from wordpace import smooth_stream

def source():
    yield "one "
    forked.wait()
    yield "two"

forked = threading.Event()
with smooth_stream(chunking="word")(source()) as stream:
    next(stream)
    if not os.fork():
        next(stream)
    os.wait()
    forked.set()
    print(*stream)
"""


async def stalling():
    yield "one "
    await asyncio.sleep(1000)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no fork")
def test_after_a_fork():
    result = subprocess.run([sys.executable, "-c", FORKING], capture_output=True, text=True, timeout=PATIENCE)
    assert "started before a fork" in result.stderr
    assert result.stdout == "two\n"


def test_on_another_loop():
    stream = smooth_stream(chunking="word")(stalling())

    async def read():
        return await anext(stream)

    with asyncio.Runner() as first:
        assert first.run(read()) == "one "
        with pytest.raises(RuntimeError, match="another event loop"):
            asyncio.run(read())


def test_under_trio():
    async def main():
        async with smooth_stream()(stalling()) as stream:
            await anext(stream)

    with pytest.raises(RuntimeError, match=r"trio .* not supported"):
        trio.run(main)


def test_a_source_that_is_tied_to_its_thread():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = lambda _, row: row[0]
        with pytest.raises(sqlite3.ProgrammingError, match="read_ahead=False"):
            list(smooth_stream()(database.execute("select 'one two'")))
        assert "".join(smooth_stream(read_ahead=False)(database.execute("select 'one two'"))) == "one two"


def test_into_under_trio():
    async def main():
        async with smooth_stream().into(print):
            pass

    with pytest.raises(RuntimeError, match=r"trio .* not supported"):
        trio.run(main)


def test_the_middleware_under_trio():
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": SSE})

    with pytest.raises(RuntimeError, match=r"trio .* not supported"):
        trio.run(SmoothStreamMiddleware(app), {"type": "http"}, None, None)
