"""Watching text grow in a browser."""

_WATCH = """selector => {
  window.seen = [];
  new MutationObserver(() => {
    const text = [...document.querySelectorAll(selector)].at(-1)?.textContent;
    if (text && text !== window.seen.at(-1)) window.seen.push(text);
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


def watch(page, selector):
    """Start noting each text that the last match of `selector` shows. Returns what lists them."""
    page.evaluate(_WATCH, selector)
    return lambda: page.evaluate("window.seen")
