"""A body that is just text. Bytes that are not UTF-8 come out as they went in."""

from codecs import getincrementaldecoder

from wordpace.asgi.codecs.base import Codec, Event, Frame


class PlainText(Codec):
    def __init__(self) -> None:
        self._decoder = getincrementaldecoder("utf-8")("surrogateescape")

    def feed(self, data: bytes) -> list[Event]:
        text = self._decoder.decode(data)
        return [Event(b"", text)] if text else []

    def is_waiting(self) -> bool:
        return bool(self._decoder.getstate()[0])

    def give_up(self) -> list[Event]:
        raw, _ = self._decoder.getstate()
        self._decoder.reset()
        return [Event(raw, is_fragment=True)] if raw else []

    def encode(self, data: str, frame: Frame, lines: bytes) -> bytes:
        return data.encode("utf-8", "surrogateescape")
