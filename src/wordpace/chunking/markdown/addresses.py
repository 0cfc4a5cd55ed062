"""Bare web and mail addresses, of which a renderer makes links."""

import re

_SIGN = re.compile(r"https?:(?://|/?\Z)|www\.|(?<=\w)@", re.IGNORECASE)
_LONGEST_SIGN = len("https://")
_LAST_WORD = re.compile(r"[\s，。、；：！？）][^\s，。、；：！？）]*+\Z")
_MAILBOX = re.compile(r"[A-Za-z0-9][\w.+-]*+\Z", re.ASCII)
_LONGEST_MAILBOX = 64


class LastAddress:
    """Follows a growing text."""

    def __init__(self) -> None:
        self.start: int | None = None
        """Of the address that the text ends in. For a mail address, that is its @."""

    def note(self, text: str, position: int) -> None:
        """The text is new from this position on."""
        if word := _LAST_WORD.search(text, position):
            self.start, position = None, word.start() + _LONGEST_SIGN
        for sign in _SIGN.finditer(text, max(position - _LONGEST_SIGN, 0)):
            if not text.endswith("//", 0, sign.start()):
                self.start = sign.start()


def with_mailbox(text: str, start: int) -> int:
    """Where the address begins, with what stands before any @."""
    mailbox = text[start] == "@" and _MAILBOX.search(text, max(start - _LONGEST_MAILBOX, 0), start)
    return mailbox.start() if mailbox else start
