"""A secret, planted in an element or as a pattern, is in nothing that comes out. All other text is there."""

import asyncio
import dataclasses
import json
import random
import re
from functools import partial
from itertools import pairwise

import pytest

from tests.asgi.exchange import dispatched, exchange
from tests.kit import formats
from tests.kit.chunks import chat_chunk, delta
from tests.kit.formats import Record
from tests.kit.pushed import push_async, push_sync
from tests.kit.runs import run_async, run_sync, spaced
from tests.kit.servers import Turns, serving, sse
from tests.proxy.test_forwarder import TIMEOUTS, call
from wordpace import TextField, filters, smooth_stream
from wordpace.proxy.settings import Settings

LETTERS = "ЖЩЮЯ"  # only a secret has these, so that even one of them gives it away
WORDS = ["tide ", "is ", "high", ". ", "1 < 2 ", "<thin ", "ask ", "sk-1 ", "seas", "\n"]
THOUGHT = "§"  # the source's own reasoning
STATUSES = [None, {"type": "search_done"}, {"type": "send", "to": "Ada"}, {"status": "working"}]

_ADK = formats.FORMATS["google-adk"]
RECORDS = formats.FORMATS | {
    # An event that is not partial ends the response, and so the answer.
    "google-adk": dataclasses.replace(_ADK, tool_call=_ADK.tool_call | {"partial": True}),
    "text-field": Record(
        lambda number, text: [{"answer": text, "at": number}],
        ("answer",),
        usage={"usage": {"total_tokens": 3}},
        tool_call={"type": "tool_call", "name": "look"},
        end={"type": "done"},
    ),
}

# Each wrapper's inner format, and how it holds one of its items.
WRAPPERS = {
    "openai-chat-events": ("openai-chat", formats.chat_event),
    "mistral": ("openai-chat", lambda held: {"data": held}),
    "openai-agents": ("openai-responses", lambda held: {"type": "raw_response_event", "data": held}),
    "claude-agent": ("anthropic", formats.claude_event),
    "strands": ("bedrock", lambda held: {"event": held}),
    "langgraph": ("langchain", lambda held: (held, formats.objects.NODE)),
    "langchain-events": ("langchain", formats.langchain_event),
}
REASONING = {
    "mastra": delta(THOUGHT, "reasoning", id="r"),
    "openai-chat": chat_chunk(reasoning_content=THOUGHT),
    "openai-responses": formats.response_event("reasoning_text.delta", output_index=99, delta=THOUGHT),
    "openai-sessions": formats.session_event("reasoning_summary_text.delta", item_id="r", delta=THOUGHT),
    "anthropic": {
        "type": "content_block_delta",
        "index": 99,
        "delta": {"type": "thinking_delta", "thinking": THOUGHT},
    },
    "gemini": formats.gemini_chunk({"text": THOUGHT, "thought": True}),
    "gemini-interactions": {
        "event_type": "step.delta",
        "index": 99,
        "delta": {"type": "thought_summary", "content": {"type": "text", "text": THOUGHT}},
    },
    "google-adk": formats.adk_event({"text": THOUGHT, "thought": True}, partial=True),
    "ollama": formats.ollama_chunk(thinking=THOUGHT),
    "bedrock": {
        "contentBlockDelta": {"contentBlockIndex": 99, "delta": {"reasoningContent": {"text": THOUGHT}}}
    },
    "langchain": formats.langchain_chunk(additional_kwargs={"reasoning_content": THOUGHT}),
    "pydantic-ai": {
        "event_kind": "part_delta",
        "index": 99,
        "delta": {"part_delta_kind": "thinking", "content_delta": THOUGHT},
        "origin": {"run_id": "1", "run_step": 1},
    },
    "ag-ui": {"type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": THOUGHT},
    "ai-sdk": {"type": "reasoning-delta", "id": "r", "delta": THOUGHT},
    "llama-index": formats.llama_response(None) | {"additional_kwargs": {"thinking_delta": THOUGHT}},
}
BLOCK_FIELDS = {
    "mastra": "id",
    "openai-responses": "output_index",
    "openai-sessions": "item_id",
    "anthropic": "index",
    "gemini-interactions": "index",
    "bedrock": "contentBlockIndex",
    "pydantic-ai": "index",
    "ag-ui": "messageId",
    "ai-sdk": "id",
}


