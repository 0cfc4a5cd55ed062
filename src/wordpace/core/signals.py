"""What a writer's `flush()` and `clear()` put among its items. The consumer never sees one."""

from dataclasses import dataclass

from wordpace.dialects.parts import Passing


@dataclass(eq=False, slots=True)
class Signal(Passing):
    """It ends the open runs, as any barrier does."""

    clear: int = 0
    """Which call of `clear()` this is, counted from 1. It is 0 for a `flush()`."""
