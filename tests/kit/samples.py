"""One small answer in each provider's wire format."""

from tests.kit.chunks import chat_chunk

THOUGHTS = ["Light and wa", "ter, then."]
DELTAS = ["Sunlight bends in", "side each drop and fans ou", "t into colours."]
TEXT = "".join(DELTAS)

USAGE = {"prompt_tokens": 3, "completion_tokens": 9, "total_tokens": 12}


def openai_chat():
    return [
        chat_chunk(role="assistant", content=""),
        *(chat_chunk(reasoning_content=text) for text in THOUGHTS),
        *(chat_chunk(content=text) for text in DELTAS),
        chat_chunk("stop"),
        chat_chunk(usage=USAGE) | {"choices": []},
    ]


def openai_completions():
    def chunk(text, finish_reason=None):
        choice = {"index": 0, "text": text, "finish_reason": finish_reason}
        choice["logprobs"] = {"tokens": [text], "token_logprobs": [-0.5]}
        return {"id": "c1", "object": "text_completion", "created": 1, "model": "m", "choices": [choice]}

    return [*map(chunk, DELTAS[:-1]), chunk(DELTAS[-1], "stop") | {"usage": USAGE}]


def openai_responses():
    part = {"type": "output_text", "text": TEXT, "annotations": []}
    message = {"id": "m1", "type": "message", "role": "assistant", "status": "completed", "content": [part]}
    response = {"id": "r1", "object": "response", "created_at": 1, "model": "m", "output": []}
    where = {"item_id": "m1", "output_index": 0, "content_index": 0}
    events = [
        ("created", {"response": response}),
        ("output_item.added", {"output_index": 0, "item": message | {"content": []}}),
        ("content_part.added", where | {"part": part | {"text": ""}}),
        *(("output_text.delta", where | {"delta": text, "logprobs": []}) for text in DELTAS),
        ("output_text.done", where | {"text": TEXT, "logprobs": []}),
        ("output_item.done", {"output_index": 0, "item": message}),
        ("completed", {"response": response | {"status": "completed", "output": [message]}}),
    ]
    return [
        {"type": f"response.{kind}", "sequence_number": n, **rest} for n, (kind, rest) in enumerate(events)
    ]


def anthropic():
    def block(index, start, deltas):
        return [
            {"type": "content_block_start", "index": index, "content_block": start},
            *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
            {"type": "content_block_stop", "index": index},
        ]

    usage = {"input_tokens": 3, "output_tokens": 9}
    message = {
        "id": "m1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    thinking = [{"type": "thinking_delta", "thinking": text} for text in THOUGHTS]
    signature = {"type": "signature_delta", "signature": "c2ln"}
    return [
        {"type": "message_start", "message": message},
        *block(0, {"type": "thinking", "thinking": "", "signature": ""}, [*thinking, signature]),
        *block(1, {"type": "text", "text": ""}, [{"type": "text_delta", "text": text} for text in DELTAS]),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini():
    def chunk(parts, tokens, **candidate):
        candidate["content"] = {"role": "model", "parts": parts}
        return {"candidates": [candidate], "usageMetadata": {"totalTokenCount": tokens}, "responseId": "r1"}

    return [
        chunk([{"text": THOUGHTS[0], "thought": True}], 3),
        chunk([{"text": THOUGHTS[1], "thought": True}, {"text": DELTAS[0], "thoughtSignature": "c2ln"}], 6),
        chunk([{"text": DELTAS[1]}], 9),
        chunk([{"text": DELTAS[2]}], 12, finishReason="STOP"),
    ]


def ollama():
    def chunk(**message):
        return {"model": "m", "message": {"role": "assistant", "content": "", **message}, "done": False}

    return [
        chunk(thinking=THOUGHTS[0]),
        chunk(thinking=THOUGHTS[1], content=DELTAS[0]),
        chunk(content=DELTAS[1]),
        chunk(content=DELTAS[2]) | {"done": True, "done_reason": "stop", "eval_count": 9},
    ]


def bedrock():
    def delta(index, **delta):
        return {"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}}

    return [
        {"messageStart": {"role": "assistant"}},
        *(delta(0, reasoningContent={"text": text}) for text in THOUGHTS),
        delta(0, reasoningContent={"signature": "c2ln"}),
        *(delta(1, text=text) for text in DELTAS),
        {"messageStop": {"stopReason": "end_turn"}},
    ]


def cohere():
    deltas = [{"message": {"content": {"text": text}}} for text in DELTAS]
    return [
        *({"type": "content-delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "message-end", "delta": {"finish_reason": "COMPLETE"}},
    ]


SAMPLES = {
    sample.__name__.replace("_", "-"): sample
    for sample in (
        openai_chat,
        openai_completions,
        openai_responses,
        anthropic,
        gemini,
        ollama,
        bedrock,
        cohere,
    )
}
