"""An agent with Mastra's streams, and a chat route for the AI SDK's `useChat`."""

from wordpace.extras import needs_extra

with needs_extra("agent", "wordpace.agent"):
    from wordpace.agent.agent import Agent
    from wordpace.agent.chat import handle_chat_stream
    from wordpace.agent.output import ModelOutput
    from wordpace.agent.request import ChatRequestError
    from wordpace.agent.response import create_ui_message_stream_response
    from wordpace.agent.summary import RunSummary
    from wordpace.agent.views import ChunkStream, Transform

__all__ = [
    "Agent",
    "ChatRequestError",
    "ChunkStream",
    "ModelOutput",
    "RunSummary",
    "Transform",
    "create_ui_message_stream_response",
    "handle_chat_stream",
]
