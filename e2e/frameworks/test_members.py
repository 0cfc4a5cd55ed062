"""Each event and finish reason that a framework lists has a meaning, or is known to merely pass."""

from dataclasses import fields

from claude_agent_sdk import ContentBlock, Message
from google.adk.events import Event
from strands.types.streaming import StreamEvent

from tests.kit.members import check_members, check_reasons, format_named, members, words


def test_strands():
    check_reasons("strands", words("strands.types.event_loop:StopReason"))

    def event(kind):
        return {"event": {kind: {"delta": {"text": "Hi"}}}}

    check_members("strands", StreamEvent.__annotations__, event, "contentBlockStart metadata redactContent")


def test_mistral():
    check_reasons("mistral", words("mistralai.client.models:CompletionResponseStreamChoiceFinishReason"))


def test_each_field_of_an_adk_event_is_known():
    adk = format_named("google-adk")
    known = {*adk.envelope, *adk.varying, *adk.metadata, *adk.closing, *adk.joins}
    assert set(Event.model_fields) - known == {"content"}


def test_the_agents_sdk():
    def event(name):
        return {"type": "run_item_stream_event", "name": name}

    passing = """
        message_output_created reasoning_item_created provider_item_created handoff_occured
        tool_output tool_search_output_created mcp_approval_response mcp_list_tools
    """
    check_members("openai-agents", words("agents:RunItemStreamEvent", "name"), event, passing)


def test_the_claude_agent_sdk():
    classes = {each.__name__: each for each in (*members(Message), *members(ContentBlock))}

    def instance(name, **values):
        own = {field.name: values.get(field.name) for field in fields(classes[name]) if field.init}
        return classes[name](**own)

    def message(name):
        text = instance("TextBlock", text="Hi")
        content = [text] if name == "AssistantMessage" else None
        about = {"session_id": "s", "num_turns": 1, "rate_limit_info": {}, "event": {"type": "message_stop"}}
        return instance(name, model="m", content=content, **about)

    def block(name):
        return instance("AssistantMessage", model="m", content=[instance(name, text="Hi", thinking="Hm")])

    messages = [each.__name__ for each in members(Message)]
    check_members("claude-agent", messages, message, "UserMessage SystemMessage ConversationResetMessage")
    check_members("claude-agent", classes.keys() - messages, block, "ToolResultBlock ServerToolResultBlock")
