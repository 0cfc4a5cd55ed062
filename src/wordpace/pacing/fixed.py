"""A fixed pause after each piece, or none."""

from math import inf


class FixedPace:
    adaptive = False
    patience = word_patience = first_patience = 1.0

    def __init__(self, pause: float) -> None:
        self.pause = pause

    def arrive(self, now: float, size: int) -> None:
        pass

    def hurry(self, now: float) -> None:
        pass

    def due_at(self, size: int) -> float:
        return -inf

    def deadline(self) -> float:
        return -inf

    def spend(self, size: int) -> None:
        pass

    def read_by(self) -> float:
        return inf
