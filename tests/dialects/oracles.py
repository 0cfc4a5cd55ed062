"""For each wire format: its SDK's objects, and the message that a stream of them adds up to."""

import copy
import json
from collections import defaultdict

import anthropic
import cohere
import ollama
import openai
from anthropic.lib.streaming._messages import accumulate_event
from cohere.core.unchecked_base_model import construct_type as cohere_object
from google.genai import types as gemini
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.lib.streaming.responses import ResponseStreamState
from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent


def _constructed(sdk, kind):
    return lambda event: sdk._models.construct_type(type_=kind, value=copy.deepcopy(event))


TO_SDK = {
    "openai-chat": _constructed(openai, ChatCompletionChunk),
    "openai-completions": _constructed(openai, openai.types.Completion),
    "openai-responses": _constructed(openai, ResponseStreamEvent),
    "anthropic": _constructed(anthropic, anthropic.types.RawMessageStreamEvent),
    "gemini": lambda event: gemini.GenerateContentResponse.model_validate_json(json.dumps(event)),
    "ollama": lambda event: (ollama.ChatResponse if "message" in event else ollama.GenerateResponse)(**event),
    "bedrock": copy.deepcopy,  # boto3 yields dicts
    "cohere": lambda event: cohere_object(type_=cohere.V2ChatStreamResponse, object_=event),
}


def as_dict(item):
    if isinstance(item, dict):
        return item
    return item.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)


def leaves(node, path=()):
    """Each value that says something, with its path, which leaves out positions in lists."""
    if isinstance(node, dict):
        for name, value in node.items():
            yield from leaves(value, (*path, name))
    elif isinstance(node, list):
        for value in node:
            yield from leaves(value, path)
    elif node not in (None, "") and node is not False:
        yield path, node


TEXT_FIELDS = {
    "text",
    "content",
    "thinking",
    "response",
    "delta",
    "reasoning",
    "reasoning_content",
    "obfuscation",
}
REPEATED = {
    *("id", "object", "created", "model", "provider", "system_fingerprint", "service_tier", "type", "role"),
    *("index", "output_index", "content_index", "summary_index", "contentBlockIndex", "format", "thought"),
    *("created_at", "modelVersion", "responseId", "createTime", "item_id", "sequence_number"),
    "severity",  # Azure says the same of every delta
}
RUNNING_TOTALS = {"usage", "usageMetadata", "citations"}


def fold(events):
    """Everything in a stream, field by field: text joined, totals at their last, and the rest listed."""
    message = defaultdict(list)
    for event in map(as_dict, events):
        for name in RUNNING_TOTALS & event.keys():
            message[name] = event[name] or message[name]
        for path, value in leaves({name: event[name] for name in event.keys() - RUNNING_TOTALS}):
            if path[-1] in TEXT_FIELDS and isinstance(value, str):
                message[path] += value
            elif path[-1] not in REPEATED:
                message[path].append(value)
    return {path: values for path, values in message.items() if values}


def _chat_completion(chunks):
    state = ChatCompletionStreamState()
    for chunk in map(as_dict, chunks):
        if chunk["model"].startswith(("mistral", "magistral")):
            return None  # the SDK cannot add up its lists of content, or its tool calls without an index
        if chunk["choices"] or chunk.get("usage"):
            state.handle_chunk(TO_SDK["openai-chat"](chunk))
    # It joins even what each chunk says again, as in "assistantassistant".
    return [
        leaf
        for leaf in leaves(as_dict(state.current_completion_snapshot))
        if leaf[0][-1] not in ("role", "format")
    ]


def _response_snapshots(events):
    snapshots, response = {}, None
    for event in map(as_dict, events):
        if event["type"] == "response.created":  # some recordings hold several responses
            state = ResponseStreamState(input_tools=openai.omit, text_format=openai.omit)
            response = event["response"]["id"]
        elif not event["type"].endswith(
            (".added", ".delta")
        ):  # it would refuse GitHub Copilot's changing ids
            continue
        for out in state.handle_event(TO_SDK["openai-responses"](event)):
            if hasattr(out, "snapshot"):
                snapshots[response, out.output_index, getattr(out, "content_index", None)] = out.snapshot
    return snapshots


def _anthropic_message(events):
    snapshot, buffers = None, {}
    for event in map(as_dict, events):
        if event["type"] != "ping":
            snapshot = accumulate_event(
                event=TO_SDK["anthropic"](event), current_snapshot=snapshot, json_bufs=buffers
            )
    return as_dict(snapshot)


def _gemini_parts(chunks):
    parts = [part for chunk in map(as_dict, chunks) for part in chunk["candidates"][0]["content"]["parts"]]
    return [(character, part.get("thought")) for part in parts for character in part.get("text", "")]


ACCUMULATORS = {
    "openai-chat": _chat_completion,
    "openai-responses": _response_snapshots,
    "anthropic": _anthropic_message,
    "gemini": _gemini_parts,
}