def as_json(node):
    if hasattr(node, "model_dump"):
        return node.model_dump(mode="json", by_alias=True, exclude_none=True)
    if dataclasses.is_dataclass(node):
        node = {name: value for name, value in vars(node).items() if value is not None}
    if isinstance(node, dict):
        return {name: as_json(value) for name, value in node.items()}
    return type(node)(map(as_json, node)) if isinstance(node, list | tuple) else node


def changed(node, name, change):
    """A copy, with each field of this name changed."""
    if isinstance(node, dict):
        return {k: change(v) if k == name else changed(v, name, change) for k, v in node.items()}
    return [changed(each, name, change) for each in node] if isinstance(node, list) else node


class Source:
    """Writes one answer in a format, with its logprobs and the items that repeat it."""

    def __init__(self, name, has_objects):
        self.record, self.has_objects = RECORDS[name], has_objects
        self.inner, self.wrap = WRAPPERS.get(name, (name, lambda held: held))
        self.items, self.blocks, self.chunk_id = [], [""], 0

    def say(self, text):
        self.blocks[-1] += text
        items = self.record.token(len(self.items), text)
        if self.has_objects and len(self.blocks) == 1 and not self.chunk_id:
            self.items += items
            return
        for item in [delta(text)] if self.inner == "mastra" else as_json(items):
            spelled = [{"token": text, "logprob": -1}]
            logprobs = {"content": spelled} if self.inner == "openai-chat" else spelled
            self.add(changed(item, "logprobs", lambda _, value=logprobs: value) if text else item)

    def add(self, item):
        if (number := len(self.blocks) - 1) and self.inner in BLOCK_FIELDS:
            item = changed(item, BLOCK_FIELDS[self.inner], lambda first: first + type(first)(number))
        if self.chunk_id:
            item = changed(item, "id", lambda first: f"{first}-{self.chunk_id}")
        self.items.append(as_json(item) if isinstance(item, dict) else item)

    def new_id(self):
        self.chunk_id += 1

    def end_block(self):
        item, text = self.record.block_end, self.blocks[-1]
        if self.inner == "anthropic":
            item = self.wrap(
                RECORDS["anthropic"].block_end | {"content_block": {"type": "text", "text": text}}
            )
        elif self.inner == "pydantic-ai":
            item = item | {"part": {"part_kind": "text", "content": text}}
        elif self.inner in ("openai-responses", "openai-sessions"):
            item = changed(item, "text", lambda _: text)
        elif self.inner == "openai-chat":
            item = item | {"content": "".join(self.blocks)}
        self.add(item)
        self.blocks.append("")

    def end(self):
        if self.record.block_end:
            self.end_block()
        item, parts = self.record.end, [{"type": "text", "text": text} for text in self.blocks if text]
        if self.inner == "openai-responses":
            item = changed(item, "response", lambda it: it | {"output": [{"content": parts}]})
        elif self.inner == "mastra":
            item = changed(item, "payload", lambda it: it | {"output": {"text": "".join(self.blocks)}})
        elif self.inner == "google-adk":
            item = item | formats.adk_event({"text": "".join(self.blocks)})
        if item:
            self.add(item)
        if self.inner == "anthropic":
            self.add(self.wrap({"type": "message_stop", "message": {"content": parts}}))

    def interruptions(self, *, may_end_text):
        record = self.record
        items = [record.keep_alive, record.running_total, record.usage, may_end_text and record.tool_call]
        items += [self.wrap(REASONING[self.inner])] if self.inner in REASONING else []
        steps = [partial(self.add, item) for item in items if item]
        steps += [partial(self.say, "")]
        steps += [self.new_id] if self.inner in ("openai-chat", "openai-completions") else []
        steps += [self.end_block] if may_end_text and record.block_end else []
        return 2 * steps + [partial(self.items.append, status) for status in STATUSES]


def planted(name, hiding, seed, *, has_objects=False):
    """The items of an answer with secrets in it, and the text that should come out."""
    chance = random.Random(f"{name} {hiding} {seed}")
    text, expected, unbroken = "", "", set()
    for is_last in (False, False, True):
        words = "".join(chance.choices(WORDS, k=chance.randrange(1, 4)))
        text, expected = f"{text}So {words}", f"{expected}So {words}"
        if not is_last:
            secret = "".join(chance.choices(LETTERS, k=chance.randrange(6, 12)))
            parts = ["<think>", secret, "</think>"] if hiding == "element" else [f"sk-{secret}"]
            for part in parts:
                unbroken |= set() if part == secret else set(range(len(text) + 1, len(text) + len(part)))
                text += part
            text, expected = text + ",", expected + ("," if hiding == "element" else "[key],")
    cuts = sorted(chance.sample(range(1, len(text)), chance.choice([3, 8, 16])))
    source = Source(name, has_objects)
    for start, end in pairwise([0, *cuts, len(text)]):
        for _ in range(chance.randrange(3) if start else 0):
            chance.choice(source.interruptions(may_end_text=start not in unbroken))()
        source.say(text[start:end])
    source.end()
    return source.items, expected


