"""A chat page on the AI SDK's `useChat`, served by a wordpace agent. Start it with `make chat`."""

import argparse
import os
from pathlib import Path

import failures
import scripted
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from pydantic_ai import Tool
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models import Model, infer_model
from pydantic_ai.providers.openai import OpenAIProvider

from wordpace import smooth_stream
from wordpace.agent import Agent, ChatRequestError, create_ui_message_stream_response, handle_chat_stream

smooth = smooth_stream(chunking="markdown")


async def weather(city: str) -> str:
    """Today's weather in a city. The figures are made up."""
    return f"{city} has 14 °C and light rain, with sun breaking through in the west."


async def book_trip(port: str, seats: int) -> str:
    """Book a boat trip. Nothing is really booked."""
    return f"{seats} seats are booked on the evening boat from {port}."


def create_app(model: Model, hooks: Hooks) -> FastAPI:
    tools = [Tool(weather), Tool(book_trip, requires_approval=True)]
    needs_approval = [tool.name for tool in tools if tool.requires_approval]
    agents = {"assistant": Agent(model, instructions="Be friendly and brief.", tools=tools)}
    app = FastAPI()

    @app.post("/api/chat/{agent_id}")
    async def chat(agent_id: str, params: dict) -> Response:
        stream = await handle_chat_stream(
            agents=agents,
            agent_id=agent_id,
            params=params,
            experimental_transform=[failures.checked, *([smooth] if params.get("smooth", True) else [])],
            send_reasoning=True,
            on_error=failures.reason,
            message_metadata=lambda chunk: {"needsApproval": needs_approval},
            default_options={"capabilities": [hooks]},
        )
        return create_ui_message_stream_response(stream=stream)

    @app.exception_handler(ChatRequestError)
    async def refuse(request: Request, error: ChatRequestError) -> Response:
        return PlainTextResponse(f"The server refused the request: {error}", error.status_code)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "dist", html=True))
    return app


def real_model(name: str, base_url: str | None) -> Model:
    if base_url:
        provider = OpenAIProvider(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
        model = failures.CompatibleModel(name, provider=provider)
    else:
        model = infer_model(name)
    if hasattr(client := getattr(model, "client", None), "max_retries"):
        client.max_retries = 0  # the SDK would wait out a 429 in silence
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="such as openai:gpt-6.1-sol; without it, answers are scripted")
    parser.add_argument("--base-url", help="an OpenAI-compatible endpoint that serves --model")
    parser.add_argument("--port", type=int, default=8000)
    flags = parser.parse_args()
    if flags.base_url and not flags.model:
        parser.error("--base-url needs --model")
    model = real_model(flags.model, flags.base_url) if flags.model else scripted.model
    hooks = Hooks(after_model_request=failures.refuse_unfinished) if flags.model else Hooks()
    uvicorn.run(create_app(model, hooks), port=flags.port)


if __name__ == "__main__":
    main()
