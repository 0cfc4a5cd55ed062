"""A pydantic-ai model that follows a script, in the shape of the AI SDK's stream parts."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic_ai import RequestUsage, Tool
from pydantic_ai.messages import Citation, PartDeltaEvent, TextPartDelta, WebCitationSource
from pydantic_ai.models import Model, StreamedResponse

HANG = 10**6


class ScriptedModel(Model):
    """Each step is a list of parts. A string is a text delta, and a number is a pause in seconds."""

    model_name = system = "scripted"

    def __init__(self, *steps):
        super().__init__()
        self.steps, self.prompts, self.open_calls = steps, [], 0

    async def request(self, *arguments):
        raise AssertionError("the run was not streamed")

    @asynccontextmanager
    async def request_stream(self, messages, model_settings, model_request_parameters, run_context=None):
        self.prompts.append(list(messages))
        self.open_calls += 1
        try:
            yield _Response(model_request_parameters, self.steps[(len(self.prompts) - 1) % len(self.steps)])
        finally:
            self.open_calls -= 1


@dataclass
class _Response(StreamedResponse):
    script: list
    citations: list = field(default_factory=list)

    model_name = provider_name = "scripted"
    provider_url = None
    timestamp = datetime(2026, 1, 1, tzinfo=UTC)

    async def _get_event_iterator(self):
        self._usage = RequestUsage(input_tokens=7, output_tokens=9)
        for part in self.script:
            if part == "HANG" or isinstance(part, int | float):
                await asyncio.sleep(HANG if part == "HANG" else part)
            else:
                for event in self._events(part):
                    yield event

    def _events(self, part):
        parts = self._parts_manager
        match part:
            case "THROW" | {"type": "error"}:
                raise ConnectionError("secret: model overloaded")
            case str(text) | {"type": "text-delta", "delta": text}:
                citations, self.citations = self.citations or None, []
                return parts.handle_text_delta(vendor_part_id="text", content=text, citations=citations)
            case {"type": "reasoning-delta", "delta": text}:
                signature = part.get("providerMetadata", {}).get("mock", {}).get("signature")
                return parts.handle_thinking_delta(
                    vendor_part_id="thinking", content=text, signature=signature, provider_name="scripted"
                )
            case {"type": "tool-input-start", "id": id, "toolName": name}:
                return parts.handle_tool_call_delta_events(vendor_part_id=id, tool_name=name, tool_call_id=id)
            case {"type": "tool-input-delta", "id": id, "delta": text}:
                return parts.handle_tool_call_delta_events(vendor_part_id=id, args=text)
            case {"type": "source", "url": url, "title": title}:
                self.citations.append(Citation(sources=[WebCitationSource(url=url, title=title)]))
            case {"type": "citations", "url": url}:  # as Gemini's come, at the end of the response
                citations = [Citation(sources=[WebCitationSource(url=url)])]
                return [PartDeltaEvent(index=0, delta=TextPartDelta("", citations_delta=citations))]
            case dict():
                pass
            case _:
                return [parts.handle_part(vendor_part_id=None, part=part)]
        return []


def calling(tool_name, id="call-1"):
    return [
        {"type": "tool-input-start", "id": id, "toolName": tool_name},
        {"type": "tool-input-delta", "id": id, "delta": '{"port":'},
        {"type": "tool-input-delta", "id": id, "delta": '"Brest"}'},
    ]


async def tide(port: str):
    return {"port": port, "metres": 6.1}


async def broken(port: str):
    raise OSError("secret: gauge offline")


async def gated(port: str):
    return {"ok": True}


TOOLS = [tide, broken, Tool(gated, requires_approval=True)]
