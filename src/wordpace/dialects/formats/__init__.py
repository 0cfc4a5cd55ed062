"""The built-in formats, one a file."""

from wordpace.dialects.format import Format
from wordpace.dialects.formats.ag_ui import AGUI
from wordpace.dialects.formats.ai_sdk import AISDK
from wordpace.dialects.formats.anthropic import Anthropic
from wordpace.dialects.formats.bedrock import Bedrock
from wordpace.dialects.formats.claude_agent import ClaudeAgent
from wordpace.dialects.formats.gemini import Gemini
from wordpace.dialects.formats.gemini_interactions import GeminiInteractions
from wordpace.dialects.formats.google_adk import GoogleADK
from wordpace.dialects.formats.langchain import LangChain
from wordpace.dialects.formats.langchain_events import LangChainEvents
from wordpace.dialects.formats.langgraph import LangGraph
from wordpace.dialects.formats.llama_index import LlamaIndex
from wordpace.dialects.formats.mastra import Mastra
from wordpace.dialects.formats.mistral import Mistral
from wordpace.dialects.formats.ollama import Ollama
from wordpace.dialects.formats.openai_agents import OpenAIAgents
from wordpace.dialects.formats.openai_chat import OpenAIChat
from wordpace.dialects.formats.openai_chat_events import OpenAIChatEvents
from wordpace.dialects.formats.openai_completions import OpenAICompletions
from wordpace.dialects.formats.openai_responses import OpenAIResponses
from wordpace.dialects.formats.openai_sessions import OpenAISessions
from wordpace.dialects.formats.plain import Plain
from wordpace.dialects.formats.pydantic_ai import PydanticAI
from wordpace.dialects.formats.strands import Strands

# An item goes to the first that claims it.
BUILT_IN: dict[str, Format] = {
    "str": Plain(),
    "mastra": Mastra(),
    "openai-chat": OpenAIChat(),
    "openai-chat-events": OpenAIChatEvents(),
    "openai-completions": OpenAICompletions(),
    "openai-responses": OpenAIResponses(),
    "openai-agents": OpenAIAgents(),
    "anthropic": Anthropic(),
    "gemini": Gemini(),
    "ollama": Ollama(),
    "bedrock": Bedrock(),
    "langchain": LangChain(),
    "langgraph": LangGraph(),
    "pydantic-ai": PydanticAI(),
    "ag-ui": AGUI(),
    "ai-sdk": AISDK(),
    "gemini-interactions": GeminiInteractions(),
    "mistral": Mistral(),
    "langchain-events": LangChainEvents(),
    "llama-index": LlamaIndex(),
    "google-adk": GoogleADK(),
    "claude-agent": ClaudeAgent(),
    "openai-sessions": OpenAISessions(),
    "strands": Strands(),
}
for _name, _format in BUILT_IN.items():
    _format.name = _name