def options_for(name, hiding, kinds):
    hide = (
        filters.HideTags("think")
        if hiding == "element"
        else filters.Replace(re.compile(r"sk-\w{6,}"), "[key]")
    )
    dialect = {"dialect": TextField("answer")} if name == "text-field" else {}
    return {"filters": [hide], **dialect, **kinds}


def check(name, items, expected, seed):
    assert not [item for item in items if set(LETTERS) & set(repr(item))], f"seed {seed}"
    said = "".join(RECORDS[name].text_of(item) for item in items if not is_adks_whole_answer(item))
    assert said.replace(THOUGHT, "") == expected, f"seed {seed}"


def is_adks_whole_answer(item):
    return isinstance(item, dict) and "author" in item and not item.get("partial")


def events_in(body):
    return [json.loads(data) for _, _, data in dispatched(body)]


every_format = pytest.mark.parametrize("name", RECORDS)
either_hiding = pytest.mark.parametrize("hiding", ["element", "pattern"])
any_kinds = pytest.mark.parametrize(
    "kinds", [{}, pytest.param({"kinds": ()}, marks=pytest.mark.slow)], ids=["paced", "unpaced"]
)
SEEDS = 4


@every_format
@either_hiding
@any_kinds
def test_items(name, hiding, kinds):
    for seed, run in enumerate([run_sync, push_sync, *[run_async, push_async] * (SEEDS // 2)]):
        items, expected = planted(name, hiding, seed, has_objects=seed % 3 == 0)
        gap = 2 if seed % 4 == 2 else 0.01  # the longer one is past the lag bound
        result = run(spaced(items, gap), **options_for(name, hiding, kinds))
        assert result.error is None
        check(name, result.items, expected, seed)


VIEWS = {
    "text": (lambda stream: stream.text(), "".join),
    "so_far": (lambda stream: stream.text(so_far=True), lambda shown: shown[-1]),
    "parts": (lambda stream: stream.parts(), lambda shown: "".join(t for kind, t in shown if kind == "text")),
    "messages": (lambda stream: stream.messages(close_markdown=False), lambda shown: shown[-1][1]),
}


@every_format
@either_hiding
@any_kinds
def test_views(name, hiding, kinds):
    for seed, (view, text_of) in enumerate([*VIEWS.values()] * (SEEDS // 4), 1000):
        items, expected = planted(name, hiding, seed)
        result = run_async(spaced(items, 0.01), view=view, **options_for(name, hiding, kinds))
        assert result.error is None
        assert not set(LETTERS) & set(repr(result.items)), f"seed {seed}"
        # A view puts a blank line between two blocks.
        assert text_of(result.items).replace("\n", "").strip() == expected.replace("\n", "").strip(), seed


@every_format
@either_hiding
@any_kinds
def test_the_middleware(name, hiding, kinds):
    for seed in range(2000, 2000 + SEEDS // 2):
        items, expected = planted(name, hiding, seed)
        script = [step for event in sse(items) for step in (event, 0.01)]
        seen = exchange(script, smooth_stream(**options_for(name, hiding, kinds)), plain_text=name == "str")
        assert seen.error is None
        check(name, events_in(seen.body), expected, seed)


@pytest.mark.slow
@every_format
@any_kinds
def test_the_proxy(name, kinds):
    cases = {seed: planted(name, "element", seed) for seed in range(3000, 3000 + SEEDS // 2)}
    with serving(Turns(*(sse(items) for items, _ in cases.values()))) as endpoint:
        settings = Settings(
            forwarding={"upstream": endpoint.url, **TIMEOUTS},
            smoothing={"max_lag_ms": 1000, "delay_in_ms": None, **kinds},
            text_field={"path": "answer"} if name == "text-field" else None,
            hidden_tags=["think"],
            middleware={"plain_text": name == "str"},
            log_stats=False,
        )
        for seed, (_, expected) in cases.items():
            _, body, _ = asyncio.run(call(settings.app()))
            check(name, events_in(body), expected, seed)
