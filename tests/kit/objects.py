"""Each SDK's own objects for one token: a function of the token's number and text, by dialect.

They import their SDK when they are called, since the heavy frameworks have an environment of their own.
"""

import random
import string
import uuid

from tests.kit.chunks import chat_chunk

NODE = {
    "langgraph_step": 1,
    "langgraph_node": "answer",
    "langgraph_triggers": ("branch:to:answer",),
    "langgraph_path": ("__pregel_pull", "answer"),
    "langgraph_checkpoint_ns": "answer:1",
    "ls_provider": "openai",
    "ls_model_name": "m",
    "ls_model_type": "chat",
    "ls_temperature": None,
}


def obfuscation(number):
    """OpenAI's random padding, which may be empty."""
    chance = random.Random(number)
    return "".join(chance.choices(string.ascii_letters, k=chance.randrange(16)))


def chat_json(number, text):
    more = {"service_tier": "default", "system_fingerprint": "fp_1", "obfuscation": obfuscation(number)}
    return chat_chunk(content=text) | more


def constructed(sdk, kind, value):
    """As the SDK builds it from a line of its stream."""
    return sdk._models.construct_type(type_=kind, value=value)


def openai_chat(number, text):
    import openai

    return [constructed(openai, openai.types.chat.ChatCompletionChunk, chat_json(number, text))]


def openai_completions(number, text):
    from openai.types import Completion

    choice = {"index": 0, "text": text, "finish_reason": None, "logprobs": None}
    return [Completion.construct(id="c", object="text_completion", created=1, model="m", choices=[choice])]


def openai_responses(number, text):
    from openai.types.responses import ResponseTextDeltaEvent

    where = {"item_id": "m1", "output_index": 0, "content_index": 0, "sequence_number": number}
    said = {"delta": text, "logprobs": [], "obfuscation": obfuscation(number)}
    return [ResponseTextDeltaEvent.construct(type="response.output_text.delta", **where, **said)]


def openai_realtime(number, text):
    from openai.types.realtime import ResponseTextDeltaEvent

    where = {"response_id": "r1", "item_id": "m1", "output_index": 0, "content_index": 0}
    return [
        ResponseTextDeltaEvent(type="response.output_text.delta", event_id=f"e{number}", delta=text, **where)
    ]


def openai_sessions(number, text):
    where = {"session_id": "s1", "turn_id": "t1", "item_id": "m1", "output_index": 0, "content_index": 0}
    return [
        {"type": "agent.session.turn.output_text.delta", "event_id": f"e{number}", "delta": text, **where}
    ]


def openai_agents(number, text):
    from agents import RawResponsesStreamEvent

    return [RawResponsesStreamEvent(*openai_responses(number, text))]


def anthropic_json(text):
    return {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}


def anthropic(number, text):
    import anthropic

    return [constructed(anthropic, anthropic.types.RawContentBlockDeltaEvent, anthropic_json(text))]


def gemini(number, text):
    from google.genai.types import GenerateContentResponse

    candidate = {"index": 0, "content": {"role": "model", "parts": [{"text": text}]}}
    more = {"usage_metadata": {"total_token_count": number}, "sdk_http_response": {"headers": {"a": "b"}}}
    return [GenerateContentResponse(candidates=[candidate], response_id="r1", model_version="m", **more)]


def gemini_interactions(number, text):
    from google.genai.interactions import StepDelta

    return [StepDelta(index=0, delta={"type": "text", "text": text}, event_id=f"e{number}")]


def ollama(number, text):
    from ollama import ChatResponse

    message = {"role": "assistant", "content": text}
    return [ChatResponse(model="m", created_at=f"t{number}", done=False, message=message)]


def bedrock(number, text):
    return [{"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": text}}}]


def langchain(number, text):
    from langchain_core.messages import AIMessageChunk

    return [AIMessageChunk(text, id="lc_run--1", response_metadata={"model_provider": "openai"})]


def langgraph(number, text):
    return [(*langchain(number, text), NODE)]


def langchain_events(number, text):
    about = {
        "run_id": "1",
        "name": "ChatOpenAI",
        "tags": ["seq:step:2"],
        "metadata": NODE,
        "parent_ids": ["0"],
    }
    return [{"event": "on_chat_model_stream", "data": {"chunk": langchain(number, text)[0]}, **about}]


def pydantic_ai(number, text):
    from pydantic_ai.messages import ModelResponseOrigin, PartDeltaEvent, TextPartDelta

    return [
        PartDeltaEvent(index=0, delta=TextPartDelta(text), origin=ModelResponseOrigin(run_id="1", run_step=1))
    ]


def ag_ui(number, text):
    from ag_ui.core import TextMessageContentEvent

    return [TextMessageContentEvent(message_id="m1", delta=text, timestamp=number + 1)]


def ai_sdk(number, text):
    from pydantic_ai.ui.vercel_ai.response_types import TextDeltaChunk

    return [TextDeltaChunk(id="t1", delta=text)]


def mastra(number, text):
    from wordpace.mastra import DeltaPayload, TextDeltaChunk

    return [TextDeltaChunk(run_id="r1", from_="AGENT", payload=DeltaPayload(id="t1", text=text))]


def mistral(number, text):
    from mistralai.client.models import CompletionEvent

    choice = {"index": 0, "delta": {"content": text}, "finish_reason": None}
    return [CompletionEvent(data={"id": "c1", "model": "m", "created": 1, "choices": [choice]})]


def claude_agent(number, text):
    from claude_agent_sdk import StreamEvent

    return [StreamEvent(uuid=str(uuid.UUID(int=number)), session_id="s1", event=anthropic_json(text))]


def google_adk(number, text):
    from google.adk.events import Event

    content = {"role": "model", "parts": [{"text": text}]}
    return [Event(author="guide", invocation_id="i1", partial=True, model_version="m", content=content)]


def strands(number, text):
    from strands.types._events import ModelStreamChunkEvent, TextStreamEvent

    raw, echo = {"contentBlockDelta": {"delta": {"text": text}}}, TextStreamEvent({"text": text}, text)
    return [ModelStreamChunkEvent(raw).as_dict(), echo.as_dict() | {"request_state": {}}]


def llama_index(number, text):
    from llama_index.core.llms import ChatMessage, ChatResponse

    message = ChatMessage(role="assistant", content=text)
    return [ChatResponse(message=message, delta=text, raw=openai_chat(number, text)[0])]


def _by_name(*makers):
    return {maker.__name__.replace("_", "-"): maker for maker in makers}


OF_SDKS = _by_name(
    *(openai_chat, openai_completions, openai_responses, openai_realtime, openai_agents, anthropic, gemini),
    *(gemini_interactions, ollama, bedrock, langchain, langgraph, langchain_events, pydantic_ai, ag_ui),
    *(ai_sdk, mastra, openai_sessions),
)
OF_FRAMEWORKS = _by_name(mistral, claude_agent, google_adk, strands, llama_index)
