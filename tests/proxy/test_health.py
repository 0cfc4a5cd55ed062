import asyncio
import json
import signal

import pytest

from tests.kit.runs import virtually
from wordpace.proxy.admission import Admission
from wordpace.proxy.forwarder import Forwarder


@pytest.fixture
def heard():
    """The signals that the server's own handler has had."""
    heard, numbers = [], (signal.SIGTERM, signal.SIGINT)
    before = [signal.signal(number, lambda number, _: heard.append(number)) for number in numbers]
    yield heard
    list(map(signal.signal, numbers, before))


@pytest.mark.parametrize(("may_pass", "when_full"), [(True, (200, "ok")), (False, (503, "overloaded"))])
@virtually
async def test_the_health_path_fails_only_when_it_refuses_or_stops(heard, may_pass, when_full):
    async def health():
        sent = asyncio.Queue()
        await forwarder({"type": "http", "raw_path": b"/up"}, None, sent.put)
        status, body = sent.get_nowait()["status"], json.loads(sent.get_nowait()["body"])
        return status, body["status"], body["smoothing"]

    admission = Admission(lambda: 1, may_pass=may_pass)
    forwarder = Forwarder(
        "http://127.0.0.1:9", connect_timeout=1, read_timeout=1, health_path="/up", admission=admission
    )
    told, answers = asyncio.Queue(), asyncio.Queue()
    life = asyncio.create_task(forwarder({"type": "lifespan"}, told.get, answers.put))
    told.put_nowait({})
    await answers.get()
    assert await health() == (200, "ok", True)
    with admission.seat():
        assert await health() == (*when_full, False)
    signal.raise_signal(signal.SIGTERM)
    assert (await health(), heard) == ((503, "stopping", True), [signal.SIGTERM])
    told.put_nowait({})
    await life
