"""JSON may cut a character in two, and deliver its UTF-16 halves in separate deltas."""


def rejoin(half: str, text: str) -> tuple[str, str]:
    """Join a held first half to `text`. Return the result, and the first half that ends it, if any."""
    if half:
        pair = (half + text[:1]).encode("utf-16-le", "surrogatepass")
        text = pair.decode("utf-16-le", "surrogatepass") + text[1:]
    return (text[:-1], text[-1]) if "\ud800" <= text[-1:] <= "\udbff" else (text, "")
