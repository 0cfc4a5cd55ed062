"""How Claude's text arrives in the recordings: about 66 characters, or 9 words, every 445 ms."""

BURST = "Sunlight refracts inside every droplet, then reflects toward you. "
GAP = 0.445
