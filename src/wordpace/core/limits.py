"""How much one stream may hold before reading pauses. It resumes at half as much."""

MAX_CHARACTERS = 1024 * 1024
MAX_ITEMS = 10_000
