import asyncio
import signal

import pytest

from tests.kit.runs import virtually
from wordpace.proxy.forwarder import Forwarder
from wordpace.proxy.overload import Overload


@pytest.fixture
def heard():
    """The signals that the server's own handler has had."""
    heard, numbers = [], (signal.SIGTERM, signal.SIGINT)
    before = [signal.signal(number, lambda number, _: heard.append(number)) for number in numbers]
    yield heard
    list(map(signal.signal, numbers, before))


@virtually
async def test_the_health_path_says_when_it_is_overloaded_or_stopping(heard, monkeypatch):
    async def health():
        sent = asyncio.Queue()
        await forwarder({"type": "http", "raw_path": b"/up"}, None, sent.put)
        return sent.get_nowait()["status"], sent.get_nowait()["body"]

    forwarder = Forwarder("http://127.0.0.1:9", connect_timeout=1, read_timeout=1, health_path="/up")
    told, answers = asyncio.Queue(), asyncio.Queue()
    life = asyncio.create_task(forwarder({"type": "lifespan"}, told.get, answers.put))
    told.put_nowait({})
    await answers.get()
    assert await health() == (200, b'{"status": "ok"}')
    with monkeypatch.context() as patch:
        patch.setattr(Overload, "is_reached", lambda _: True)
        assert await health() == (503, b'{"status": "overloaded"}')
    signal.raise_signal(signal.SIGTERM)
    assert (await health(), heard) == ((503, b'{"status": "stopping"}'), [signal.SIGTERM])
    told.put_nowait({})
    await life
