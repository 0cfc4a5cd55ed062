"""The built-in dialects, one format a file."""

from collections.abc import Callable

from wordpace.dialects.base import Dialect
from wordpace.dialects.formats.ag_ui import AGUI
from wordpace.dialects.formats.ai_sdk import AISDK
from wordpace.dialects.formats.anthropic import Anthropic
from wordpace.dialects.formats.bedrock import Bedrock
from wordpace.dialects.formats.gemini import Gemini
from wordpace.dialects.formats.langchain import LangChain
from wordpace.dialects.formats.langgraph import LangGraph
from wordpace.dialects.formats.mastra import Mastra
from wordpace.dialects.formats.ollama import Ollama
from wordpace.dialects.formats.openai_agents import OpenAIAgents
from wordpace.dialects.formats.openai_chat import OpenAIChat
from wordpace.dialects.formats.openai_chat_events import OpenAIChatEvents
from wordpace.dialects.formats.openai_completions import OpenAICompletions
from wordpace.dialects.formats.openai_responses import OpenAIResponses
from wordpace.dialects.formats.plain import Plain
from wordpace.dialects.formats.pydantic_ai import PydanticAI

# An item goes to the first that claims it.
BUILT_IN: dict[str, Callable[[], Dialect]] = {
    "str": Plain,
    "mastra": Mastra,
    "openai-chat": OpenAIChat,
    "openai-chat-events": OpenAIChatEvents,
    "openai-completions": OpenAICompletions,
    "openai-responses": OpenAIResponses,
    "openai-agents": OpenAIAgents,
    "anthropic": Anthropic,
    "gemini": Gemini,
    "ollama": Ollama,
    "bedrock": Bedrock,
    "langchain": LangChain,
    "langgraph": LangGraph,
    "pydantic-ai": PydanticAI,
    "ag-ui": AGUI,
    "ai-sdk": AISDK,
}
