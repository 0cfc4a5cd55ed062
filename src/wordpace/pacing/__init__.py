"""How much text is due now? Nothing here knows of text, items or event loops: only sizes and times."""
