"""How Claude's text arrives in the recordings: about 66 characters every 445 ms."""

BURST = "Light bends as it enters a drop, and again on its way back to us. "
GAP = 0.445
