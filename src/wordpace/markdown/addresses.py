"""Bare web and mail addresses, of which a renderer makes links though they have no markup."""

import re

_CJK_STOPS = "，。、；：！？）"  # they end an address as a space does
_LONGEST_SIGN = len("https://")

_SIGN = re.compile(r"https?:(?://|/?\Z)|www\.|(?<=\w)@", re.IGNORECASE)  # that a word is an address
_LAST_WORD = re.compile(rf"[\s{_CJK_STOPS}][^\s{_CJK_STOPS}]*+\Z")  # with the character before it
_MAILBOX = re.compile(r"[A-Za-z0-9][\w.+-]*+\Z", re.ASCII)
_LONGEST_MAILBOX = 64  # by the mail standard

_LONGEST_REST = 2000  # characters after the sign; browsers and servers allow about as many
LONGEST_WEB_ADDRESS = _LONGEST_SIGN + _LONGEST_REST
WEB_ADDRESS = re.compile(
    rf"""(?<![A-Za-z0-9]) (?:
        (?:https?://|www\.(?=\w)) [^\s<>\[\]`|"{_CJK_STOPS}]{{0,{_LONGEST_REST}}}
      | (?:h|ht|htt|https?(?::/?)?|w|ww|www\.?) \Z  # it may become one
    )""",
    re.VERBOSE,
)
AFTER_ADDRESS = ".,;:!?)*_~'"
"""At the end of a match of `WEB_ADDRESS`, these belong to the sentence."""


class LastAddress:
    """Finds the address that a growing text ends in."""

    def __init__(self) -> None:
        self.start: int | None = None
        """Where that address begins. For a mail address, this is its @."""

    def note(self, text: str, new: int) -> None:
        """Look at all the text so far, of which the part from `new` on has just arrived."""
        new_word = _LAST_WORD.search(text, new)
        if new_word:
            self.start = None
            search_from = new_word.start()
        else:
            search_from = max(new - _LONGEST_SIGN, 0)
        for sign in _SIGN.finditer(text, search_from):
            if not text.endswith("//", 0, sign.start()):  # or it is the second sign of https://www.
                self.start = sign.start()


def with_mailbox(text: str, start: int) -> int:
    """Return where the address that `LastAddress` has found begins, counting what stands before an @."""
    if text[start] != "@":
        return start
    mailbox = _MAILBOX.search(text, max(start - _LONGEST_MAILBOX, 0), start)
    return mailbox.start() if mailbox else start
