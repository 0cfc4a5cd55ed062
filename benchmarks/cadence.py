"""How text arrives: from Claude in bursts, as in the recordings, and from most others token by token."""

BURST = "Sunlight refracts inside every droplet, then reflects toward you. "
GAP = 0.445

TOKENS = [
    "Sun",
    "light",
    " refr",
    "acts",
    " inside",
    " every",
    " drop",
    ",",
    " then",
    " it",
    " comes",
    " back",
    ". ",
]
TOKEN_GAP = 1 / 80
