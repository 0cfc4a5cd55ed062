"""The codec for a body whose headers have called it a stream, and which has turned out to be none."""

from typing import Any

from wordpace.asgi.codecs.base import Codec, Event, Frame


class Verbatim(Codec):
    """Passes bytes that have been filtered already, or that are no answer."""

    def feed(self, data: bytes) -> list[Event]:
        return [Event(data, is_fragment=True)] if data else []

    def is_waiting(self) -> bool:
        return False

    def give_up(self) -> list[Event]:
        return []

    def encode(self, data: Any, frame: Frame, lines: bytes) -> bytes:
        return b""
