"""The middleware between a scripted app and a scripted client, on a virtual clock."""

import asyncio
import json
import re
from math import inf
from types import SimpleNamespace

from tests.kit.chunks import chat_chunk
from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.recordings.virtual_time import run_virtually

by_word = smooth_stream(delay_in_ms=None, chunking="word")
SSE = [(b"content-type", b"text/event-stream; charset=utf-8")]
UNBUFFERED = (b"x-accel-buffering", b"no")
NDJSON = [(b"content-type", b"application/x-ndjson")]


def exchange(
    script,
    transform=by_word,
    *,
    headers=SSE,
    status=200,
    leave_at=inf,
    stop_reading_at=inf,
    scope=(),
    times=1,
    **options,
):
    """In the script, bytes are sent, a number is a pause, an exception is raised, and None ends it."""
    seen = SimpleNamespace(messages=[], times=[], error=None, app_sent=0)

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": status, "headers": headers})
        for step in script:
            if step is None:
                break
            if isinstance(step, Exception):
                raise step
            if isinstance(step, bytes):
                await send({"type": "http.response.body", "body": step, "more_body": True})
                seen.app_sent += len(step) if now() < leave_at else 0
            else:
                await asyncio.sleep(step)
        await send({"type": "http.response.body"})

    def now():
        return asyncio.get_running_loop().time()

    async def receive():
        await asyncio.sleep(min(leave_at, 1e7) - now())
        return {"type": "http.disconnect"}

    async def send(message):
        if now() >= stop_reading_at:
            await asyncio.sleep(leave_at - now())
        if now() < leave_at:
            seen.messages.append(message)
            seen.times.append(now())

    async def main():
        middleware = SmoothStreamMiddleware(app, transform, **options)
        try:
            for _ in range(times):
                await middleware({"type": "http", "method": "POST", **dict(scope)}, receive, send)
        except Exception as error:
            seen.error = error
        seen.ended_at = now()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    run_virtually(main())
    seen.body = b"".join(message.get("body", b"") for message in seen.messages)
    seen.writes = [(t, m["body"]) for t, m in zip(seen.times, seen.messages, strict=True) if m.get("body")]
    seen.complete = len(seen.messages) > 1 and not seen.messages[-1].get("more_body")
    return seen


def dispatched(body):
    """The events that a browser would see, each as (name, last event id, data)."""
    events, name, last_id, data = [], "", "", []
    for line in re.split("\r\n|\r|\n", body.decode("utf-8-sig"))[:-1]:
        field, _, value = line.partition(":")
        value = value.removeprefix(" ")
        if not line:
            events += [(name, last_id, "\n".join(data))] if data else []
            name, data = "", []
        elif field == "data":
            data.append(value)
        elif field == "event":
            name = value
        elif field == "id":
            last_id = value
    return events


def text_in(data):
    return json.loads(data)["choices"][0]["delta"].get("content", "") if '"choices"' in data else ""


def pieces(body):
    return [text for _, _, data in dispatched(body) if (text := text_in(data))]


def event(text, head=""):
    return f"{head}data: {json.dumps(chat_chunk(content=text), ensure_ascii=False)}\n\n".encode()
