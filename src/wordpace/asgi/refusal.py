"""Telling the client that the filters cannot read a response. A refusal never quotes the text."""

import logging

from wordpace.asgi.jsontext import dump_json
from wordpace.asgi.protocol import Send, send_json_response
from wordpace.errors import UnreadableError


def log_refusal(error: UnreadableError) -> None:
    logging.getLogger("wordpace").error(
        "A response was refused, since the filters cannot read it: %s.", error
    )


def message_for(error: UnreadableError) -> str:
    return f"wordpace: the filters cannot read the response: {error}"


def details_of(error: UnreadableError) -> dict[str, str]:
    return {"type": "unreadable_response", "message": message_for(error)}


async def send_bad_gateway(send: Send, error: UnreadableError) -> None:
    """Send a 502 in place of a response that has not begun."""
    await send_json_response(send, 502, dump_json({"error": details_of(error)}))
