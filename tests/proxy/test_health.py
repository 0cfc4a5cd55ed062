import asyncio
import json
import signal

import pytest

from tests.kit.runs import virtually
from tests.proxy.test_load import Cpu
from wordpace.proxy.forwarder import Forwarder
from wordpace.proxy.load import Load


@pytest.fixture
def heard():
    """The signals that the server's own handler has had."""
    heard, numbers = [], (signal.SIGTERM, signal.SIGINT)
    before = [signal.signal(number, lambda number, _: heard.append(number)) for number in numbers]
    yield heard
    list(map(signal.signal, numbers, before))


@pytest.mark.parametrize(("has_filter", "when_full"), [(False, (200, "ok")), (True, (503, "overloaded"))])
@virtually
async def test_the_health_path_fails_only_when_it_refuses_or_stops(heard, has_filter, when_full):
    async def health():
        sent = asyncio.Queue()
        await forwarder({"type": "http", "raw_path": b"/up"}, None, sent.put)
        status, body = sent.get_nowait()["status"], json.loads(sent.get_nowait()["body"])
        return status, body["status"], body["smoothing"]

    cpu = Cpu()
    load = Load(has_filter=has_filter, cpu_time=cpu.time)
    forwarder = Forwarder(
        "http://127.0.0.1:9", connect_timeout=1, read_timeout=1, health_path="/up", load=load
    )
    told, answers = asyncio.Queue(), asyncio.Queue()
    life = asyncio.create_task(forwarder({"type": "lifespan"}, told.get, answers.put))
    told.put_nowait({})
    await answers.get()
    assert await health() == (200, "ok", True)
    cpu.others = 1
    await asyncio.sleep(1)
    assert await health() == (*when_full, False)
    cpu.others = 0
    await asyncio.sleep(0.45)
    signal.raise_signal(signal.SIGTERM)
    assert (await health(), heard) == ((503, "stopping", True), [signal.SIGTERM])
    told.put_nowait({})
    await life
