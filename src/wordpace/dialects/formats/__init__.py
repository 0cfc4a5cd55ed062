"""The built-in formats. Those that build on one another share a file."""

from wordpace.dialects.format import Format, Plain
from wordpace.dialects.formats.ag_ui import AGUI
from wordpace.dialects.formats.ai_sdk import AISDK
from wordpace.dialects.formats.anthropic import Anthropic, ClaudeAgent
from wordpace.dialects.formats.bedrock import Bedrock, Strands
from wordpace.dialects.formats.gemini import Gemini, GeminiInteractions, GoogleADK
from wordpace.dialects.formats.langchain import LangChain, LangChainEvents, LangChainV3
from wordpace.dialects.formats.langgraph import LangGraph
from wordpace.dialects.formats.llama_index import LlamaIndex
from wordpace.dialects.formats.mastra import Mastra
from wordpace.dialects.formats.ollama import Ollama
from wordpace.dialects.formats.openai_chat import Mistral, OpenAIChat, OpenAICompletions
from wordpace.dialects.formats.openai_chat_events import OpenAIChatEvents
from wordpace.dialects.formats.openai_responses import OpenAIAgents, OpenAIResponses, OpenAISessions
from wordpace.dialects.formats.pydantic_ai import PydanticAI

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
    "langchain-v3": LangChainV3(),
}
for _name, _format in BUILT_IN.items():
    _format.name = _name
