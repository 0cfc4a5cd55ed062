"""Reads how a pydantic-ai response ended, and says it in Mastra's words."""

from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel

from wordpace.endings import ENDINGS, Ending, is_a_reason, plain_word

_MASTRAS_WORDS: dict[Ending, str] = {
    "finished": "stop",
    "tool_call": "tool-calls",
    "length": "length",
    "refused": "content-filter",
    "failed": "error",
    "stopped": "aborted",
    "unknown": "other",
}


def reason_for(response: ModelResponse, model: Model) -> str:
    """Return Mastra's finish reason for a response that this model gave."""
    ending = _ending_of(response, model)
    if ending in ("finished", "unknown") and response.tool_calls:
        ending = "tool_call"
    return _MASTRAS_WORDS[ending]


def _ending_of(response: ModelResponse, model: Model) -> Ending:
    details = response.provider_details or {}
    providers_word = details.get("finish_reason")
    translated = ENDINGS.get(response.finish_reason or "")
    if not is_a_reason(providers_word):
        return _ending_without_a_word(response, translated, _class_names(model, response))

    ending = ENDINGS.get(plain_word(str(providers_word)), "unknown")
    if translated and ending in ("finished", "unknown"):
        # pydantic-ai may know more, as when a gateway fails after its provider has said "stop".
        return translated
    return ending


def _ending_without_a_word(response: ModelResponse, translated: Ending | None, classes: set[str]) -> Ending:
    if translated == "finished" and "OpenAIChatModel" in classes:
        return "unknown"  # pydantic-ai makes up "stop" for a chat stream that had no finish reason
    if translated:
        return translated

    # These protocols require a response that opened to end.
    if response.state == "incomplete" and classes & {"AnthropicModel", "OpenAIResponsesModel"}:
        return "failed"
    if "BedrockConverseModel" in classes:
        return "failed"

    if response.provider_url is None:
        return "finished"  # a model with no server, such as a FunctionModel, has no way to say so
    return "unknown"


def _class_names(model: Model, response: ModelResponse) -> set[str]:
    """Return the names of the classes of the model that answered. Importing those would need every SDK."""
    if isinstance(model, WrapperModel):
        return _class_names(model.wrapped, response)
    if isinstance(model, FallbackModel):
        return {name for each in model.models for name in _class_names(each, response)}
    if model.system != response.provider_name:
        return set()
    return {each.__name__ for each in type(model).__mro__}
