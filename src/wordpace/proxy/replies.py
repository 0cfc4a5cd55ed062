"""The responses that the proxy makes itself, in place of the upstream's."""

import json
import logging

from wordpace.asgi.protocol import Headers, Send, send_json_response


async def send_failure(send: Send, error: Exception) -> None:
    """Tell the client that the upstream gave no response.

    An error's own text may hold the URL, and so a key. Only its type is told.
    """
    if isinstance(error, TimeoutError):
        await send_error(send, 504, "upstream_timeout", "the upstream did not answer in time")
    else:
        problem = f"the upstream is unreachable or gave no valid answer ({type(error).__name__})"
        await send_error(send, 502, "upstream_unreachable", problem)


async def send_error(send: Send, status: int, kind: str, problem: str, headers: Headers = ()) -> None:
    logging.getLogger("wordpace").warning("Answered %d: %s", status, problem)
    error = {"type": kind, "message": f"wordpace proxy: {problem}"}
    await send_json(send, status, {"error": error}, headers)


async def send_json(send: Send, status: int, content: object, headers: Headers = ()) -> None:
    await send_json_response(send, status, json.dumps(content).encode(), headers)
