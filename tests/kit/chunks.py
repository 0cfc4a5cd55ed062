"""Mastra's and OpenAI's chunks in their JSON shape."""


def chunk(kind, run="r1", source="AGENT", metadata=None, **payload):
    return {"type": kind, "runId": run, "from": source, "payload": payload} | (
        {} if metadata is None else {"metadata": metadata}
    )


def delta(text, kind="text", id="t1", **more):
    return chunk(f"{kind}-delta", id=id, text=text, **more)


def is_delta(item):
    return item["type"] in ("text-delta", "reasoning-delta")


def texts(items):
    return [item["payload"]["text"] for item in items if is_delta(item)]


def chat_chunk(finish_reason=None, index=0, logprobs=None, usage=None, **delta):
    choice = {"index": index, "delta": delta, "finish_reason": finish_reason, "logprobs": logprobs}
    envelope = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return envelope | {"choices": [choice], "usage": usage}
