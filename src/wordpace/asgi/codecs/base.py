"""What a codec does."""

from abc import ABC, abstractmethod

from wordpace.asgi.batches import Batches
from wordpace.asgi.events import Event


class Codec(ABC):
    @abstractmethod
    def feed(self, data: bytes, batches: Batches | None) -> list[Event]:
        """The events that these bytes complete. With `batches`, several may come as one."""

    @abstractmethod
    def is_waiting(self) -> bool:
        """Whether it holds the beginning of an event."""

    @abstractmethod
    def give_up(self) -> list[Event]:
        """Stop waiting, and pass on what is held as it is."""

    def end(self) -> list[Event]:
        return self.give_up()

    @abstractmethod
    def encode(self, event: Event) -> bytes: ...
